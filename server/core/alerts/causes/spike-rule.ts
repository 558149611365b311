export interface SpikeRule {
  /** Fewer than this is never a spike. */
  floor: number;
  factor: number;
}

/**
 * Whether a window's count is a spike, given the count that is usual for it. One that was raised lasts until the count
 * falls below half of the threshold, so that a count which hovers there raises one alert.
 */
export function isSpike(count: number, usual: number, { floor, factor }: SpikeRule, isRaised: boolean): boolean {
  return count >= Math.max(floor, factor * usual) / (isRaised ? 2 : 1);
}
