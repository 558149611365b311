import { overtaken, type Postings } from "../spending/postings";
import { addToDays } from "../spending/sql";

/**
 * Ends a WITH list whose first two values are taken. Rows are locked in sorted order, so replicas can't deadlock.
 * Plain SQL has no RAISE, so the statement fails by reading `overtaken` as a number.
 */
export const postBatch = `
  closed AS (
    DELETE FROM "Hold" WHERE "id" = ANY(ARRAY(SELECT "id" FROM "Hold" WHERE "id" = ANY($3::text[]) ORDER BY 1 FOR UPDATE))
    RETURNING "id"
  ), opened AS (
    INSERT INTO "Hold" SELECT * FROM json_populate_recordset(NULL::"Hold", $4)
  ), entries AS (
    INSERT INTO "LedgerEntry" SELECT * FROM json_populate_recordset(NULL::"LedgerEntry", $5)
  ), tallies AS (
    INSERT INTO "Tally" SELECT * FROM json_populate_recordset(NULL::"Tally", $6) ORDER BY "memberId", "name"
    ON CONFLICT ("memberId", "name") DO UPDATE SET "micros" = "Tally"."micros" + excluded."micros" RETURNING *
  ), days AS (
    INSERT INTO "DailySpend" SELECT * FROM json_populate_recordset(NULL::"DailySpend", $7)
    ORDER BY "day", "memberId", "toolName", "kind" ${addToDays}
  )
  SELECT (CASE
    WHEN (SELECT COUNT(*) FROM closed) < cardinality($3::text[]) THEN '${overtaken}'
    WHEN EXISTS (
      SELECT FROM tallies JOIN json_to_recordset($6) AS bound("memberId" text, "name" text, "most" bigint)
      USING ("memberId", "name") WHERE "micros" NOT BETWEEN 0 AND "most"
    ) THEN '${overtaken}'
    ELSE '0'
  END)::int`;

export function postingValues({ closedIds, opened, entries, tallies, days }: Postings): unknown[] {
  const holds = opened.map((hold) => ({ ...hold, budgetIds: JSON.stringify(hold.budgetIds) }));
  return [closedIds, ...[holds, entries, tallies, days].map((rows) => JSON.stringify(rows))];
}
