import { scaleLinear } from "d3-scale";

const aboutSteps = 4;

/** Round, whole values from zero up to one that is at least `highest`. */
export function axisValues(highest: number): number[] {
  const end = Math.max(Math.ceil(highest), 1);
  const steps = Math.min(aboutSteps, end);
  return scaleLinear([0, end], [0, 1]).nice(steps).ticks(steps);
}
