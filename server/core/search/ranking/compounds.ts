import { isInLexicon } from "./senses";

const minPartLength = 3;
const maxCompoundLength = 30;

/** "keyvault" is key and vault, if each is in the lexicon or `isKnown`. */
export function compoundParts(word: string, isKnown: (part: string) => boolean): string[] | undefined {
  if (word.length < 2 * minPartLength || word.length > maxCompoundLength || isInLexicon(word)) return undefined;
  const isWord = (part: string) => isKnown(part) || isInLexicon(part);
  /** The fewest words that spell the start of it, by that start's length. */
  const cuts: (string[] | undefined)[] = [[]];
  for (let end = minPartLength; end <= word.length; end++)
    for (let start = end === word.length ? 1 : 0; start <= end - minPartLength; start++) {
      const before = cuts[start];
      if (before && before.length + 1 < (cuts[end]?.length ?? Infinity) && isWord(word.slice(start, end)))
        cuts[end] = [...before, word.slice(start, end)];
    }
  return cuts[word.length];
}
