type Keystroke = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

export const saveKeyName = "Ctrl/Cmd+S";

export function isSaveKey({ key, ctrlKey, metaKey, altKey, shiftKey }: Keystroke): boolean {
  return (ctrlKey || metaKey) && !altKey && !shiftKey && key.toLowerCase() === "s";
}
