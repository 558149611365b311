import { randomUUID } from "node:crypto";
import http from "node:http";
import https from "node:https";
import { ClickHouseLogLevel, createClient, type ClickHouseClient } from "@clickhouse/client";
import { isJsonObject, parseJson, type Json } from "@/server/platform/json";
import { watchDeadline, type Deadline } from "@/server/platform/outbound/exchange";
import type { Site } from "../connector";
import { endpointOf } from "../sql/endpoint";
import { sqlLimits } from "../sql/limits";
import { serverTimeoutMs } from "../sql/pool";
import { replyTooLarge } from "../sql/refusals";
import type { Rows } from "../sql/rows";

interface Request {
  sql: string;
  params?: Record<string, unknown>;
  writes?: boolean;
  mostRows?: number;
}

const killMs = 5000;

/** A ClickHouse server, over its HTTP interface. */
export class ClickHouseServer {
  private readonly client: ClickHouseClient;
  private readonly agent: http.Agent;
  /** The user's own `readonly`. At 1 the server takes no settings, and at 2 all but that one. */
  private readonly: string | undefined;

  constructor(site: Site) {
    const { scheme, host, user, password, database, tls, options, ...given } = endpointOf(site, ["database", "secure"]);
    const asksForTls = options.get("secure") === "true" || !/^(prefer|disable)$/.test(tls) || given.port === 8443;
    const usesTls = scheme === "https" || (scheme === "clickhouse" ? asksForTls : tls.startsWith("verify"));
    const port = given.port ?? (scheme === "clickhouse" ? (usesTls ? 8443 : 8123) : usesTls ? 443 : 80);
    site.guard.check(host, port);
    // Idle connections close before the server's own three seconds are up.
    const sockets = { keepAlive: true, timeout: 2000, maxSockets: sqlLimits.connections, autoSelectFamily: true };
    const guarded = { ...sockets, lookup: site.guard.lookup };
    this.agent = usesTls
      ? new https.Agent({ ...guarded, ca: site.caCertificate, rejectUnauthorized: tls !== "no-verify" })
      : new http.Agent(guarded);
    this.client = createClient({
      url: `${usesTls ? "https" : "http"}://${host.includes(":") ? `[${host}]` : host}:${port}`,
      ...{ username: user || "default", password, database: options.get("database") ?? (database || "default") },
      http_agent: this.agent,
      application: "toolgate",
      // Longer than any call, whose deadline is the only clock.
      request_timeout: 120_000,
      log: { level: ClickHouseLogLevel.OFF },
    });
  }

  /** The rows as objects, for the gateway's own queries. */
  async ask<Row>(sql: string, deadline: Deadline): Promise<Row[]> {
    const { columns, rows } = await this.run({ sql }, deadline);
    return rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]])) as Row);
  }

  async run(request: Request, deadline: Deadline): Promise<Omit<Rows, "isCut">> {
    const probe = "SELECT value FROM system.settings WHERE name = 'readonly' FORMAT TabSeparated";
    this.readonly ??= (await this.send({ sql: probe }, {}, deadline)).text.trim();
    const { sql, writes, mostRows } = request;
    const settings = this.readonly !== "1" && {
      max_execution_time: Math.ceil(serverTimeoutMs(deadline) / 1000),
      output_format_json_quote_64bit_integers: 0,
      output_format_json_quote_denormals: 1,
      ...(mostRows && { max_result_rows: mostRows, result_overflow_mode: "break" }),
      ...(!writes && this.readonly !== "2" && { readonly: 1 }),
    };
    const formatted = { ...request, sql: writes ? sql : `${sql}\nFORMAT JSONCompact` };
    const { text, written } = await this.send(formatted, settings || {}, deadline);
    if (writes) return { columns: [], rows: [], affectedRows: written };
    const { meta, data } = readReply(text);
    return { columns: meta as Rows["columns"], rows: data as Json[][] };
  }

  private async send({ sql, params }: Request, settings: object, deadline: Deadline) {
    const [query_id, stopping] = [randomUUID(), new AbortController()];
    let stream: { destroy(): void } | undefined;
    const stop = (error: Error) => {
      stopping.abort(error);
      stream?.destroy();
      const query = `KILL QUERY WHERE query_id = '${query_id}' ASYNC`;
      this.client.command({ query, abort_signal: AbortSignal.timeout(killMs) }).catch(() => undefined);
    };
    const unwatch = watchDeadline(deadline, "The database", () => true, stop);
    try {
      const reply = await this.client.exec({
        ...{ query: sql, query_id, query_params: params, abort_signal: stopping.signal },
        clickhouse_settings: { ...settings },
      });
      stream = reply.stream;
      const chunks: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of reply.stream as AsyncIterable<Buffer>) {
        if ((bytes += chunk.length) > sqlLimits.replyBytes) stop(replyTooLarge());
        chunks.push(chunk);
      }
      stopping.signal.throwIfAborted();
      return { text: Buffer.concat(chunks).toString(), written: Number(reply.summary?.written_rows) || undefined };
    } catch (error) {
      throw stopping.signal.aborted ? stopping.signal.reason : error;
    } finally {
      unwatch();
    }
  }

  async close(): Promise<void> {
    await this.client.close();
    this.agent.destroy();
  }
}

/** A query that fails after its first rows ends a successful reply with the error. */
function readReply(text: string) {
  let reply: Json;
  try {
    reply = parseJson(text);
  } catch {
    throw new Error(/Code: \d+[.,].*/.exec(text.slice(-20_000))?.[0] ?? "Its reply is not whole.");
  }
  if (!isJsonObject(reply) || !Array.isArray(reply.data)) throw new Error("Its reply is not ClickHouse's.");
  if (typeof reply.exception === "string") throw new Error(reply.exception);
  return reply;
}
