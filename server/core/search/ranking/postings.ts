import { mapInTurns } from "@/server/platform/pacing";
import type { IndexedTool } from "./indexed-tool";
import { forEachTerm } from "./term-list";

/** For each term, the tools that have it, in order: `positions` and `strengths` from its start up to the next term's. */
export class Postings {
  private constructor(
    readonly starts: Uint32Array,
    readonly positions: Uint16Array | Uint32Array,
    readonly strengths: Uint8Array,
  ) {}

  /** Reads no text and only sorts numbers, so it is redone whole when any tool's terms change. */
  static async of(tools: readonly IndexedTool[], termCount: number): Promise<Postings> {
    const starts = new Uint32Array(termCount + 1);
    const count = (term: number) => (starts[term + 1] as number)++;
    await mapInTurns(tools, ({ terms }) => forEachTerm(terms, count));
    for (let term = 0; term < termCount; term++) (starts[term + 1] as number) += starts[term] as number;
    const size = starts[termCount] as number;
    const positions = new (tools.length > 0x10000 ? Uint32Array : Uint16Array)(size);
    const [strengths, next] = [new Uint8Array(size), starts.slice()];
    await mapInTurns(tools, ({ terms }, position) =>
      forEachTerm(terms, (term, strength) => {
        const at = (next[term] as number)++;
        positions[at] = position;
        strengths[at] = strength;
      }),
    );
    return new Postings(starts, positions, strengths);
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
