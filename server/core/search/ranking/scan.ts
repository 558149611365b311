import { fullStrength } from "./indexed-tool";
import type { Postings } from "./postings";
import { maxTasks, type Concept, type Task } from "./tasks";

/** All but `reached` are by position. Every search reuses the same arrays, so they hold only until the next. */
export interface Scan {
  /** The positions of the shown tools that score, in order. */
  reached: Uint32Array;
  byTask: Float32Array[];
  overall: Float32Array;
  bestOverall: number;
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

let scratch = scratchFor(0);

/** BM25F over every tool, for each task. */
export function scan(tasks: readonly Task[], postings: Postings, shown: Uint8Array): Scan {
  const size = shown.length;
  if (scratch.reached.length < size) scratch = scratchFor(size);
  const { reached, lastWord, factors } = scratch;
  for (const array of [lastWord, factors]) array.fill(0, 0, size);
  let wordNumber = 0;
  const byTask = tasks.map(({ words, spellings, topics }, index) => {
    const scores = (scratch.byTask[index] as Float32Array).fill(0, 0, size);
    for (const word of [...words, ...spellings]) addWord(word, ++wordNumber, postings, scores);
    for (const topic of topics) addTopic(topic, postings, scores);
    return scores;
  });
  const overall = byTask.length === 1 ? (byTask[0] as Float32Array) : sumOf(byTask, size);
  let [count, bestOverall] = [0, 0];
  for (let position = 0; position < size; position++) {
    const score = overall[position] as number;
    if (score === 0 || shown[position] === 0) continue;
    reached[count++] = position;
    if (score > bestOverall) bestOverall = score;
  }
  return { reached: reached.subarray(0, count), byTask, overall, bestOverall, lastWord, factors };
}

function sumOf(byTask: Float32Array[], size: number): Float32Array {
  const sums = scratch.overall.fill(0, 0, size);
  for (const scores of byTask)
    for (let position = 0; position < size; position++) (sums[position] as number) += scores[position] as number;
  return sums;
}

/** A tool that has several of the word's variants scores by the best. */
function addWord({ variants, emphasis }: Concept, number: number, postings: Postings, scores: Float32Array): void {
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

function addTopic({ variants, emphasis }: Concept, postings: Postings, scores: Float32Array): void {
  const { starts, positions, strengths } = postings;
  for (const { term, rarity } of variants) {
    const worth = (emphasis * rarity) / fullStrength;
    for (let at = starts[term] as number, end = starts[term + 1] as number; at < end; at++)
      (scores[positions[at] as number] as number) += worth * (strengths[at] as number);
  }
}
