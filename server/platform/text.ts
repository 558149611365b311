import { distance } from "fastest-levenshtein";

/** For outside text in a text column: PostgreSQL takes neither NUL nor half of a surrogate pair. */
export function storableText(text: string): string {
  return /[\0\ud800-\udfff]/.test(text) ? text.toWellFormed().replaceAll("\0", "\ufffd") : text;
}

/** `index`, or the one before if it lies inside a character. */
export function wholeCharacterAt(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

/** Marks the cut, and never splits a character. */
export function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, wholeCharacterAt(text, maxLength - 1))}…`;
}

/** The candidates that `name` could be a slip for, nearest first. */
export function nearestNames(name: string, candidates: Iterable<string>, count: number): string[] {
  const wanted = name.trim().toLowerCase().slice(0, 128);
  const tolerance = Math.max(2, wanted.length / 3);
  return Array.from(candidates, (candidate) => {
    const lowered = candidate.toLowerCase();
    const lacksOnlyItsPrefix = lowered.endsWith(`_${wanted}`);
    return { candidate, gap: lacksOnlyItsPrefix ? 1 : distance(wanted, lowered) };
  })
    .filter(({ gap }) => gap <= tolerance)
    .sort((a, b) => a.gap - b.gap)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

export function quoted(names: readonly string[], separator = ", "): string {
  return names.map((name) => `\`${name}\``).join(separator);
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** The one copy that V8 keeps of a property's name, for an id that thousands of cached things repeat. */
export function interned(text: string): string {
  const holder = Object.create(null) as Record<string, true>;
  holder[text] = true;
  return Object.keys(holder)[0] as string;
}
