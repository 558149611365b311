import { setTimeout as sleep } from "node:timers/promises";
import { Client, type ClientConfig } from "pg";
import { messageOf } from "../../errors";
import { logger } from "../../logger";
import type { ChangeListener } from "../database";

export const changeChannel = "toolgate_changes";

const heartbeatMs = 1000;
const heartbeatTimeoutMs = 5000;

/** Keeps a connection listening for changes, and says when it is not. Resolves with the way to stop it. */
export async function listenForChanges(config: ClientConfig, listener: ChangeListener): Promise<() => Promise<void>> {
  const stopping = new AbortController();
  const pause = () => sleep(heartbeatMs, undefined, { signal: stopping.signal }).catch(() => undefined);

  async function listenUntilLost(onTried: () => void): Promise<void> {
    const connection = new Client({ ...config, query_timeout: heartbeatTimeoutMs });
    connection.on("notification", ({ payload = "" }) => listener.onChange(payload));
    connection.on("error", () => listener.onChannelState(false));
    try {
      await connection.connect();
      await connection.query(`LISTEN ${changeChannel}`);
      listener.onChannelState(true);
      onTried();
      // A connection that died without a word is found only by using it.
      while (!stopping.signal.aborted) await connection.query("SELECT 1").then(pause);
    } catch (error) {
      listener.onChannelState(false);
      logger.warn({ cause: messageOf(error) }, "Not hearing other replicas' changes; caching is off until that mends");
      onTried();
    }
    await connection.end();
  }

  let running: Promise<void>;
  await new Promise<void>((tried) => {
    running = (async () => {
      while (!stopping.signal.aborted) await listenUntilLost(tried).then(pause);
    })();
  });
  return () => {
    stopping.abort();
    return running;
  };
}
