import { setImmediate as yieldToOthers, setTimeout as sleep } from "node:timers/promises";
import type { Span } from "@/server/platform/database/stale-spans";
import { recordAsOf } from "./as-of";
import { toColumns, type ColumnName, type RecordRow } from "./columns";
import { isDue, minRecordsToPack } from "./pack";
import { recordsInBlock, within, type Block, type RecordStore } from "./record-store";
import { columnsFor, type Filter, type Slice } from "./select";

/** Which calls a job is about. */
export interface Query extends Span {
  filter: Filter;
  asOf: number;
}

export class OutOfTime extends Error {}

const turnMs = 2;
// After this long, a job no longer rests between its turns.
const hurryAfterMs = 1500;
// PostgreSQL fetches these while the thread scans.
const blocksReadAhead = 3;

interface Segment extends Span {
  /** With none, the records themselves are read. */
  block?: Block;
}

/** Covers the query's span, newest first, with blocks wherever they are true to the records. */
function segmentsOf(blocks: Block[], query: Query): Segment[] {
  const segments: Segment[] = [];
  let to = query.to;
  for (const block of blocks.filter(({ endedMs }) => endedMs <= query.asOf).reverse()) {
    const { stale } = block;
    for (const part of stale
      ? [
          { ...block, from: stale.to },
          { ...block, to: stale.from },
        ]
      : [block]) {
      const span = within(part, query);
      if (span.from >= span.to) continue;
      segments.push({ from: span.to, to }, { ...span, block });
      to = span.from;
    }
  }
  return [...segments, { from: query.from, to }].filter((segment) => segment.from < segment.to);
}

/** One job's reading of one organization's records. It takes turns with other jobs, and stops at its deadline. */
export class Scan {
  private turnStart = performance.now();
  private readonly restsUntil = this.turnStart + hurryAfterMs;
  private unpackedCount = 0;
  private metDueBlock = false;

  constructor(
    readonly store: RecordStore,
    readonly organizationId: string,
    private readonly deadlineMs: number,
    /** Calls are busy. A low priority alone would still take a fifth of their rate on two cores. */
    private readonly givesWay = false,
  ) {}

  /** Whether packing would make the next scan quicker. */
  get isWorthPacking(): boolean {
    return this.metDueBlock || this.unpackedCount >= minRecordsToPack;
  }

  /** The records of the query's span, not yet filtered, the newest slice first. */
  async *slices(query: Query, wanted: ColumnName[]): AsyncGenerator<Slice & { from: number }> {
    const names = new Set([...wanted, ...columnsFor(query.filter)]);
    const { blocks } = await this.store.layoutOf(this.organizationId, query);
    this.metDueBlock ||= blocks.some(isDue);
    const segments = segmentsOf(blocks, query);
    const loading: Promise<Slice | undefined>[] = [];
    for (const [index, span] of segments.entries()) {
      await this.takeTurn();
      // Most log pages end in the first block, so reading ahead starts slowly.
      const ahead = segments.slice(index + loading.length, index + 1 + Math.min(index >> 1, blocksReadAhead));
      loading.push(...ahead.map((segment) => this.sliceOf(segment, names)));
      // A failure is thrown in its turn, if that comes.
      for (const promise of loading) promise.catch(() => undefined);
      const slice = await loading.shift();
      if (slice) yield { ...slice, from: span.from };
      else yield* this.unpacked(span, names, query.asOf);
    }
  }

  /** The records that started at those instants, with their ids. */
  async rowsAt(instants: number[], { filter, asOf }: Query) {
    const names = columnsFor(filter);
    const rows = rowsAsOf(await this.store.rowsAt(this.organizationId, instants, names), asOf);
    return { rows, slice: wholeSlice(rows, names) };
  }

  async takeTurn(): Promise<void> {
    if (Date.now() > this.deadlineMs) throw new OutOfTime();
    const workedMs = performance.now() - this.turnStart;
    if (workedMs < turnMs) return;
    await (this.givesWay && performance.now() < this.restsUntil ? sleep(workedMs * 2) : yieldToOthers());
    this.turnStart = performance.now();
  }

  private async sliceOf({ block, from, to }: Segment, names: Set<ColumnName>): Promise<Slice | undefined> {
    if (!block) return undefined;
    const isWhole = from === block.from && to === block.to;
    const columns = await this.store.columnsOf(block, isWhole ? names : new Set(names).add("times"));
    if (!columns) return undefined;
    if (isWhole) return { columns, start: 0, end: block.count };
    return { columns, start: columns.times.placeOf(from), end: columns.times.placeOf(to) };
  }

  private async *unpacked({ from, to }: Span, names: Set<ColumnName>, asOf: number) {
    const { store, organizationId } = this;
    while (from < to) {
      const cut = (await store.startOfNth(organizationId, { from, to }, recordsInBlock, "DESC")) ?? from;
      const rows = await store.rowsIn(organizationId, { from: cut, to }, names);
      this.unpackedCount += rows.length;
      yield { ...wholeSlice(rowsAsOf(rows, asOf), names), from: cut };
      to = cut;
      await this.takeTurn();
    }
  }
}

const rowsAsOf = (rows: RecordRow[], asOf: number) =>
  rows.map((row) => recordAsOf(row, asOf)).filter((row) => row !== undefined);

const wholeSlice = (rows: RecordRow[], names: Iterable<ColumnName>): Slice => ({
  columns: toColumns(rows, names),
  start: 0,
  end: rows.length,
});
