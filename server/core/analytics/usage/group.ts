import type { Span } from "@/server/platform/database/stale-spans";
import { labelsIn, placeOf, type ColumnName, type Columns } from "./columns";
import { dimensions, type Dimension } from "./dimensions";
import type { Query, Scan } from "./scan";
import { select } from "./select";
import { counterOf, Tally, type Figures } from "./tally";
import { bucketsOf, type TimeGrouping } from "./time-buckets";

export interface Grouping {
  by: Dimension | TimeGrouping;
  withDurations?: boolean;
  /** Answers only that many of the largest groups, or those with these keys. There may be one for each tool. */
  only?: number | string[];
}

export interface Group extends Figures {
  key: string;
  /** For an hour or a day. */
  span?: Span;
}

export interface Grouped {
  total: Figures;
  /** Every bucket of time in order, or the labels that have calls in no order. */
  groups: Group[];
}

interface Grouper {
  column: ColumnName;
  add(columns: Columns, places: Int32Array): void;
  tallies(): { key: string; span?: Span; tally: Tally }[];
}

function byLabel(dimension: Dimension, withDurations = false): Grouper {
  const tallies = new Map<string, Tally>();
  const tallyOf = (label: string) => (tallies.get(label) ?? tallies.set(label, new Tally()).get(label)) as Tally;
  return {
    column: dimensions[dimension].facet,
    add(columns, places) {
      const { codes, labels } = labelsIn(columns, dimension);
      const [outcomes, counters] = [columns.outcome.codes, columns.outcome.map(counterOf)];
      const byCode = new Array<Tally | undefined>(labels.length).fill(undefined);
      const { durations } = columns;
      for (let index = 0; index < places.length; index++) {
        const place = places[index] as number;
        const code = codes[place] as number;
        const tally = (byCode[code] ??= tallyOf(labels[code] as string));
        (tally.counts[counters[outcomes[place] as number] as number] as number)++;
        if (withDurations) tally.addDuration(durations[place] as number);
      }
    },
    tallies: () => Array.from(tallies, ([key, tally]) => ({ key, tally })),
  };
}

function byTime(period: Span, grouping: TimeGrouping, withDurations = false): Grouper {
  const buckets = bucketsOf(period, grouping).map(({ key, ...span }) => ({ key, span, tally: new Tally() }));
  const ends = buckets.map(({ span }) => span.to);
  return {
    column: "times",
    add({ times, durations, outcome }, places) {
      const [outcomes, counters] = [outcome.codes, outcome.map(counterOf)];
      let [tally, end] = [new Tally(), -Infinity];
      for (let index = 0; index < places.length; index++) {
        const place = places[index] as number;
        if ((times[place] as number) >= end) {
          const bucket = buckets[placeOf(ends, (times[place] as number) + 1)] as (typeof buckets)[number];
          [tally, end] = [bucket.tally, bucket.span.to];
        }
        (tally.counts[counters[outcomes[place] as number] as number] as number)++;
        if (withDurations) tally.addDuration(durations[place] as number);
      }
    },
    tallies: () => buckets,
  };
}

function chosen(tallies: ReturnType<Grouper["tallies"]>, only: Grouping["only"]) {
  if (only === undefined) return tallies;
  if (typeof only !== "number") return tallies.filter(({ key }) => only.includes(key));
  const counted = tallies.map((one) => ({ key: one.key, count: one.tally.count, one }));
  const least =
    Uint32Array.from(counted, ({ count }) => count)
      .sort()
      .at(-only) ?? 0;
  return counted
    .filter(({ count }) => count >= least)
    .sort(byCountThenKey)
    .slice(0, only)
    .map(({ one }) => one);
}

/** Groups the matching calls in each of those ways, in one scan. */
export async function groupCalls<Name extends string>(scan: Scan, query: Query, groupings: Record<Name, Grouping>) {
  const named = Object.entries<Grouping>(groupings);
  const groupers = named.map(([name, { by, withDurations, only }]) => ({
    name: name as Name,
    only,
    ...(typeof by === "string" ? byLabel(by, withDurations) : byTime(query, by, withDurations)),
  }));
  const names: ColumnName[] = ["outcome", ...groupers.map(({ column }) => column)];
  if (named.some(([, { withDurations }]) => withDurations)) names.push("durations");
  for await (const slice of scan.slices(query, names)) {
    const places = select(slice, query.filter);
    for (const grouper of groupers) grouper.add(slice.columns, places);
  }

  const results = {} as Record<Name, Grouped>;
  for (const grouper of groupers) {
    const tallies = grouper.tallies();
    const groups: Group[] = [];
    for (const { tally, ...group } of chosen(tallies, grouper.only)) {
      groups.push({ ...group, ...tally.figures() });
      await scan.takeTurn();
    }
    results[grouper.name] = { total: Tally.sum(tallies.map(({ tally }) => tally)).figures(), groups };
  }
  return results;
}

export const compareText = (a: string, b: string) => (a < b ? -1 : Number(a > b));
export const byCountThenKey = (a: Pick<Group, "count" | "key">, b: Pick<Group, "count" | "key">) =>
  b.count - a.count || compareText(a.key, b.key);
