import type { CatalogTool } from "../../catalog/catalog";
import { bestFew } from "./best-few";
import { exactNameTerm, type IndexedTool } from "./indexed-tool";
import { byScore, Judge } from "./judge";
import type { Postings } from "./postings";
import { nudgeBounds, type Hit, type Ranking, type RankOptions, type ScoredHit } from "./ranking";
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
/** A tool that has none of the query's words, and only shares its subject, needs this much of the best score. */
const relatedFloor = 0.3;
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
    const { reached, overall, factors } = scanned;

    const judge = new Judge(tasks, scanned, entries, postings, this.counts);
    const best = bestFew(reached, overall, shortlistLength, factors);
    const shortlist = new Set(
      [...pinned.keys(), ...fused.keys(), ...best, ...judge.leaders].filter((one) => factors[one]),
    );
    const scored = judge.weigh([...shortlist]);
    for (const one of scored) {
      const { position } = one;
      if (fused.size > 0 && judge.matchAt(position) === "weak") one.score *= weakShareInFusion;
      one.score += fused.get(position)?.score ?? 0;
      one.score = one.score * (factors[position] as number) + (pinned.get(position) ?? 0);
    }

    const { limit, offset = 0 } = options;
    const order = scored.sort(byScore).map(({ position }) => position);
    if (Math.min(limit, total) > shortlist.size)
      for (const position of bestFew(reached, overall, limit + shortlist.size, factors))
        if (!shortlist.has(position)) order.push(position);
    const hits = order.slice(offset, limit).map((position): Hit => {
      const isStrong = pinned.has(position) || fused.get(position)?.match === "strong";
      return { tool: tools[position] as CatalogTool, match: isStrong ? "strong" : judge.matchAt(position) };
    });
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

  private fusedBy(hits: readonly ScoredHit[]): Map<number, ScoredHit> {
    const fused = new Map<number, ScoredHit>();
    for (const hit of hits) {
      const position = this.index.positions.get(hit.tool);
      if (position !== undefined && this.shown[position]) fused.set(position, hit);
    }
    return fused;
  }

  /** Gives each tool that belongs in the answer its factor, and counts them. */
  private admit(scanned: Scan, others: number[], { weights, nudges }: RankOptions): number {
    const { reached, overall, lastWord, factors } = scanned;
    const floor = relatedFloor * (overall[bestFew(reached, overall, 1)[0] ?? -1] ?? 0);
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

const { min, max } = nudgeBounds;
const bounded = (factor: number) => (factor < min ? min : factor > max ? max : factor);
