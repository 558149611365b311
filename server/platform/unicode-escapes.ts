/** Each UTF-16 unit as `\uXXXX`, which JSON and YAML read back as the same text. */
export const asUnicodeEscapes = (text: string) =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
