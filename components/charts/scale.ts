const mostSteps = 4;

/** Round, whole values from zero up to one that is at least `highest`. */
export function axisValues(highest: number): number[] {
  const least = Math.max(highest / mostSteps, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step =
    [1, 2, 2.5, 5].map((factor) => factor * power).find((size) => size >= least && size % 1 === 0) ?? power * 10;
  return Array.from({ length: Math.max(Math.ceil(highest / step), 1) + 1 }, (_, index) => index * step);
}

/** Rounded, so that the page's source stays short. */
export function percentOf(value: number, whole: number): number {
  return whole > 0 ? Math.round((value / whole) * 10_000) / 100 : 0;
}
