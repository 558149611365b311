import type { Fit } from "./fit";
import { fullStrength, type IndexedTool } from "./indexed-tool";
import type { Postings } from "./postings";
import type { Match } from "./ranking";
import { weightOf, type Concept, type Task } from "./tasks";
import type { TermCounts } from "./term-counts";

/** What each piece of evidence is multiplied by. A match is strong if they add up to more than 0. */
const points = {
  lead: 3.5,
  queryLead: 2.5,
  coverage: 2.75,
  sameObject: 1.75,
  unaskedName: -1.5,
  otherVerb: -0.75,
  otherProduct: -4,
  // A long name collects score from many queries, and a query of many tasks meets some tool by chance.
  nameLength: -3.75,
  taskCount: -0.25,
};
const startPoints = -1.7;

/** A tool covers a word in full if it is this much about it: once, at the start of its description, will do. */
const coveringStrength = 0.45 * fullStrength;
const fullCoverage = 0.95;
/** A short query has no chatter, so one rare word of it is too little. */
const shortQueryWords = 5;
const tooLittleCoverage = 0.25;
/** In a small catalog there may be no runners-up, and one shared word would look like a lead. */
const lowestBar = 0.3;
/** A word of a name that is rarer than this is more likely a brand than a difference from other tools. */
const brandRarity = 0.95;

/** How the tools did at one task. */
export interface Contest {
  task: Task;
  best: number;
  /** What the runners-up score: with the right tool missing, its neighbours all score alike. */
  bar: number;
}

export type Matcher = (position: number, contest: Contest, fit: Fit) => Match;

const sumOf = <Item>(items: readonly Item[], valueOf: (item: Item) => number) =>
  items.reduce((sum, item) => sum + valueOf(item), 0);

/** How surely the task acts on what the tool does, up to 1. */
function objectLikeness({ objects }: Task, { object = [] }: IndexedTool): number {
  let best = 0;
  for (const { variants } of objects)
    for (const { term, likeness } of variants) if (likeness > best && object.includes(term)) best = likeness;
  return best;
}

/** Weighs the evidence that a tool does what was asked, and isn't merely the nearest. */
export function matcherOf(
  contests: readonly Contest[],
  entries: readonly IndexedTool[],
  postings: Postings,
  counts: TermCounts,
): Matcher {
  const words = contests.flatMap(({ task }) => task.words);
  const said = new Set(words.flatMap(({ variants }) => variants.map(({ term }) => term)));
  const sizes = new Map(contests.map((contest) => [contest, sumOf(contest.task.words, weightOf)]));
  const wholeSize = sumOf(words, weightOf) || 1;
  const leadOf = (score: number, { bar }: Contest) =>
    Math.sqrt(Math.max(score - Math.max(bar, lowestBar * counts.highestRarity), 0) / counts.highestRarity);

  function covering({ variants }: Concept, position: number): number {
    let strength = 0;
    for (const { term, likeness } of variants)
      if (strength < coveringStrength) strength = Math.max(strength, likeness * postings.strengthAt(term, position));
    return Math.min(strength / coveringStrength, 1);
  }

  /** By squared emphasis, so that values and vague words count for little. */
  const coverageOf = (some: Concept[], position: number) =>
    sumOf(some, (word) => word.emphasis ** 2 * covering(word, position)) / sumOf(some, (word) => word.emphasis ** 2);

  /** The mean lead over the tasks. Where the others find no tool that stands out, one lead is likelier to be chance. */
  const queryLeadOf = (own: Contest, score: number) =>
    sumOf(contests, (one) => (sizes.get(one) ?? 0) * leadOf(one === own ? score : one.best, one)) / wholeSize;

  /** The words of its name that the query lacks, each by its rarity. */
  function unaskedIn({ name }: IndexedTool): number {
    let unasked = 0;
    for (const terms of name) {
      const rarity = counts.rarityOf(terms[0] as number) / counts.highestRarity;
      if (rarity < brandRarity && !terms.some((term) => said.has(term))) unasked += rarity;
    }
    return unasked;
  }

  return (position, contest, { score, verb }) => {
    const [tool, { task }] = [entries[position] as IndexedTool, contest];
    const [coverage, unasked] = [coverageOf(words, position), unaskedIn(tool)];
    // However many others do so too. Bare keywords ask for any tool that has them all.
    if (coverage >= fullCoverage && (!task.intents || (verb === "agrees" && unasked === 0))) return "strong";
    if (words.length <= shortQueryWords && coverage <= tooLittleCoverage) return "weak";
    const taskCoverage = contests.length === 1 ? coverage : coverageOf(task.words, position);
    const isForOther = task.products.length > 0 && task.products.every((one) => covering(one, position) === 0);
    const sum =
      points.lead * leadOf(score, contest) +
      points.queryLead * queryLeadOf(contest, score) +
      points.coverage * coverage ** 2 +
      points.sameObject * objectLikeness(task, tool) * taskCoverage +
      // The more of the query it has, the more such words mark it as a twin of the right tool.
      points.unaskedName * Math.sqrt(unasked) * coverage +
      points.otherVerb * Number(verb === "clashes") +
      points.otherProduct * Number(isForOther) +
      points.nameLength * Math.log(1 + Math.max(tool.name.length, 1)) +
      points.taskCount * Math.log(contests.length);
    return startPoints + sum > 0 ? "strong" : "weak";
  };
}
