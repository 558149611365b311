import type Sqlite from "better-sqlite3";
import { addToCounts } from "../call-count-sql";
import type { RecordEntry } from "../database";
import { monthOf } from "../months";
import { recordColumns, settlePayload, settleRecord } from "../record-columns";
import { preparePosting, type PostingRows } from "./posting-statements";

/** A record's columns, then its request and response. Flat rows are the cheapest to send between threads. */
export type RecordRow = (string | number | null)[];

export interface Batch {
  rows: RecordRow[];
  postings?: PostingRows;
}

const id = recordColumns.indexOf("id");
const organizationId = recordColumns.indexOf("organizationId");
const startedAt = recordColumns.indexOf("startedAt");
const billable = recordColumns.indexOf("billable");

export function toRecordRow({ record, payload }: RecordEntry): RecordRow {
  // Not by `map`: V8 takes its list for one with holes, and copies that to a thread three times as slowly.
  const row: RecordRow = [];
  for (const column of recordColumns) {
    const value = record[column];
    row.push(typeof value === "boolean" || value instanceof Date ? +value : value);
  }
  row.push(payload.request, payload.response);
  return row;
}

export function prepareRecordWrite(connection: Sqlite.Database): (batch: Batch) => void {
  const insertRecord = connection.prepare(
    `INSERT INTO "CallRecord" ("${recordColumns.join('", "')}") VALUES (${recordColumns.map(() => "?").join()}) ${settleRecord}`,
  );
  const insertPayload = connection.prepare(
    `INSERT INTO "CallPayload" ("id", "organizationId", "request", "response") VALUES (?, ?, ?, ?) ${settlePayload}`,
  );
  const count = prepareCount(connection);
  let post: ReturnType<typeof preparePosting> | undefined;
  const write = connection.transaction(({ rows, postings }: Batch) => {
    if (postings) (post ??= preparePosting(connection))(postings);
    for (const row of rows) {
      // The driver binds arguments faster than a list's items.
      insertRecord.run(...row.slice(0, -2));
      const [request, response] = [row.at(-2), row.at(-1)];
      if (request !== null || response !== null) insertPayload.run(row[id], row[organizationId], request, response);
    }
    count(rows);
  });
  return (batch) => write.immediate(batch);
}

/** Adds the billable rows to their months' counts, with one statement for each run of the same organization and month. */
function prepareCount(connection: Sqlite.Database): (rows: RecordRow[]) => void {
  const add = connection.prepare(addToCounts("VALUES (?, ?, 0, ?)"));
  const monthOfRow = (row: RecordRow) => monthOf(row[startedAt] as number).name;
  return (rows) => {
    const billed = rows.filter((row) => row[billable]);
    let calls = 0;
    for (const [index, row] of billed.entries()) {
      calls++;
      const next = billed[index + 1];
      if (next && next[organizationId] === row[organizationId] && monthOfRow(next) === monthOfRow(row)) continue;
      add.run(row[organizationId], monthOfRow(row), calls);
      calls = 0;
    }
  };
}
