import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { recordColumns } from "@/server/platform/database/record-columns";
import { dayMs } from "@/server/platform/limits";
import { organizationIdOf, writeRecords, type GivenRecord } from "@/test/support/records";
import { stopProcesses } from "../processes";
import { formatNumber } from "../report";
import { seededRandom } from "../search/documents";
import type { Site } from "./site";

export const historyMs = 89 * dayMs;
const maxDistinctRecords = 50_000;
const [serviceCount, toolCount, memberCount] = [40, 600, 300];

const idOf = (kind: number, index: number) => `0000000${kind}-0000-7000-8000-${String(index).padStart(12, "0")}`;
export const memberIdOf = (index: number) => idOf(1, index);
export const serviceOf = (tool: number) => `service${tool % serviceCount}`;
export const toolNameOf = (tool: number) => `${serviceOf(tool)}_action${tool}`;

/** Who makes a history's calls, and to what. The first of each list is the busiest. */
interface Cast {
  members: { memberId: string; keyIds: string[] }[];
  tools: { toolName: string; service: string }[];
}

const inventedCast: Cast = {
  members: Array.from({ length: memberCount }, (_, member) => ({
    memberId: memberIdOf(member),
    keyIds: [idOf(2, member * 2), idOf(2, member * 2 + 1)],
  })),
  tools: Array.from({ length: toolCount }, (_, tool) => ({ toolName: toolNameOf(tool), service: serviceOf(tool) })),
};

const random = seededRandom(1);

/** The first is the most common by far, as in Zipf's law. */
const skewed = (count: number) => Math.floor((count + 1) ** random()) - 1;
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

const failure = (errorCode: string, errorCategory: string, fault: string) =>
  ({ status: "failed", errorCode, errorCategory, fault }) satisfies Partial<GivenRecord>;
const refusal = { refused: true, billable: false };

/** Each with the share of calls up to it. The rest succeed. */
const mishaps: [number, Partial<GivenRecord>][] = [
  [0.002, { status: "unknown", durationMs: null, billable: false }],
  [0.01, failure("UPSTREAM_TIMEOUT", "timeout", "upstream")],
  [0.02, failure("UPSTREAM_RATE_LIMITED", "rate_limit", "upstream")],
  [0.05, failure("UPSTREAM_ERROR", "unknown", "upstream")],
  [0.06, { ...failure("PERMISSION_DENIED", "auth_error", "caller"), ...refusal, blockedBy: "access:role_default" }],
  [0.08, { ...failure("INVALID_ARGUMENTS", "invalid_input", "caller"), ...refusal }],
];

function inventCall({ members, tools }: Cast, organizationId: string, startedMs: number, index: number): GivenRecord {
  const [tool, member, luck] = [skewed(tools.length), skewed(members.length), random()];
  const { memberId, keyIds } = members[member] as Cast["members"][number];
  return {
    id: `00000000-${index.toString(16).padStart(4, "0")}${randomUUID().slice(13)}`,
    organizationId,
    startedAt: new Date(startedMs),
    memberId,
    keyId: keyIds[skewed(keyIds.length)] ?? null,
    channel: member % 4 === 0 ? "rest" : "mcp",
    client: "benchmark 1.0",
    sourceAddress: "127.0.0.1",
    ...tools[tool],
    connectionId: idOf(3, (tool % serviceCount) * 10 + (member % 10)),
    sessionId: member % 2 === 0 ? `session-${member}-${Math.floor(index / 2000)}` : null,
    effect: tool % 5 === 4 ? "write" : "read",
    rule: "role_default",
    durationMs: Math.exp(3.5 + (tool % 7) / 2 + normal() * 0.8),
    inputBytes: 80,
    outputBytes: 2000,
    ...mishaps.find(([share]) => luck < share)?.[1],
  };
}

/**
 * Spreads the site's calls over the days before its `endMs`. The first stretch is drawn at random. The database copies it into
 * each later one, with other ids and durations, which is ten times as fast as sending them.
 */
export async function writeHistory(site: Site, cast = inventedCast): Promise<void> {
  const [count, { organizationId, endMs }] = [site.size, site.notes];
  const stretches = Math.ceil(count / maxDistinctRecords);
  const [size, stretchMs, startMs] = [
    Math.ceil(count / stretches),
    Math.floor(historyMs / stretches),
    endMs - historyMs,
  ];
  const starts = Float64Array.from({ length: size }, () => startMs + Math.floor(random() * stretchMs)).sort();
  await writeRecords(
    site,
    Array.from(starts, (startedMs, index) => inventCall(cast, organizationId, startedMs, index)),
  );
  const connection = await site.connect();
  for (let stretch = 1; stretch < stretches; stretch++) {
    const shiftMs = stretch * stretchMs;
    const changed: Record<string, string> = {
      id: `'${stretch.toString(16).padStart(8, "0")}' || substr("id", 9)`,
      startedAt: `"startedAt" + ${site.isPostgres ? `interval '${shiftMs / 1000} seconds'` : shiftMs}`,
      durationMs: `"durationMs" * ${0.8 + random() * 0.4}`,
      sessionId: `"sessionId" || '-${stretch}'`,
    };
    await connection.query(
      `INSERT INTO "CallRecord" ("${recordColumns.join('", "')}")
       SELECT ${recordColumns.map((column) => changed[column] ?? `"${column}"`).join()} FROM "CallRecord"
       WHERE "organizationId" = '${organizationId}' AND "startedAt" < ${site.timeOf(startMs + stretchMs)}`,
    );
  }
  if (site.isPostgres) await connection.query(`VACUUM ANALYZE "CallRecord"`);
  await connection.close();
}

/** Leaves the site with its history alone. A new one is not packed, as after an upgrade. */
export async function furnish(site: Site): Promise<void> {
  if (!site.reuse()) {
    console.error(`Writing ${formatNumber(site.size)} records…`);
    await site.create();
    await site.start();
    await site.takeFreeKey();
    await stopProcesses();
    site.notes.organizationId = await organizationIdOf(site);
    await writeHistory(site);
    site.keep();
  }
  const { organizationId, endMs } = site.notes;
  await site.query(
    `DELETE FROM "CallRecord" WHERE "organizationId" = '${organizationId}' AND "startedAt" >= ${site.timeOf(endMs)}`,
  );
  await site.query(`DELETE FROM "RecordBlock" WHERE "toMs" > ${endMs}`);
  for (const table of ["CallPayload", "StaleSpan"]) await site.query(`DELETE FROM "${table}"`);
}

/** The whole history, however long ago it was written. */
export const periodOf = ({ notes: { endMs } }: Site) => ({
  scope: "organization",
  start_time: new Date(endMs - historyMs).toISOString(),
  end_time: new Date(endMs).toISOString(),
});

export const unpackedCount = async (site: Site) =>
  site.size - Number((await site.query(`SELECT sum("count") AS n FROM "RecordBlock"`))[0]?.n);

export async function waitUntilPacked(site: Site): Promise<void> {
  // A gateway packs unasked only when it is far behind.
  if ((await unpackedCount(site)) < 300_000) await site.post("/analytics/usage", periodOf(site));
  while ((await unpackedCount(site)) > 500) await sleep(200);
}
