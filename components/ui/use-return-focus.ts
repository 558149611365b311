import { useState } from "react";

/** Radix returns the focus only to its own trigger, and our dialogs are opened from the URL, menus and keys. */
export function useReturnFocus(): (event: Event) => void {
  const [opener] = useState(() => (typeof document === "undefined" ? null : document.activeElement));
  return (event) => {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus();
  };
}
