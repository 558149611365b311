import { randomFillSync } from "node:crypto";

// Each call makes an id, and joining one from `randomUUID`'s pieces costs several times as much as spelling it here.
const id = Buffer.from("tttttttt-tttt-7rrr-vrrr-rrrrrrrrrrrr");
const placesOf = (letter: string) => [...id.keys()].filter((place) => id[place] === letter.charCodeAt(0));
const [timePlaces, randomPlaces, variantPlace] = [placesOf("t").reverse(), placesOf("r"), id.indexOf("v")];
const digits = Buffer.from("0123456789abcdef");
const entropy = Buffer.alloc(256 * (randomPlaces.length + 1));
let [used, spelledMs] = [entropy.length, -1];

/** A version 7 UUID. Ids that sort by time keep index writes at the end of the index. */
export function newId(): string {
  const now = Date.now();
  if (now !== spelledMs) {
    let rest = (spelledMs = now);
    for (const place of timePlaces) {
      id[place] = digits[rest & 15] as number;
      rest = Math.floor(rest / 16);
    }
  }
  if (used === entropy.length) {
    randomFillSync(entropy);
    used = 0;
  }
  for (const place of randomPlaces) id[place] = digits[(entropy[used++] as number) & 15] as number;
  id[variantPlace] = digits[8 + ((entropy[used++] as number) & 3)] as number;
  return id.toString("latin1");
}
