import { errorCategories, type ErrorCategory } from "../error-categories";
import { noDuration } from "./columns";
import { dimensions, statusOf, type Facts } from "./dimensions";

export const outcomes = ["success", "failed", "refused", "unknown"] as const;
export type Outcome = (typeof outcomes)[number];
const categories = Object.keys(errorCategories) as ErrorCategory[];

/** The four outcomes add up to `count`: here a refusal is not among the `failed`. */
export interface Figures extends Record<Outcome, number> {
  count: number;
  billable: number;
  /** Of failed and refused calls. */
  errors: Record<ErrorCategory, number>;
  /** In milliseconds. Null if no call has one, or they were not asked for. */
  durations: { count: number; average: number; min: number; max: number; p50: number; p95: number } | null;
}

// Each call adds to just one counter, that of its combination.
const counters = outcomes.flatMap((outcome) =>
  [false, true].flatMap((billable) =>
    (outcome === "failed" || outcome === "refused" ? categories : [undefined]).map((category) => ({
      outcome,
      billable,
      category,
    })),
  ),
);

/** As a place in `outcomes`. */
export const outcomeOfCounter = Uint8Array.from(counters, ({ outcome }) => outcomes.indexOf(outcome));

const noErrors = Object.fromEntries(categories.map((category) => [category, 0])) as Figures["errors"];

export function counterOf(facts: Facts): number {
  const status = statusOf(facts);
  const outcome = status === "failed" && facts.refused ? "refused" : status;
  const category = dimensions.error_category.labelOf(facts);
  return counters.findIndex(
    (counter) =>
      counter.outcome === outcome &&
      counter.billable !== !facts.billable &&
      (counter.category ?? category) === category,
  );
}

/** Some calls: for each one, the number of its group, its counter and, if they are wanted, its duration. */
interface Calls {
  groups: Uint32Array;
  counters: Uint8Array;
  durations?: Uint32Array;
}

// There may be a group for each tool, so all of them share flat arrays. The loops run once a record, and use no iterators.

/** The calls of groups that are numbered from 0. It keeps every duration, so that percentiles are exact. */
export class Tallies {
  private counts = new Uint32Array(0);
  private groupCount = 0;
  private readonly unsorted: { groups: Uint16Array | Uint32Array; durations: Uint32Array }[] = [];
  /** Group after group. */
  private durations = new Uint32Array(0);
  private ends = new Uint32Array(0);

  /** It keeps `durations`, and only reads them. */
  add({ groups, counters: counted, durations }: Calls, groupCount: number): void {
    this.makeRoom(groupCount);
    const [counts, width] = [this.counts, counters.length];
    for (let index = 0; index < groups.length; index++)
      (counts[(groups[index] as number) * width + (counted[index] as number)] as number)++;
    if (durations)
      this.unsorted.push({ groups: groupCount > 0x10000 ? groups.slice() : new Uint16Array(groups), durations });
  }

  /** For after the last `add`. */
  async sortDurations(groupCount: number, takeTurn: () => Promise<void>): Promise<void> {
    this.makeRoom(groupCount);
    const ends = (this.ends = new Uint32Array(groupCount));
    for (const { groups, durations } of this.unsorted) countKnown(groups, durations, ends);
    let total = 0;
    for (let group = 0; group < groupCount; group++) [ends[group], total] = [total, total + (ends[group] as number)];
    this.durations = new Uint32Array(total);
    for (let calls = this.unsorted.pop(); calls; calls = this.unsorted.pop()) {
      spreadKnown(calls.groups, calls.durations, ends, this.durations);
      await takeTurn();
    }
  }

  figuresOf(group: number): Figures {
    const durations = this.durations.subarray(this.ends[group - 1] ?? 0, this.ends[group]);
    return figuresFrom(this.counts, group * counters.length, durations);
  }

  /** It mixes the groups' durations, so it comes last. */
  total(): Figures {
    const [sums, width] = [new Uint32Array(counters.length), counters.length];
    for (let start = 0; start < this.groupCount * width; start += width)
      for (let counter = 0; counter < width; counter++)
        (sums[counter] as number) += this.counts[start + counter] as number;
    return figuresFrom(sums, 0, this.durations);
  }

  private makeRoom(groupCount: number): void {
    this.groupCount = groupCount;
    if (groupCount * counters.length <= this.counts.length) return;
    const larger = new Uint32Array(groupCount * counters.length * 2);
    larger.set(this.counts);
    this.counts = larger;
  }
}

function countKnown(groups: Uint16Array | Uint32Array, durations: Uint32Array, counts: Uint32Array): void {
  for (let index = 0; index < groups.length; index++)
    if (durations[index] !== noDuration) (counts[groups[index] as number] as number)++;
}

/** `next` has each group's next free place in `into`. */
function spreadKnown(groups: Uint16Array | Uint32Array, durations: Uint32Array, next: Uint32Array, into: Uint32Array) {
  for (let index = 0; index < groups.length; index++) {
    const duration = durations[index] as number;
    if (duration !== noDuration) into[(next[groups[index] as number] as number)++] = duration;
  }
}

function figuresFrom(counts: Uint32Array, start: number, values: Uint32Array): Figures {
  const [errors, durations] = [{ ...noErrors }, describeDurations(values)];
  const figures = { count: 0, success: 0, failed: 0, refused: 0, unknown: 0, billable: 0, errors, durations };
  for (let counter = 0; counter < counters.length; counter++) {
    const count = counts[start + counter] as number;
    if (count === 0) continue;
    const { outcome, billable, category } = counters[counter] as (typeof counters)[number];
    figures.count += count;
    figures[outcome] += count;
    if (billable) figures.billable += count;
    if (category) errors[category] += count;
  }
  return figures;
}

function describeDurations(values: Uint32Array): Figures["durations"] {
  const count = values.length;
  if (count === 0) return null;
  let [sum, min, max] = [0, Infinity, 0];
  for (let index = 0; index < count; index++) {
    const value = values[index] as number;
    sum += value;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  const percentile = (percent: number) => nthSmallest(values, Math.ceil((percent * count) / 100), min, max) / 100;
  const average = Math.round((sum / count) * 100) / 10_000;
  return { count, average, min: min / 100, max: max / 100, p50: percentile(50), p95: percentile(95) };
}

const binBits = 12;
const bins = new Uint32Array(1 << binBits);

/** Counts the values into bins, and then only those of the bin that holds the rank, until a bin is one value wide. */
function nthSmallest(values: Uint32Array, rank: number, low: number, high: number): number {
  if (values.length < 256) return values.sort()[rank - 1] as number;
  const width = high - low;
  const shift = Math.max(0, 32 - Math.clz32(width) - binBits);
  bins.fill(0);
  for (let index = 0; index < values.length; index++) {
    const offset = (values[index] as number) - low;
    if (offset >>> 0 <= width) (bins[offset >>> shift] as number)++;
  }
  let bin = 0;
  for (; rank > (bins[bin] as number); bin++) rank -= bins[bin] as number;
  const binLow = low + bin * 2 ** shift;
  return shift === 0 ? binLow : nthSmallest(values, rank, binLow, Math.min(high, binLow + 2 ** shift - 1));
}
