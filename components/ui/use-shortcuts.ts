import { useEffect, useEffectEvent } from "react";

/** Single-key shortcuts, by `KeyboardEvent.key` in lower case. They rest while someone types or a dialog is open. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key !== "Escape" && isTyping(event.target)) return;
    const action = actions[event.key.toLowerCase()];
    if (!action || document.querySelector("[role=dialog], [role=menu]")) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
}

function isTyping(target: EventTarget | null): boolean {
  return target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"));
}
