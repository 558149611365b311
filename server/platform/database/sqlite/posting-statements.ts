import type Sqlite from "better-sqlite3";
import type { RecordSink } from "../database";
import { overtaken, type Postings, type TallyRow } from "../spending/postings";
import { addToDays, addToTallies } from "../spending/sql";

/** For use inside the transaction that stores the batch's records. */
export function preparePosting(connection: Sqlite.Database): (postings: Postings) => void {
  const close = connection.prepare(`DELETE FROM "Hold" WHERE "id" = ?`);
  const open = connection.prepare(`
    INSERT INTO "Hold" ("id", "organizationId", "memberId", "kind", "micros", "toolName", "executionId", "budgetIds", "createdAt", "expiresAt")
    VALUES (@id, @organizationId, @memberId, @kind, @micros, @toolName, @executionId, @budgetIds, ?, ?)`);
  const enter = connection.prepare(`
    INSERT INTO "LedgerEntry" ("id", "organizationId", "kind", "memberId", "debit", "credit", "micros", "toolName", "executionId", "createdAt", "isUnknown")
    VALUES (@id, @organizationId, @kind, @memberId, @debit, @credit, @micros, @toolName, @executionId, ?, ?)`);
  const tally = connection.prepare(`
    INSERT INTO "Tally" ("memberId", "name", "organizationId", "micros") VALUES (@memberId, @name, @organizationId, @micros)
    ${addToTallies} RETURNING "micros" BETWEEN 0 AND @most`);
  const sum = connection.prepare(`
    INSERT INTO "DailySpend" ("organizationId", "day", "memberId", "toolName", "kind", "micros", "entries")
    VALUES (@organizationId, @day, @memberId, @toolName, @kind, @micros, @entries) ${addToDays}`);
  tally.pluck();
  return ({ closedIds, opened, entries, tallies, days }) => {
    for (const id of closedIds) if (close.run(id).changes === 0) throw new Error(overtaken);
    for (const change of tallies) if (!tally.get(change)) throw new Error(overtaken);
    for (const hold of opened) open.run(hold, Number(hold.createdAt), Number(hold.expiresAt));
    for (const entry of entries) enter.run(entry, Number(entry.createdAt), Number(entry.isUnknown));
    for (const day of days) sum.run(day);
  };
}

/** Look-ups by key, which take microseconds and wait for no writer. */
export function prepareMoneyReads(connection: Sqlite.Database): Pick<RecordSink, "readTallies" | "findHolds"> {
  const among = "IN (SELECT value FROM json_each(?))";
  const tallies = connection.prepare<string[], TallyRow>(
    `SELECT "memberId", "name", "micros" FROM "Tally" WHERE "memberId" ${among} AND "name" ${among}`,
  );
  const holds = connection.prepare<string[], string>(`SELECT "id" FROM "Hold" WHERE "id" ${among}`).pluck();
  return {
    readTallies: (memberIds, names) => Promise.resolve(tallies.all(JSON.stringify(memberIds), JSON.stringify(names))),
    findHolds: (ids) => Promise.resolve(holds.all(JSON.stringify(ids))),
  };
}
