import type { Fit } from "./fit";
import { fullStrength, type IndexedTool } from "./indexed-tool";
import type { Postings } from "./postings";
import type { Match } from "./ranking";
import type { Concept, Task } from "./tasks";
import type { TermCounts } from "./term-counts";

/** What each piece of evidence is multiplied by. A match is strong if they add up to more than 0. */
const points = {
  lead: 3,
  coverage: 2,
  unaskedName: -0.75,
  otherVerb: -0.5,
  otherProduct: -2,
  // A long name collects score from many queries, and a query of many tasks meets some tool by chance.
  nameLength: -2.25,
  taskCount: -0.25,
};
const startPoints = -0.2;

/** A tool covers a word in full if it is this much about it: once, at the start of its description, will do. */
const coveringStrength = 0.45 * fullStrength;
const fullCoverage = 0.95;
/** A short query has no chatter, so one rare word of it is too little. */
const shortQueryWords = 5;
const tooLittleCoverage = 0.25;
/** A word of a name that is rarer than this is more likely a brand than a difference from other tools. */
const brandRarity = 0.95;

/** `bar` is what the task's runners-up score: with the right tool missing, its neighbours all score alike. */
export type Matcher = (position: number, task: Task, fit: Fit, bar: number) => Match;

/** Weighs the evidence that a tool does what was asked, and isn't merely the nearest. */
export function matcherOf(
  tasks: Task[],
  entries: readonly IndexedTool[],
  postings: Postings,
  counts: TermCounts,
): Matcher {
  const words = tasks.flatMap((task) => task.words);
  const said = new Set(words.flatMap(({ variants }) => variants.map(({ term }) => term)));
  // Squared, so that values and vague words count for little.
  const wholeEmphasis = words.reduce((sum, { emphasis }) => sum + emphasis ** 2, 0);

  function covering({ variants }: Concept, position: number): number {
    let strength = 0;
    for (const { term, likeness } of variants)
      if (strength < coveringStrength) strength = Math.max(strength, likeness * postings.strengthAt(term, position));
    return Math.min(strength / coveringStrength, 1);
  }

  /** The words of its name that the query lacks, each by its rarity. */
  function unaskedIn({ name }: IndexedTool): number {
    let unasked = 0;
    for (const terms of name) {
      const rarity = counts.rarityOf(terms[0] as number) / counts.highestRarity;
      if (rarity < brandRarity && !terms.some((term) => said.has(term))) unasked += rarity;
    }
    return unasked;
  }

  return (position, { intents, products }, { score, verb }, bar) => {
    const tool = entries[position] as IndexedTool;
    const coverage =
      words.reduce((sum, word) => sum + word.emphasis ** 2 * covering(word, position), 0) / wholeEmphasis;
    const unasked = unaskedIn(tool);
    // However many others do so too. Bare keywords ask for any tool that has them all.
    if (coverage >= fullCoverage && (!intents || (verb === "agrees" && unasked === 0))) return "strong";
    if (words.length <= shortQueryWords && coverage <= tooLittleCoverage) return "weak";
    const isForOther = products.length > 0 && products.every((product) => covering(product, position) === 0);
    const sum =
      points.lead * Math.sqrt(Math.max(score - bar, 0) / counts.highestRarity) +
      points.coverage * coverage ** 2 +
      points.unaskedName * unasked +
      points.otherVerb * Number(verb === "clashes") +
      points.otherProduct * Number(isForOther) +
      points.nameLength * Math.log(1 + Math.max(tool.name.length, 1)) +
      points.taskCount * Math.log(tasks.length);
    return startPoints + sum > 0 ? "strong" : "weak";
  };
}
