import { Semaphore } from "async-mutex";
import type { Span } from "@/server/platform/database/stale-spans";
import { readCoUse } from "../../feedback/recommendations/read-co-use";
import { readLedgers } from "../../reliability/read-ledgers";
import { countCalls, findCalls, type Position } from "./find";
import { byCountThenKey, groupCalls, type Group, type Grouped, type Grouping } from "./group";
import { packNext } from "./pack";
import { Ranking } from "./rank";
import type { Query, Scan } from "./scan";
import { packSnapshot, unpackSnapshot } from "./snapshot";
import type { TimeGrouping } from "./time-buckets";

// Each of these jobs holds the duration of every call that it counts.
const roomForDurations = new Semaphore(4);

const pageOf = ({ total, groups }: Grouped, offset: number, limit: number) => ({
  total,
  groups: groups.slice(offset, offset + limit),
  groupCount: groups.length,
});

type RankedRow = ReturnType<Ranking["top"]>[number] & { previousCount: number };

interface OverviewInput {
  query: Query;
  previous: Span;
  time: TimeGrouping;
  top: number;
}

/** What the worker does. Each answer is quick to hand over, however many calls and groups there are. */
export const jobs = {
  find: async (scan: Scan, { query, take, after }: { query: Query; take: number; after?: Position }) =>
    (await findCalls(scan, query, take, after)).found,

  async firstLogPage(scan: Scan, { query, take }: { query: Query; take: number }) {
    const { found, seen } = await findCalls(scan, query, take);
    return {
      found,
      total: found.length < take ? found.length : seen.count + (await countCalls(scan, { ...query, to: seen.from })),
    };
  },

  /** If there are more pages, `snapshot` is all of them. */
  async firstUsagePage(scan: Scan, { query, by, limit }: { query: Query; by: Grouping["by"]; limit: number }) {
    const { all } = await roomForDurations.runExclusive(() =>
      groupCalls(scan, query, { all: { by, withDurations: true } }),
    );
    all.groups = all.groups.filter(({ count }) => count > 0).sort(byCountThenKey);
    const snapshot = all.groups.length > limit && (await packSnapshot(all));
    return { ...pageOf(all, 0, limit), snapshot };
  },

  async laterUsagePage(scan: Scan, { id, offset, limit }: { id: string; offset: number; limit: number }) {
    const [stored] = await scan.store.reader.all<{ content: string }>(
      `SELECT "content" FROM "UsageSnapshot" WHERE "id" = ? AND "organizationId" = ?`,
      [id, scan.organizationId],
    );
    if (!stored) return null;
    return pageOf(unpackSnapshot(stored.content), offset, limit);
  },

  overview: (scan: Scan, { query, previous, time, top }: OverviewInput) =>
    roomForDurations.runExclusive(async () => {
      const groupings = { time: { by: time, withDurations: true } };
      const rankings = {
        tools: new Ranking("tool"),
        services: new Ranking("service"),
        members: new Ranking("member"),
        categories: new Ranking("error_category", "failed"),
        faults: new Ranking("fault", "failed"),
        blockers: new Ranking("blocker", "refused"),
      };
      const now = await groupCalls(scan, query, groupings, Object.values(rankings));
      const ranked = Object.entries(rankings).map(([name, ranking]) => {
        const rows = ranking.top(top);
        return { name, rows, earlier: ranking.narrowedTo(rows.map(({ key }) => key)) };
      });
      const onlookers = ranked.map(({ earlier }) => earlier);
      const before = await groupCalls(scan, { ...query, ...previous }, groupings, onlookers);
      const compared = ranked.map(({ name, rows, earlier }) => [
        name,
        rows.map((row) => ({ ...row, previousCount: earlier.countsOf(row.key).count })),
      ]);
      return {
        ...{ now: now.time, before: before.time },
        ...(Object.fromEntries(compared) as Record<keyof typeof rankings, RankedRow[]>),
      };
    }),

  async outcomes(scan: Scan, query: Query): Promise<Record<"effects" | "refusals", Group[]>> {
    const grouped = await groupCalls(scan, query, { effects: { by: "effect" }, refusals: { by: "refusal_code" } });
    return { effects: grouped.effects.groups, refusals: grouped.refusals.groups };
  },

  ledgers: readLedgers,

  coUse: readCoUse,

  pack: ({ store, organizationId }: Scan, until: number) => packNext(store, organizationId, until),
};

export type JobName = keyof typeof jobs;
export type InputOf<Name extends JobName> = Parameters<(typeof jobs)[Name]>[1];
export type OutputOf<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;

export interface Job<Name extends JobName = JobName> {
  name: Name;
  input: InputOf<Name>;
  organizationId: string;
  deadlineMs: number;
  givesWay?: boolean;
}

/** With neither `output` nor `failure`, the job ran out of time. */
export interface Reply {
  output?: unknown;
  failure?: string;
  isWorthPacking?: boolean;
}
