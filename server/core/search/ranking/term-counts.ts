import type { Postings } from "./postings";
import type { Vocabulary } from "./vocabulary";

/** A tool counts in full from this strength on, so a parameter that every tool takes doesn't make its word common. */
const countedStrength = 150;
/** A shorter list is counted again, which keeps each caller's memory small. */
const minRememberedLength = 8;
const assumedTools = 10;

/** How rare each term is among the tools that one caller may see. A term of hidden tools alone is unknown. */
export class TermCounts {
  /** That of a term which one tool has. */
  readonly highestRarity: number;
  private readonly rarities = new Map<number, number>();
  private readonly shownCount: number;

  constructor(
    readonly vocabulary: Vocabulary,
    private readonly postings: Postings,
    private readonly shown: Uint8Array,
  ) {
    this.shownCount = shown.reduce((sum, flag) => sum + flag, 0);
    this.highestRarity = this.rarityAt(1);
  }

  find(term: string): { id: number; rarity: number } | undefined {
    const id = this.vocabulary.idOf(term);
    const rarity = id === undefined ? 0 : this.rarityOf(id);
    return id === undefined || rarity === 0 ? undefined : { id, rarity };
  }

  /** 0 if it is unknown. */
  rarityOf(id: number): number {
    const remembered = this.rarities.get(id);
    if (remembered !== undefined) return remembered;
    const { positions, strengths } = this.postings;
    const [start, end] = this.postings.rangeOf(id);
    let sum = 0;
    for (let at = start; at < end; at++)
      sum += (this.shown[positions[at] as number] as number) * Math.min(strengths[at] as number, countedStrength);
    const rarity = sum && this.rarityAt(Math.max(sum / countedStrength, 1));
    if (end - start >= minRememberedLength) this.rarities.set(id, rarity);
    return rarity;
  }

  /** BM25's inverse document frequency. A few tools are too few to tell what is common, so others are assumed. */
  private rarityAt(count: number): number {
    return Math.log((this.shownCount + assumedTools) / (count + 0.5));
  }
}
