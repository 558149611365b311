import type { CatalogTool } from "../../catalog/catalog";

export type Match = "strong" | "weak";

/** All of a tool's nudges together scale its score by no less and no more than this. */
export const nudgeBounds = { min: 0.4, max: 2 };

export interface RankOptions {
  /** How many of the best to return. */
  limit: number;
  /** How many of those to leave out, from the top. Judging a hit is costly, so a far page must not ask for them all. */
  offset?: number;
  /** By position in the index: a factor for the score. 0 leaves the tool out, of the total too. */
  weights?: Float32Array;
  /** Further factors, for a few tools. */
  nudges?: ReadonlyMap<CatalogTool, number>;
  /** Another ranking to fuse with this one. A strong hit of either is strong. */
  fuseWith?: readonly ScoredHit[];
}

export interface Hit {
  tool: CatalogTool;
  match: Match;
}

export interface ScoredHit extends Hit {
  /** 1 for its ranking's best. */
  score: number;
}

export interface Ranking {
  hits: Hit[];
  total: number;
}
