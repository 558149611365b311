import type { Pool } from "pg";
import { addToCounts } from "../call-count-sql";
import type { RecordSink } from "../database";
import { settlePayload, settleRecord } from "../record-columns";

// Sorted, so that two replicas which share a slot can't deadlock.
const billedCalls = `
  SELECT "organizationId", to_char("startedAt", 'YYYY-MM'), pg_backend_pid() % 32, COUNT(*)
  FROM records WHERE "billable" GROUP BY 1, 2 ORDER BY 1, 2`;

// One statement, so one round trip and one commit for the whole batch.
const insertBatch = `
  WITH payloads AS (
    INSERT INTO "CallPayload" SELECT * FROM json_populate_recordset(NULL::"CallPayload", $2) ${settlePayload}
  ), records AS (
    INSERT INTO "CallRecord" SELECT * FROM json_populate_recordset(NULL::"CallRecord", $1) ${settleRecord}
    RETURNING "organizationId", "startedAt", "billable"
  )
  ${addToCounts(billedCalls)}`;

/** `pool` is the sink's own, so that records never queue behind other queries. */
export function postgresRecordSink(pool: Pool): RecordSink {
  return {
    async write(entries) {
      const records = entries.map(({ record }) => record);
      const payloads = entries
        .filter(({ payload }) => payload.request !== null || payload.response !== null)
        .map(({ record: { id, organizationId }, payload }) => ({ id, organizationId, ...payload }));
      const values = [JSON.stringify(records), JSON.stringify(payloads)];
      // Named, so that it is planned once.
      await pool.query({ name: "insert_records", text: insertBatch, values });
    },
    close: () => pool.end(),
  };
}
