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

/** In the ranking, a tool that is 80% as close as the nearest gets half of its score. */
const steepness = 3;

/**
 * The tools that stand out as near: often none, though something is always nearest. `weightOf` says how much this
 * search favours a tool, which decides among too many. One with 0 takes no place.
 */
export function nearestTools(
  query: Vector,
  table: VectorTable,
  weightOf: (toolId: string) => number,
): { toolId: string; match: Match; score: number }[] {
  const baseline = baselineOf(query, table.vectors);
  // The model can't tell this query from most tools.
  if (baseline > 0.99) return [];
  const near: { toolId: string; weight: number; close: number }[] = [];
  let left = Math.min(maxCompared, exactBudget / query.values.length);
  for (const position of table.roughOrder(query)) {
    const toolId = table.toolIds[position] as string;
    const weight = weightOf(toolId);
    if (weight === 0) continue;
    const close = (similarity(query, table.vectors[position] as Vector) - baseline) / (1 - baseline);
    if (close >= closeness.found) near.push({ toolId, weight, close });
    if (--left <= 0) break;
  }
  const best = Math.max(...near.map(({ close }) => close));
  const scoreOf = (close: number) => (close / best) ** steepness;
  return near
    .filter(({ close }) => close >= best * closeness.shareOfBest)
    .sort((a, b) => b.weight * scoreOf(b.close) - a.weight * scoreOf(a.close))
    .slice(0, meaningLimits.hits)
    .map(({ toolId, close }) => ({
      toolId,
      match: close >= closeness.strong ? "strong" : "weak",
      score: scoreOf(close),
    }));
}
