import { LRUCache } from "lru-cache";
import type { SqlValue } from "@/server/platform/database/database";
import type { Reader } from "@/server/platform/database/reader";
import type { Span } from "@/server/platform/database/stale-spans";
import { megabyte } from "@/server/platform/limits";
import { asOfColumns } from "./as-of";
import { CodedColumn, columnNames, decodeColumn, type ColumnName, type Columns, type RecordRow } from "./columns";
import { facets } from "./dimensions";

export const recordsInBlock = 16_384;
const cacheBytes = 192 * megabyte;
// About what an entry of a dictionary takes in memory beyond its text.
const bytesPerEntry = 100;

interface StaleSpan extends Span {
  id: string;
}

export interface Block extends Span {
  id: string;
  count: number;
  endedMs: number;
  recheckMs: number | null;
  /** From the first to the last instant at which it may differ from the records. */
  stale?: Span;
}

export const overlaps = (a: Span, b: Span) => a.from < b.to && b.from < a.to;
export const within = (span: Span, bounds: Span): Span => ({
  from: Math.max(span.from, bounds.from),
  to: Math.min(span.to, bounds.to),
});

const inSpan = `"organizationId" = ? AND "startedAt" >= ? AND "startedAt" < ?`;
const spanColumns = `"id", "fromMs" AS "from", "toMs" AS "to"`;
const meetingSpan = `"organizationId" = ? AND "fromMs" < ? AND "toMs" > ?`;

/** The worker's view of the database: blocks, which it caches, and the records themselves. */
export class RecordStore {
  private readonly cache = new LRUCache<string, Columns[ColumnName]>({ maxSize: cacheBytes });
  /** By organization, then by id. */
  private readonly seen = new Map<string, Map<string, Span>>();

  constructor(readonly reader: Reader) {}

  /** The blocks that meet the span, oldest first, and the stale spans that do. */
  async layoutOf(organizationId: string, { from, to }: Span) {
    const values = [organizationId, to, from];
    // These come first: packing removes them together with the blocks that they correct.
    const staleSpans = await this.reader.all<StaleSpan>(
      `SELECT ${spanColumns} FROM "StaleSpan" WHERE ${meetingSpan}`,
      values,
    );
    const blocks = await this.reader.all<Block>(
      `SELECT ${spanColumns}, "count", "endedMs", "recheckMs" FROM "RecordBlock" WHERE ${meetingSpan} ORDER BY "fromMs"`,
      values,
    );
    for (const block of blocks) {
      for (const span of staleSpans) {
        if (!overlaps(span, block)) continue;
        const { stale = span } = block;
        block.stale = within({ from: Math.min(stale.from, span.from), to: Math.max(stale.to, span.to) }, block);
      }
    }
    this.forgetReplaced(organizationId, { from, to }, blocks);
    return { blocks, staleSpans };
  }

  /** The newest block is packed anew every few hundred records, and its old selves would fill the cache. */
  private forgetReplaced(organizationId: string, span: Span, blocks: Block[]): void {
    const current = new Map<string, Span>(blocks.map((block) => [block.id, block]));
    for (const [id, earlier] of this.seen.get(organizationId) ?? []) {
      if (current.has(id)) continue;
      if (overlaps(earlier, span)) for (const name of columnNames) this.cache.delete(id + name);
      else current.set(id, earlier);
    }
    this.seen.set(organizationId, current);
  }

  /** Undefined if the block has been replaced meanwhile. */
  async columnsOf({ id }: Block, names: Iterable<ColumnName>): Promise<Columns | undefined> {
    const columns: Partial<Record<ColumnName, Columns[ColumnName]>> = {};
    const missing = [...names].filter((name) => !(columns[name] = this.cache.get(id + name)));
    if (missing.length === 0) return columns as Columns;
    const sql = `SELECT "${missing.join('", "')}" FROM "RecordBlock" WHERE "id" = ?`;
    const [stored] = await this.reader.all<Record<ColumnName, Buffer>>(sql, [id]);
    if (!stored) return undefined;
    for (const name of missing) {
      const column = (columns[name] = decodeColumn(name, stored[name]));
      const entries = column instanceof CodedColumn ? column.dictionary.length : 0;
      this.cache.set(id + name, column, { size: stored[name].length + (entries + 1) * bytesPerEntry });
    }
    return columns as Columns;
  }

  /** When the `count`th record of the span started, counting from its oldest or its newest, if it has that many. */
  async startOfNth(organizationId: string, { from, to }: Span, count: number, order: "ASC" | "DESC") {
    const [row] = await this.reader.all<{ ms: number }>(
      `SELECT ${this.reader.millisecondsOf("startedAt")} AS "ms" FROM "CallRecord" WHERE ${inSpan}
       ORDER BY "startedAt" ${order} LIMIT 1 OFFSET ${count - 1}`,
      [organizationId, new Date(from), new Date(to)],
    );
    return row?.ms;
  }

  /** Oldest first, with what those columns are made from. */
  rowsIn(organizationId: string, { from, to }: Span, names: Iterable<ColumnName>): Promise<RecordRow[]> {
    return this.rows(fieldsFor(names), inSpan, [organizationId, new Date(from), new Date(to)]);
  }

  /** As `rowsIn`, with their ids. */
  rowsAt(organizationId: string, instants: number[], names: Iterable<ColumnName>): Promise<RecordRow[]> {
    const where = `"organizationId" = ? AND "startedAt" IN (${instants.map(() => "?").join()})`;
    return this.rows(["id", ...fieldsFor(names)], where, [organizationId, ...instants.map((ms) => new Date(ms))]);
  }

  private rows(fields: string[], where: string, values: SqlValue[]): Promise<RecordRow[]> {
    const selected = [...new Set(fields)].map((field) =>
      field === "startedAt" ? `${this.reader.millisecondsOf(field)} AS "${field}"` : `"${field}"`,
    );
    const sql = `SELECT ${selected.join()} FROM "CallRecord" WHERE ${where} ORDER BY "CallRecord"."startedAt"`;
    return this.reader.all(sql, values);
  }
}

function fieldsFor(names: Iterable<ColumnName>): string[] {
  return [
    ...asOfColumns,
    ...[...names].flatMap((name) => (name === "times" || name === "durations" ? [] : facets[name])),
  ];
}
