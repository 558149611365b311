import { isIP } from "node:net";
import { createClient, ErrorReply, RESP_TYPES } from "redis";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { within } from "../../mcp/waiting";
import type { Site } from "../connector";
import { explainFailure } from "../failures";
import { connectSeconds, onlyHost, readAddress, withoutBrackets } from "../support/read-address";
import { callersMistake } from "../support/refusals";

export type Word = string | number | Buffer;

interface Session {
  client: ReturnType<typeof createClient>;
  ready: Promise<unknown>;
  /** Destroys the socket, even one that is still connecting. */
  end: AbortController;
  /** Commands that somebody still waits for. */
  users: number;
}

const asBytes = { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } };

/** One connection that all calls share. It is made on demand, and the driver neither reconnects nor queues. */
export class RedisLink {
  readonly address;
  private readonly server;
  private readonly peer;
  private current: Session | undefined;

  constructor(private readonly site: Site) {
    this.address = readAddress(site);
    const { host, port = 6379 } = onlyHost(this.address);
    this.server = { host: withoutBrackets(host), port };
    this.peer = `Redis at ${host}:${port}`;
    if (!/^(\/\d{0,5})?$/.test(this.address.path))
      throw invalidArgument("url", "can have only a database's number after the host, as in /0");
  }

  /** Bulk strings come back as bytes. */
  async send<Reply>(deadline: Deadline, ...words: Word[]): Promise<Reply> {
    if (!this.current?.client.isOpen) this.current = this.connect();
    const session = this.current;
    let isSent = false;
    session.users++;
    try {
      await within(deadline, this.peer, false, session.ready);
      isSent = true;
      const command = words.map((word) => (typeof word === "number" ? String(word) : word));
      return await within(deadline, this.peer, true, session.client.sendCommand<Reply>(command, asBytes));
    } catch (error) {
      if (error instanceof ErrorReply) throw refusalOf(error, isSent);
      // Replies come in order, so a connection that has fallen silent would hold up every later call.
      if (this.current === session) this.current = undefined;
      throw explainFailure(error, {}, this.peer, isSent);
    } finally {
      session.users--;
      this.endIfUnused(session);
    }
  }

  close(): void {
    const session = this.current;
    this.current = undefined;
    if (session) this.endIfUnused(session);
  }

  private endIfUnused(session: Session): void {
    if (session !== this.current && session.users === 0) session.end.abort();
  }

  private connect(): Session {
    const { scheme, username, password, path } = this.address;
    const { host, port } = this.server;
    const { guard, caCertificate } = this.site;
    guard.check(host, port);
    const end = new AbortController();
    const socket = {
      host,
      port,
      lookup: guard.lookup,
      signal: end.signal,
      connectTimeout: connectSeconds * 1000,
      reconnectStrategy: false as const,
    };
    const tls = { tls: true as const, ca: caCertificate, servername: isIP(host) ? undefined : host };
    const client = createClient({
      socket: scheme === "rediss" ? { ...socket, ...tls } : socket,
      username: username || undefined,
      password: password || undefined,
      database: Number(path.slice(1)),
      disableOfflineQueue: true,
      disableClientInfo: true,
      // They would move the connection to an address of the server's choosing.
      maintNotifications: "disabled",
    });
    // Each failure also rejects the commands that it hits.
    client.on("error", () => undefined);
    const ready = client.connect();
    ready.catch(() => undefined);
    return { client, ready, end, users: 0 };
  }
}

function refusalOf({ message }: ErrorReply, isConnected: boolean): ToolgateError {
  const says = `Redis answered: ${message.replace(/\.?\s*$/, ".")}`;
  const [code = ""] = message.split(" ", 1);
  const details = { sent: false, upstream_code: code };
  if (code === "NOAUTH") return new ToolgateError("AUTH_REQUIRED", `${says} Put the password in the address.`, details);
  if (code === "WRONGPASS" || (!isConnected && /\bAUTH\b|password/.test(message)))
    return new ToolgateError("AUTH_EXPIRED", says, details);
  if (code === "MOVED" || code === "ASK")
    return callersMistake(`${says} That key is on another node. ${oneNodeOnly}`, details);
  const retryable = /^(LOADING|BUSY|TRYAGAIN|CLUSTERDOWN|MASTERDOWN)$/.test(code) || message.includes("max number");
  const isCallers = isConnected && !retryable && /^(ERR|WRONGTYPE|NOPERM|READONLY)$/.test(code);
  return new ToolgateError("UPSTREAM_ERROR", says, details, { fault: isCallers ? "caller" : "upstream", retryable });
}

export const oneNodeOnly = "Of a Redis Cluster, the tools see only the keys of the node in the address.";
