// Apart from scale.ts, so that a page with only a meter loads no chart library.

/** Rounded, so that the page's source stays short. */
export function percentOf(value: number, whole: number): number {
  return whole > 0 ? Math.round((value / whole) * 10_000) / 100 : 0;
}
