import type { IndexedTool } from "./indexed-tool";
import { verbFit, type VerbFit } from "./intents";
import { weightOf, type Task, type Concept } from "./tasks";
import type { TermCounts } from "./term-counts";

/** How well one tool suits one task. */
export interface Fit {
  score: number;
  verb: VerbFit;
}

/** For a tool whose whole name the task says. */
const nameBoost = 0.4;
const pairShare = 0.3;
const verbFactors = { agrees: 1.25, unclear: 1, clashes: 0.8 };
/** Favors many of the task's words over one rare word, and a task that is met over one that is touched. */
const coverageBias = 0.3;
/** A tool this far behind the best is not worth the closer look. */
const hopelessShare = 0.25;

/** Refines the score that a tool has for its words, by its name, the order of those words and its verb. */
export function fitterOf({ words, intents }: Task, counts: TermCounts, bestWordScore: number) {
  const said = new Map<number, { place: number; likeness: number }>();
  for (const [place, { variants }] of words.entries())
    for (const { term, likeness } of variants)
      if (likeness > (said.get(term)?.likeness ?? 0)) said.set(term, { place, likeness });
  const fullScore = words.reduce((sum, word) => sum + weightOf(word), 0) || 1;

  function nameShareOf({ name }: IndexedTool): number {
    let [covered, whole] = [0, 0];
    for (const terms of name) {
      const weight = Math.sqrt(counts.rarityOf(terms[0] as number));
      let likeness = 0;
      for (const term of terms) likeness = Math.max(likeness, said.get(term)?.likeness ?? 0);
      covered += weight * likeness;
      whole += weight;
    }
    return whole && covered / whole;
  }

  /** For neighbours in the task that are neighbours in the tool too. */
  function pairScoreOf({ lead }: IndexedTool): number {
    let [score, previous, countedPlaces] = [0, -2, 0];
    for (let at = 0; at < lead.length; at++) {
      const place = said.get(lead[at] as number)?.place ?? -2;
      if (place === previous + 1 && !(countedPlaces & (1 << place))) {
        score += Math.min(weightOf(words[previous] as Concept), weightOf(words[place] as Concept));
        countedPlaces |= 1 << place;
      }
      previous = place;
    }
    return score;
  }

  return (tool: IndexedTool, wordScore: number): Fit => {
    const verb = verbFit(intents, tool.intents);
    const factor = verbFactors[verb] * (wordScore / fullScore) ** coverageBias;
    if (wordScore <= hopelessShare * bestWordScore) return { score: wordScore * factor, verb };
    return { score: (wordScore + pairShare * pairScoreOf(tool)) * (1 + nameBoost * nameShareOf(tool)) * factor, verb };
  };
}
