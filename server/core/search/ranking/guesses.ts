import { compoundParts } from "./compounds";
import { isEnglish } from "./english";
import { isInLexicon, senseOf, type Sense } from "./senses";
import type { TermCounts } from "./term-counts";
import { writtenTerm } from "./vocabulary";

const minSlipLength = 4;
const maxGuesses = 5;

/**
 * What a word that no tool has may stand for: a word one slip away, two words run together, or the start of a word
 * that is still being typed. Nothing is tried for a real word, or "rain" would find trains.
 */
export function guessesFor({ word }: Sense, isLast: boolean, counts: TermCounts): Sense[] | undefined {
  if (!/^[a-z]{3,30}$/.test(word) || isInLexicon(word) || isEnglish(word)) return undefined;
  const { vocabulary } = counts;
  const isWritten = (other: string) => counts.find(writtenTerm(other)) !== undefined;
  let guesses =
    word.length < minSlipLength ? [] : vocabulary.near(word).filter((one) => isInLexicon(one) || isWritten(one));
  if (isLast) guesses.push(...vocabulary.startingWith(word).filter(isWritten));
  if (guesses.length === 0) guesses = compoundParts(word, isWritten) ?? [];
  return guesses
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1))
    .slice(0, maxGuesses)
    .map(senseOf);
}
