import { isJsonObject, type Json } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { Bounds, ConnectorOutput } from "../connector";

/** A read that gathers its rows piece by piece stops once they hold this much. */
export const maxGatheredBytes = 8 * megabyte;

/** A result as it will be written: members that are `undefined` are left out. */
export const answer = (result: object): ConnectorOutput => ({ result: withoutAbsent(result) });

function withoutAbsent(value: unknown): Json {
  if (Array.isArray(value)) return value.map(withoutAbsent);
  if (!isJsonObject(value)) return (value ?? null) as Json;
  const members = Object.entries<unknown>(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(members.map(([name, member]) => [name, withoutAbsent(member)]));
}

/** The result `{ [name]: rows }`, cut to the call's cap. A tool asks its system for one row more, to know of a cut. */
export function listed(name: string, rows: unknown[], { maxRows }: Bounds, more: object = {}): ConnectorOutput {
  const output = answer({ ...more, [name]: rows.slice(0, maxRows) });
  return rows.length > maxRows ? { ...output, cut: { rowCount: maxRows } } : output;
}

export const msLeft = ({ at }: Deadline) => Math.max(1, Math.ceil(at - performance.now()));

/** For an optional filter on names. */
export const contains = (text: string | null | undefined, part: string | undefined) =>
  !part || (text ?? "").toLowerCase().includes(part.toLowerCase());
