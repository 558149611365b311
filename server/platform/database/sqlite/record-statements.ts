import type Sqlite from "better-sqlite3";
import type { RecordEntry } from "../database";
import { recordColumns, settlePayload, settleRecord } from "../record-columns";

/** A record's columns, then its request and response. Flat rows are the cheapest to send between threads. */
export type RecordRow = (string | number | null)[];

export function toRecordRow({ record, payload }: RecordEntry): RecordRow {
  const row = recordColumns.map((column) => {
    const value = record[column];
    return typeof value === "boolean" || value instanceof Date ? Number(value) : value;
  });
  row.push(payload.request, payload.response);
  return row;
}

export function prepareRecordWrite(connection: Sqlite.Database): (rows: RecordRow[]) => void {
  const insertRecord = connection.prepare(
    `INSERT INTO "CallRecord" ("${recordColumns.join('", "')}") VALUES (${recordColumns.map(() => "?").join()}) ${settleRecord}`,
  );
  const insertPayload = connection.prepare(
    `INSERT INTO "CallPayload" ("id", "organizationId", "request", "response") VALUES (?, ?, ?, ?) ${settlePayload}`,
  );
  const [id, organizationId] = [recordColumns.indexOf("id"), recordColumns.indexOf("organizationId")];
  const write = connection.transaction((rows: RecordRow[]) => {
    for (const row of rows) {
      insertRecord.run(row.slice(0, -2));
      insertPayload.run(row[id], row[organizationId], row.at(-2), row.at(-1));
    }
  });
  return (rows) => write.immediate(rows);
}
