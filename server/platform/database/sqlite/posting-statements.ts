import type Sqlite from "better-sqlite3";
import type { RecordSink } from "../database";
import { overtaken, type Postings, type TallyRow } from "../spending/postings";
import { addToDays } from "../spending/sql";

const among = "IN (SELECT value FROM json_each(?))";

type Row = (string | number)[];
type TallyUpdate = [memberId: string, name: string, organizationId: string, micros: number, most: number];

/** Flat, as the records' rows are, and each in the order of its statement's values. Lists of ids are JSON. */
export type PostingRows = Record<"opened" | "entries" | "days", Row[]> & {
  closed: [ids: string, count: number];
  tallies: TallyUpdate[];
};

/** One row for each run of entries that differ only by their holds, since a statement costs more than its rows do. */
function toEntryRows(entries: Postings["entries"]): Row[] {
  const rows: Row[] = [];
  let ids: string[] = [];
  for (const [index, { id, kind, debit, credit, isUnknown }] of entries.entries()) {
    ids.push(id);
    const next = entries[index + 1];
    if (next?.kind === kind && next.isUnknown === isUnknown) continue;
    rows.push([debit, credit, Number(isUnknown), JSON.stringify(ids)]);
    ids = [];
  }
  return rows;
}

export function toPostingRows({ closedIds, opened, entries, tallies, days }: Postings): PostingRows {
  const closed: PostingRows["closed"] = [JSON.stringify(closedIds), closedIds.length];
  const rows: PostingRows = { closed, opened: [], entries: toEntryRows(entries), tallies: [], days: [] };
  for (const hold of opened) {
    const { id, organizationId, memberId, kind, micros, toolName, executionId } = hold;
    const [from, until, budgets] = [hold.createdAt.getTime(), hold.expiresAt.getTime(), JSON.stringify(hold.budgetIds)];
    rows.opened.push([id, organizationId, memberId, kind, micros, toolName, executionId, from, until, budgets]);
  }
  for (const { memberId, name, organizationId, micros, most } of tallies)
    rows.tallies.push([memberId, name, organizationId, micros, most]);
  for (const { organizationId, day, memberId, toolName, kind, micros, entries } of days)
    rows.days.push([organizationId, day, memberId, toolName, kind, micros, entries]);
  return rows;
}

/** For use inside the transaction that stores the batch's records. */
export function preparePosting(connection: Sqlite.Database): (rows: PostingRows) => void {
  const held = `"id", "organizationId", "memberId", "kind", "micros", "toolName", "executionId", "createdAt"`;
  const open = connection.prepare(
    `INSERT INTO "Hold" (${held}, "expiresAt", "budgetIds") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  );
  // Any failure undoes the whole batch, so OR FAIL spares SQLite the journal that could undo this statement alone.
  const enter = connection.prepare(`
    INSERT OR FAIL INTO "LedgerEntry" (${held}, "debit", "credit", "isUnknown") SELECT ${held}, ?, ?, ? FROM "Hold" WHERE "id" ${among}`);
  const close = connection.prepare(`DELETE FROM "Hold" WHERE "id" ${among}`);
  const add = connection.prepare(
    `UPDATE "Tally" SET "micros" = "micros" + ? WHERE "memberId" = ? AND "name" = ? AND "micros" + ? BETWEEN 0 AND ?`,
  );
  const begin = connection.prepare(
    `INSERT INTO "Tally" ("memberId", "name", "organizationId", "micros") VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`,
  );
  const sum = connection.prepare(`
    INSERT INTO "DailySpend" ("organizationId", "day", "memberId", "toolName", "kind", "micros", "entries")
    VALUES (?, ?, ?, ?, ?, ?, ?) ${addToDays}`);
  return ({ closed: [closedIds, closedCount], opened, entries, tallies, days }) => {
    for (const entry of entries) enter.run(...entry);
    if (closedCount > 0 && close.run(closedIds).changes < closedCount) throw new Error(overtaken);
    for (const [memberId, name, organizationId, micros, most] of tallies) {
      if (add.run(micros, memberId, name, micros, most).changes === 1) continue;
      const isBegun = micros >= 0 && micros <= most && begin.run(memberId, name, organizationId, micros).changes === 1;
      if (!isBegun) throw new Error(overtaken);
    }
    for (const hold of opened) open.run(...hold);
    for (const day of days) sum.run(...day);
  };
}

/** Look-ups by key, which take microseconds and wait for no writer. */
export function prepareMoneyReads(connection: Sqlite.Database): Pick<RecordSink, "readTallies" | "findHolds"> {
  const tallies = connection.prepare<string[], TallyRow>(
    `SELECT "memberId", "name", "micros" FROM "Tally" WHERE "memberId" ${among} AND "name" ${among}`,
  );
  const holds = connection.prepare<string[], string>(`SELECT "id" FROM "Hold" WHERE "id" ${among}`).pluck();
  return {
    readTallies: (memberIds, names) => Promise.resolve(tallies.all(JSON.stringify(memberIds), JSON.stringify(names))),
    findHolds: (ids) => Promise.resolve(holds.all(JSON.stringify(ids))),
  };
}
