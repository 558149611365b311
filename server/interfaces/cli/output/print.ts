import { stringifyJson } from "@/server/platform/json";
import { asUnicodeEscapes } from "@/server/platform/unicode-escapes";

// What a terminal would obey and not show: control characters, and the marks that reverse the order of text.
const unprintable = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Escaped as JSON would be, so JSON text keeps its value. */
export const printable = (text: string) => text.replaceAll("\r\n", "\n").replace(unprintable, asUnicodeEscapes);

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
