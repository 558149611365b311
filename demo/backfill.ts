import { randomUUID } from "node:crypto";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { inFigures, inUtc } from "@/server/core/alerts/finding";
import { recordColumns } from "@/server/platform/database/record-columns";
import { prepareRecordWrite, type RecordRow } from "@/server/platform/database/sqlite/record-statements";
import { newId } from "@/server/platform/ids";
import { dayMs } from "@/server/platform/limits";
import { incidentBefore, pastCalls, type PastCall } from "./history";
import type { SampleCall } from "./sample-calls";

type Row = Record<string, RecordRow[number]>;

export interface Backfill {
  dataDir: string;
  organizationId: string;
  /** Each sample call's real record. */
  recordIds: Map<SampleCall, string>;
  /** The past ends here. */
  nowMs: number;
}

const payloadDays = 7;
const sessionMs = 600_000;
const alertWindowMinutes = 15;

/** Writes the past, which no API can: copies of the real records, and the incident's alert. Answers how many calls. */
export function backfill({ dataDir, organizationId, recordIds, nowMs }: Backfill): number {
  const database = new Sqlite(join(dataDir, "toolgate.db"));
  function insert(table: string, row: Row) {
    const names = Object.keys(row);
    database.prepare(`INSERT INTO "${table}" ("${names.join('", "')}") VALUES (@${names.join(", @")})`).run(row);
  }
  try {
    const read = database.prepare<[string], Row>(
      `SELECT r.*, p."request", p."response" FROM "CallRecord" r JOIN "CallPayload" p USING ("id") WHERE "id" = ?`,
    );
    const originals = new Map([...recordIds].map(([call, id]) => [call, read.get(id)]));
    const calls = pastCalls(nowMs);
    prepareRecordWrite(database)({ rows: calls.map((past) => copyOf(originals.get(past.call) ?? {}, past, nowMs)) });
    // Has the usage figures read these days again, if they have read them already.
    insert("StaleSpan", { id: newId(), organizationId, fromMs: 0, toMs: nowMs });
    insert("Alert", { id: newId(), organizationId, ...incidentAlertOf(calls, nowMs) });
    return calls.length;
  } finally {
    database.close();
  }
}

function copyOf(original: Row, { call, startedMs, upstreamMs }: PastCall, nowMs: number): RecordRow {
  const time = startedMs.toString(16).padStart(12, "0");
  const waitedMs = upstreamMs ?? original.upstreamMs ?? null;
  const copy: Row = {
    ...original,
    id: `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`,
    startedAt: startedMs,
    sessionId: `${call.who}-${Math.floor(startedMs / sessionMs).toString(36)}`,
    upstreamMs: waitedMs,
    durationMs: Number(original.durationMs) - Number(original.upstreamMs) + Number(waitedMs),
    ...(nowMs - startedMs > payloadDays * dayMs && { request: null, response: null }),
  };
  return [...recordColumns, "request", "response"].map((column) => copy[column] ?? null);
}

function incidentAlertOf(calls: PastCall[], nowMs: number): Row {
  const { fromMs, toMs } = incidentBefore(nowMs);
  const raised = new Date(fromMs + alertWindowMinutes * 60_000);
  const failures = calls.filter(
    ({ call, startedMs }) => call.code?.startsWith("UPSTREAM") && startedMs >= fromMs && startedMs < raised.getTime(),
  );
  return {
    kind: "failure_spike",
    cause: "failure_spike",
    title: `${inFigures(failures.length)} failures in ${alertWindowMinutes} minutes`,
    detail: `The usual count is below 1. Counted up to ${inUtc(raised)}.`,
    path: `/logs?outcome=failed&from=${new Date(fromMs).toISOString()}&to=${raised.toISOString()}`,
    raisedAt: raised.getTime(),
    resolvedAt: toMs,
    awaitsMail: 0,
  };
}
