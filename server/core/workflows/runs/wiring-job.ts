import type { Keyring } from "@/server/platform/crypto/keyring";
import type { ErrorBody } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { openParts, type SealedCopy } from "../../results/sealed-copy";
import { resolveArguments, type Sources } from "../wiring/resolve";

export interface Wiring extends Sources {
  args: JsonObject;
}

/** The results that are kept in pieces, by their places among `results`. */
export type Copies = [index: number, copy: SealedCopy][];

/** Values cross threads as JSON text, so that numbers keep their digits. */
export interface WiringJob {
  wiringText: string;
  copies: Copies;
}
export type WiringReply = { text: string } | { refusal: ErrorBody };

export function wire({ args, ...sources }: Wiring, copies: Copies, keyring: Keyring): JsonObject {
  const results = [...sources.results];
  for (const [index, copy] of copies) results[index] = openParts(keyring, copy).result;
  return resolveArguments(args, { ...sources, results });
}
