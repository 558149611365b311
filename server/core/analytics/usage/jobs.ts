import { deflateSync, inflateSync } from "node:zlib";
import { Semaphore } from "async-mutex";
import type { Span } from "@/server/platform/database/stale-spans";
import { readCoUse } from "../../feedback/recommendations/read-co-use";
import { readLedgers } from "../../reliability/read-ledgers";
import { countCalls, findCalls, type Position } from "./find";
import { byCountThenKey, groupCalls, type Group, type Grouped, type Grouping } from "./group";
import { packNext } from "./pack";
import type { Query, Scan } from "./scan";
import type { TimeGrouping } from "./time-buckets";

// Each of these jobs holds the duration of every call that it counts.
const roomForDurations = new Semaphore(4);

const pageOf = ({ total, groups }: Grouped, offset: number, limit: number) => ({
  total,
  groups: groups.slice(offset, offset + limit),
  groupCount: groups.length,
});

const noCalls = { count: 0, success: 0, failed: 0, refused: 0, unknown: 0 };

/** The `top` groups, each beside its count in the period before. With `only`, just the calls of that outcome count. */
function rank(now: Grouped, before: Grouped, top: number, only?: "failed" | "refused") {
  const previous = new Map(before.groups.map((group) => [group.key, group[only ?? "count"]]));
  return now.groups
    .map(({ key, count, success, failed, refused, unknown }) => {
      const counts = { count, success, failed, refused, unknown };
      const shown = only ? { ...noCalls, count: counts[only], [only]: counts[only] } : counts;
      return { key, ...shown, previousCount: previous.get(key) ?? 0 };
    })
    .filter(({ count }) => count > 0)
    .sort(byCountThenKey)
    .slice(0, top);
}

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
    const snapshot = all.groups.length > limit && deflateSync(JSON.stringify(all), { level: 1 }).toString("base64");
    return { ...pageOf(all, 0, limit), snapshot };
  },

  async laterUsagePage(scan: Scan, { id, offset, limit }: { id: string; offset: number; limit: number }) {
    const [stored] = await scan.store.reader.all<{ content: string }>(
      `SELECT "content" FROM "UsageSnapshot" WHERE "id" = ? AND "organizationId" = ?`,
      [id, scan.organizationId],
    );
    if (!stored) return null;
    return pageOf(JSON.parse(inflateSync(Buffer.from(stored.content, "base64")).toString()) as Grouped, offset, limit);
  },

  overview: (scan: Scan, { query, previous, time, top }: OverviewInput) =>
    roomForDurations.runExclusive(async () => {
      const groupings = {
        time: { by: time, withDurations: true },
        tools: { by: "tool", only: top },
        services: { by: "service" },
        members: { by: "member", only: top },
        categories: { by: "error_category" },
        faults: { by: "fault" },
        blockers: { by: "blocker" },
      } as const;
      const now = await groupCalls(scan, query, groupings);
      const keysOf = ({ groups }: Grouped) => groups.map(({ key }) => key);
      const before = await groupCalls(
        scan,
        { ...query, ...previous },
        {
          ...groupings,
          tools: { by: "tool", only: keysOf(now.tools) },
          members: { by: "member", only: keysOf(now.members) },
        },
      );
      return {
        now: now.time,
        before: before.time,
        tools: rank(now.tools, before.tools, top),
        services: rank(now.services, before.services, top),
        members: rank(now.members, before.members, top),
        categories: rank(now.categories, before.categories, top, "failed"),
        faults: rank(now.faults, before.faults, top, "failed"),
        blockers: rank(now.blockers, before.blockers, top, "refused"),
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
