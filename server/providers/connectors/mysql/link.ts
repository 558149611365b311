import type { Socket } from "node:net";
import mysql, { type Connection, type FieldPacket, type ResultSetHeader } from "mysql2";
import { systemCodeOf } from "@/server/platform/errors";
import type { Site } from "../connector";
import { isLoopback, verifies, type Endpoint } from "../sql/endpoint";
import { sqlLimits } from "../sql/limits";
import type { Link } from "../sql/pool";
import { replyTooLarge } from "../sql/refusals";
import type { Mode } from "./tokens";

export interface RawResult {
  fields: FieldPacket[];
  rows: (Buffer | null)[][];
  isCut: boolean;
  affectedRows: number;
}

export interface Server {
  version: string;
  user: string;
  database: string | null;
  /** Whether it ignores letter case in the names of tables. */
  foldsTables: boolean;
  mode: Mode;
}

const socketOf = (connection: Connection) => (connection as unknown as { stream: Socket }).stream;

function ask<Row>(connection: Connection, sql: string): Promise<Row[]> {
  return new Promise((resolve, reject) => {
    connection.query(sql, (error, rows) => (error ? reject(error) : resolve(rows as Row[])));
  });
}

export function connectMysql(endpoint: Endpoint, site: Site, timeoutMs: number): Promise<Connection> {
  const { host, port = 3306, user, password, database, tls, options } = endpoint;
  const ssl = { ca: site.caCertificate, rejectUnauthorized: verifies(tls), verifyIdentity: tls === "verify-full" };
  const connect = (usesTls: boolean) =>
    new Promise<Connection>((resolve, reject) => {
      const socket = site.guard.socket().setNoDelay().setKeepAlive(true).connect(port, host);
      const connection = mysql.createConnection({
        ...{ host, port, user, password, database, connectTimeout: timeoutMs },
        // The driver gives TLS no name for an IP address, and Node would then check the certificate against "localhost".
        stream: Object.assign(socket, { _host: host }),
        ssl: usesTls ? ssl : undefined,
        charset: "utf8mb4",
        flags: ["-LOCAL_FILES", "-IGNORE_SPACE"],
        allowPublicKeyRetrieval: isLoopback(host) || options.get("allowpublickeyretrieval") === "true",
      });
      const fail = (error: Error) => {
        socket.destroy();
        reject(error);
      };
      connection.on("error", fail).connect((error) => (error ? fail(error) : resolve(connection)));
    });
  return connect(tls !== "disable").catch((error: unknown) => {
    if (tls === "prefer" && systemCodeOf(error) === "HANDSHAKE_NO_SSL_SUPPORT") return connect(false);
    throw error;
  });
}

/** Makes the server read text as the parser does, and tells what the parser must know of it. */
export async function prepareServer(connection: Connection): Promise<Server> {
  const [row] = await ask<Omit<Server, "mode" | "foldsTables"> & { modes: string; folds: number }>(
    connection,
    `SELECT VERSION() AS version, CURRENT_USER() AS user, DATABASE() AS \`database\`, @@sql_mode AS modes,
      @@lower_case_table_names AS folds LIMIT 1`,
  );
  const { modes, folds, ...server } = row as NonNullable<typeof row>;
  // These two bring grammars of their own. The modes that they imply are listed beside them, and stay.
  const kept = modes.split(",").filter((mode) => /^\w+$/.test(mode) && mode !== "ORACLE" && mode !== "MSSQL");
  await ask(connection, `SET NAMES utf8mb4, sql_mode = '${kept.join()}'`);
  const mode = { ansiQuotes: kept.includes("ANSI_QUOTES"), backslashEscapes: !kept.includes("NO_BACKSLASH_ESCAPES") };
  return { ...server, foldsTables: folds !== 0, mode };
}

const noRowLimit = "18446744073709551615";

export class MysqlLink implements Link {
  isAlive = true;
  private failRunning: ((error: Error) => void) | undefined;

  constructor(
    private readonly connection: Connection,
    protected readonly server: Server,
    private readonly connectAgain: () => Promise<Connection>,
  ) {
    connection.on("error", (error: Error) => this.drop(error));
  }

  protected ask<Row>(sql: string): Promise<Row[]> {
    return new Promise((resolve, reject) => {
      this.failRunning = reject;
      ask<Row>(this.connection, sql).then(resolve, reject);
    });
  }

  async begin(writes: boolean, timeoutMs: number): Promise<void> {
    const isMariadb = this.server.version.includes("MariaDB");
    const timeout = isMariadb ? `max_statement_time = ${timeoutMs / 1000}` : `max_execution_time = ${timeoutMs}`;
    await this.ask(
      `SET ${timeout}, lock_wait_timeout = ${Math.ceil(timeoutMs / 1000)}, sql_select_limit = ${noRowLimit}`,
    );
    await this.ask(`START TRANSACTION${writes ? "" : " READ ONLY"}`);
  }

  async end(how: string): Promise<void> {
    await this.ask(how);
  }

  /** Keeps `keep` rows. A read that goes on past one more is stopped. */
  protected async exchange(sql: string, keep: number, writes: boolean): Promise<RawResult> {
    if (!writes) await this.ask(`SET sql_select_limit = ${keep + 1}`);
    const result: RawResult = { fields: [], rows: [], isCut: false, affectedRows: 0 };
    const socket = socketOf(this.connection);
    let bytes = 0;
    // On the socket, since the driver holds a whole row before it shows any of it.
    const count = (chunk: Buffer) => {
      if ((bytes += chunk.length) <= sqlLimits.replyBytes) return;
      this.failRunning?.(replyTooLarge());
      this.abort();
    };
    socket.prependListener("data", count);
    return new Promise<RawResult>((resolve, reject) => {
      this.failRunning = reject;
      const take = (row: (Buffer | null)[] | ResultSetHeader) => {
        result.affectedRows += Array.isArray(row) ? 1 : row.affectedRows;
        if (!Array.isArray(row)) return;
        if (result.isCut && !writes) {
          resolve(result);
          this.abort();
        } else if (result.rows.length < keep) result.rows.push(row);
        else result.isCut = true;
      };
      this.connection
        .query({ sql, rowsAsArray: true, typeCast: false })
        .on("fields", (fields: unknown) => (result.fields = (fields as FieldPacket[] | undefined) ?? []))
        .on("result", (row) => take(row as never))
        .on("error", reject)
        .on("end", () => resolve(result));
    }).finally(() => socket.off("data", count));
  }

  abort(): void {
    if (!this.isAlive) return;
    const { threadId } = this.connection;
    this.drop(new Error("The statement was stopped."));
    // If this fails, the server's own time limit stops a read.
    this.connectAgain().then(
      (other) => other.query(`KILL ${threadId}`, () => other.end()),
      () => undefined,
    );
  }

  close(): void {
    if (this.isAlive) this.connection.end();
    this.isAlive = false;
    this.failRunning?.(new Error("The connection was closed."));
  }

  /** The driver tells no waiting statement of a connection that it was made to close. */
  private drop(error: Error): void {
    this.isAlive = false;
    this.connection.destroy();
    socketOf(this.connection).destroy();
    this.failRunning?.(error);
  }
}
