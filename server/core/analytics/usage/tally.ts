import { errorCategories, type ErrorCategory } from "../error-categories";
import { noDuration } from "./columns";
import { dimensions, statusOf, type Facts } from "./dimensions";

const outcomes = ["success", "failed", "refused", "unknown"] as const;
const categories = Object.keys(errorCategories) as ErrorCategory[];

/** The four outcomes add up to `count`: here a refusal is not among the `failed`. */
export interface Figures extends Record<(typeof outcomes)[number], number> {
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

const noDurations = new Uint32Array(0);

/** One group's calls. It keeps every duration, so that its percentiles are exact. */
export class Tally {
  readonly counts = counters.map(() => 0);
  private durations = noDurations;
  private durationCount = 0;

  static sum(tallies: Tally[]): Tally {
    const sum = new Tally();
    sum.durations = new Uint32Array(tallies.reduce((count, tally) => count + tally.durationCount, 0));
    for (const { counts, durations, durationCount } of tallies) {
      counts.forEach((count, counter) => ((sum.counts[counter] as number) += count));
      if (durationCount > 0) sum.durations.set(durations.subarray(0, durationCount), sum.durationCount);
      sum.durationCount += durationCount;
    }
    return sum;
  }

  get count(): number {
    return this.counts.reduce((sum, count) => sum + count, 0);
  }

  addDuration(hundredths: number): void {
    if (hundredths === noDuration) return;
    if (this.durationCount === this.durations.length) {
      const larger = new Uint32Array(Math.max(8, this.durationCount * 2));
      larger.set(this.durations);
      this.durations = larger;
    }
    this.durations[this.durationCount++] = hundredths;
  }

  figures(): Figures {
    const errors = { ...noErrors };
    const durations = describeDurations(this.durations.subarray(0, this.durationCount));
    const figures = { count: 0, success: 0, failed: 0, refused: 0, unknown: 0, billable: 0, errors, durations };
    this.counts.forEach((count, counter) => {
      if (count === 0) return;
      const { outcome, billable, category } = counters[counter] as (typeof counters)[number];
      figures.count += count;
      figures[outcome] += count;
      if (billable) figures.billable += count;
      if (category) errors[category] += count;
    });
    return figures;
  }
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
