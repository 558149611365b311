import { parentPort, workerData } from "node:worker_threads";
import { messageOf, systemCodeOf } from "../../errors";
import { limits } from "../../limits";
import { connectSqlite } from "./connection";
import { prepareRecordWrite, type RecordRow } from "./record-statements";

// Takes a batch, and answers null once it is on disk, or else the reason why it is not. Null closes the worker.

const connection = connectSqlite(workerData as string);
// SQLite's own waits double, so a call could wait twice as long as the lock was held.
connection.pragma("busy_timeout = 1");
const write = prepareRecordWrite(connection);

/** A change holds the write lock for its whole transaction. Calls wait for it, and don't fail. */
function writeOnceFree(rows: RecordRow[]): void {
  const deadline = performance.now() + (limits.transactionSeconds + 5) * 1000;
  for (;;) {
    try {
      write(rows);
      return;
    } catch (error) {
      if (!systemCodeOf(error)?.startsWith("SQLITE_BUSY") || performance.now() > deadline) throw error;
    }
  }
}

parentPort?.on("message", (rows: RecordRow[] | null) => {
  if (rows === null) {
    connection.close();
    parentPort?.close();
    return;
  }
  try {
    writeOnceFree(rows);
    parentPort?.postMessage(null);
  } catch (error) {
    parentPort?.postMessage(messageOf(error));
  }
});
