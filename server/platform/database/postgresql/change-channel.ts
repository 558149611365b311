import { setTimeout as sleep } from "node:timers/promises";
import type { ClientConfig } from "pg";
import { messageOf, systemCodeOf } from "../../errors";
import { logger } from "../../logger";
import type { ChangeListener } from "../database";
import { DatabaseUnreachable } from "../storage-fault";
import { Connection, type Connections } from "./connections";

export const changeChannel = "toolgate_changes";

const heartbeatMs = 250;
/** How long a heartbeat and a new connection may take. Together they are how long a hanging server holds up calls. */
const [heartbeatLimitMs, connectLimitMs] = [1500, 2000];
const tickMs = 100;

/** A refusal such as "too many connections" comes from a server that may serve its open ones well. */
const isServerUp = (error: unknown) =>
  error instanceof Error && "severity" in error && !systemCodeOf(error)?.startsWith("57P");

/** Cuts the connection if `work` takes too long. Time is counted in ticks, so a stall of this process is not. */
async function within<T>(limitMs: number, connection: Connection, work: Promise<T>): Promise<T> {
  let waitedMs = 0;
  const timer = setInterval(() => {
    if ((waitedMs += tickMs) > limitMs) connection.cut(`no answer within ${limitMs / 1000} seconds`);
  }, tickMs);
  return work.finally(() => clearInterval(timer));
}

/**
 * Keeps a connection listening for changes. It tells `listener` how far it has heard, and `pooled` whether the server
 * answers. Resolves with the way to stop it.
 */
export async function listenForChanges(
  config: ClientConfig,
  listener: ChangeListener,
  pooled: Connections,
): Promise<() => Promise<void>> {
  const stopping = new AbortController();
  const pause = () => sleep(heartbeatMs, undefined, { signal: stopping.signal }).catch(() => undefined);
  let isUp: boolean | undefined;
  let failedConnects = 0;

  function noteLoss(error: unknown): void {
    if (isUp === false) return;
    listener.onChannelState((isUp = false));
    logger.warn({ cause: messageOf(error) }, "Not hearing other replicas' changes; caching is off until that mends");
    if (error instanceof DatabaseUnreachable) pooled.cutIdle();
  }

  function hear(payload = ""): void {
    try {
      listener.onChange(payload);
    } catch (error) {
      logger.warn({ cause: messageOf(error) }, "A message from another replica could not be read");
    }
  }

  async function connect(connection: Connection): Promise<void> {
    // The limit grows, for a server that is only far away or slow to sign in.
    const limitMs = connectLimitMs * (isUp === undefined || failedConnects % 4 === 3 ? 5 : 1);
    try {
      await within(limitMs, connection, connection.connect());
      failedConnects = 0;
      pooled.noteAnswer();
    } catch (error) {
      failedConnects++;
      if (isServerUp(error)) pooled.noteAnswer();
      else pooled.noteOutage(messageOf(error));
      throw error;
    }
  }

  async function listenUntilLost(onTried: () => void): Promise<void> {
    const connection = new Connection(config);
    connection.on("notification", ({ payload }) => hear(payload)).on("error", noteLoss);
    try {
      await connect(connection);
      await within(heartbeatLimitMs, connection, connection.query(`LISTEN ${changeChannel}`));
      listener.onChannelState((isUp = true));
      onTried();
      while (!stopping.signal.aborted) {
        // The server sends what was announced before a query ahead of that query's answer.
        const askedMs = performance.now();
        await within(heartbeatLimitMs, connection, connection.query("SELECT 1"));
        listener.onCaughtUp?.(askedMs);
        await within(heartbeatLimitMs, connection, pooled.cutLost(connection));
        await pause();
      }
      listener.onChannelState((isUp = false));
    } catch (error) {
      noteLoss(error);
      onTried();
    }
    await within(heartbeatLimitMs, connection, connection.off("error", noteLoss).end());
  }

  let running: Promise<void>;
  await new Promise<void>((tried) => {
    running = (async () => {
      while (!stopping.signal.aborted) {
        await listenUntilLost(tried);
        await pause();
      }
    })();
  });
  return () => {
    stopping.abort();
    return running;
  };
}
