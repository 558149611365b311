import type { Span } from "@/server/platform/database/stale-spans";
import { labelsIn, placeOf, type ColumnName, type Columns } from "./columns";
import { dimensions, type Dimension } from "./dimensions";
import type { Query, Scan } from "./scan";
import { scratchOf } from "./scratch";
import { select } from "./select";
import { counterOf, Tallies, type Figures } from "./tally";
import { bucketsOf, type TimeGrouping } from "./time-buckets";

export interface Grouping {
  by: Dimension | TimeGrouping;
  withDurations?: boolean;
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

const groupsInTurn = 16;

const [groupRoom, counterRoom, codeRoom] = [scratchOf(Uint32Array), scratchOf(Uint8Array), scratchOf(Int32Array)];

interface Grouper {
  column: ColumnName;
  /** By their numbers. */
  keys: string[];
  spans?: Span[];
  /** Writes the number of each place's group. */
  number(columns: Columns, places: Int32Array, into: Uint32Array): void;
}

// These loops run once a record, so they use no iterators.

function byLabel(dimension: Dimension): Grouper {
  const [keys, numbers] = [[] as string[], new Map<string, number>()];
  function numberOf(label: string): number {
    let number = numbers.get(label);
    if (number === undefined) numbers.set(label, (number = keys.push(label) - 1));
    return number;
  }
  return {
    column: dimensions[dimension].facet,
    keys,
    number(columns, places, into) {
      const { codes, labels } = labelsIn(columns, dimension);
      const byCode = codeRoom(labels.length).fill(-1);
      for (let index = 0; index < places.length; index++) {
        const code = codes[places[index] as number] as number;
        if (byCode[code] === -1) byCode[code] = numberOf(labels[code] as string);
        into[index] = byCode[code] as number;
      }
    },
  };
}

function byTime(period: Span, grouping: TimeGrouping): Grouper {
  const buckets = bucketsOf(period, grouping);
  const ends = buckets.map(({ to }) => to);
  return {
    column: "times",
    keys: buckets.map(({ key }) => key),
    spans: buckets.map(({ from, to }) => ({ from, to })),
    number({ times: { firstMs, offsets } }, places, into) {
      let [bucket, end] = [0, -Infinity];
      for (let index = 0; index < places.length; index++) {
        const offset = offsets[places[index] as number] as number;
        if (offset >= end) end = (ends[(bucket = placeOf(ends, firstMs + offset + 1))] as number) - firstMs;
        into[index] = bucket;
      }
    },
  };
}

function countersAt({ outcome }: Columns, places: Int32Array): Uint8Array {
  const [codes, byCode, counters] = [outcome.codes, outcome.map(counterOf), counterRoom(places.length)];
  for (let index = 0; index < places.length; index++)
    counters[index] = byCode[codes[places[index] as number] as number] as number;
  return counters;
}

function durationsAt({ durations }: Columns, places: Int32Array): Uint32Array {
  if (places.length === durations.length) return durations;
  const found = new Uint32Array(places.length);
  for (let index = 0; index < places.length; index++) found[index] = durations[places[index] as number] as number;
  return found;
}

/** Something else that is counted in the same scan. */
export interface Onlooker {
  column: ColumnName;
  add(columns: Columns, places: Int32Array, counters: Uint8Array): void;
}

/** Groups the matching calls in each of those ways, in one scan. */
export async function groupCalls<Name extends string>(
  scan: Scan,
  query: Query,
  groupings: Record<Name, Grouping>,
  onlookers: Onlooker[] = [],
) {
  const groupers = Object.entries<Grouping>(groupings).map(([name, { by, withDurations }]) => ({
    ...{ name: name as Name, withDurations, tallies: new Tallies() },
    ...(typeof by === "string" ? byLabel(by) : byTime(query, by)),
  }));
  const names: ColumnName[] = ["outcome", ...[...groupers, ...onlookers].map(({ column }) => column)];
  if (groupers.some(({ withDurations }) => withDurations)) names.push("durations");
  for await (const slice of scan.slices(query, names)) {
    const [{ columns }, places] = [slice, select(slice, query.filter)];
    const [groups, counters] = [groupRoom(places.length), countersAt(columns, places)];
    for (const grouper of groupers) {
      grouper.number(columns, places, groups);
      const durations = grouper.withDurations ? durationsAt(columns, places) : undefined;
      grouper.tallies.add({ groups, counters, durations }, grouper.keys.length);
    }
    for (const onlooker of onlookers) onlooker.add(columns, places, counters);
  }

  const results = {} as Record<Name, Grouped>;
  for (const { name, keys, spans, tallies } of groupers) {
    await tallies.sortDurations(keys.length, () => scan.takeTurn());
    const groups: Group[] = [];
    for (const [number, key] of keys.entries()) {
      groups.push({ key, span: spans?.[number], ...tallies.figuresOf(number) });
      if (groups.length % groupsInTurn === 0) await scan.takeTurn();
    }
    results[name] = { total: tallies.total(), groups };
  }
  return results;
}

export const compareText = (a: string, b: string) => (a < b ? -1 : Number(a > b));
export const byCountThenKey = (a: Pick<Group, "count" | "key">, b: Pick<Group, "count" | "key">) =>
  b.count - a.count || compareText(a.key, b.key);
