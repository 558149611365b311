import { wordsOf } from "../../catalog/tool-names";
import { translations } from "./lexicon/translations";

const unspacedRun = /([\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}ー]+)/u;
const segmenter = new Intl.Segmenter("und", { granularity: "word" });

const englishOf = new Map(
  translations.split(";").flatMap((entry) => {
    const [english = "", ...foreign] = entry.trim().split(/\s+/);
    return foreign.map((word) => [word, english]);
  }),
);
const translatable = new RegExp(`(${[...englishOf.keys()].sort((a, b) => b.length - a.length).join("|")})`);

export interface Words {
  /** In order and in lower case. */
  words: string[];
  /** Other ways to cut the same text: "GitHub" whole, and each pair of characters where a script has no spaces. */
  spellings: string[];
}

const isAscii = (text: string) => !/[\u0080-\uffff]/.test(text);
const hasParts = /_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/;

/** `isWhole` names the words that aren't split at a capital, such as "YouTube". */
export function splitWords(text: string, isWhole: (word: string) => boolean): Words {
  const found: Words = { words: [], spellings: [] };
  if (isAscii(text)) addSpaced(text.match(/\w+/g), found, isWhole, true);
  else
    for (const [index, piece] of text.normalize("NFKC").split(unspacedRun).entries())
      if (index % 2) addUnspaced(piece, found);
      else addSpaced(piece.match(/[\p{L}\p{N}\p{M}_]+/gu), found, isWhole, isAscii(piece));
  return found;
}

function addSpaced(chunks: string[] | null, found: Words, isWhole: (word: string) => boolean, isPlain: boolean): void {
  for (const chunk of chunks ?? []) {
    const lower = chunk.toLowerCase();
    if ((isPlain && !hasParts.test(chunk)) || isWhole(lower)) found.words.push(lower);
    else {
      const parts = wordsOf(chunk);
      found.words.push(...parts);
      if (parts.length > 1) found.spellings.push(parts.join(""));
    }
  }
}

function addUnspaced(run: string, { words, spellings }: Words): void {
  for (const piece of run.split(translatable)) {
    const english = englishOf.get(piece);
    if (english) words.push(english);
    else if (piece.length === 1) words.push(piece);
    else if (piece) for (const { segment } of segmenter.segment(piece)) words.push(segment);
  }
  // The segmenter cuts one name differently from one sentence to the next.
  for (let at = 2; at <= run.length; at++) spellings.push(run.slice(at - 2, at));
}
