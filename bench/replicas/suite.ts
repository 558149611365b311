import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { applyLoad } from "../load";
import type { Options } from "../options";
import { readCpuTimeMs } from "../process-usage";
import { stopProcesses } from "../processes";
import { describeMachine, formatNumber, formatTable, type Column } from "../report";
import type { EchoTool } from "../targets/target";
import { governedEcho } from "../targets/toolgate";
import { startSite, type Site } from "./site";

const withRequestId = (echo: EchoTool): EchoTool => ({
  ...echo,
  toCall(message) {
    const call = echo.toCall(message);
    return { ...call, arguments: { ...call.arguments, request_id: randomUUID() } };
  },
});

const loads = [
  { label: "Read", replicaCount: 1, echo: governedEcho("up_echo") },
  { label: "Read, two replicas", replicaCount: 2, echo: governedEcho("up_echo") },
  { label: "Write", replicaCount: 1, echo: governedEcho("up_record") },
  { label: "Write with a request_id", replicaCount: 1, echo: withRequestId(governedEcho("up_record")) },
];

const warmupCalls = 6000;
const walBytes = `SELECT pg_current_wal_lsn() - '0/0'`;
const countRecords = `SELECT COUNT(*) FROM "CallRecord"`;
const sum = (figures: number[]) => figures.reduce((total, figure) => total + figure, 0);

async function measure(site: Site, load: (typeof loads)[number], { connections }: Options, seconds: number) {
  const { label, replicaCount, echo } = load;
  const [walBefore, cpuMsBefore] = [await site.number(walBytes), readCpuTimeMs(site.postgresPid)];
  const samples = await Promise.all(
    site.replicas
      .slice(0, replicaCount)
      .map((replica) => applyLoad({ name: "toolgate", echo, ...replica }, connections, seconds)),
  );
  const calls = sum(samples.map((sample) => sample.calls));
  return {
    label,
    calls,
    callsPerSecond: sum(samples.map((sample) => sample.callsPerSecond)),
    gatewayMs: sum(samples.map((sample) => sample.cpuMsPerCall * sample.calls)) / calls,
    postgresMs: (readCpuTimeMs(site.postgresPid) - cpuMsBefore) / calls,
    walBytes: ((await site.number(walBytes)) - walBefore) / calls,
  };
}

const columns: Column<Awaited<ReturnType<typeof measure>>>[] = [
  ["Call", ({ label }) => label],
  ["Calls/s", ({ callsPerSecond }) => formatNumber(callsPerSecond)],
  ["Gateway CPU µs", ({ gatewayMs }) => formatNumber(gatewayMs * 1000)],
  ["PostgreSQL CPU µs", ({ postgresMs }) => formatNumber(postgresMs * 1000)],
  ["WAL bytes", ({ walBytes }) => formatNumber(walBytes)],
];

async function describeSize({ number }: Site, table: string): Promise<string> {
  const perRow = async (size: string) =>
    formatNumber(await number(`SELECT ${size}('"${table}"') / COUNT(*) FROM "${table}"`));
  return `${table}: ${await perRow("pg_table_size")} bytes a row, and ${await perRow("pg_indexes_size")} in its indexes.`;
}

/** Waits until `sql` selects a number that is not 0. Answers the seconds that it took. */
async function until({ number }: Site, what: string, sql: string): Promise<number> {
  const startedMs = performance.now();
  while ((await number(sql)) === 0) {
    if (performance.now() - startedMs > 120_000) throw new ScriptError(`${what} took over two minutes.`);
    await sleep(250);
  }
  return (performance.now() - startedMs) / 1000;
}

async function describePacking(site: Site, records: number): Promise<string> {
  await site.send("POST /analytics/usage", { scope: "organization", days: 7 });
  const isPacked = `SELECT (COALESCE(SUM("count"), 0) >= ${records})::int FROM "RecordBlock"`;
  const seconds = await until(site, "Packing", isPacked);
  const bytes = await site.number(`SELECT pg_total_relation_size('"RecordBlock"') / SUM("count") FROM "RecordBlock"`);
  return `Packing for analytics: ${formatNumber(records / seconds)} records a second, ${bytes} bytes each.`;
}

async function describePruning(site: Site, records: number): Promise<string> {
  await site.send("PATCH /organization/retention", { record_days: 1, payload_days: 1 });
  const isPruned = `SELECT COUNT(*) FROM "RetentionMark" WHERE "recountedBefore" IS NOT NULL`;
  const seconds = await until(site, "Pruning", isPruned);
  return `Pruning, with its rests: ${formatNumber(records / seconds)} records a second.`;
}

/** What a call and a record cost on PostgreSQL, from which docs/scaling.md works out larger installations. */
export async function runReplicasSuite(options: Options): Promise<void> {
  await prepare(serverSteps);
  const site = await startSite(2);
  try {
    const [rows, sizes] = [[], []] as [Awaited<ReturnType<typeof measure>>[], string[]];
    let answered = 0;
    for (const load of loads) {
      // By count, since code is compiled after so many calls however long they take.
      for (const enough = answered + warmupCalls * load.replicaCount; answered < enough;)
        answered += (await measure(site, load, options, 1)).calls;
      const row = await measure(site, load, options, options.seconds * 0.75);
      rows.push(row);
      answered += row.calls;
      // Before writes leave old versions of rows, which a vacuum would free.
      if (load.replicaCount === 2)
        sizes.push(await describeSize(site, "CallRecord"), await describeSize(site, "CallPayload"));
    }
    sizes.push(await describeSize(site, "CallRequest"));
    const records = await site.number(`${countRecords} WHERE "service" = 'up'`);
    if (records !== answered) throw new ScriptError(`${answered} calls were answered, but the log holds ${records}.`);
    const version = Math.floor((await site.number("SHOW server_version_num")) / 10_000);
    console.log(`\n${describeMachine()} PostgreSQL ${version}, ${options.connections} connections a replica.\n`);
    console.log([...formatTable(columns, rows), "", ...sizes].join("\n"));

    await site.postgres.query(`UPDATE "CallRecord" SET "startedAt" = "startedAt" - interval '3 days'`);
    await site.postgres.query(`DELETE FROM "RecordBlock"`);
    await site.postgres.query(`VACUUM ANALYZE "CallRecord", "CallPayload"`);
    console.log(await describePacking(site, records));
    console.log(await describePruning(site, records));
    console.log(`All ${formatNumber(records)} calls were in the log.`);
  } finally {
    await stopProcesses();
    await site.postgres.stop();
  }
}
