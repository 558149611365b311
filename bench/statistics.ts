/** Interpolates between the two nearest values. NaN if there are none. */
export function quantile(values: number[], fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(position)] ?? NaN;
  const above = sorted[Math.ceil(position)] ?? NaN;
  return below + (above - below) * (position % 1);
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}
