import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { Mutex } from "async-mutex";
import type { Database } from "better-sqlite3";
import { connectionPragmas } from "./connection";
import { reuseStatements } from "./reuse-statements";

type Adapter = Awaited<ReturnType<PrismaBetterSqlite3["connect"]>>;

/** A backslash escapes a wildcard in PostgreSQL, and in SQLite only where the statement says so. */
const withLikeEscape = <Query extends { sql: string }>(query: Query): Query =>
  query.sql.includes(" LIKE (")
    ? { ...query, sql: query.sql.replaceAll(/ LIKE \((?:'%' \|\| )?\?(?: \|\| '%')?\)/g, "$& ESCAPE '\\'") }
    : query;

/** Prisma's SQLite adapter, less the ways in which it loses data. Each cure has a test. */
export class SafeSqliteAdapter extends PrismaBetterSqlite3 {
  constructor(file: string) {
    // The record writer stores times as milliseconds too; two formats would not compare.
    super({ url: file }, { timestampFormat: "unixepoch-ms" });
  }

  override async connect(): Promise<Adapter> {
    const connection = await super.connect();
    await connection.executeScript(connectionPragmas);
    reuseStatements((connection as unknown as { client: Database }).client);
    const { provider, adapterName } = connection;
    // There is one connection. A statement sent during someone else's transaction would join it, and be undone with it.
    const turn = new Mutex();

    return {
      provider,
      adapterName,
      queryRaw: (query) => turn.runExclusive(() => connection.queryRaw(withLikeEscape(query))),
      executeRaw: (query) => turn.runExclusive(() => connection.executeRaw(withLikeEscape(query))),
      executeScript: (script) => turn.runExclusive(() => connection.executeScript(script)),
      // Prisma assumes the 999 of SQLite before 3.32, and refuses a query that lists more ids.
      getConnectionInfo: () => ({ maxBindValues: 32_766, supportsRelationJoins: false }),
      dispose: () => turn.runExclusive(() => connection.dispose()),

      async startTransaction() {
        const release = await turn.acquire();
        const rollback = async () => {
          try {
            await connection.executeScript("ROLLBACK");
          } catch {
            // After a full disk or an I/O error, SQLite has rolled back already.
          }
          release();
        };
        const runOrRollBack = async (sql: string) => {
          try {
            await connection.executeScript(sql);
          } catch (error) {
            await rollback();
            throw error;
          }
        };
        // A deferred transaction that reads and then writes fails at once if the record writer came between.
        await runOrRollBack("BEGIN IMMEDIATE");
        return {
          provider,
          adapterName,
          // Leaves COMMIT and ROLLBACK to the two methods below.
          options: { usePhantomQuery: true },
          queryRaw: (query) => connection.queryRaw(withLikeEscape(query)),
          executeRaw: (query) => connection.executeRaw(withLikeEscape(query)),
          commit: () => runOrRollBack("COMMIT").then(release),
          rollback,
        };
      },
    };
  }
}
