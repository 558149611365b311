import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../statistics";
import { whileCalling } from "../while-calling";
import type { Stage } from "./stage";
import type { Attempt, Subject } from "./subjects";

// What takes longer is sent once over each interface, and no more.
const slowMs = 150;

export interface Figures {
  /** Medians, by interface. */
  ms: Record<string, number>;
  /** The gateway's, in all of its threads. The median over all interfaces. */
  cpuMs: number;
}

async function time(stage: Stage, { isWrite }: Subject, attempt: Attempt) {
  // Readying it may have left caches to fill, which is not its cost. What a write leaves to the next call is.
  if (isWrite) await stage.plainCall();
  const [cpuMsBefore, startedAt] = [await stage.readCpuMs(), performance.now()];
  const answer = await attempt.send();
  const ms = performance.now() - startedAt;
  if (isWrite) await stage.plainCall();
  const cpuMs = (await stage.readCpuMs()) - cpuMsBefore;
  await attempt.tidy?.(answer);
  return { ms, cpuMs };
}

const quiet = { forMs: 10, cpuMs: 1.5, patienceMs: 20_000 };

/** A first attempt may leave work behind, such as an index to build, which would be charged to whatever comes next. */
async function settle({ readCpuMs }: Stage): Promise<void> {
  for (const end = performance.now() + quiet.patienceMs; performance.now() < end;) {
    const cpuMsBefore = await readCpuMs();
    await sleep(quiet.forMs);
    if ((await readCpuMs()) - cpuMsBefore < quiet.cpuMs) return;
  }
}

/** The slowest plain call beside a first attempt, which also warms up what the others use. */
export async function measureStall(stage: Stage, subject: Subject): Promise<number> {
  const [[, ready]] = subject.ways(stage) as [[string, () => Promise<Attempt>]];
  const attempt = await ready();
  await stage.plainCall();
  let answer: unknown;
  const { slowestMs } = await whileCalling(stage.plainCall, async () => {
    answer = await attempt.send();
    await stage.plainCall();
  });
  await attempt.tidy?.(answer);
  await settle(stage);
  return slowestMs;
}

export async function measure(stage: Stage, subject: Subject, rounds: number): Promise<Figures> {
  const [figures, cpusMs]: [Figures["ms"], number[]] = [{}, []];
  const ways = subject.ways(stage);
  for (const [way, ready] of ways) {
    const count = way === "command" || (subject.isWrite && ways.length > 1) ? 1 : rounds;
    const samplesMs: number[] = [];
    do {
      const { ms, cpuMs } = await time(stage, subject, await ready());
      samplesMs.push(ms);
      cpusMs.push(cpuMs);
    } while (samplesMs.length < count && (ways.length === 1 || Math.min(...samplesMs) < slowMs));
    figures[way] = median(samplesMs);
  }
  return { ms: figures, cpuMs: median(cpusMs) };
}
