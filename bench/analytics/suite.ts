import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { applyLoad } from "../load";
import type { Options } from "../options";
import { readPeakMemoryMb } from "../process-usage";
import { stopProcesses } from "../processes";
import { describeMachine, formatGoal, formatNumber, formatTable } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { createDataFolder, governedEcho } from "../targets/toolgate";
import {
  furnish,
  historyMs,
  memberIdOf,
  periodOf,
  serviceOf,
  toolNameOf,
  unpackedCount,
  waitUntilPacked,
} from "./history";
import { Site, unthrottled } from "./site";

const goals = { speedUp: 2, pageRatio: 3, budgetMs: 10_000, rateRatio: 0.8 };
const smallSize = 1000;
// Each query first waits up to this long for its window to close. Left in, it would flatter the ratio of two pages.
const windowWaitMs = 2;
const everyone = { scope: "organization", days: 90 };

const usageQueries: [label: string, path: string, input: object][] = [
  ["Usage by tool", "/analytics/usage", {}],
  ["Usage by member", "/analytics/usage", { group_by: "member" }],
  ["Usage by day in Kathmandu", "/analytics/usage", { group_by: "day", timezone: "Asia/Kathmandu" }],
  ["Usage of one service's writes", "/analytics/usage", { service: serviceOf(4), effect: "write" }],
  ["Overview", "/analytics/overview", {}],
];

const pageFilters: [label: string, filters: object][] = [
  ["No filter", {}],
  ["Failed", { status: "failed" }],
  ["One rare tool", { tool_names: [toolNameOf(500)] }],
  ["One member's failures in one service", { user_id: memberIdOf(0), service: serviceOf(0), status: "failed" }],
  ["Slower than 5 s", { min_duration_ms: 5000 }],
  ["Successful reads slower than 100 ms", { status: "success", effect: "read", min_duration_ms: 100 }],
  ["A session that never was", { session_id: "missing" }],
];

const print = (lines: string[]) => console.log(`\n${lines.join("\n")}`);

async function timeMs(step: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await step();
  return performance.now() - startedAt;
}

async function medianMs(times: number, step: () => Promise<unknown>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < times) samples.push(await timeMs(step));
  return median(samples);
}

/** Each database's own sorting percentile. It answers less than a usage query does: no totals, and no errors. */
function plainGroupBy(site: Site) {
  const { organizationId, endMs } = site.notes;
  const p95 = site.isPostgres
    ? `percentile_disc(0.95) WITHIN GROUP (ORDER BY "durationMs")`
    : `percentile_disc("durationMs", 0.95)`;
  return site.query(
    `SELECT "toolName", count(*) AS n, count(*) FILTER (WHERE "status" = 'failed') AS failed, avg("durationMs"), ${p95}
     FROM "CallRecord" WHERE "organizationId" = '${organizationId}'
     AND "startedAt" >= ${site.timeOf(endMs - historyMs)} AND "startedAt" < ${site.timeOf(endMs)} GROUP BY "toolName"`,
  );
}

async function measureUsage(site: Site, { rounds }: Options): Promise<string[]> {
  let plain: Record<string, unknown>[] = [];
  const plainMs = await medianMs(site.size > 1_000_000 ? 1 : rounds, async () => (plain = await plainGroupBy(site)));
  const rows: { label: string; coldMs: number; warmMs: number }[] = [];
  for (const [label, path, input] of usageQueries) {
    const ask = () => site.post(path, { ...periodOf(site), ...input });
    const coldsMs: number[] = [];
    // The first is the one that is compared.
    while (coldsMs.length < (rows.length === 0 ? rounds : 1)) {
      await stopProcesses();
      await site.start();
      coldsMs.push(await timeMs(ask));
    }
    rows.push({ label, coldMs: median(coldsMs), warmMs: await medianMs(rounds * 3, ask) });
  }
  interface Usage {
    rows: { key: string; count: number; failed: number }[];
  }
  for (const { key, count, failed } of (await site.post<Usage>("/analytics/usage", periodOf(site))).rows) {
    const expected = plain.find(({ toolName }) => toolName === key);
    if (count !== Number(expected?.n) || failed !== Number(expected?.failed))
      throw new ScriptError(`The usage of ${key} differs from the plain GROUP BY's.`);
  }
  const { coldMs, warmMs } = rows[0] as (typeof rows)[number];
  const slowestMs = Math.max(...rows.map((row) => row.coldMs));
  return [
    ...formatTable(
      [
        ["Query over 90 days", ({ label }) => label],
        ["After a restart, ms", (row) => formatNumber(row.coldMs)],
        ["Warm, ms", (row) => formatNumber(row.warmMs)],
      ],
      rows,
    ),
    "",
    formatGoal(
      `The plain GROUP BY by tool takes ${formatNumber(plainMs)} ms. Usage is ${formatNumber(plainMs / coldMs, 1)}× as fast cold, and ${formatNumber(plainMs / warmMs, 1)}× warm`,
      `at least ${goals.speedUp}×`,
      plainMs / coldMs >= goals.speedUp,
    ),
    formatGoal(`The slowest takes ${formatNumber(slowestMs)} ms`, "under 10 s", slowestMs < goals.budgetMs),
  ];
}

