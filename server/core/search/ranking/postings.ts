import { mapInTurns } from "@/server/platform/pacing";
import { forEachTerm, type TermList } from "./term-list";

/** A tool's terms, or its position in the earlier postings that have them. Those positions must keep their order. */
export type TermSource = TermList | number;

const positionsFor = (toolCount: number, size: number) => new (toolCount > 0x10000 ? Uint32Array : Uint16Array)(size);

/** For each term, the tools that have it, in order: `positions` and `strengths` from its start up to the next term's. */
export class Postings {
  static readonly none = new Postings(new Uint32Array(1), new Uint16Array(), new Uint8Array(), new Uint32Array());

  private constructor(
    readonly starts: Uint32Array,
    readonly positions: Uint16Array | Uint32Array,
    readonly strengths: Uint8Array,
    /** By position. */
    private readonly termCounts: Uint32Array,
  ) {}

  /** Reads no text and only sorts numbers. Most changes, such as a price or a tip, leave the postings as they were. */
  async updatedTo(tools: readonly TermSource[], termCount: number): Promise<Postings> {
    const isSame = (terms: TermSource, at: number) => (typeof terms === "number" ? terms === at : this.has(terms, at));
    if (tools.length === this.termCounts.length && (await mapInTurns(tools, isSame)).every(Boolean)) return this;
    const lists = tools.map((terms) => (typeof terms === "number" ? "" : terms));
    const added = await Postings.of(lists, termCount);
    return tools.some((terms) => typeof terms === "number") ? this.mergedWith(added, tools) : added;
  }

  private static async of(tools: readonly TermList[], termCount: number): Promise<Postings> {
    const [starts, termCounts] = [new Uint32Array(termCount + 1), new Uint32Array(tools.length)];
    await mapInTurns(tools, (terms, position) =>
      forEachTerm(terms, (term) => {
        (starts[term + 1] as number)++;
        (termCounts[position] as number)++;
      }),
    );
    for (let term = 0; term < termCount; term++) (starts[term + 1] as number) += starts[term] as number;
    const size = starts[termCount] as number;
    const [positions, strengths, next] = [positionsFor(tools.length, size), new Uint8Array(size), starts.slice()];
    await mapInTurns(tools, (terms, position) =>
      forEachTerm(terms, (term, strength) => {
        const at = (next[term] as number)++;
        positions[at] = position;
        strengths[at] = strength;
      }),
    );
    return new Postings(starts, positions, strengths, termCounts);
  }

  private has(terms: TermList, position: number): boolean {
    let [count, areEqual] = [0, true];
    forEachTerm(terms, (term, strength) => {
      count++;
      areEqual &&= this.strengthAt(term, position) === strength;
    });
    return areEqual && count === this.termCounts[position];
  }

  private async mergedWith(added: Postings, tools: readonly TermSource[]): Promise<Postings> {
    const [moved, termCounts] = [new Int32Array(this.termCounts.length).fill(-1), added.termCounts.slice()];
    tools.forEach((earlier, position) => {
      if (typeof earlier === "number")
        [moved[earlier], termCounts[position]] = [position, this.termCounts[earlier] as number];
    });
    const size = termCounts.reduce((sum, count) => sum + count, 0);
    const [positions, strengths] = [positionsFor(tools.length, size), new Uint8Array(size)];
    const starts = new Uint32Array(added.starts.length);
    await mapInTurns(starts.subarray(1).keys(), (term) => {
      let at = starts[term] as number;
      let next = added.starts[term] as number;
      const addBefore = (position: number) => {
        for (; next < (added.starts[term + 1] as number) && (added.positions[next] as number) < position; next++) {
          positions[at] = added.positions[next] as number;
          strengths[at++] = added.strengths[next] as number;
        }
      };
      const [start, end] = this.rangeOf(term);
      for (let from = start; from < end; from++) {
        const position = moved[this.positions[from] as number] as number;
        if (position < 0) continue;
        addBefore(position);
        positions[at] = position;
        strengths[at++] = this.strengths[from] as number;
      }
      addBefore(tools.length);
      starts[term + 1] = at;
    });
    return new Postings(starts, positions, strengths, termCounts);
  }

  /** Empty for a term that the vocabulary has gained since, from a later catalog. */
  rangeOf(term: number): [start: number, end: number] {
    return term + 1 < this.starts.length ? [this.starts[term] as number, this.starts[term + 1] as number] : [0, 0];
  }

  positionsOf(term: number): Uint16Array | Uint32Array {
    return this.positions.subarray(...this.rangeOf(term));
  }

  strengthAt(term: number, position: number): number {
    let low = this.starts[term] as number;
    let high = this.starts[term + 1] as number;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const found = this.positions[middle] as number;
      if (found === position) return this.strengths[middle] as number;
      if (found < position) low = middle + 1;
      else high = middle;
    }
    return 0;
  }

  get usedTermCount(): number {
    return this.starts.reduce((count, start, term) => count + Number(start < (this.starts[term + 1] ?? 0)), 0);
  }
}
