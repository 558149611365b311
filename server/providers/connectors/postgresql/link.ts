import pg from "pg";
import { messageOf } from "@/server/platform/errors";
import type { Site } from "../connector";
import { verifies, type Endpoint } from "../sql/endpoint";
import { sqlLimits } from "../sql/limits";
import type { Link } from "../sql/pool";
import { replyTooLarge } from "../sql/refusals";

export interface RawResult {
  fields: pg.FieldDef[];
  rows: (string | null)[][];
  isCut: boolean;
  /** Such as `UPDATE 3`. */
  tag?: string;
}

/** One round trip of the extended protocol, which takes one statement only and can stop at a number of rows. */
class Exchange implements pg.Submittable {
  private readonly result: RawResult = { fields: [], rows: [], isCut: false };

  constructor(
    private readonly request: { text: string; values: (string | null)[]; keep: number; fetch: number },
    private readonly resolve: (result: RawResult) => void,
    readonly handleError: (error: Error) => void,
  ) {}

  submit(connection: pg.Connection): void {
    const { text, values, fetch } = this.request;
    connection.stream.cork();
    connection.parse({ name: "", text, types: [] }, true);
    connection.bind({ values }, true);
    connection.describe({ type: "P" }, true);
    connection.execute({ rows: fetch as never }, true);
    connection.sync();
    connection.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    this.result.fields = fields;
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    if (this.result.rows.length < this.request.keep) this.result.rows.push(fields);
    else this.result.isCut = true;
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.result.tag = text;
  }

  handleReadyForQuery(): void {
    this.resolve(this.result);
  }

  readonly handlePortalSuspended = () => undefined;
  readonly handleEmptyQuery = () => undefined;
}

// The server must read text as the parser did, and write values whole.
const settings = [
  "standard_conforming_strings = on",
  "client_encoding = 'UTF8'",
  "DateStyle = ISO",
  "extra_float_digits = 3",
  "bytea_output = hex",
];
const cancelRequestCode = 80877102;
const cancelMs = 5000;

function clientFor(endpoint: Endpoint, site: Site, usesTls: boolean, timeoutMs: number): pg.Client {
  const { host, port = 5432, user, password, database, tls, options } = endpoint;
  const identity = tls === "verify-ca" && { checkServerIdentity: () => undefined };
  const client = new pg.Client({
    ...{ host, port, user, database: database || user },
    // As a function, an empty one is not looked for in PGPASSWORD or ~/.pgpass.
    password: () => password,
    ssl: usesTls && { ca: site.caCertificate, rejectUnauthorized: verifies(tls), ...identity },
    sslnegotiation: "postgres",
    enableChannelBinding: options.get("channel_binding") === "require",
    stream: () => site.guard.socket(),
    connectionTimeoutMillis: timeoutMs,
    keepAlive: true,
  });
  const schema = options.get("schema");
  const searchPath = schema && `-c search_path=${pg.escapeIdentifier(schema).replace(/[\s\\]/g, "\\$&")}`;
  // The driver fills whatever is left empty from PG* variables.
  Object.assign((client as unknown as { connectionParameters: object }).connectionParameters, {
    options: [options.get("options"), searchPath].filter(Boolean).join(" "),
    application_name: options.get("application_name") ?? "toolgate",
    replication: undefined,
  });
  return client;
}

export async function connectPostgres(endpoint: Endpoint, site: Site, timeoutMs: number): Promise<pg.Client> {
  const connect = async (usesTls: boolean) => {
    const client = clientFor(endpoint, site, usesTls, timeoutMs).on("error", () => undefined);
    return client.connect().then(
      () => client,
      (error: unknown) => {
        client.connection.stream.destroy();
        throw error;
      },
    );
  };
  return connect(endpoint.tls !== "disable").catch((error: unknown) => {
    if (endpoint.tls === "prefer" && messageOf(error).includes("does not support SSL")) return connect(false);
    throw error;
  });
}

export class PostgresLink implements Link {
  isAlive = true;
  protected encoding = "UTF8";

  constructor(
    private readonly client: pg.Client,
    private readonly site: Site,
  ) {
    client.on("error", () => this.close()).on("end", () => (this.isAlive = false));
  }

  async begin(writes: boolean, timeoutMs: number): Promise<void> {
    const all = [...settings, `statement_timeout = ${timeoutMs}`, `idle_in_transaction_session_timeout = ${timeoutMs}`];
    const steps = [
      `BEGIN${writes ? "" : " READ ONLY"}`,
      ...all.map((one) => `SET LOCAL ${one}`),
      "SHOW server_encoding",
    ];
    const results = (await this.client.query(steps.join(";"))) as unknown as { rows: { server_encoding: string }[] }[];
    this.encoding = results.at(-1)?.rows[0]?.server_encoding ?? "";
  }

  async end(how: string): Promise<void> {
    // What a write or its triggers left in the session must not reach the next caller.
    await this.client.query(how === "COMMIT" ? "COMMIT; RESET ALL; DISCARD TEMP; DISCARD SEQUENCES" : how);
  }

  /** For the gateway's own queries, whose rows come through JSON so that they need no types. */
  protected async ask<Row>(text: string, values: unknown[] = []): Promise<Row[]> {
    const wrapped = `SELECT pg_catalog.to_json(answer) AS answer FROM (${text}) answer`;
    return (await this.client.query<{ answer: Row }>(wrapped, values)).rows.map(({ answer }) => answer);
  }

  /** Keeps `keep` rows, of the `fetch` that the server is asked for. 0 asks for all. */
  protected exchange(text: string, values: (string | null)[], keep: number, fetch: number): Promise<RawResult> {
    const { stream } = this.client.connection;
    let bytes = 0;
    let count: (chunk: Buffer) => void;
    return new Promise<RawResult>((resolve, reject) => {
      // On the socket, since the driver holds a whole row before it shows any of it.
      count = (chunk) => {
        if ((bytes += chunk.length) <= sqlLimits.replyBytes) return;
        reject(replyTooLarge());
        this.abort();
      };
      stream.prependListener("data", count);
      this.client.query(new Exchange({ text, values, keep, fetch }, resolve, reject));
    }).finally(() => stream.off("data", count));
  }

  abort(): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    const { host, port, processID, secretKey } = this.client as pg.Client & { processID: number; secretKey: number };
    const request = Buffer.alloc(16);
    [request.length, cancelRequestCode, processID, secretKey].forEach((part, at) => request.writeInt32BE(part, at * 4));
    const socket = this.site.guard.socket().on("error", () => undefined);
    socket.setTimeout(cancelMs, () => socket.destroy()).connect(port, host, () => socket.write(request));
    this.client.connection.stream.destroy();
  }

  close(): void {
    if (this.isAlive) void this.client.end();
    this.isAlive = false;
  }
}
