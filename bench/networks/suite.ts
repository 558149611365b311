import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { applyLoad, callEcho, type Sample } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { readCpuTimeMs, readPeakMemoryMb } from "../process-usage";
import { startProcess } from "../processes";
import { describeMachine, formatNumber, formatTable, medianOf, type Column } from "../report";
import { governedLarge } from "../results/large-tool";
import { shapes } from "../results/shapes";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import type { Target } from "../targets/target";
import { governedEcho, launchToolgate } from "../targets/toolgate";
import { whileCalling } from "../while-calling";

interface Route {
  label: string;
  service: string;
  target: Target;
  busy: Sample[];
  single: Sample[];
  agentCpuMs: number[];
  large: { tookMs: number; stallMs: number }[];
}

async function startRoutes({ profile }: Options) {
  const { url } = (await startUpstream()).endpoint;
  const { pid, origin, adminKey, send } = await launchToolgate(url, profile);
  const { token } = await send<{ token: string }>("POST /network-agents", { name: "inside" });
  const args = ["dist/main.js", "agent", "--url", origin, "--allow", url.host, "--references", "env://BENCH_"];
  const env = { NODE_ENV: "production", TOOLGATE_AGENT_TOKEN: token, BENCH_KEY: "a-key-of-the-benchmark" } as const;
  const agent = await startProcess("The agent", args, /(Connected)/, env);
  const service = { kind: "mcp", url: url.href, local_only: true };
  await send("POST /services", { ...service, name: "local" });
  await send("POST /services", { ...service, name: "masked", auth: { type: "bearer", token: "env://BENCH_KEY" } });
  const endpoint = { url: new URL("/mcp", origin), headers: { authorization: `Bearer ${adminKey}` } };
  const labels = { up: "Direct", local: "Through the agent", masked: "The same, with a reference" };
  const routes = Object.entries(labels).map(([name, label]): Route => {
    const target = { name: "toolgate", pid, endpoint, echo: governedEcho(`${name}_echo`) } as const;
    return { label, service: name, target, busy: [], single: [], agentCpuMs: [], large: [] };
  });
  return { routes, agentPid: agent.pid };
}

/** One result of 10 MB, and the slowest small call on the same route meanwhile. */
async function measureLarge({ label, service, target }: Route, sent: string) {
  const [large, small] = await Promise.all([McpConnection.open(target.endpoint), McpConnection.open(target.endpoint)]);
  const tool = governedLarge(service);
  let read = (): unknown => undefined;
  const { seconds, slowestMs } = await whileCalling(
    () => callEcho(small, target.echo),
    async () => (read = await large.requestUnread("tools/call", tool.toCall("objects"))),
  );
  if (!tool.isRight(read(), sent)) throw new ScriptError(`${label}: the large result is wrong.`);
  await Promise.all([large.close(), small.close()]);
  return { tookMs: seconds * 1000, stallMs: slowestMs };
}

/** What a data-plane agent adds to a call, on one machine: a real network adds its round trip. */
export async function runNetworksSuite(options: Options): Promise<void> {
  const { warmup, rounds, seconds, connections } = options;
  await prepare(serverSteps);
  const { routes, agentPid } = await startRoutes(options);
  for (const { target } of routes) await applyLoad(target, connections, warmup);
  for (let round = 0; round < rounds; round++)
    for (const { target, busy, single, agentCpuMs } of routes) {
      const cpuBefore = readCpuTimeMs(agentPid);
      const sample = await applyLoad(target, connections, seconds);
      agentCpuMs.push((readCpuTimeMs(agentPid) - cpuBefore) / sample.calls);
      busy.push(sample);
      single.push(await applyLoad(target, 1, seconds));
    }
  const peakMb = readPeakMemoryMb(agentPid);
  const sent = shapes.objects.make();
  // The first pass is not counted: the upstream makes the result, and the workers start.
  for (const route of routes) await measureLarge(route, sent);
  for (let round = 0; round < rounds; round++)
    for (const route of routes) route.large.push(await measureLarge(route, sent));

  const rateOf = ({ busy }: Route) => medianOf(busy, "callsPerSecond");
  const columns: Column<Route>[] = [
    ["Route", ({ label }) => label],
    ["Calls/s", (route) => formatNumber(rateOf(route))],
    ["Ratio", (route) => formatNumber(rateOf(route) / rateOf(routes[0] as Route), 2)],
    ["Latency ms", ({ single }) => formatNumber(medianOf(single, "medianMs"), 2)],
    ["Gateway CPU ms", ({ busy }) => formatNumber(medianOf(busy, "cpuMsPerCall"), 3)],
    ["Agent CPU ms", ({ agentCpuMs }) => formatNumber(median(agentCpuMs), 3)],
    ["10 MB takes ms", ({ large }) => formatNumber(median(large.map(({ tookMs }) => tookMs)))],
    ["Stall ms", ({ large }) => formatNumber(median(large.map(({ stallMs }) => stallMs)), 1)],
  ];
  const report = [
    describeMachine(),
    `Medians of ${rounds} × ${seconds} s. Rate and CPU a call at ${connections} connections; latency at one.`,
    "",
    ...formatTable(columns, routes),
    "",
    `The agent's peak memory before the large results: ${formatNumber(peakMb)} MB.`,
  ];
  console.log(`\n${report.join("\n")}`);
}
