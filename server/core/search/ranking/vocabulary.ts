import { lexiconWords } from "./senses";

/** Words by their length and their first or last letter, one of which a single slip leaves alone. */
class Spellings {
  private readonly shelves = new Map<string, string[]>();

  constructor(words: Iterable<string> = []) {
    for (const word of words) this.add(word);
  }

  add(word: string): void {
    for (const key of shelvesOf(word, word.length)) {
      const shelf = this.shelves.get(key);
      if (shelf) shelf.push(word);
      else this.shelves.set(key, [word]);
    }
  }

  startingWith(typed: string): string[] {
    const keys = Array.from({ length: 12 }, (_, more) => `${typed[0]}${typed.length + 1 + more}`);
    return keys.flatMap((key) => this.shelves.get(key)?.filter((word) => word.startsWith(typed)) ?? []);
  }

  near(typed: string): string[] {
    const keys = [-1, 0, 1].flatMap((longer) => shelvesOf(typed, typed.length + longer));
    return keys.flatMap((key) => this.shelves.get(key)?.filter((word) => isOneSlipApart(word, typed)) ?? []);
  }
}

const shelvesOf = (word: string, length: number) => [`${word[0]}${length}`, `${length}${word.at(-1)}`];

/** A letter added, dropped or replaced, or two neighbours swapped. */
function isOneSlipApart(a: string, b: string): boolean {
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  let [endA, endB] = [a.length, b.length];
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) [endA, endB] = [endA - 1, endB - 1];
  const longest = Math.max(endA, endB) - start;
  return longest === 1 || (longest === 2 && endA === endB && a[start] === b[start + 1] && a[start + 1] === b[start]);
}

/** A word as a tool writes it, since a slip is made in a word and not in its stem. */
export const writtenTerm = (word: string) => `'${word}`;

const lexiconSpellings = new Spellings(lexiconWords);

/** Numbers one organization's terms. It only grows, so a tool that didn't change is never read again. */
export class Vocabulary {
  private readonly ids = new Map<string, number>();
  private readonly spellings = new Spellings();

  get size(): number {
    return this.ids.size;
  }

  idOf(term: string): number | undefined {
    return this.ids.get(term);
  }

  add(term: string): number {
    let id = this.ids.get(term);
    if (id === undefined) this.ids.set(term, (id = this.ids.size));
    return id;
  }

  addWritten(word: string): number {
    const { size } = this.ids;
    const id = this.add(writtenTerm(word));
    if (id === size) this.spellings.add(word);
    return id;
  }

  startingWith(typed: string): string[] {
    return this.spellings.startingWith(typed);
  }

  /** The words that `typed` could be a slip for. */
  near(typed: string): string[] {
    return [...new Set([...lexiconSpellings.near(typed), ...this.spellings.near(typed)])];
  }
}
