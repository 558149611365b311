import { randomUUID } from "node:crypto";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { megabyte } from "@/server/platform/limits";
import type { Options } from "../options";
import { readPeakMemoryMb, resetPeakMemory } from "../process-usage";
import { describeMachine, formatGoal, formatNumber, formatTable, medianOf, type Column } from "../report";
import { measureInTurns, type Run } from "../rounds";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { governedEcho, launchToolgate } from "../targets/toolgate";
import { echoDocument, generateDocument, readDocument } from "./documents";
import { measureStalls, preparePaste, type Phase } from "./stalls";

// The rate's margin is for the noise between rounds.
const goals = { growth: 12, stallMs: 50, rateRatio: 0.95 };

const serviceAt = ({ origin }: URL) => ({ kind: "openapi", url: origin, allow_private_network: true });

async function reportStalls(upstream: URL, { document: file, operations, profile }: Options): Promise<string[]> {
  const document = file ? readDocument(file) : generateDocument(operations);
  const phases = await measureStalls(await launchToolgate(upstream, profile), serviceAt(upstream), document);
  const columns: Column<Phase>[] = [
    ["Meanwhile", ({ name }) => name],
    ["Takes s", ({ seconds }) => formatNumber(seconds, 2)],
    ["Other calls", ({ calls }) => formatNumber(calls)],
    ["Slowest ms", ({ slowestMs }) => formatNumber(slowestMs, 1)],
  ];
  const slowest = Math.max(...phases.map(({ slowestMs }) => slowestMs));
  const figure = `The slowest other call took ${formatNumber(slowest, 1)} ms`;
  return [
    `${file ?? "A generated document"}, ${formatNumber(Buffer.byteLength(document) / megabyte, 1)} MB:\n`,
    ...formatTable(columns, phases),
    `\n${formatGoal(figure, `at most ${goals.stallMs} ms`, slowest <= goals.stallMs)}`,
  ];
}

/** On a new gateway, which has no freed memory to use again. */
async function measureImport(upstream: URL, operations: number) {
  const toolgate = await launchToolgate(upstream);
  const paste = preparePaste(toolgate, { ...serviceAt(upstream), name: "sized" }, generateDocument(operations));
  resetPeakMemory(toolgate.pid);
  const [startedAt, peakBeforeMb] = [performance.now(), readPeakMemoryMb(toolgate.pid)];
  const tools = await paste();
  const seconds = (performance.now() - startedAt) / 1000;
  return { tools, seconds, addedMb: readPeakMemoryMb(toolgate.pid) - peakBeforeMb };
}

async function medianImport(upstream: URL, operations: number, rounds: number) {
  const runs = [];
  while (runs.length < rounds) runs.push(await measureImport(upstream, operations));
  return {
    tools: median(runs.map(({ tools }) => tools)),
    seconds: median(runs.map(({ seconds }) => seconds)),
    addedMb: median(runs.map(({ addedMb }) => addedMb)),
  };
}

async function reportGrowth(upstream: URL, { operations, rounds }: Options): Promise<string[]> {
  const small = await medianImport(upstream, operations, rounds);
  const large = await medianImport(upstream, operations * 10, rounds);
  const columns: Column<typeof small>[] = [
    ["Operations", ({ tools }) => formatNumber(tools)],
    ["Import s", ({ seconds }) => formatNumber(seconds, 2)],
    ["Added peak MB", ({ addedMb }) => formatNumber(addedMb)],
  ];
  const ratios = Object.entries({ time: large.seconds / small.seconds, memory: large.addedMb / small.addedMb });
  const verdicts = ratios
    .filter(([, ratio]) => !Number.isNaN(ratio))
    .map(([what, ratio]) => {
      const figure = `Ten times the operations take ${formatNumber(ratio, 1)}× the ${what}`;
      return formatGoal(figure, `at most ${goals.growth}×`, ratio <= goals.growth);
    });
  return [...formatTable(columns, [small, large]), "", ...verdicts];
}

/** One gateway, and one upstream that echoes over MCP and as an API. */
async function reportCalls(upstream: URL, options: Options): Promise<string[]> {
  const { pid, endpoint, echo, send } = await launchToolgate(upstream);
  const [auth, default_access] = [{ type: "bearer", token: randomUUID() }, "everyone"];
  await send("POST /services", { ...serviceAt(upstream), name: "api", spec: echoDocument, auth, default_access });
  const targets = [
    { name: "toolgate", pid, endpoint, echo },
    { name: "toolgate-openapi", pid, endpoint, echo: governedEcho("api_echo") },
  ] as const;
  const runs = await measureInTurns([...targets], options);
  const columns: Column<Run>[] = [
    ["Tool", ({ target }) => (target.name === "toolgate" ? "MCP" : "OpenAPI")],
    ["Calls/s", ({ busy }) => formatNumber(medianOf(busy, "callsPerSecond"))],
    ["CPU ms/call", ({ busy }) => formatNumber(medianOf(busy, "cpuMsPerCall"), 3)],
    ["Latency ms", ({ single }) => formatNumber(medianOf(single, "medianMs"), 3)],
  ];
  const [mcp = NaN, api = NaN] = runs.map(({ busy }) => medianOf(busy, "callsPerSecond"));
  const figure = `An OpenAPI tool's rate is ${formatNumber(api / mcp, 2)}× an MCP tool's`;
  const verdict = formatGoal(figure, `at least ${goals.rateRatio}×`, api / mcp >= goals.rateRatio);
  return [...formatTable(columns, runs), "", verdict];
}

const reports = { stalls: reportStalls, growth: reportGrowth, rate: reportCalls };

export async function runOpenApiSuite(options: Options): Promise<void> {
  await prepare(serverSteps);
  const { endpoint } = await startUpstream();
  console.log(describeMachine());
  for (const part of options.parts) console.log(`\n${(await reports[part](endpoint.url, options)).join("\n")}`);
}
