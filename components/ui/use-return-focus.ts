import { useState } from "react";

/** A menu's item is gone by the time that the dialog closes, so the menu's button stands in. */
function findOpener(): Element | null {
  const menuButtonId = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButtonId ? document.getElementById(menuButtonId) : document.activeElement;
}

/** Radix returns the focus only to its own trigger, and our dialogs are opened from the URL, menus and keys. */
export function useReturnFocus(): (event: Event) => void {
  const [opener] = useState(() => (typeof document === "undefined" ? null : findOpener()));
  return (event) => {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus();
  };
}
