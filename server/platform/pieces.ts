import { setImmediate as yieldToOthers } from "node:timers/promises";

const rowsPerStatement = 500;

/** Rows for one statement at a time. It yields between them, but doesn't pause: others wait for the transaction. */
export async function* piecesOf<T>(items: readonly T[]): AsyncGenerator<T[]> {
  for (let start = 0; start < items.length; start += rowsPerStatement) {
    if (start > 0) await yieldToOthers();
    yield items.slice(start, start + rowsPerStatement);
  }
}
