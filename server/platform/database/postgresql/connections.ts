import { Socket } from "node:net";
import { Client, type ClientConfig } from "pg";
import { messageOf } from "../../errors";
import { logger } from "../../logger";
import { DatabaseUnreachable } from "../storage-fault";

/** A connection that has waited this long for a word is looked for on the server. */
const suspectAfterMs = 2000;

// Those of $1 that are at work, or so lately done that their answer may be on its way.
const findWorking = `
  SELECT pid FROM pg_stat_activity
  WHERE pid = ANY($1) AND (state NOT LIKE 'idle%' OR state_change > now() - interval '${suspectAfterMs} ms')`;

export class Connection extends Client {
  /** Its process on the server, once known. */
  pid: number | undefined;
  declare readonly readyForQuery: boolean;

  constructor(config?: ClientConfig) {
    super(config);
    // Its queries fail with the same error. Unheard, the event would end the process.
    this.on("error", () => undefined);
  }

  /** Changes whenever anything is sent or received, and equals nothing while it is sending. */
  get traffic(): number {
    const { stream } = this.connection;
    return stream instanceof Socket && stream.writableLength === 0 ? stream.bytesRead + stream.bytesWritten : NaN;
  }

  /** Fails its queries. A polite end would wait for the server's. */
  cut(why: string): void {
    this.connection.stream.destroy(new DatabaseUnreachable(why));
  }
}

/**
 * A replica's pooled connections. TCP takes a quarter of an hour to give up on a server that has stopped answering, and
 * no timeout tells a slow query from a lost one, so the change channel's heartbeat decides for all of them.
 */
export class Connections {
  /** For a pool's `Client` option. */
  readonly Pooled: typeof Connection;
  private readonly open = new Map<Connection, { traffic: number; sinceMs: number }>();
  private outage: string | undefined;
  private reachableSinceMs = performance.now();

  constructor() {
    const admit = (connection: Connection) => this.admit(connection);
    this.Pooled = class extends Connection {
      override connect(): Promise<Client>;
      override connect(done: (error: Error) => void): void;
      override connect(done?: (error: Error) => void): Promise<Client> | undefined {
        const connecting = admit(this)
          .then(() => super.connect())
          .catch((error: unknown) => {
            throw error instanceof Error && "severity" in error ? error : new DatabaseUnreachable(messageOf(error));
          });
        if (!done) return connecting;
        connecting.then(() => (done as () => void)(), done);
        return undefined;
      }
    };
  }

  /** Undefined during an outage. */
  reachableForMs(): number | undefined {
    return this.outage === undefined ? performance.now() - this.reachableSinceMs : undefined;
  }

  /** Fails every query that waits, and every new one at once. */
  noteOutage(why: string): void {
    if (this.outage === undefined) logger.error({ cause: why }, "PostgreSQL can't be reached; calls are refused");
    this.outage = `PostgreSQL can't be reached: ${why}`;
    for (const connection of this.open.keys()) connection.cut(this.outage);
  }

  noteAnswer(): void {
    if (this.outage === undefined) return;
    logger.info("PostgreSQL answers again");
    [this.outage, this.reachableSinceMs] = [undefined, performance.now()];
  }

  /** Cuts those that wait for an answer which the server is not working on, as after a failover or a lost route. */
  async cutLost(through: Connection): Promise<void> {
    const nowMs = performance.now();
    const suspects = [...this.open].filter(([connection, seen]) => {
      const { traffic, readyForQuery, pid } = connection;
      if (readyForQuery || traffic !== seen.traffic) Object.assign(seen, { traffic, sinceMs: nowMs });
      return pid !== undefined && nowMs - seen.sinceMs > suspectAfterMs;
    });
    if (suspects.length === 0) return;
    const { rows } = await through.query<{ pid: number }>(findWorking, [suspects.map(([{ pid }]) => pid)]);
    // After a stall of this process, their answers may be unread in the same turn of the event loop.
    await new Promise(setImmediate);
    for (const [connection, seen] of suspects) {
      seen.sinceMs = nowMs;
      if (connection.traffic !== seen.traffic || rows.some(({ pid }) => pid === connection.pid)) continue;
      connection.cut("A connection to PostgreSQL went silent.");
      this.cutIdle();
    }
  }

  /** What silenced one connection has probably silenced these, and each would fail a request to show it. */
  cutIdle(): void {
    for (const connection of this.open.keys())
      if (connection.readyForQuery && connection.getTransactionStatus() === "I") connection.cut("Another went silent.");
  }

  private admit(connection: Connection): Promise<void> {
    if (this.outage !== undefined) return Promise.reject(new DatabaseUnreachable(this.outage));
    this.open.set(connection, { traffic: NaN, sinceMs: performance.now() });
    connection.once("end", () => this.open.delete(connection));
    return Promise.resolve();
  }
}
