import { availableParallelism, cpus } from "node:os";
import type { Sample } from "./load";
import type { Options } from "./options";
import { median } from "./statistics";
import { mcpProxyVersion } from "./targets/mcp-proxy";
import type { Target, TargetName } from "./targets/target";

export interface Measurements {
  name: Target["name"];
  /** One sample a round, at many connections and at one. */
  busy: Sample[];
  single: Sample[];
  peakMemoryMb: number;
}

const goals = {
  rateRatio: 2,
  writeRateRatio: 1.5,
  addedLatencyRatio: 0.5,
  bareRateRatio: 0.85,
  pricedRateRatio: 0.9,
  memoryMb: 350,
  tokenRateRatio: 0.95,
  largeRateRatio: 0.9,
};

export const medianOf = (samples: Sample[], figure: keyof Sample) => median(samples.map((sample) => sample[figure]));

function summarize({ name, busy, single, peakMemoryMb }: Measurements, upstreamLatencyMs: number) {
  const latencyMs = medianOf(single, "medianMs");
  return {
    name,
    callsPerSecond: medianOf(busy, "callsPerSecond"),
    rates: busy.map((sample) => sample.callsPerSecond),
    p99Ms: medianOf(busy, "p99Ms"),
    cpuMsPerCall: medianOf(busy, "cpuMsPerCall"),
    latencyMs,
    addedLatencyMs: latencyMs - upstreamLatencyMs,
    peakMemoryMb,
  };
}

type Summary = ReturnType<typeof summarize>;

