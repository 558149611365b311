import type { Pool } from "pg";
import type { RecordSink } from "../database";
import { settlePayload, settleRecord } from "../record-columns";

// One statement, so one round trip and one commit for the whole batch.
const insertBatch = `
  WITH payloads AS (
    INSERT INTO "CallPayload" SELECT * FROM json_populate_recordset(NULL::"CallPayload", $2) ${settlePayload}
  )
  INSERT INTO "CallRecord" SELECT * FROM json_populate_recordset(NULL::"CallRecord", $1) ${settleRecord}`;

/** `pool` is the sink's own, so that records never queue behind other queries. */
export function postgresRecordSink(pool: Pool): RecordSink {
  return {
    async write(entries) {
      const records = entries.map(({ record }) => record);
      const payloads = entries.map(({ record: { id, organizationId }, payload }) => ({
        id,
        organizationId,
        ...payload,
      }));
      await pool.query({ text: insertBatch, values: [JSON.stringify(records), JSON.stringify(payloads)] });
    },
    close: () => pool.end(),
  };
}
