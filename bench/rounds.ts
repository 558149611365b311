import { applyLoad, type Sample } from "./load";
import type { Options } from "./options";
import { formatNumber } from "./report";
import type { Target } from "./targets/target";

export interface Run {
  target: Target;
  warmup: Sample;
  busy: Sample[];
  single: Sample[];
}

/** The targets take turns within each round, so that a slow spell of the machine falls on all alike. */
export async function measureInTurns(
  targets: Target[],
  { warmup, rounds, seconds, connections }: Options,
): Promise<Run[]> {
  const runs: Run[] = [];
  for (const target of targets) {
    console.error(`Warming up ${target.name}…`);
    runs.push({ target, warmup: await applyLoad(target, connections, warmup), busy: [], single: [] });
  }
  for (let round = 1; round <= rounds; round++) {
    for (const run of runs) {
      const busy = await applyLoad(run.target, connections, seconds);
      const single = await applyLoad(run.target, 1, seconds);
      run.busy.push(busy);
      run.single.push(single);
      const figures = `${formatNumber(busy.callsPerSecond)} calls/s, ${formatNumber(single.medianMs, 3)} ms`;
      console.error(`Round ${round} of ${rounds}, ${run.target.name}: ${figures}`);
    }
  }
  return runs;
}
