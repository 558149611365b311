import { parseJson, toJsonNumber, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import type { ConnectorOutput } from "../connector";

export interface Rows {
  columns: { name: string; type: string }[];
  rows: Json[][];
  isCut: boolean;
  affectedRows?: number;
}

/** `NaN`, `Infinity` and a number padded with zeros stay text. */
export const exactNumber = (text: string): Json =>
  /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? toJsonNumber(text) : text;

// The levels that a reply puts around a value.
const replyDepth = 16;

/** JSON that is too deep for a reply stays text. */
export function exactJson(text: string): Json {
  try {
    return parseJson(text, limits.jsonDepth - replyDepth);
  } catch {
    return text;
  }
}

/** A repeated name gets a number, as `id_2`, that no other column has. */
function distinctNames(names: string[]): string[] {
  const [taken, seen] = [new Set(names), new Map<string, number>()];
  return names.map((name) => {
    let count = seen.get(name) ?? 0;
    do count++;
    while (count > 1 && taken.has(`${name}_${count}`));
    seen.set(name, count);
    const own = count === 1 ? name : `${name}_${count}`;
    taken.add(own);
    return own;
  });
}

export function outputOf({ columns, rows, isCut, affectedRows }: Rows): ConnectorOutput {
  const names = distinctNames(columns.map(({ name }) => name));
  return {
    result: {
      ...(affectedRows !== undefined && { affected_rows: affectedRows }),
      columns: columns.map(({ type }, index) => ({ name: names[index] ?? "", type })),
      rows: rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index] ?? null]))),
      row_count: rows.length,
    },
    ...(isCut && { cut: { rowCount: rows.length } }),
  };
}
