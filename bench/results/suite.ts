import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { applyLoad, callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { readPeakMemoryMb } from "../process-usage";
import { benchServer } from "../processes";
import { describeMachine, formatGoal, formatNumber, formatTable, type Column } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { mcpProxyVersion, startMcpProxy } from "../targets/mcp-proxy";
import type { Target } from "../targets/target";
import { governedEcho, launchToolgate } from "../targets/toolgate";
import { whileCalling } from "../while-calling";
import { directLarge, fetchWhole, governedLarge, type LargeTool } from "./large-tool";
import { shapes, type ShapeName } from "./shapes";

const stallRatioGoal = 0.1;

interface Route {
  label: string;
  target: Target;
  large: LargeTool;
}

interface Row {
  shape: ShapeName;
  label: string;
  /** For each large result, the slowest small call in its time. */
  stallsMs: number[];
  tookMs: number[];
}

/** The peer comes first. Toolgate has the upstream twice: over HTTP, and over stdio through the peer's own relay. */
async function startRoutes({ profile }: Options): Promise<[Route, ...Route[]]> {
  const { url } = (await startUpstream()).endpoint;
  const peer = await startMcpProxy(url);
  const relay = { kind: "stdio", command: process.execPath, args: benchServer("stdio-relay", url.href) };
  const { pid, send, endpoint } = await launchToolgate(url, profile);
  await send("POST /services", { ...relay, name: "piped", cwd: process.cwd(), default_access: "everyone" });
  const governed = (label: string, service: string): Route => ({
    label,
    target: { name: "toolgate", pid, endpoint, echo: governedEcho(`${service}_echo`) },
    large: governedLarge(service),
  });
  return [
    { label: `mcp-proxy ${mcpProxyVersion}`, target: peer, large: directLarge },
    governed("Toolgate, HTTP", "up"),
    governed("Toolgate, stdio", "piped"),
  ];
}

/** Gives `use` one connection for large results, and the means to time another caller's small calls meanwhile. */
async function withCallers<T>(
  { target }: Route,
  use: (connection: McpConnection, stallDuring: (step: () => Promise<unknown>) => Promise<number>) => Promise<T>,
): Promise<T> {
  const [connection, other] = await Promise.all([
    McpConnection.open(target.endpoint),
    McpConnection.open(target.endpoint),
  ]);
  const outcome = await use(
    connection,
    async (step) => (await whileCalling(() => callEcho(other, target.echo), step)).slowestMs,
  );
  await Promise.all([connection.close(), other.close()]);
  return outcome;
}

/** One result each interval. Each is checked between two intervals, where reading it holds up no timed call. */
function flow(route: Route, row: Row, sent: string, count: number, intervalMs: number): Promise<void> {
  return withCallers(route, async (connection, stallDuring) => {
    for (let done = 0; done < count; done++) {
      let read = (): unknown => undefined;
      const call = async () => {
        const sentAt = performance.now();
        read = await connection.requestUnread("tools/call", route.large.toCall(row.shape));
        row.tookMs.push(performance.now() - sentAt);
      };
      row.stallsMs.push(await stallDuring(() => Promise.all([call(), sleep(intervalMs)])));
      if (!route.large.isRight(read(), sent)) throw new ScriptError(`${route.label} got ${row.shape} wrong.`);
    }
  });
}

function readBack(route: Route, shape: ShapeName, sent: string): Promise<number> {
  return withCallers(route, async (connection, stallDuring) => {
    const result = await connection.request("tools/call", route.large.toCall(shape));
    let isWhole = (_sent: string) => false;
    const stallMs = await stallDuring(async () => (isWhole = await fetchWhole(connection, result)));
    if (!isWhole(sent)) throw new ScriptError(`fetch_result did not give back the whole of ${shape}.`);
    return stallMs;
  });
}

const figures = {
  median: ({ stallsMs }: Row) => median(stallsMs),
  worst: ({ stallsMs }: Row) => Math.max(...stallsMs),
};

function formatRows(rows: Row[]): string[] {
  const peerOf = ({ shape }: Row) => rows.find((row) => row.shape === shape) as Row;
  const ratio = (row: Row, figure: (row: Row) => number) => figure(row) / figure(peerOf(row));
  const columns: Column<Row>[] = [
    ["Result", ({ shape }) => shape],
    ["Through", ({ label }) => label],
    ["Takes ms", ({ tookMs }) => formatNumber(median(tookMs))],
    ...Object.entries(figures).flatMap(([name, figure]): Column<Row>[] => [
      [`Stall, ${name} ms`, (row) => formatNumber(figure(row), 1)],
      ["Ratio", (row) => (row === peerOf(row) ? "" : formatNumber(ratio(row, figure), 3))],
    ]),
  ];
  const goals = Object.entries(figures).map(([name, figure]) => {
    const highest = Math.max(...rows.filter((row) => row !== peerOf(row)).map((row) => ratio(row, figure)));
    const found = `Toolgate's ${name} stall is at most ${formatNumber(highest, 3)}× mcp-proxy's`;
    return formatGoal(found, `at most ${stallRatioGoal}×`, highest <= stallRatioGoal);
  });
  return [...formatTable(columns, rows), "", ...goals];
}

/** How long small calls wait while results of 10 MB flow through the same gateway. */
export async function runResultsSuite(options: Options): Promise<void> {
  const { warmup, rounds, seconds, interval, connections } = options;
  await prepare(serverSteps);
  const routes = await startRoutes(options);
  for (const { target } of routes) await applyLoad(target, connections, warmup);
  const count = Math.max(1, Math.floor(seconds / interval));
  const rows: Row[] = [];
  const readBacks: string[] = [];
  for (const shape of options.shapes) {
    console.error(`Measuring ${shape}…`);
    const sent = shapes[shape].make();
    // The upstream makes each shape once, which must not count as anyone's stall.
    await withCallers(routes[0], (connection) => connection.request("tools/call", directLarge.toCall(shape)));
    const turns = routes.map((route): { route: Route; row: Row } => ({
      route,
      row: { shape, label: route.label, stallsMs: [], tookMs: [] },
    }));
    for (let round = 0; round < rounds; round++)
      for (const { route, row } of turns) await flow(route, row, sent, count, interval * 1000);
    for (const { row } of turns)
      console.error(`${row.label}: ${row.stallsMs.map((ms) => formatNumber(ms)).join(", ")} ms`);
    rows.push(...turns.map(({ row }) => row));
    readBacks.push(`${shape} ${formatNumber(await readBack(routes[1] as Route, shape, sent), 1)}`);
  }
  const peaks = routes.slice(0, 2).map(({ target }) => `${target.name} ${formatNumber(readPeakMemoryMb(target.pid))}`);
  const report = [
    describeMachine(),
    `${rounds * count} results of 10 MB a row, one every ${interval} s. A stall is the slowest small call during one.`,
    "",
    ...formatRows(rows),
    `fetch_result gave back each whole. The slowest small call meanwhile, in ms: ${readBacks.join(", ")}.`,
    `Peak memory in MB: ${peaks.join(", ")}.`,
  ];
  console.log(`\n${report.join("\n")}`);
}
