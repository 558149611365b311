import type { Match } from "../ranking/ranking";
import { meaningLimits } from "../tuning/limits";
import { similarity, type Vector, type VectorTable } from "./vectors";

/** Multiplications that one search spends on exact comparisons: 390 vectors of 1,536 dimensions. */
const exactBudget = 600_000;
const maxCompared = 2000;
const baselineSample = 48;

/**
 * Models differ in how alike they find unrelated texts, from 0.1 to over 0.7. So closeness is the part of the way from
 * the query's similarity with a typical tool (0) to the same text (1).
 */
const closeness = { found: 0.2, strong: 0.5, shareOfBest: 0.6 };

function baselineOf(query: Vector, all: readonly Vector[]): number {
  const stride = Math.ceil(all.length / baselineSample);
  const sample: number[] = [];
  for (let i = 0; i < all.length; i += stride) sample.push(similarity(query, all[i] as Vector));
  return sample.sort((a, b) => a - b)[(sample.length - 1) >> 1] ?? 0;
}

/**
 * The tools that stand out as near, best first: often none, though something is always nearest. `wanted` answers the
 * tool if this search may show it. The others take no place.
 */
export function nearestTools<Tool>(
  query: Vector,
  table: VectorTable,
  wanted: (toolId: string) => Tool | undefined,
): { tool: Tool; match: Match }[] {
  const baseline = baselineOf(query, table.vectors);
  // The model can't tell this query from most tools.
  if (baseline > 0.99) return [];
  const near: { tool: Tool; score: number }[] = [];
  let left = Math.min(maxCompared, exactBudget / query.values.length);
  for (const position of table.roughOrder(query)) {
    const tool = wanted(table.toolIds[position] as string);
    if (!tool) continue;
    const score = (similarity(query, table.vectors[position] as Vector) - baseline) / (1 - baseline);
    if (score >= closeness.found) near.push({ tool, score });
    if (--left <= 0) break;
  }
  const best = near.sort((a, b) => b.score - a.score)[0]?.score ?? 0;
  return near
    .slice(0, meaningLimits.hits)
    .filter(({ score }) => score >= best * closeness.shareOfBest)
    .map(({ tool, score }) => ({ tool, match: score >= closeness.strong ? "strong" : "weak" }));
}
