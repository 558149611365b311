import { parentPort, workerData } from "node:worker_threads";
import { messageOf, systemCodeOf } from "../../errors";
import { limits } from "../../limits";
import { connectSqlite } from "./connection";
import { prepareRecordWrite } from "./record-statements";
import type { Write } from "./record-thread";
import { keptStatements } from "./reuse-statements";

// Answers each write with its count of rows once it is on disk, or else with why it is not. Null closes the worker.

const connection = connectSqlite(workerData as string);
// SQLite's own waits double, so a call could wait twice as long as the lock was held.
connection.pragma("busy_timeout = 1");
const writeRecords = prepareRecordWrite(connection);
const statements = keptStatements(connection);

function run(write: Write): number {
  if ("sql" in write) return statements.memo(write.sql).run(write.values).changes;
  writeRecords(write);
  return write.rows.length;
}

/** A change holds the write lock for its whole transaction. Calls wait for it, and don't fail. */
function writeOnceFree(write: Write): number {
  const deadline = performance.now() + (limits.transactionSeconds + 5) * 1000;
  for (;;) {
    try {
      return run(write);
    } catch (error) {
      if (!systemCodeOf(error)?.startsWith("SQLITE_BUSY") || performance.now() > deadline) throw error;
    }
  }
}

parentPort?.on("message", (write: Write | null) => {
  if (write === null) {
    connection.close();
    parentPort?.close();
    return;
  }
  try {
    parentPort?.postMessage(writeOnceFree(write));
  } catch (error) {
    parentPort?.postMessage(messageOf(error));
  }
});
