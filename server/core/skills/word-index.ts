import { distance } from "fastest-levenshtein";
import { stem } from "porter2";
import { wordsOf } from "../catalog/tool-names";
import { isFiller } from "../search/ranking/senses";

const nameWeight = 2;
const looseWeight = 0.5;
// Each loose term walks the whole vocabulary, and a long query has words enough to match exactly.
const maxLooseTerms = 4;

const unspaced = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}ー]+/gu;

/** Where a script has no spaces, its characters count as words, and so does each pair of neighbours. */
export function termsOf(text: string): string[] {
  const pieces = (text.normalize("NFKC").match(unspaced) ?? []).flatMap((run) => {
    const characters = Array.from(run);
    return [...characters, ...characters.slice(1).map((second, index) => (characters[index] as string) + second)];
  });
  const spaced = text.replace(unspaced, " ");
  // Both ways, so that "GitHub" is found by "github" and by "git hub".
  const words = [...new Set([...wordsOf(spaced), ...wordsOf(spaced.toLowerCase())])];
  const telling = words.filter((word) => !isFiller(word));
  return [...new Set([...pieces, ...(telling.length > 0 ? telling : words).map(stem)])];
}

interface Named {
  name: string;
  summary: string;
}

/** Finds slots by the words of their names and summaries. */
export class WordIndex {
  /** The weight of each term in each slot that has it. */
  private readonly postings = new Map<string, Map<number, number>>();

  add(slot: number, { name, summary }: Named): void {
    for (const [text, weight] of [
      [name, nameWeight],
      [summary, 1],
    ] as const) {
      const terms = termsOf(text);
      // A word says more of a short text than of a long one.
      const share = weight * (1 + 1 / terms.length);
      for (const term of terms) {
        const slots = this.postings.get(term) ?? new Map<number, number>();
        this.postings.set(term, slots.set(slot, (slots.get(slot) ?? 0) + share));
      }
    }
  }

  remove(slot: number, { name, summary }: Named): void {
    for (const term of [...termsOf(name), ...termsOf(summary)]) {
      const slots = this.postings.get(term);
      if (slots?.delete(slot) && slots.size === 0) this.postings.delete(term);
    }
  }

  /** The terms that `term` could be the start of, or a slip for. */
  private *near(term: string): Generator<string> {
    if (term.length < 3) return;
    const maySlip = term.length >= 5 && !/\d/.test(term);
    for (const known of this.postings.keys()) {
      if (known.startsWith(term)) yield known;
      else if (maySlip && Math.abs(known.length - term.length) <= 1 && distance(known, term) === 1) yield known;
    }
  }

  /**
   * Each slot's score, which is 0 unless it matches. Matching more of the terms counts most, and then rarer ones. A term
   * that no slot has matches loosely. A slot that isn't searched affects nothing, or the answer would betray its words.
   */
  score(terms: readonly string[], isSearched: Uint8Array, searchedCount: number): Float64Array {
    const scores = new Float64Array(isSearched.length);
    const counts = new Uint16Array(isSearched.length);
    const match = (term: string, weight: number): boolean => {
      const slots = this.postings.get(term);
      let found = 0;
      for (const slot of slots?.keys() ?? []) found += isSearched[slot] as number;
      if (!slots || found === 0) return false;
      const worth = weight * Math.log(1 + searchedCount / found);
      slots.forEach((share, slot) => {
        if (!isSearched[slot]) return;
        const count = counts[slot] as number;
        // The sum of the terms' weights, times their number.
        scores[slot] = ((count && (scores[slot] as number) / count) + worth * share) * (count + 1);
        counts[slot] = count + 1;
      });
      return true;
    };
    const missed = terms.filter((term) => !match(term, 1));
    for (const near of new Set(missed.slice(0, maxLooseTerms).flatMap((term) => [...this.near(term)])))
      if (!terms.includes(near)) match(near, looseWeight);
    return scores;
  }
}
