import { DatabaseError, type Pool } from "pg";
import { addToCounts } from "../call-count-sql";
import type { RecordSink } from "../database";
import { settlePayload, settleRecord } from "../record-columns";
import { overtaken, type TallyRow } from "../spending/postings";
import { postBatch, postingValues } from "./posting-statement";

// Sorted, so that two replicas which share a slot can't deadlock.
const billedCalls = `
  SELECT "organizationId", to_char("startedAt", 'YYYY-MM'), pg_backend_pid() % 32, COUNT(*)
  FROM records WHERE "billable" GROUP BY 1, 2 ORDER BY 1, 2`;

const insertRecords = `
  WITH payloads AS (
    INSERT INTO "CallPayload" SELECT * FROM json_populate_recordset(NULL::"CallPayload", $2) ${settlePayload}
  ), records AS (
    INSERT INTO "CallRecord" SELECT * FROM json_populate_recordset(NULL::"CallRecord", $1) ${settleRecord}
    RETURNING "organizationId", "startedAt", "billable"
  )`;

// One statement, so one round trip and one commit for the whole batch.
const insertBatch = `${insertRecords} ${addToCounts(billedCalls)}`;
const insertAndPostBatch = `${insertRecords}, counts AS (${addToCounts(billedCalls)}), ${postBatch}`;

const selectTallies = `SELECT "memberId", "name", "micros"::float8 FROM "Tally" WHERE "memberId" = ANY($1) AND "name" = ANY($2)`;
const deadlockDetected = "40P01";

/** `pool` is the sink's own, so that records never queue behind other queries. */
export function postgresRecordSink(pool: Pool): RecordSink {
  async function post(values: unknown[]): Promise<void> {
    // `pool.query` would drop the connection after each refused statement.
    const connection = await pool.connect();
    const ignore = () => undefined;
    let isBroken = false;
    try {
      await connection.on("error", ignore).query({ name: "post_records", text: insertAndPostBatch, values });
    } catch (error) {
      isBroken = !(error instanceof DatabaseError);
      throw error instanceof DatabaseError && error.code === deadlockDetected ? new Error(overtaken) : error;
    } finally {
      connection.off("error", ignore).release(isBroken);
    }
  }

  return {
    async write(entries, postings) {
      const records = entries.map(({ record }) => record);
      const payloads = entries
        .filter(({ payload }) => payload.request !== null || payload.response !== null)
        .map(({ record: { id, organizationId }, payload }) => ({ id, organizationId, ...payload }));
      const values = [JSON.stringify(records), JSON.stringify(payloads)];
      if (postings) return post([...values, ...postingValues(postings)]);
      // Named, so that it is planned once.
      await pool.query({ name: "insert_records", text: insertBatch, values });
    },
    async readTallies(memberIds, names) {
      return (await pool.query<TallyRow>({ name: "read_tallies", text: selectTallies, values: [memberIds, names] }))
        .rows;
    },
    async findHolds(ids) {
      const { rows } = await pool.query<{ id: string }>(`SELECT "id" FROM "Hold" WHERE "id" = ANY($1)`, [ids]);
      return rows.map(({ id }) => id);
    },
    close: () => pool.end(),
  };
}
