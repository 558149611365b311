import type { Span } from "@/server/platform/database/stale-spans";
import { limits } from "@/server/platform/limits";
import { endOf } from "./as-of";
import { columnNames, columnsBuilder, encodeColumn, type ColumnName } from "./columns";
import { overlaps, recordsInBlock, type Block, type RecordStore } from "./record-store";

/** Fewer are read as they are in about a millisecond. */
export const minRecordsToPack = 500;
// By then every call has ended. Packing once more makes up for a stale span that a crash kept from being stored.
const recheckAfterMs = (limits.maxTimeoutSeconds + 300) * 1000;
// As rows, a block's records take over 10 MB.
const recordsInRead = 1024;

export const isDue = ({ stale, recheckMs }: Block) => stale !== undefined || (recheckMs ?? Infinity) <= Date.now();
const isSmall = ({ count }: Block) => count < recordsInBlock / 2;

async function readBlock(store: RecordStore, organizationId: string, span: Span) {
  const builder = columnsBuilder(columnNames);
  let [count, lastStartMs, endedMs] = [0, 0, 0];
  for (let { from } = span; from < span.to;) {
    const last = await store.startOfNth(organizationId, { from, to: span.to }, recordsInRead, "ASC");
    const to = last === undefined ? span.to : last + 1;
    const rows = await store.rowsIn(organizationId, { from, to }, columnNames);
    builder.add(rows);
    count += rows.length;
    for (const row of rows) [lastStartMs, endedMs] = [row.startedAt, Math.max(endedMs, endOf(row))];
    from = to;
  }
  return { columns: builder.finish(), count, lastStartMs, endedMs };
}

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
  const { columns, count, lastStartMs, endedMs } = await readBlock(store, organizationId, span);
  const encoded = Object.fromEntries(columnNames.map((name) => [name, encodeColumn(columns[name])]));
  const recheckMs = lastStartMs + recheckAfterMs;
  return {
    block: {
      fromMs: span.from,
      toMs: span.to,
      count,
      endedMs,
      recheckMs: recheckMs > readAtMs ? recheckMs : null,
      ...(encoded as Record<ColumnName, Uint8Array<ArrayBuffer>>),
    },
    replacedIds: blocks.filter((block) => overlaps(block, span)).map(({ id }) => id),
    staleIds: staleSpans.filter((stale) => overlaps(stale, span)).map(({ id }) => id),
  };
}

export type Packed = NonNullable<Awaited<ReturnType<typeof packNext>>>;
