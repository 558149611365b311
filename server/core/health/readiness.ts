import { setTimeout as sleep } from "node:timers/promises";
import type { Core } from "../core";

export type Obstacle = "database_unreachable" | "database_unwritable";

const trialIntervalMs = 1000;
const trialWrite = `
  INSERT INTO "RateWindow" ("id", "endsMs", "taken", "added") VALUES ('trial write', ?, 0, 0)
  ON CONFLICT ("id") DO UPDATE SET "endsMs" = excluded."endsMs"`;

/** Answers what keeps this replica from taking calls. While all is well, that costs no query. */
export function readinessOf({ database, records }: Core): () => Promise<Obstacle | undefined> {
  let trial: { atMs: number; isStored: Promise<boolean> } | undefined;

  // A replica that is not ready gets no calls, so none of their records could show that the disk has room again.
  function canWrite(): Promise<boolean> {
    if (!trial || performance.now() - trial.atMs > trialIntervalMs) {
      const writing = database.writeAside(trialWrite, [Date.now()]).then(Boolean, () => false);
      trial = { atMs: performance.now(), isStored: Promise.race([writing, sleep(trialIntervalMs, false)]) };
    }
    return trial.isStored;
  }

  return async () => {
    if (database.reachableForMs && database.reachableForMs() === undefined) return "database_unreachable";
    return records.isFailing && !(await canWrite()) ? "database_unwritable" : undefined;
  };
}
