import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../errors";
import { connectSqlite } from "./connection";
import { prepareRecordWrite, type RecordRow } from "./record-statements";

// Takes a batch, and answers null once it is on disk, or else the reason why it is not. Null closes the worker.

const connection = connectSqlite(workerData as string);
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
