import { stringifyJson } from "@/server/platform/json";

// What a terminal would obey and not show: control characters, and the marks that reverse the order of text.
const unprintable = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** As JSON would escape them, so JSON text keeps its value. */
const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const printable = (text: string) => text.replaceAll("\r\n", "\n").replace(unprintable, escape);

const asLines = (text: string) => printable(text.endsWith("\n") ? text : `${text}\n`);

/** The command's answer, on stdout. */
export function print(text: string): void {
  process.stdout.write(asLines(text));
}

export function printJson(value: unknown): void {
  print(stringifyJson(value, 2));
}

/** Anything about the answer, on stderr, so that a pipe gets the answer alone. */
export function note(text: string): void {
  process.stderr.write(asLines(text));
}
