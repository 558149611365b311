import type { JsonObject } from "@/server/platform/json";
import type { ArgumentCheck } from "@/server/platform/json-schema/validator";

/** A compiled schema takes about 20 KB, so a large catalog's would outweigh the rest of the gateway. */
export const maxPreparedTools = 500;

/** The heavy parts of one tool. Empty until they are needed, and again once that many other tools have been prepared. */
export interface Prepared {
  parts?: { schema?: JsonObject; binding?: unknown; check?: ArgumentCheck };
}

// In the order of their first use, so that a later use has nothing to note.
const held: Prepared[] = [];
let next = 0;

export function partsOf(prepared: Prepared): NonNullable<Prepared["parts"]> {
  if (prepared.parts) return prepared.parts;
  const oldest = held[next];
  if (oldest) oldest.parts = undefined;
  held[next] = prepared;
  next = (next + 1) % maxPreparedTools;
  return (prepared.parts = {});
}
