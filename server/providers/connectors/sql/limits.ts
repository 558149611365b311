import { megabyte } from "@/server/platform/limits";

export const sqlLimits = {
  statementCharacters: 100_000,
  /** Of a PostgreSQL statement, with the value of `SET (a, b) =` counted once for each column. */
  copiedCharacters: 200_000,
  params: 1000,
  nesting: 100,
  /** Of one subquery. Each `*` over a CTE can double them. */
  columns: 5000,
  nestedViews: 16,
  replyBytes: 16 * megabyte,
  listedTables: 5000,
  connections: 8,
  idleMs: 30_000,
} as const;
