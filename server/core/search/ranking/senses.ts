import { stem } from "porter2";
import { intentsOfVerb } from "./intents";
import { filler, products, vague } from "./lexicon/plain-words";
import { synonyms } from "./lexicon/synonyms";
import { topics } from "./lexicon/topics";
import { splitWords, type Words } from "./words";

/** What the lexicon knows of a word. All but `word` are terms of the index, and a prefix keeps their kinds apart. */
export interface Sense {
  word: string;
  stem: string;
  /** Its first letters, which join "finance" and "financial" where the stemmer doesn't. */
  root: string | undefined;
  synonyms: readonly string[];
  topics: readonly { term: string; isNamed: boolean }[];
  isVague: boolean;
  isProduct: boolean;
  intents: number;
}

const rootLength = 5;
const maxWordLength = 64;
const maxRememberedWords = 20_000;

const listed = (text: string) => text.trim().split(/\s+/);
const keyOf = (entry: string) => entry.split("-").map(stem).join(" ");

function collect<Value>(entries: (readonly [string, Value])[]): Map<string, Value[]> {
  const values = new Map<string, Value[]>();
  for (const [key, value] of entries) {
    const known = values.get(key) ?? [];
    if (!known.includes(value)) values.set(key, [...known, value]);
  }
  return values;
}

const fillerWords = new Set(listed(filler));
const productNames = new Set(listed(products));
const vagueStems = new Set(listed(vague).map(stem));
const synonymsByKey = collect(
  synonyms.split("\n").flatMap((line, group) => listed(line).map((entry) => [keyOf(entry), `=${group}`] as const)),
);
const topicsByKey = collect(
  topics.split("\n\n").flatMap((paragraph, topic) =>
    paragraph.split(":").flatMap((entries, side) => {
      const value = { term: `#${topic}`, isNamed: side === 0 };
      return listed(entries).map((entry) => [keyOf(entry), value] as const);
    }),
  ),
);
const phraseStarts = new Set(
  [...synonymsByKey.keys(), ...topicsByKey.keys()].filter((key) => key.includes(" ")).map((key) => key.split(" ")[0]),
);

export const lexiconWords: ReadonlySet<string> = new Set(
  `${synonyms} ${topics} ${vague} ${products}`.match(/[a-z\d]+/g),
);

export const isFiller = (word: string) => fillerWords.has(word);

const none = [] as const;
const remembered = new Map<string, Sense>();

export function senseOf(word: string): Sense {
  let sense = remembered.get(word);
  if (sense) return sense;
  const key = stem(word);
  sense = {
    word,
    stem: key,
    root: key.length >= rootLength && /^[a-z]+$/.test(key) ? `^${key.slice(0, rootLength)}` : undefined,
    synonyms: synonymsByKey.get(key) ?? none,
    topics: topicsByKey.get(key) ?? none,
    isVague: vagueStems.has(key),
    isProduct: productNames.has(word),
    intents: intentsOfVerb(word),
  };
  if (remembered.size === maxRememberedWords) remembered.clear();
  if (word.length <= maxWordLength) remembered.set(word, sense);
  return sense;
}

export interface Reading extends Words {
  /** Of the words that aren't filler. The words of a phrase, such as "pull request", share what it means. */
  senses: Sense[];
}

const isWhole = (word: string) => lexiconWords.has(word);

export function read(text: string): Reading {
  const { words, spellings } = splitWords(text, isWhole);
  const senses = words.map((word) => senseOf(word));
  for (let at = 0; at < senses.length - 1; at++) {
    const [first, second] = [senses[at] as Sense, senses[at + 1] as Sense];
    if (!phraseStarts.has(first.stem)) continue;
    const key = `${first.stem} ${second.stem}`;
    const [synonyms, topics] = [synonymsByKey.get(key), topicsByKey.get(key)];
    if (!synonyms && !topics) continue;
    const meaning = { synonyms: synonyms ?? [], topics: topics ?? [] };
    senses.splice(at++, 2, { ...first, ...meaning }, { ...second, ...meaning });
  }
  return { words, spellings, senses: senses.filter(({ word }) => !isFiller(word)) };
}

/** Its plural too. */
export const isInLexicon = (word: string) => lexiconWords.has(word) || lexiconWords.has(word.replace(/s$/, ""));
