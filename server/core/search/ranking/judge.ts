import { bestFew } from "./best-few";
import { fitterOf, type Fit } from "./fit";
import type { IndexedTool } from "./indexed-tool";
import { matcherOf, type Contest, type Matcher } from "./match";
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
  service: string;
  /** Of its fits for all the tasks. */
  sum: number;
  standard: Standard | undefined;
  fit: Fit | undefined;
}

/** What tools are measured against for one task. */
interface Standard extends Contest {
  leaders: number[];
  fitAt: (position: number) => Fit;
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
/** What a task's tools lose if they all score alike, as they do for a sentence that asks for no tool. */
const doubt = 0.2;
/** The part of a score that is its service's best, since a service's tools are used together. */
const serviceShare = 0.1;

/** Looks closely at a few tools. Its standards come from all that the caller may see, whatever is filtered or nudged. */
export class Judge {
  private readonly standards: Standard[];
  private readonly looks = new Map<number, Look>();
  private readonly best: number;
  private readonly matchOf: Matcher;

  constructor(
    tasks: Task[],
    scan: Scan,
    private readonly entries: readonly IndexedTool[],
    postings: Postings,
    counts: TermCounts,
  ) {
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
    this.matchOf = matcherOf(this.standards, entries, postings, counts);
  }

  /** The tools that have the most of each task's words. */
  get leaders(): number[] {
    return this.standards.flatMap(({ leaders }) => leaders);
  }

  weigh(positions: number[]): Scored[] {
    const looks = positions.map((position) => this.lookAt(position));
    const bestSum = looks.reduce((best, { sum }) => Math.max(best, sum), 0) || 1;
    for (const look of looks) look.score = (1 - wholeShare) * look.score + (wholeShare * look.sum) / bestSum;
    const bestByService = new Map<string, number>();
    for (const { service, score } of looks)
      bestByService.set(service, Math.max(bestByService.get(service) ?? 0, score));
    for (const look of looks) look.score += serviceShare * ((bestByService.get(look.service) ?? 0) - look.score);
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
    return standard && fit ? this.matchOf(position, standard, fit) : "weak";
  }

  /** What a task's best tool scores. */
  private standingOf({ best, bar }: Standard): number {
    return this.standards.length < 2 ? 1 : (best / this.best) ** taskBias * (1 - (doubt * bar) / best);
  }

  /** A tool is judged by the task that it suits best. */
  private lookAt(position: number): Look {
    let look = this.looks.get(position);
    if (look) return look;
    const { service } = this.entries[position] as IndexedTool;
    this.looks.set(position, (look = { position, service, score: 0, sum: 0, standard: undefined, fit: undefined }));
    for (const standard of this.standards) {
      const fit = standard.fitAt(position);
      const score = fit.score && (fit.score / standard.best) * this.standingOf(standard);
      look.sum += fit.score;
      if (score > look.score) [look.score, look.standard, look.fit] = [score, standard, fit];
    }
    return look;
  }
}
