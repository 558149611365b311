import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { allSteps, prepare } from "@/scripts/prepare/prepare";
import { megabyte } from "@/server/platform/limits";
import type { Options } from "../options";
import { readPeakMemoryMb } from "../process-usage";
import { describeMachine, formatGoal, formatNumber, formatTable } from "../report";
import { pickerOf, seededRandom } from "../search/documents";
import { median, quantile } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { createDataFolder } from "../targets/toolgate";
import { startInstance, type Instance, type Memory } from "../wide/instance";
import { keepInstance } from "../wide/kept-instances";
import { mixOf } from "./mix";

const goals = { peakMb: 500, mbPerMinute: 1 };
const warmUpShare = 0.25;
const maxInFlight = 200;
const minuteMs = 60_000;

interface Minute {
  number: number;
  samples: Memory[];
}

/** An open loop: requests go out on time, whether or not earlier ones were answered, up to a bound. */
async function applyMix(instance: Instance, { minutes, rate, seed, megabytes }: Options) {
  const random = seededRandom(seed);
  const deeds = mixOf(instance, random, megabytes * megabyte).map(([name, share, act]) => ({
    name,
    share,
    act,
    timesMs: [] as number[],
    failures: [] as string[],
  }));
  const lots = deeds.flatMap((deed) => Array.from({ length: deed.share }, () => deed));
  const inFlight = new Set<Promise<unknown>>();
  const startedAt = performance.now();
  for (let dueMs = 0; performance.now() - startedAt < minutes * minuteMs; dueMs += 1000 / rate) {
    const earlyMs = startedAt + dueMs - performance.now();
    if (earlyMs > 0) await sleep(earlyMs);
    if (inFlight.size >= maxInFlight) await Promise.race(inFlight);
    const [{ act, timesMs, failures }, sentAt] = [pickerOf(random)(lots), performance.now()];
    const acting: Promise<unknown> = act()
      .then(
        () => timesMs.push(performance.now() - sentAt),
        (error: unknown) => failures.push(String(error)),
      )
      .finally(() => inFlight.delete(acting));
    inFlight.add(acting);
  }
  await Promise.all(inFlight);
  return deeds;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const figuresOf = (read: (memory: Memory) => number) => (minute: Minute) =>
  minute.samples.map((one) => read(one) / megabyte);
const residentMb = (minute: Minute) => median(figuresOf(({ rss }) => rss)(minute));
const highestMb = (minute: Minute) => Math.max(...figuresOf(({ rss }) => rss)(minute));
// The least is the nearest to what is live.
const heapMb = (minute: Minute) => Math.min(...figuresOf(({ heap }) => heap)(minute));
const workerHeapsMb = (minute: Minute) => Math.min(...figuresOf(({ workerHeaps }) => sum(workerHeaps))(minute));

async function watchMemory({ readMemory }: Instance, { minutes }: Options): Promise<Minute[]> {
  const [watched, startedAt] = [[] as Minute[], performance.now()];
  for (let number = 1; number <= minutes; number++) {
    const minute: Minute = { number, samples: [] };
    do minute.samples.push(await sleep(1000).then(readMemory));
    while (performance.now() - startedAt < number * minuteMs);
    watched.push(minute);
    const figures = [residentMb, highestMb, heapMb, workerHeapsMb].map((figure) => formatNumber(figure(minute)));
    console.error(
      `Minute ${number}, in MB: ${figures[0]} resident, at most ${figures[1]}; heaps ${figures[2]} and ${figures[3]}`,
    );
  }
  return watched;
}

/** The median of the slopes between every two minutes, which one spike can't tilt. */
function slopeOf(minutes: Minute[], figure: (minute: Minute) => number): number {
  return median(
    minutes.flatMap((a, at) => minutes.slice(at + 1).map((b) => (figure(b) - figure(a)) / (b.number - a.number))),
  );
}

/** Whether memory stays flat and within bounds under a long mixed load on the large instance. */
export async function runSoakSuite(options: Options): Promise<void> {
  await prepare(allSteps);
  const kept = await keepInstance(options.folder ?? createDataFolder(), "large");
  const instance = await startInstance(kept, (await startUpstream()).endpoint.url, options.profile);
  const [deeds, minutes] = await Promise.all([applyMix(instance, options), watchMemory(instance, options)]);

  const warm = minutes.slice(Math.floor(minutes.length * warmUpShare));
  const [slope, heapSlope] = [slopeOf(warm, residentMb), slopeOf(warm, heapMb)];
  const peakMb = readPeakMemoryMb(instance.site.pid);
  const answered = sum(deeds.map(({ timesMs }) => timesMs.length));
  const report = [
    describeMachine(),
    `${formatNumber(answered)} requests in ${options.minutes} minutes, or ${formatNumber(answered / options.minutes / 60)} a second.`,
    "",
    ...formatTable(
      [
        ["Request", ({ name }) => name],
        ["Count", ({ timesMs }) => formatNumber(timesMs.length)],
        ["Median ms", ({ timesMs }) => formatNumber(median(timesMs), 1)],
        ["p99 ms", ({ timesMs }) => formatNumber(quantile(timesMs, 0.99))],
      ],
      deeds,
    ),
    "",
    ...formatTable(
      [
        ["Minute", ({ number }) => String(number)],
        ["Resident MB", (minute) => formatNumber(residentMb(minute))],
        ["Highest", (minute) => formatNumber(highestMb(minute))],
        ["Least main heap", (minute) => formatNumber(heapMb(minute))],
        ["Least of other heaps", (minute) => formatNumber(workerHeapsMb(minute))],
      ],
      minutes,
    ),
    "",
    formatGoal(`The peak was ${formatNumber(peakMb)} MB`, `under ${goals.peakMb} MB`, peakMb < goals.peakMb),
    formatGoal(
      `From minute ${warm[0]?.number ?? 1}, resident memory grew by ${formatNumber(slope, 2)} MB a minute, and the main heap by ${formatNumber(heapSlope, 2)}`,
      `under ${goals.mbPerMinute}`,
      Math.max(slope, heapSlope) < goals.mbPerMinute,
    ),
  ];
  console.log(`\n${report.join("\n")}`);
  const failed = deeds.filter(({ failures }) => failures.length > 0);
  if (failed.length > 0)
    throw new ScriptError(
      failed.map(({ name, failures }) => `${name} failed ${failures.length} times: ${failures[0]}`).join("\n"),
    );
}
