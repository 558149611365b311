import { digest } from "@/server/platform/crypto/tokens";
import type { Database } from "@/server/platform/database/database";

interface Request {
  limit: number;
  wanted: number;
  /** Takes a block beyond what is wanted, unless the limit is near. */
  withBlock?: boolean;
}

interface Grant {
  /** Fewer than were wanted, if the limit has been met. */
  added: number;
  /** By every replica, with `added`. */
  taken: number;
  endsMs: number;
}

/** Counts up to a limit for each key, in windows of one length. A window starts with the first that is taken of it. */
export interface Windows {
  take(key: string, request: Request): Promise<Grant>;
  /** Does nothing once the window that ends at `endsMs` is over. */
  giveBack(key: string, endsMs: number, count: number): Promise<void>;
}

/** A block is this fraction of what is left, and there is none once fewer than `nearLimit` are. */
const blocksInRest = 16;
export const nearLimit = 64;

const sweepIntervalMs = 60_000;
// A window that ends later than this beyond its length began before the clock was set back.
const clockMarginMs = 5000;

export function windowsOf(database: Database, name: string, lengthMs: number): Windows {
  // SQLite's data folder has a lock that rules out other replicas.
  return database.kind === "sqlite" ? ownWindows(lengthMs) : sharedWindows(database, name, lengthMs);
}

/** Answers true at most once a minute. */
export function sweepTimer(): (nowMs: number) => boolean {
  let sweptMs = Date.now();
  return (nowMs) => {
    const isDue = Math.abs(nowMs - sweptMs) > sweepIntervalMs;
    if (isDue) sweptMs = nowMs;
    return isDue;
  };
}

export function ownWindows(lengthMs: number): Windows {
  const windows = new Map<string, { taken: number; endsMs: number }>();
  const isSweepDue = sweepTimer();
  return {
    take(key, { limit, wanted, withBlock }) {
      const nowMs = Date.now();
      if (isSweepDue(nowMs)) for (const [key, { endsMs }] of windows) if (endsMs <= nowMs) windows.delete(key);
      let window = windows.get(key);
      if (!window || window.endsMs <= nowMs || window.endsMs > nowMs + lengthMs + clockMarginMs)
        windows.set(key, (window = { taken: 0, endsMs: nowMs + lengthMs }));
      const rest = Math.max(0, limit - window.taken);
      const added = Math.min(rest, wanted + (withBlock && rest >= nearLimit ? Math.floor(rest / blocksInRest) : 0));
      window.taken += added;
      return Promise.resolve({ ...window, added });
    },
    giveBack(key, endsMs, count) {
      const window = windows.get(key);
      if (window?.endsMs === endsMs) window.taken = Math.max(0, window.taken - count);
      return Promise.resolve();
    },
  };
}

// As `ownWindows` does it, in one statement: $2 is now, $3 a new window's end, $4 the limit, $5 wanted, $6 withBlock.
const addedOf = (rest: string) =>
  `LEAST(${rest}, $5::bigint + CASE WHEN $6::boolean AND ${rest} >= ${nearLimit} THEN ${rest} / ${blocksInRest} ELSE 0 END)`;
// Not waiting for the disk frees the row sooner. A crash of PostgreSQL forgets the last half second's counts at most.
const takeFromWindow = `
  INSERT INTO "RateWindow" AS stored ("id", "endsMs", "taken", "added")
  SELECT $1, $3::bigint, added, added
  FROM (SELECT ${addedOf("$4::bigint")} AS added, set_config('synchronous_commit', 'off', true)) AS first
  ON CONFLICT ("id") DO UPDATE SET ("endsMs", "taken", "added") = (
    SELECT CASE WHEN is_open THEN stored."endsMs" ELSE $3::bigint END, used + added, added
    FROM (SELECT stored."endsMs" > $2::bigint AND stored."endsMs" <= $3::bigint + ${clockMarginMs} AS is_open) AS a,
      LATERAL (SELECT CASE WHEN is_open THEN stored."taken" ELSE 0 END AS used) AS b,
      LATERAL (SELECT ${addedOf("GREATEST(0, $4::bigint - used)")} AS added) AS c
  )
  RETURNING "endsMs", "taken", "added"`;
const giveBackToWindow = `UPDATE "RateWindow" SET "taken" = GREATEST(0, "taken" - ?) WHERE "id" = ? AND "endsMs" = ?`;
const deleteEnded = `
  DELETE FROM "RateWindow" WHERE "id" IN (SELECT "id" FROM "RateWindow" WHERE "endsMs" < ? FOR UPDATE SKIP LOCKED)`;

function sharedWindows(database: Database, name: string, lengthMs: number): Windows {
  const idOf = (key: string) => digest(`${name} ${key}`);
  const isSweepDue = sweepTimer();
  return {
    async take(key, { limit, wanted, withBlock = false }) {
      const nowMs = Date.now();
      // What a failed sweep leaves, the next one takes.
      if (isSweepDue(nowMs)) database.writeAside(deleteEnded, [nowMs - clockMarginMs]).catch(() => undefined);
      const values = [idOf(key), nowMs, nowMs + lengthMs, limit, wanted, withBlock];
      const [row] = await database.client.$queryRawUnsafe<[Record<keyof Grant, bigint>]>(takeFromWindow, ...values);
      return { added: Number(row.added), taken: Number(row.taken), endsMs: Number(row.endsMs) };
    },
    async giveBack(key, endsMs, count) {
      await database.writeAside(giveBackToWindow, [count, idOf(key), endsMs]);
    },
  };
}
