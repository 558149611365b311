import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, StartupError, systemCodeOf, ToolgateError } from "@/server/platform/errors";
import { sendFailure } from "./messages";
import type { RequestHandler } from "./router";

export interface HttpServer {
  port: number;
  /** Until this is called, every request is told to come back. */
  serve(handler: RequestHandler): void;
  /** Takes no more requests. Those in flight get `graceSeconds`, and then `cutShort` is to make them end. */
  drain(graceSeconds: number, cutShort: () => void): Promise<void>;
}

// For calls that were cut short to store their records and answer.
const windUpSeconds = 3;
const notServing = new ToolgateError("OVERLOADED", "Toolgate is starting or stopping. Retry shortly.", {
  retry_after_seconds: 1,
});

export async function listen(host: string, port: number): Promise<HttpServer> {
  let handler: RequestHandler | undefined;
  // Counted by handler and not by socket: a call whose client has gone must still finish its record.
  let inFlight = 0;
  const settle = () => inFlight--;
  async function untilIdle(seconds: number): Promise<void> {
    const giveUpAt = performance.now() + seconds * 1000;
    while (inFlight > 0 && performance.now() < giveUpAt) await sleep(10);
  }

  // Longer than the idle time of common load balancers, which would otherwise reuse a socket as it closes.
  const server = createServer({ keepAliveTimeout: 75_000 }, (request, response) => {
    if (!handler) return sendFailure(response.setHeader("connection", "close"), notServing.toJSON());
    inFlight++;
    void handler(request, response).then(settle);
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new StartupError(
      systemCodeOf(error) === "EADDRINUSE"
        ? `Port ${port} on ${host} is already in use. Stop what is using it, or set PORT to another.`
        : `Can't listen on port ${port} of ${host}: ${messageOf(error)}. Check PORT and TOOLGATE_HOST.`,
    );
  }

  return {
    port: (server.address() as AddressInfo).port,
    serve: (ready) => void (handler = ready),
    async drain(graceSeconds, cutShort) {
      handler = undefined;
      server.close();
      await untilIdle(graceSeconds);
      if (inFlight > 0) cutShort();
      await untilIdle(windUpSeconds);
      // A reply that is still being sent keeps its connection from counting as idle.
      const closed = once(server, "close");
      server.closeIdleConnections();
      await Promise.race([closed, sleep(1000)]);
    },
  };
}
