import { contextHints } from "./context";
import { formatHints } from "./formats";
import { nameHints } from "./names";

// This runs on every result and record. One pattern of so many choices takes several times as long as a table of the
// three characters that each starts with, so the pattern is tried only where the table says.

const hints = [...nameHints, ...contextHints, ...formatHints];
const hintHere = new RegExp(hints.join("|"), "iy");
const userInfo = /@(?<=(?::[^\s:@"]{1,200}|\/[\w-]{20,200})@)/;

/** Five bits of each of the last three characters, which is the same for both letter cases. */
const roll = (state: number, code: number) => ((state << 5) | (code & 31)) & 0x7fff;

const starts = new Uint8Array(0x8000);
for (const hint of hints) starts[Buffer.from(hint.replaceAll("\\", "").slice(0, 3)).reduce(roll, 0)] = 1;

/** Takes a text or JSON. If it says no, no rule can find anything there. */
export function mayHoldSecret(text: string): boolean {
  for (let at = 0, state = 0; at < text.length; at++) {
    state = roll(state, text.charCodeAt(at));
    if (starts[state] === 0) continue;
    hintHere.lastIndex = at - 2;
    if (hintHere.test(text)) return true;
  }
  return text.includes("@") && userInfo.test(text);
}
