import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../errors";
import { limits } from "../../limits";
import { connectSqlite } from "./connection";
import { prepareRecordWrite, type RecordRow } from "./record-statements";

// Takes a batch, and answers null once it is on disk, or else the reason why it is not. Null closes the worker.

const connection = connectSqlite(workerData as string);
// A large import holds the write lock for its whole transaction. Calls wait for it, and don't fail.
connection.pragma(`busy_timeout = ${(limits.transactionSeconds + 5) * 1000}`);
const write = prepareRecordWrite(connection);

parentPort?.on("message", (rows: RecordRow[] | null) => {
  if (rows === null) {
    connection.close();
    parentPort?.close();
    return;
  }
  try {
    write(rows);
    parentPort?.postMessage(null);
  } catch (error) {
    parentPort?.postMessage(messageOf(error));
  }
});
