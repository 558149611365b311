import type { Json } from "@/server/platform/json";
import { paging } from "../../builtin/support/inputs";
import type { Bounds, ConnectorOutput } from "../connector";

export const cursorField = paging.cursor;

// A search of logs can answer empty pages for as long as it is asked.
const maxEmptyPages = 10;

type ReadPage = (limit: number, cursor: string | undefined) => Promise<[rows: object[] | undefined, next?: string]>;

/** The SDK's objects hold dates and unset fields, which JSON writes as callers expect. They hold no long number. */
export const toJson = (value: object) => JSON.parse(JSON.stringify(value)) as Json;

/** Reads pages of at most `pageSize` until the cap, under the key `name`. */
export async function readPages(
  name: string,
  { cursor, pageSize }: { cursor?: string; pageSize: number },
  { maxRows }: Bounds,
  readPage: ReadPage,
): Promise<ConnectorOutput> {
  const rows: object[] = [];
  let emptyPages = 0;
  do {
    const [page = [], next] = await readPage(Math.min(pageSize, maxRows - rows.length), cursor);
    rows.push(...page);
    if (page.length === 0) emptyPages++;
    cursor = next === "" ? undefined : next;
  } while (cursor && rows.length < maxRows && emptyPages < maxEmptyPages);

  // A compatible server may ignore the limit, and its cursor would then skip what is dropped here.
  if (rows.length > maxRows) return { result: toJson({ [name]: rows.slice(0, maxRows) }), cut: { rowCount: maxRows } };
  const result = toJson({ [name]: rows, next_cursor: cursor });
  return {
    result,
    cut: cursor ? { rowCount: rows.length, hint: "There may be more: pass next_cursor as cursor." } : undefined,
  };
}
