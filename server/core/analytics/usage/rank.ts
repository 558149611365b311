import { labelsIn, type ColumnName, type Columns } from "./columns";
import { dimensions, type Dimension } from "./dimensions";
import { byCountThenKey, type Onlooker } from "./group";
import { scratchOf } from "./scratch";
import { outcomeOfCounter, outcomes, type Outcome } from "./tally";

type Counts = Record<Outcome | "count", number>;

const noCalls: Counts = { count: 0, success: 0, failed: 0, refused: 0, unknown: 0 };
const codeRoom = scratchOf(Int32Array);

/** Counts each label's calls by outcome and nothing more, which is quicker than grouping them. */
export class Ranking implements Onlooker {
  readonly column: ColumnName;
  /** Where each label's counts start. Those of labels that are not wanted go first, together. */
  private readonly starts = new Map<string, number>();
  private readonly counts = outcomes.map(() => 0);

  /** With `only`, just the calls of that outcome count. With `keys`, just those labels. */
  constructor(
    private readonly dimension: Dimension,
    private readonly only?: Outcome,
    private readonly keys?: string[],
  ) {
    this.column = dimensions[dimension].facet;
    for (const key of keys ?? []) this.makeRoom(key);
  }

  add(columns: Columns, places: Int32Array, counters: Uint8Array): void {
    const { codes, labels } = labelsIn(columns, this.dimension);
    const [counts, only] = [this.counts, this.only ? outcomes.indexOf(this.only) : -1];
    const byCode = codeRoom(labels.length).fill(-1);
    // It runs once a record, so it uses no iterators.
    for (let index = 0; index < places.length; index++) {
      const outcome = outcomeOfCounter[counters[index] as number] as number;
      if (only >= 0 && outcome !== only) continue;
      const code = codes[places[index] as number] as number;
      let start = byCode[code] as number;
      if (start < 0) start = byCode[code] = this.startOf(labels[code] as string);
      (counts[start + outcome] as number)++;
    }
  }

  /** The labels with the most calls, the largest first. */
  top(count: number): (Counts & { key: string })[] {
    const totals = new Uint32Array(this.starts.size).map((_, index) => this.totalAt((index + 1) * outcomes.length));
    const least = Math.max(1, totals.toSorted().at(-count) ?? 0);
    return [...this.starts.keys()]
      .filter((_, index) => (totals[index] as number) >= least)
      .map((key) => ({ key, count: this.countsOf(key).count }))
      .sort(byCountThenKey)
      .slice(0, count)
      .map(({ key }) => ({ key, ...this.countsOf(key) }));
  }

  countsOf(key: string): Counts {
    const [counts, start] = [{ ...noCalls }, this.starts.get(key)];
    if (start === undefined) return counts;
    outcomes.forEach((outcome, index) => (counts[outcome] = this.counts[start + index] as number));
    counts.count = this.totalAt(start);
    return counts;
  }

  /** One that counts the same calls, for those labels alone. */
  narrowedTo(keys: string[]): Ranking {
    return new Ranking(this.dimension, this.only, keys);
  }

  private totalAt(start: number): number {
    let total = 0;
    for (let at = start; at < start + outcomes.length; at++) total += this.counts[at] as number;
    return total;
  }

  private startOf(label: string): number {
    return this.starts.get(label) ?? (this.keys ? 0 : this.makeRoom(label));
  }

  private makeRoom(label: string): number {
    const start = this.counts.length;
    for (let outcome = 0; outcome < outcomes.length; outcome++) this.counts.push(0);
    this.starts.set(label, start);
    return start;
  }
}
