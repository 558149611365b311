/**
 * The `count` positions with the highest scores above 0, each times its factor, best first. Of equals, the one that
 * comes first wins.
 */
export function bestFew(positions: Uint32Array, scores: Float32Array, count: number, factors?: Float32Array): number[] {
  const kept: { position: number; score: number }[] = [];
  const cut = () => kept.sort((a, b) => b.score - a.score).splice(count);
  let floor = 0;
  for (let at = 0; at < positions.length; at++) {
    const position = positions[at] as number;
    const score = (scores[position] as number) * (factors ? (factors[position] as number) : 1);
    if (score <= floor || kept.push({ position, score }) < 2 * count) continue;
    cut();
    floor = kept.at(-1)?.score ?? Infinity;
  }
  cut();
  return kept.map(({ position }) => position);
}
