import { fullStrength } from "./indexed-tool";
import type { Postings } from "./postings";
import { maxTasks, type Concept, type Task, type Variant } from "./tasks";

/** All but `reached` are by position. Every search reuses the same arrays, so they hold only until the next. */
export interface Scan {
  /** The positions of the shown tools that score, in order. */
  reached: Uint32Array;
  byTask: Float32Array[];
  overall: Float32Array;
  /** Not 0 for a tool that has one of the query's words, and not just a subject that they suggest. */
  lastWord: Uint16Array;
  /** Blank, for the caller to fill. */
  factors: Float32Array;
}

function scratchFor(size: number) {
  const floats = () => new Float32Array(size);
  return {
    reached: new Uint32Array(size),
    byTask: Array.from({ length: maxTasks }, floats),
    overall: floats(),
    lastWord: new Uint16Array(size),
    lastWordScore: floats(),
    factors: floats(),
  };
}

/** How many entries of the postings one query may read. Only a long query in a large catalog wants more. */
const postingBudget = 30_000;

let scratch = scratchFor(0);

/** BM25F over every tool, for each task. */
export function scan(tasks: readonly Task[], postings: Postings, shown: Uint8Array): Scan {
  const size = shown.length;
  if (scratch.reached.length < size) scratch = scratchFor(size);
  const { lastWord, factors } = scratch;
  for (const array of [lastWord, factors]) array.fill(0, 0, size);
  const skipped = overBudget(tasks);
  const affordable = ({ variants }: Concept) => variants.filter((variant) => !skipped.has(variant));
  let wordNumber = 0;
  const byTask = tasks.map(({ words, spellings, topics }, index) => {
    const scores = (scratch.byTask[index] as Float32Array).fill(0, 0, size);
    for (const word of [...words, ...spellings])
      addWord(affordable(word), word.emphasis, ++wordNumber, postings, scores);
    for (const topic of topics) addTopic(affordable(topic), topic.emphasis, postings, scores);
    return scores;
  });
  const overall = byTask.length === 1 ? (byTask[0] as Float32Array) : sumOf(byTask, size);
  return { reached: reachedIn(overall, shown), byTask, overall, lastWord, factors };
}

function reachedIn(scores: Float32Array, shown: Uint8Array): Uint32Array {
  const { reached } = scratch;
  let count = 0;
  // With no branch, which the processor would often mispredict.
  for (let position = 0; position < shown.length; position++) {
    reached[count] = position;
    count += Number((scores[position] as number) > 0) & (shown[position] as number);
  }
  return reached.subarray(0, count);
}

/** The variants that tell the least for the tools that they reach, which are the most common. */
function overBudget(tasks: readonly Task[]): Set<Variant> {
  const priced = tasks
    .flatMap(({ words, spellings, topics }) => [...words, ...spellings, ...topics])
    .flatMap(({ variants, emphasis }) =>
      variants.map((variant) => ({
        variant,
        value: (emphasis * variant.likeness * variant.rarity) / variant.toolCount,
      })),
    )
    .sort((a, b) => b.value - a.value);
  const skipped = new Set<Variant>();
  let spent = 0;
  for (const { variant } of priced) {
    if (spent > postingBudget) skipped.add(variant);
    spent += variant.toolCount;
  }
  return skipped;
}

function sumOf(byTask: Float32Array[], size: number): Float32Array {
  const sums = scratch.overall.fill(0, 0, size);
  for (const scores of byTask)
    for (let position = 0; position < size; position++) (sums[position] as number) += scores[position] as number;
  return sums;
}

/** A tool that has several of the word's variants scores by the best. */
function addWord(
  variants: Variant[],
  emphasis: number,
  number: number,
  postings: Postings,
  scores: Float32Array,
): void {
  const { starts, positions, strengths } = postings;
  const { lastWord, lastWordScore } = scratch;
  for (const { term, likeness, rarity } of variants) {
    const worth = (emphasis * likeness * rarity) / fullStrength;
    for (let at = starts[term] as number, end = starts[term + 1] as number; at < end; at++) {
      const position = positions[at] as number;
      const score = worth * (strengths[at] as number);
      const earlier = lastWord[position] === number ? (lastWordScore[position] as number) : 0;
      if (score <= earlier) continue;
      (scores[position] as number) += score - earlier;
      lastWord[position] = number;
      lastWordScore[position] = score;
    }
  }
}

function addTopic(variants: Variant[], emphasis: number, postings: Postings, scores: Float32Array): void {
  const { starts, positions, strengths } = postings;
  for (const { term, rarity } of variants) {
    const worth = (emphasis * rarity) / fullStrength;
    for (let at = starts[term] as number, end = starts[term + 1] as number; at < end; at++)
      (scores[positions[at] as number] as number) += worth * (strengths[at] as number);
  }
}
