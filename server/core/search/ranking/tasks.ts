import { guessesFor } from "./guesses";
import { clausesOf, type Clause, type QueryWord } from "./query-words";
import { senseOf, type Sense } from "./senses";
import type { TermCounts } from "./term-counts";

/** A term of the index that says a concept. */
export interface Variant {
  term: number;
  /** How surely, up to 1. */
  likeness: number;
  rarity: number;
  toolCount: number;
}

/** Something that a query asks for. A tool scores by the best variant that it has. */
export interface Concept {
  variants: Variant[];
  emphasis: number;
  /** Of its own term. No variant counts as rarer. */
  rarity: number;
}

export const weightOf = ({ emphasis, rarity }: Concept) => emphasis * rarity;

/** One clause of a query, in terms of the tools that the caller may see. */
export interface Task {
  words: Concept[];
  spellings: Concept[];
  topics: Concept[];
  /** Those of its words that name a product. */
  products: Concept[];
  /** Those of its words that say what it acts on. */
  objects: Concept[];
  intents: number;
}

const synonymLikeness = 0.8;
const rootLikeness = 0.4;
const guessLikeness = 0.9;
const joinedLikeness = 0.9;
const spellingEmphasis = 0.5;
const topicEmphasis = 0.8;
const suggestedShare = 0.6;
const maxTopicEmphasis = 1.5;

/** Further clauses join the last task. */
export const maxTasks = 8;
const maxGuessedWords = 4;
/** Of each kind, in one task. */
const maxConcepts = 32;

export function tasksOf(query: string, counts: TermCounts): Task[] {
  const clauses = clausesOf(query);
  for (const { words, spellings } of clauses.splice(maxTasks)) {
    clauses.at(-1)?.words.push(...words);
    clauses.at(-1)?.spellings.push(...spellings);
  }
  let guessesLeft = maxGuessedWords;
  const lastWord = clauses.at(-1)?.words.at(-1);
  const guess = (word: QueryWord) => {
    const guesses = word.isValue || guessesLeft === 0 ? undefined : guessesFor(word.sense, word === lastWord, counts);
    if (guesses) guessesLeft--;
    return guesses ?? [];
  };
  return clauses.map((clause) => taskOf(clause, counts, guess));
}

function taskOf(clause: Clause, counts: TermCounts, guess: (word: QueryWord) => Sense[]): Task {
  const [words, topics] = [new Map<string, Concept>(), new Map<string, Concept>()];

  function conceptOf(term: string, emphasis: number): Concept {
    const known = counts.find(term);
    const variants = known ? [{ term: known.id, likeness: 1, rarity: known.rarity, toolCount: known.toolCount }] : [];
    return { variants, emphasis, rarity: known?.rarity ?? counts.highestRarity };
  }
  function addVariant(word: Concept, term: string | undefined, likeness: number): void {
    const known = term === undefined ? undefined : counts.find(term);
    if (known && !word.variants.some((other) => other.term === known.id && other.likeness >= likeness))
      word.variants.push({
        term: known.id,
        likeness,
        rarity: Math.min(known.rarity, word.rarity),
        toolCount: known.toolCount,
      });
  }
  function addMeaning(word: Concept, sense: Sense, likeness: number): void {
    addVariant(word, sense.root, likeness * rootLikeness);
    for (const term of sense.synonyms) addVariant(word, term, likeness * synonymLikeness);
    const share = (word.emphasis * likeness * topicEmphasis) / Math.sqrt(sense.topics.length);
    for (const { term, isNamed } of sense.topics) {
      const topic = topics.get(term) ?? conceptOf(term, 0);
      if (!topic.variants[0]) continue;
      topic.emphasis = Math.min(topic.emphasis + share * (isNamed ? 1 : suggestedShare), maxTopicEmphasis);
      topics.set(term, topic);
    }
  }
  function wordOf(asked: QueryWord): Concept {
    const { sense, emphasis } = asked;
    const repeated = words.get(sense.stem);
    if (repeated) {
      repeated.emphasis = Math.max(repeated.emphasis, emphasis);
      return repeated;
    }
    const word = conceptOf(sense.stem, emphasis);
    for (const guessed of word.variants.length === 0 ? guess(asked) : []) {
      addVariant(word, guessed.stem, guessLikeness);
      addMeaning(word, guessed, guessLikeness);
    }
    addMeaning(word, sense, 1);
    words.set(sense.stem, word);
    return word;
  }

  const [products, objects] = [new Set<Concept>(), new Set<Concept>()];
  let previous: { text: string; word: Concept } | undefined;
  for (const asked of clause.words) {
    const word = wordOf(asked);
    if (asked.sense.isProduct && !asked.isValue) products.add(word);
    if (asked.isObject) objects.add(word);
    // "key vault" finds "keyvault".
    const joined = previous && previous.text + asked.sense.stem;
    if (previous) for (const part of [previous.word, word]) addVariant(part, joined, joinedLikeness);
    previous = { text: asked.sense.word, word };
  }
  const spellings = [...new Set(clause.spellings)]
    .map((spelling) => senseOf(spelling).stem)
    .filter((stem) => !words.has(stem))
    .map((stem) => conceptOf(stem, spellingEmphasis));
  return {
    words: weightiest([...words.values()]),
    spellings: weightiest(spellings),
    topics: weightiest([...topics.values()]),
    products: [...products],
    objects: weightiest([...objects]),
    intents: clause.intents,
  };
}

/** Bounds the work for a very long task. Words that no tool has are the first to be left out. */
function weightiest(concepts: Concept[]): Concept[] {
  if (concepts.length <= maxConcepts) return concepts;
  const worthOf = (concept: Concept) => (concept.variants.length > 0 ? weightOf(concept) : 0);
  const kept = new Set(concepts.toSorted((a, b) => worthOf(b) - worthOf(a)).slice(0, maxConcepts));
  return concepts.filter((concept) => kept.has(concept));
}
