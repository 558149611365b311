import type { Postings } from "./postings";
import type { Vocabulary } from "./vocabulary";

export interface CountedTerm {
  id: number;
  toolCount: number;
  rarity: number;
}

/** A tool counts in full from this strength on, so a parameter that every tool takes doesn't make its word common. */
const countedStrength = 150;
/** A shorter list is counted again, which keeps each caller's memory small. */
const minRememberedLength = 32;
const assumedTools = 10;

/** How rare each term is among the tools that one caller may see. A term of hidden tools alone is unknown. */
export class TermCounts {
  /** That of a term which one tool has. */
  readonly highestRarity: number;
  private readonly remembered = new Map<number, CountedTerm>();
  private readonly shownCount: number;

  constructor(
    readonly vocabulary: Vocabulary,
    private readonly postings: Postings,
    private readonly shown: Uint8Array,
  ) {
    this.shownCount = shown.reduce((sum, flag) => sum + flag, 0);
    this.highestRarity = this.rarityAt(1);
  }

  find(term: string): CountedTerm | undefined {
    const id = this.vocabulary.idOf(term);
    const counted = id === undefined ? undefined : this.count(id);
    return counted?.toolCount ? counted : undefined;
  }

  rarityOf(id: number): number {
    return this.count(id).rarity;
  }

  private count(id: number): CountedTerm {
    const remembered = this.remembered.get(id);
    if (remembered) return remembered;
    const { positions, strengths } = this.postings;
    const [start, end] = this.postings.rangeOf(id);
    let [toolCount, sum] = [0, 0];
    for (let at = start; at < end; at++) {
      if (!this.shown[positions[at] as number]) continue;
      toolCount++;
      sum += Math.min(strengths[at] as number, countedStrength);
    }
    const counted = { id, toolCount, rarity: this.rarityAt(Math.max(sum / countedStrength, 1)) };
    if (end - start >= minRememberedLength) this.remembered.set(id, counted);
    return counted;
  }

  /** BM25's inverse document frequency. A few tools are too few to tell what is common, so others are assumed. */
  private rarityAt(count: number): number {
    return Math.log((this.shownCount + assumedTools) / (count + 0.5));
  }
}
