import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

// The tokenizer takes quadratic time over a long run with no space in it.
const piece = /[^]{1,2000}(?= |$)|[^]{1,2000}/gu;
const asPlainText = { disallowedSpecial: new Set<string>() };

/** Its vocabulary is 2 MB, so import this module only when it is needed. */
export function tokensIn(text: string): number {
  return (text.match(piece) ?? []).reduce((sum: number, part) => sum + countTokens(part, asPlainText), 0);
}
