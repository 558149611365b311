import { limits } from "@/server/platform/limits";
import { endOf } from "./as-of";
import { columnNames, encodeColumn, toColumns, type ColumnName } from "./columns";
import { overlaps, recordsInBlock, type Block, type RecordStore } from "./record-store";

/** Fewer are read as they are in about a millisecond. */
export const minRecordsToPack = 500;
// By then every call has ended. Packing once more makes up for a stale span that a crash kept from being stored.
const recheckAfterMs = (limits.maxTimeoutSeconds + 300) * 1000;

export const isDue = ({ stale, recheckMs }: Block) => stale !== undefined || (recheckMs ?? Infinity) <= Date.now();
const isSmall = ({ count }: Block) => count < recordsInBlock / 2;

/** Makes the oldest block that is missing or out of date, of records that started before `until`. Small ones merge. */
export async function packNext(store: RecordStore, organizationId: string, until: number) {
  const { blocks, staleSpans } = await store.layoutOf(organizationId, { from: 0, to: Number.MAX_SAFE_INTEGER });
  const firstBad = blocks.findIndex((block, index) => isDue(block) || block.from !== (blocks[index - 1]?.to ?? 0));
  const [good, rest] = firstBad === -1 ? [blocks, []] : [blocks.slice(0, firstBad), blocks.slice(firstBad)];
  const previous = good.at(-1);
  const start = previous?.to ?? 0;
  const end = rest.find((block) => !isDue(block) && !isSmall(block))?.from ?? Math.max(until, rest.at(-1)?.to ?? 0);
  const nth = (from: number, count: number) => store.startOfNth(organizationId, { from, to: end }, count, "ASC");
  const hasFewStaleSpans = staleSpans.filter(({ to }) => to <= end).length < minRecordsToPack;
  if (rest.length === 0 && hasFewStaleSpans && (await nth(start, minRecordsToPack)) === undefined) return null;

  const from = previous && isSmall(previous) ? previous.from : start;
  const last = await nth(from, recordsInBlock);
  const span = { from, to: last === undefined ? end : last + 1 };
  const readAtMs = Date.now();
  const rows = await store.rowsIn(organizationId, span, columnNames);
  const columns = toColumns(rows, columnNames);
  const encoded = Object.fromEntries(columnNames.map((name) => [name, encodeColumn(columns[name])]));
  const recheckMs = (rows.at(-1)?.startedAt ?? 0) + recheckAfterMs;
  return {
    block: {
      fromMs: span.from,
      toMs: span.to,
      count: rows.length,
      endedMs: rows.reduce((latest, row) => Math.max(latest, endOf(row)), 0),
      recheckMs: recheckMs > readAtMs ? recheckMs : null,
      ...(encoded as Record<ColumnName, Uint8Array<ArrayBuffer>>),
    },
    replacedIds: blocks.filter((block) => overlaps(block, span)).map(({ id }) => id),
    staleIds: staleSpans.filter((stale) => overlaps(stale, span)).map(({ id }) => id),
  };
}

export type Packed = NonNullable<Awaited<ReturnType<typeof packNext>>>;