async function measurePages(small: Site, large: Site, { rounds }: Options): Promise<string[]> {
  const rows: { label: string; smallMs: number; largeMs: number }[] = [];
  for (const [label, filters] of pageFilters) {
    const pageMs = async (site: Site) =>
      (await medianMs(20, () => site.post("/analytics/logs/search", { ...periodOf(site), ...filters }))) - windowWaitMs;
    const samples: [number, number][] = [];
    while (samples.length < rounds * 2) samples.push([await pageMs(small), await pageMs(large)]);
    rows.push({ label, smallMs: median(samples.map(([ms]) => ms)), largeMs: median(samples.map(([, ms]) => ms)) });
  }
  const ratioOf = ({ smallMs, largeMs }: (typeof rows)[number]) => largeMs / smallMs;
  const worst = Math.max(...rows.map(ratioOf));
  const figure = `A log page costs at most ${formatNumber(worst, 2)}× what it does on a thousand`;
  return [
    ...formatTable(
      [
        [`Log page with its count, less ${windowWaitMs} ms`, ({ label }) => label],
        [`Of ${formatNumber(small.size)}, ms`, ({ smallMs }) => formatNumber(smallMs, 1)],
        [`Of ${formatNumber(large.size)}, ms`, ({ largeMs }) => formatNumber(largeMs, 1)],
        ["Ratio", (row) => formatNumber(ratioOf(row), 2)],
      ],
      rows,
    ),
    "",
    large.size > 1_000_000 ? `${figure}.` : formatGoal(figure, `at most ${goals.pageRatio}×`, worst <= goals.pageRatio),
  ];
}

/** Calls at full rate, in turns alone and beside one usage query after another, which count those calls too. */
async function measureRate(site: Site, { warmup, rounds, seconds, connections }: Options): Promise<string[]> {
  const name = `up${Date.now()}`;
  const { url } = (await startUpstream()).endpoint;
  await site.post("/services", { name, kind: "mcp", url: url.href, allow_private_network: true });
  const { api_key } = await site.post<{ api_key: string }>("/agents", { name, services: [name], ...unthrottled });
  const endpoint = { url: new URL("/mcp", site.origin), headers: { authorization: `Bearer ${api_key}` } };
  const target = { name: "toolgate", pid: site.pid, endpoint, echo: governedEcho(`${name}_echo`) } as const;
  const rateOver = async (length: number) => (await applyLoad(target, connections, length)).callsPerSecond;
  const ask = () => site.post("/analytics/usage", everyone);
  await rateOver(warmup);

  const [alone, beside, queriesMs]: [number[], number[], number[]] = [[], [], []];
  let refusals = 0;
  for (let round = 0; round < rounds; round++) {
    // So that no packing runs on into the turn alone.
    await ask();
    await sleep(3000);
    alone.push(await rateOver(seconds));
    const endsAt = performance.now() + seconds * 1000;
    const keepAsking = async () => {
      while (performance.now() < endsAt) queriesMs.push(await timeMs(() => ask().catch(() => refusals++)));
    };
    beside.push((await Promise.all([rateOver(seconds), keepAsking()]))[0]);
  }
  const ratio = median(beside) / median(alone);
  return [
    formatGoal(
      `Calls keep ${formatNumber(ratio * 100)}% of their rate: ${formatNumber(median(beside))} of ${formatNumber(median(alone))} a second`,
      `at least ${goals.rateRatio * 100}%`,
      ratio >= goals.rateRatio,
    ),
    `Meanwhile a usage query takes ${formatNumber(median(queriesMs))} ms, the slowest ${formatNumber(Math.max(...queriesMs))} ms. ${refusals} of ${queriesMs.length} failed.`,
  ];
}

/** How usage queries and log pages fare on a long history, and what they cost the calls beside them. */
export async function runAnalyticsSuite(options: Options): Promise<void> {
  await prepare(serverSteps);
  const folder = options.folder ?? createDataFolder();
  const [small, large] = [smallSize, options.records].map((size) => new Site(folder, size, options.postgres)) as [
    Site,
    Site,
  ];
  try {
    for (const site of [small, large]) await furnish(site);
    console.error("Packing…");
    const toPack = await unpackedCount(large);
    await large.start();
    const packMs = await timeMs(() => waitUntilPacked(large));
    const database = large.isPostgres ? "PostgreSQL" : "SQLite";
    print([
      describeMachine(),
      `${formatNumber(large.size)} records on ${database}, of which ${formatNumber(toPack)} were packed in ${formatNumber(packMs / 1000, 1)} s.`,
    ]);
    print(await measureUsage(large, options));
    await small.start();
    await waitUntilPacked(small);
    print(await measurePages(small, large, options));
    print([...(await measureRate(large, options)), `Peak memory: ${formatNumber(readPeakMemoryMb(large.pid))} MB.`]);
  } finally {
    await stopProcesses();
    if (!options.folder) for (const site of [small, large]) await site.remove();
  }
}
