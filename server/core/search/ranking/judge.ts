import { bestFew } from "./best-few";
import { fitterOf, type Fit } from "./fit";
import type { IndexedTool } from "./indexed-tool";
import { matcherOf, type Matcher } from "./match";
import type { Postings } from "./postings";
import type { Match } from "./ranking";
import type { Scan } from "./scan";
import type { Task } from "./tasks";
import type { TermCounts } from "./term-counts";

export interface Verdict {
  position: number;
  /** About 1 for the best. */
  score: number;
  match: Match;
}

/** What tools are measured against for one task. */
interface Standard {
  task: Task;
  fitAt: (position: number) => Fit;
  best: number;
  bar: number;
}

/** How many of the tools after a task's best set the bar for a strong match. */
const runnersUp = 3;
/** The part of a score that is for suiting the whole query. The rest is for suiting one task. */
const wholeShare = 0.3;
/** Each task's best tool starts level with the others' at 0, and as far behind as its score is at 1. */
const taskBias = 0.4;
/** What a tool loses for each of up to three better ones for the same task, so that every task gets a turn. */
const crowding = 0.1;

/** Looks closely at a few tools. Its standards come from all that the caller may see, whatever is filtered or nudged. */
export class Judge {
  private readonly standards: Standard[];
  private readonly best: number;
  private readonly matchOf: Matcher;

  constructor(tasks: Task[], scan: Scan, entries: readonly IndexedTool[], postings: Postings, counts: TermCounts) {
    this.standards = tasks.map((task, index) => {
      const [fit, scores] = [fitterOf(task, counts), scan.byTask[index] as Float32Array];
      const fitAt = (position: number) => fit(entries[position] as IndexedTool, scores[position] as number);
      const leaders = bestFew(scan.reached, scores, 2 * (1 + runnersUp)).map((position) => fitAt(position).score);
      const [best = 0, ...others] = leaders.sort((a, b) => b - a);
      return { task, fitAt, best, bar: others.slice(0, runnersUp).reduce((sum, score) => sum + score, 0) / runnersUp };
    });
    this.best = Math.max(...this.standards.map(({ best }) => best));
    this.matchOf = matcherOf(tasks, entries, postings, counts);
  }

  weigh(positions: number[]): Verdict[] {
    const looks = positions.map((position) => this.lookAt(position));
    const bestSum = looks.reduce((best, { sum }) => Math.max(best, sum), 0) || 1;
    for (const look of looks) look.score = (1 - wholeShare) * look.score + (wholeShare * look.sum) / bestSum;
    if (this.standards.length < 2) return looks;
    const turns = this.standards.map(() => 0);
    for (const look of looks.sort((a, b) => b.score - a.score || a.position - b.position))
      look.score *= 1 - crowding * Math.min((turns[look.task] as number)++, 3);
    return looks;
  }

  matchAt(position: number): Match {
    return this.lookAt(position).match;
  }

  /** A tool is judged by the task that it suits best. */
  private lookAt(position: number): Verdict & { task: number; sum: number } {
    const look = { position, score: 0, match: "weak" as Match, task: 0, sum: 0 };
    let chosen: { task: Task; fit: Fit; bar: number } | undefined;
    for (const [index, { task, fitAt, best, bar }] of this.standards.entries()) {
      const fit = fitAt(position);
      const score = fit.score && (fit.score / best) * (best / this.best) ** taskBias;
      look.sum += fit.score;
      if (score <= look.score) continue;
      [look.score, look.task, chosen] = [score, index, { task, fit, bar }];
    }
    if (chosen) look.match = this.matchOf(position, chosen.task, chosen.fit, chosen.bar);
    return look;
  }
}
