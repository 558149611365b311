import { createHash } from "node:crypto";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { lengthOf } from "@/server/platform/bytes";
import type { Bounds } from "../connector";
import { maxGatheredBytes, msLeft } from "../support/rows";

/** One reply of the server. Each row is one to a few strings of bytes. */
export interface Page {
  rows: Buffer[][];
  /** Where this page turned out to start, if that could move before it is read again. */
  start?: string;
  /** Where the next page starts. Absent after the last. */
  next?: string;
}

export interface Gathered {
  rows: Buffer[][];
  next_cursor?: string;
}

export const badCursor = () => invalidArgument("cursor", "must be the `next_cursor` of the same read");

/** Tells rows by their first part: a key, a member, a field's name or an entry's id. */
const digestOf = (rows: Buffer[][]) =>
  rows
    .reduce((hash, [name = ""]) => hash.update(`${name.length}:`).update(name), createHash("sha256"))
    .digest("hex")
    .slice(0, 12);

/**
 * Reads pages until the rows, the bytes or half of the time are spent. Redis takes a scan's COUNT only as a hint,
 * so a cursor is a page's start and which of its rows were given already. A page that has changed since then is given
 * again from its start, so that no row is lost.
 */
export async function gather(
  readPage: (start: string | undefined) => Promise<Page>,
  cursor: string | undefined,
  { maxRows, deadline }: Bounds,
): Promise<Gathered> {
  const parts = /^(\d{1,20}(?:-\d{1,20})?)?:(\d{1,9})(?::([\da-f]{12}))?$/.exec(cursor ?? ":0");
  if (!parts) throw badCursor();
  let start: string | undefined = parts[1];
  let skipped = Number(parts[2]);
  const rows: Buffer[][] = [];
  let bytes = 0;
  const lastPageAt = performance.now() + msLeft(deadline) / 2;
  do {
    const page = await readPage(start);
    start = page.start ?? start;
    if (skipped > 0 && digestOf(page.rows.slice(0, skipped)) !== parts[3]) skipped = 0;
    for (const row of page.rows.slice(skipped)) {
      if (rows.length === maxRows || bytes >= maxGatheredBytes)
        return { rows, next_cursor: `${start ?? ""}:${skipped}:${digestOf(page.rows.slice(0, skipped))}` };
      rows.push(row);
      bytes += lengthOf(row);
      skipped++;
    }
    start = page.next;
    skipped = 0;
  } while (start !== undefined && performance.now() < lastPageAt);
  return { rows, next_cursor: start && `${start}:0` };
}

/** `[a, b, c, d]` as `[[a, b], [c, d]]`. */
export const inGroups = (items: Buffer[], size: number): Buffer[][] =>
  Array.from({ length: items.length / size }, (_, index) => items.slice(index * size, (index + 1) * size));

/** The reply of SCAN and its kin. */
export function scanned([cursor, items]: [Buffer, Buffer[]], rowSize: number): Page {
  return { rows: inGroups(items, rowSize), next: String(cursor) === "0" ? undefined : String(cursor) };
}
