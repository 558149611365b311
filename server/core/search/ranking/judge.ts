import { bestFew } from "./best-few";
import { fitterOf, type Fit } from "./fit";
import type { IndexedTool } from "./indexed-tool";
import { matcherOf, type Matcher } from "./match";
import type { Postings } from "./postings";
import type { Match } from "./ranking";
import type { Scan } from "./scan";
import type { Task } from "./tasks";
import type { TermCounts } from "./term-counts";

export interface Scored {
  position: number;
  /** About 1 for the best. */
  score: number;
}

export const byScore = (a: Scored, b: Scored) => b.score - a.score || a.position - b.position;

interface Look extends Scored {
  /** Of its fits for all the tasks. */
  sum: number;
  standard: Standard | undefined;
  fit: Fit | undefined;
}

/** What tools are measured against for one task. */
interface Standard {
  task: Task;
  leaders: number[];
  fitAt: (position: number) => Fit;
  best: number;
  bar: number;
}

const leadersPerTask = 8;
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
  private readonly looks = new Map<number, Look>();
  private readonly best: number;
  private readonly matchOf: Matcher;

  constructor(tasks: Task[], scan: Scan, entries: readonly IndexedTool[], postings: Postings, counts: TermCounts) {
    this.standards = tasks.map((task, index) => {
      const scores = scan.byTask[index] as Float32Array;
      const leaders = bestFew(scan.reached, scores, leadersPerTask);
      const fit = fitterOf(task, counts, scores[leaders[0] ?? -1] ?? 0);
      const fitAt = (position: number) => fit(entries[position] as IndexedTool, scores[position] as number);
      const [best = 0, ...others] = leaders.map((position) => fitAt(position).score).sort((a, b) => b - a);
      const bar = others.slice(0, runnersUp).reduce((sum, score) => sum + score, 0) / runnersUp;
      return { task, leaders, fitAt, best, bar };
    });
    this.best = Math.max(...this.standards.map(({ best }) => best));
    this.matchOf = matcherOf(tasks, entries, postings, counts);
  }

  /** The tools that have the most of each task's words. */
  get leaders(): number[] {
    return this.standards.flatMap(({ leaders }) => leaders);
  }

  weigh(positions: number[]): Scored[] {
    const looks = positions.map((position) => this.lookAt(position));
    const bestSum = looks.reduce((best, { sum }) => Math.max(best, sum), 0) || 1;
    for (const look of looks) look.score = (1 - wholeShare) * look.score + (wholeShare * look.sum) / bestSum;
    if (this.standards.length < 2) return looks;
    const turns = new Map<Standard | undefined, number>();
    for (const look of looks.sort(byScore)) {
      const turn = turns.get(look.standard) ?? 0;
      look.score *= 1 - crowding * Math.min(turn, 3);
      turns.set(look.standard, turn + 1);
    }
    return looks;
  }

  matchAt(position: number): Match {
    const { standard, fit } = this.lookAt(position);
    return standard && fit ? this.matchOf(position, standard.task, fit, standard.bar) : "weak";
  }

  /** A tool is judged by the task that it suits best. */
  private lookAt(position: number): Look {
    let look = this.looks.get(position);
    if (look) return look;
    this.looks.set(position, (look = { position, score: 0, sum: 0, standard: undefined, fit: undefined }));
    for (const standard of this.standards) {
      const fit = standard.fitAt(position);
      const score = fit.score && (fit.score / standard.best) * (standard.best / this.best) ** taskBias;
      look.sum += fit.score;
      if (score > look.score) [look.score, look.standard, look.fit] = [score, standard, fit];
    }
    return look;
  }
}
