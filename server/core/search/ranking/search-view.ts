import type { CatalogTool } from "../../catalog/catalog";
import { bestFew } from "./best-few";
import { exactNameTerm, type IndexedTool } from "./indexed-tool";
import { Judge, type Verdict } from "./judge";
import type { Postings } from "./postings";
import { nudgeBounds, type Hit, type Ranking, type RankOptions } from "./ranking";
import { scan, type Scan } from "./scan";
import { tasksOf } from "./tasks";
import { TermCounts } from "./term-counts";
import type { Vocabulary } from "./vocabulary";

/** A catalog's tools, in the order of their names. */
export interface Indexed {
  tools: readonly CatalogTool[];
  positions: ReadonlyMap<CatalogTool, number>;
  entries: readonly IndexedTool[];
  vocabulary: Vocabulary;
  postings: Postings;
}

// Fixed, and not by the page that is asked for, so that pages follow on from one another.
const shortlistLength = 24;
const shortlistPerTask = 6;
/** A tool that has none of the query's words, and only shares its subject, needs this much of the best score. */
const relatedFloor = 0.3;
/** The other ranking's fifth tool gets half of what its first does. */
const fusionDamping = 4;
const weakShareInFusion = 0.5;
const pinnedScore = 1000;

/** The tools that one caller may see. The others shape nothing of what it answers. */
export class SearchView {
  private readonly counts: TermCounts;

  constructor(
    private readonly index: Indexed,
    private readonly shown: Uint8Array,
  ) {
    this.counts = new TermCounts(index.vocabulary, index.postings, shown);
  }

  /** Scores every tool by its words, and then looks closely at the best few. */
  rank(query: string, options: RankOptions): Ranking {
    const { tools, entries, postings } = this.index;
    const tasks = tasksOf(query, this.counts);
    const scanned = scan(tasks, postings, this.shown);
    const [pinned, fused] = [this.pinnedBy(query), this.fusedBy(options.fuseWith ?? [])];
    const total = this.admit(scanned, [...pinned.keys(), ...fused.keys()], options);
    const { reached, overall, byTask, factors } = scanned;

    const shortlist = new Set([
      ...[...pinned.keys(), ...fused.keys()].filter((position) => factors[position]),
      ...bestFew(reached, overall, shortlistLength, factors),
      ...(tasks.length > 1 ? byTask.flatMap((scores) => bestFew(reached, scores, shortlistPerTask, factors)) : []),
    ]);
    const judge = new Judge(tasks, scanned, entries, postings, this.counts);
    const verdicts = judge.weigh([...shortlist]);
    if (fused.size > 0) fuse(verdicts, fused);
    for (const verdict of verdicts) {
      verdict.score *= factors[verdict.position] as number;
      const bonus = pinned.get(verdict.position);
      if (bonus) Object.assign(verdict, { score: verdict.score + bonus, match: "strong" });
    }
    verdicts.sort((a, b) => b.score - a.score || a.position - b.position);

    const { limit } = options;
    const rest =
      limit > shortlist.size && total > shortlist.size
        ? bestFew(reached, overall, limit + shortlist.size, factors)
        : [];
    const hits = verdicts
      .slice(0, limit)
      .map(({ position, match }) => ({ tool: tools[position] as CatalogTool, match }));
    for (const position of rest)
      if (hits.length < limit && !shortlist.has(position))
        hits.push({ tool: tools[position] as CatalogTool, match: judge.matchAt(position) });
    return { hits, total };
  }

  /** What each tool that the query names gains: most for its name to the letter, least for its source name. */
  private pinnedBy(query: string): Map<number, number> {
    const { vocabulary, postings, tools } = this.index;
    const term = exactNameTerm(query);
    const id = term === exactNameTerm("") ? undefined : vocabulary.idOf(term);
    const pinned = new Map<number, number>();
    for (const position of id === undefined ? [] : postings.positionsOf(id)) {
      const { name } = tools[position] as CatalogTool;
      pinned.set(position, pinnedScore * (name === query.toLowerCase() ? 3 : exactNameTerm(name) === term ? 2 : 1));
    }
    return pinned;
  }

  private fusedBy(hits: readonly Hit[]): Map<number, Pick<Verdict, "score" | "match">> {
    const fused = new Map<number, Pick<Verdict, "score" | "match">>();
    for (const { tool, match } of hits) {
      const position = this.index.positions.get(tool);
      if (position !== undefined && this.shown[position] && !fused.has(position))
        fused.set(position, { score: fusionDamping / (fusionDamping + fused.size), match });
    }
    return fused;
  }

  /** Gives each tool that belongs in the answer its factor, and counts them. */
  private admit(scanned: Scan, others: number[], { weights, nudges }: RankOptions): number {
    const { reached, overall, bestOverall, lastWord, factors } = scanned;
    const floor = relatedFloor * bestOverall;
    let total = 0;
    for (let at = 0; at < reached.length; at++) {
      const position = reached[at] as number;
      const weight = weights ? (weights[position] as number) : 1;
      if (weight === 0 || (lastWord[position] === 0 && (overall[position] as number) < floor)) continue;
      factors[position] = bounded(weight);
      total++;
    }
    for (const position of others) {
      if (!this.shown[position] || weights?.[position] === 0 || factors[position]) continue;
      factors[position] = bounded(weights?.[position] ?? 1);
      total++;
    }
    for (const [tool, factor] of nudges ?? []) {
      const position = this.index.positions.get(tool);
      if (position !== undefined && factors[position]) factors[position] = bounded((weights?.[position] ?? 1) * factor);
    }
    return total;
  }
}

const bounded = (factor: number) => Math.min(Math.max(factor, nudgeBounds.min), nudgeBounds.max);

function fuse(verdicts: Verdict[], fused: ReadonlyMap<number, Pick<Verdict, "score" | "match">>): void {
  for (const verdict of verdicts) {
    const other = fused.get(verdict.position);
    verdict.score = verdict.score * (verdict.match === "weak" ? weakShareInFusion : 1) + (other?.score ?? 0);
    if (other?.match === "strong") verdict.match = "strong";
  }
}
