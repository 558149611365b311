import { constants } from "node:os";
import { stopSignals } from "@/scripts/lib/run-command";
import { ScriptError } from "@/scripts/lib/script-error";
import { runAnalyticsSuite } from "./analytics/suite";
import { runCliSuite } from "./cli/suite";
import { runConfigurationSuite } from "./configuration/suite";
import { runDatabasesSuite } from "./databases/suite";
import { runMaintenanceSuite } from "./maintenance/suite";
import { runMeaningSuite } from "./meaning/suite";
import { runNetworksSuite } from "./networks/suite";
import { measureInTurns, type Run } from "./rounds";
import { runOpenApiSuite } from "./openapi/suite";
import { type Options, parseOptions, usage } from "./options";
import { readPeakMemoryMb } from "./process-usage";
import { stopProcesses } from "./processes";
import { runReplicasSuite } from "./replicas/suite";
import { formatNumber, formatReport } from "./report";
import { runResultsSuite } from "./results/suite";
import { runRetrievalSuite } from "./retrieval/suite";
import { runSchedulesSuite } from "./schedules/suite";
import { runSearchSuite } from "./search/suite";
import { runSkillFilesSuite } from "./skill-files/suite";
import { runSkillsSuite } from "./skills/suite";
import { runSoakSuite } from "./soak/suite";
import { startBareProxy, startUpstream } from "./targets/baselines";
import { startMcpProxy } from "./targets/mcp-proxy";
import type { Target } from "./targets/target";
import { startToolgate } from "./targets/toolgate";
import { runToolListSuite } from "./tool-list/suite";
import { runWideSuite } from "./wide/suite";
import { runWorkflowsSuite } from "./workflows/suite";

const suites = {
  openapi: runOpenApiSuite,
  results: runResultsSuite,
  analytics: runAnalyticsSuite,
  skills: runSkillsSuite,
  "skill-files": runSkillFilesSuite,
  search: runSearchSuite,
  meaning: runMeaningSuite,
  retrieval: runRetrievalSuite,
  cli: runCliSuite,
  configuration: runConfigurationSuite,
  "tool-list": runToolListSuite,
  workflows: runWorkflowsSuite,
  schedules: runSchedulesSuite,
  databases: runDatabasesSuite,
  maintenance: runMaintenanceSuite,
  wide: runWideSuite,
  soak: runSoakSuite,
  replicas: runReplicasSuite,
  networks: runNetworksSuite,
};

async function startTargets({ targets: wanted, profile }: Options): Promise<Target[]> {
  const upstream = await startUpstream();
  const { url } = upstream.endpoint;
  const targets = [upstream];
  if (wanted.includes("bare-proxy")) targets.push(await startBareProxy(url));
  if (wanted.includes("mcp-proxy")) targets.push(await startMcpProxy(url));
  for (const name of [
    "toolgate",
    "toolgate-write",
    "toolgate-priced-read",
    "toolgate-priced-write",
    "toolgate-capped",
    "toolgate-oauth",
    "toolgate-large",
  ] as const) {
    if (wanted.includes(name)) targets.push(await startToolgate(name, url, profile));
  }
  return targets;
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
    if (options.suite !== "calls") {
      await suites[options.suite](options);
      return;
    }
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