export function formatNumber(value: number, digits = 0): string {
  if (!Number.isFinite(value)) return "-";
  return value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export type Column<Row> = [heading: string, cell: (row: Row) => string];

const summaryColumns: Column<Summary>[] = [
  ["Target", ({ name }) => (name === "mcp-proxy" ? `${name} ${mcpProxyVersion}` : name)],
  ["Calls/s", ({ callsPerSecond }) => formatNumber(callsPerSecond)],
  ["Range", ({ rates }) => `${formatNumber(Math.min(...rates))} to ${formatNumber(Math.max(...rates))}`],
  ["p99 ms", ({ p99Ms }) => formatNumber(p99Ms, 1)],
  ["CPU ms/call", ({ cpuMsPerCall }) => formatNumber(cpuMsPerCall, 3)],
  ["Latency ms", ({ latencyMs }) => formatNumber(latencyMs, 3)],
  ["Added ms", ({ name, addedLatencyMs }) => (name === "upstream" ? "-" : formatNumber(addedLatencyMs, 3))],
];

/** In Markdown, ready for the docs. */
export function formatTable<Row>(columns: Column<Row>[], rows: Row[]): string[] {
  const paddedColumns = columns.map(([heading, cell], index) => {
    const cells = rows.map(cell);
    const width = Math.max(heading.length, ...cells.map(({ length }) => length));
    if (index === 0) return [heading, "-".repeat(width), ...cells].map((text) => text.padEnd(width));
    return [heading, ":".padStart(width, "-"), ...cells].map((text) => text.padStart(width));
  });
  return Array.from(
    { length: rows.length + 2 },
    (_, row) => `| ${paddedColumns.map((column) => column[row]).join(" | ")} |`,
  );
}

export const formatGoal = (figure: string, goal: string, isMet: boolean) =>
  `${figure} (goal: ${goal}): ${isMet ? "met" : "MISSED"}`;

export const describeMachine = () =>
  `Node ${process.versions.node} on ${availableParallelism()} cores (${cpus()[0]?.model ?? "unknown processor"}).`;

function formatGoals(summaries: Summary[]): string[] {
  const names: TargetName[] = [
    "toolgate",
    "mcp-proxy",
    "toolgate-write",
    "toolgate-oauth",
    "toolgate-capped",
    "toolgate-large",
    "toolgate-priced-read",
    "toolgate-priced-write",
    "bare-proxy",
  ];
  const [toolgate, peer, write, oauth, capped, large, pricedRead, pricedWrite, bare] = names.map((target) =>
    summaries.find(({ name }) => name === target),
  );
  const lines: string[] = [];
  const judge = (figure: string, goal: string, isMet: boolean) => lines.push(formatGoal(figure, goal, isMet));
  if (toolgate && peer) {
    const rate = toolgate.callsPerSecond / peer.callsPerSecond;
    const added = toolgate.addedLatencyMs / peer.addedLatencyMs;
    const { rateRatio, addedLatencyRatio } = goals;
    judge(`Toolgate's rate is ${formatNumber(rate, 2)}× mcp-proxy's`, `at least ${rateRatio}×`, rate >= rateRatio);
    judge(
      `Toolgate's added latency is ${formatNumber(added, 2)}× mcp-proxy's`,
      `at most ${addedLatencyRatio}×`,
      peer.addedLatencyMs > 0 && added <= addedLatencyRatio,
    );
  }
  if (toolgate && bare) {
    const rate = toolgate.callsPerSecond / bare.callsPerSecond;
    const figure = `Toolgate's rate is ${formatNumber(rate, 2)}× the bare proxy's`;
    judge(figure, `at least ${goals.bareRateRatio}×`, rate >= goals.bareRateRatio);
  }
  for (const [effect, priced] of Object.entries({ read: pricedRead, write: pricedWrite })) {
    if (!write || !priced) continue;
    const rate = priced.callsPerSecond / write.callsPerSecond;
    const figure = `A priced ${effect}'s rate is ${formatNumber(rate, 2)}× a free write's`;
    judge(figure, `at least ${goals.pricedRateRatio}×`, rate >= goals.pricedRateRatio);
  }
  const twoCommits = { "A write": write, "A priced read": pricedRead, "A priced write": pricedWrite };
  for (const [call, summary] of Object.entries(twoCommits)) {
    if (!summary || !peer) continue;
    const rate = summary.callsPerSecond / peer.callsPerSecond;
    const figure = `${call}'s rate, with its two commits, is ${formatNumber(rate, 2)}× mcp-proxy's`;
    judge(figure, `at least ${goals.writeRateRatio}×`, rate >= goals.writeRateRatio);
  }
  if (capped && peer) {
    const rate = capped.callsPerSecond / peer.callsPerSecond;
    const figure = `Under a monthly cap the rate is ${formatNumber(rate, 2)}× mcp-proxy's`;
    judge(figure, `at least ${goals.rateRatio}×`, rate >= goals.rateRatio);
  }
  if (toolgate && Number.isFinite(toolgate.peakMemoryMb)) {
    const peakMb = toolgate.peakMemoryMb;
    judge(
      `Toolgate's peak memory is ${formatNumber(peakMb)} MB`,
      `under ${goals.memoryMb} MB`,
      peakMb < goals.memoryMb,
    );
  }
  if (toolgate && oauth) {
    const rate = oauth.callsPerSecond / toolgate.callsPerSecond;
    const figure = `With an OAuth token the rate is ${formatNumber(rate, 2)}× that with a key`;
    judge(figure, `at least ${goals.tokenRateRatio}×`, rate >= goals.tokenRateRatio);
  }
  if (toolgate && large) {
    const rate = large.callsPerSecond / toolgate.callsPerSecond;
    const figure = `In the large organization the rate is ${formatNumber(rate, 2)}× that with no rules`;
    judge(figure, `at least ${goals.largeRateRatio}×`, rate >= goals.largeRateRatio);
  }
  return lines;
}

export function formatReport(measurements: Measurements[], { rounds, seconds, connections }: Options): string {
  const upstreamLatencyMs = medianOf(measurements.find(({ name }) => name === "upstream")?.single ?? [], "medianMs");
  const summaries = measurements.map((each) => summarize(each, upstreamLatencyMs));
  return [
    describeMachine(),
    `Medians of ${rounds} × ${seconds} s. Rate, p99 and CPU at ${connections} connections; latency at one.`,
    "",
    ...formatTable(summaryColumns, summaries),
    "",
    ...formatGoals(summaries),
  ].join("\n");
}
