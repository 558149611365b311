import { randomUUID } from "node:crypto";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { recordColumns } from "@/server/platform/database/record-columns";
import { prepareRecordWrite, type RecordRow } from "@/server/platform/database/sqlite/record-statements";
import { dayMs } from "@/server/platform/limits";
import { pastCalls, type PastCall } from "./history";
import type { SampleCall } from "./sample-calls";

type StoredCall = Record<string, RecordRow[number]>;

const payloadDays = 7;
const gatewayMs = 0.6;
const rowsInTransaction = 5000;

/** The one thing that no API can do: it copies the sample calls' real records into the past. Answers how many. */
export function backfillCalls(dataDir: string, recordIds: Map<SampleCall, string>, nowMs: number): number {
  const database = new Sqlite(join(dataDir, "toolgate.db"));
  try {
    const read = database.prepare<[string], StoredCall>(
      `SELECT r.*, p."request", p."response" FROM "CallRecord" r JOIN "CallPayload" p USING ("id") WHERE "id" = ?`,
    );
    const originals = new Map([...recordIds].map(([call, id]) => [call, read.get(id) ?? {}]));
    const rows = pastCalls(nowMs).map((past) => copyOf(originals.get(past.call) ?? {}, past, nowMs));
    const write = prepareRecordWrite(database);
    for (let start = 0; start < rows.length; start += rowsInTransaction)
      write(rows.slice(start, start + rowsInTransaction));
    return rows.length;
  } finally {
    database.close();
  }
}

function copyOf(original: StoredCall, { call, startedMs, upstreamMs }: PastCall, nowMs: number): RecordRow {
  const time = startedMs.toString(16).padStart(12, "0");
  const waitedMs = upstreamMs ?? original.upstreamMs ?? null;
  const changed: StoredCall = {
    id: `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`,
    startedAt: startedMs,
    sessionId: `${call.who}-${Math.floor(startedMs / 600_000).toString(36)}`,
    upstreamMs: waitedMs,
    durationMs: Number(waitedMs) + gatewayMs,
  };
  const payload = nowMs - startedMs < payloadDays * dayMs ? [original.request, original.response] : [null, null];
  return [...recordColumns.map((column) => changed[column] ?? original[column]), ...payload].map(
    (value) => value ?? null,
  );
}
