import { constants } from "node:os";
import { stopSignals } from "@/scripts/lib/run-command";
import { ScriptError } from "@/scripts/lib/script-error";
import { applyLoad, type Sample } from "./load";
import { type Options, parseOptions, usage } from "./options";
import { readPeakMemoryMb } from "./process-usage";
import { stopProcesses } from "./processes";
import { formatNumber, formatReport } from "./report";
import { startBareProxy, startUpstream } from "./targets/baselines";
import { startMcpProxy } from "./targets/mcp-proxy";
import type { Target } from "./targets/target";
import { startToolgate } from "./targets/toolgate";

interface Run {
  target: Target;
  warmup: Sample;
  busy: Sample[];
  single: Sample[];
}

async function startTargets({ targets: wanted, profile }: Options): Promise<Target[]> {
  const upstream = await startUpstream();
  const { url } = upstream.endpoint;
  const targets = [upstream];
  if (wanted.includes("bare-proxy")) targets.push(await startBareProxy(url));
  if (wanted.includes("mcp-proxy")) targets.push(await startMcpProxy(url));
  for (const name of ["toolgate", "toolgate-large"] as const) {
    if (wanted.includes(name)) targets.push(await startToolgate(name, url, profile));
  }
  return targets;
}

/** The targets take turns within each round, so that a slow spell of the machine falls on all alike. */
async function measureInTurns(targets: Target[], { warmup, rounds, seconds, connections }: Options): Promise<Run[]> {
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

async function checkRecords({ target, warmup, busy, single }: Run): Promise<void> {
  if (!target.countRecords) return;
  const calls = [warmup, ...busy, ...single].reduce((sum, sample) => sum + sample.calls, 0);
  const records = await target.countRecords();
  if (records !== calls) throw new ScriptError(`${target.name} answered ${calls} calls, but its log holds ${records}.`);
  console.log(`All ${formatNumber(calls)} calls to ${target.name} are in its log.`);
}

/** Fails on a wrong reply or a missing record. A missed goal is only reported, since it depends on the machine. */
export async function runBenchmark(args: string[]): Promise<void> {
  if (args.includes("--help")) {
    console.log(usage);
    return;
  }
  const options = parseOptions(args);
  // Unlike death by a signal, an exit runs the handlers that end the servers and remove the data folder.
  for (const signal of stopSignals) process.on(signal, () => process.exit(128 + constants.signals[signal]));
  try {
    const runs = await measureInTurns(await startTargets(options), options);
    const measurements = runs.map(({ target: { name, pid }, busy, single }) => ({
      name,
      busy,
      single,
      peakMemoryMb: readPeakMemoryMb(pid),
    }));
    console.log(`\n${formatReport(measurements, options)}`);
    for (const run of runs) await checkRecords(run);
  } finally {
    await stopProcesses();
  }
}
