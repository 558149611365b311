/** For a page far down, sorting everything is quicker than keeping so many in order. */
const maxInsertedCount = 300;

/**
 * The `count` positions with the highest scores above 0, each times its factor, best first. Of equals, the one that
 * comes first wins.
 */
export function bestFew(positions: Uint32Array, scores: Float32Array, count: number, factors?: Float32Array): number[] {
  if (count > maxInsertedCount) {
    const scoreAt = (position: number) => (scores[position] as number) * (factors?.[position] ?? 1);
    return [...positions]
      .filter(scoreAt)
      .sort((a, b) => scoreAt(b) - scoreAt(a))
      .slice(0, count);
  }
  const kept: number[] = [];
  const keptScores: number[] = [];
  let floor = 0;
  for (let at = 0; at < positions.length; at++) {
    const position = positions[at] as number;
    const score = (scores[position] as number) * (factors ? (factors[position] as number) : 1);
    if (score <= floor) continue;
    let place = Math.min(kept.length, count - 1);
    for (; place > 0 && (keptScores[place - 1] as number) < score; place--) {
      kept[place] = kept[place - 1] as number;
      keptScores[place] = keptScores[place - 1] as number;
    }
    kept[place] = position;
    keptScores[place] = score;
    if (kept.length === count) floor = keptScores[count - 1] as number;
  }
  return kept;
}
