import { once } from "node:events";
import { createServer, IncomingMessage } from "node:http";
import { Server as NetServer, type AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { linkPath } from "@/server/core/networks/protocol";
import { messageOf, StartupError, systemCodeOf, ToolgateError } from "@/server/platform/errors";
import { freeBodyBytes, type Admission } from "./admission";
import { sendFailure } from "./messages";
import { answerProbe, isProbe, type Readiness } from "./probes";
import type { RequestHandler } from "./router";
import { cutOffIfUnread } from "./unread-reply";

type UpgradeHandler = (request: IncomingMessage, socket: Duplex, head: Buffer) => Promise<void>;

/** Node would hand over every request that asks for an upgrade, and Java's client asks for HTTP/2 on ordinary ones. */
class Request extends IncomingMessage {
  declare private asksForUpgrade: boolean;
  bodyBytes = 0;
  onLargeBody: ((request: Request) => void) | undefined;

  /** Node's parser hands over the body here, whoever reads it. */
  override push(chunk: Buffer | null): boolean {
    if (chunk && (this.bodyBytes += chunk.length) > freeBodyBytes) this.onLargeBody?.(this);
    return super.push(chunk);
  }

  get upgrade(): boolean {
    return this.asksForUpgrade && this.url === linkPath;
  }

  set upgrade(asks: boolean) {
    this.asksForUpgrade = asks;
  }
}

export interface HttpServer {
  port: number;
  /** Until this is called, every request is told to come back. */
  serve(handler: RequestHandler, upgrader: UpgradeHandler, readiness: Readiness): void;
  /** Fails the readiness probe and goes on serving, so that a load balancer can turn away first. */
  announceStop(): void;
  /** Takes no more requests. Those in flight get `graceSeconds`, and then `cutShort` is to make them end. */
  drain(graceSeconds: number, cutShort: () => void): Promise<void>;
}

// For calls that were cut short to store their records and answer.
const windUpSeconds = 3;
const notServing = new ToolgateError("OVERLOADED", "Toolgate is starting or stopping. Retry shortly.", {
  retry_after_seconds: 1,
});

export async function listen(host: string, port: number, admission: Admission): Promise<HttpServer> {
  let handler: RequestHandler | undefined;
  let upgrade: UpgradeHandler | undefined;
  let readiness: Readiness = () => Promise.resolve("starting");
  let isStopping = false;
  let unsentReplies = 0;
  async function untilIdle(seconds: number): Promise<void> {
    const giveUpAt = performance.now() + seconds * 1000;
    for (;;) {
      // Node takes a connection for idle once its reply has been ended, though not all of it has gone.
      if (unsentReplies === 0) server.closeIdleConnections();
      if (admission.inFlight === 0 || performance.now() >= giveUpAt) return;
      await sleep(10);
    }
  }
  const onLargeBody = (request: Request) => admission.weigh(request);

  // Longer than the idle time of common load balancers, which would otherwise reuse a socket as it closes.
  const server = createServer({ keepAliveTimeout: 75_000, IncomingMessage: Request }, (request, response) => {
    if (isStopping || !handler) response.setHeader("connection", "close");
    if (isProbe(request)) return void answerProbe(request, response, readiness);
    const refusal = handler ? admission.enter(request) : notServing;
    if (refusal) return sendFailure(response, refusal.toJSON());
    request.onLargeBody = onLargeBody;
    // Counted by handler and not by socket: a call whose client has gone must still finish its record.
    void handler?.(request, response).then(() => {
      request.onLargeBody = undefined;
      const { socket } = response;
      if (!socket?.writableLength || socket.destroyed || !response.writableEnded) return admission.leave(request);
      unsentReplies++;
      cutOffIfUnread(response);
      response.once("close", () => {
        unsentReplies--;
        admission.leave(request);
      });
    });
  });
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    if (handler && upgrade) void upgrade(request, socket, head);
    else socket.destroy();
  });
  try {
    await once(server.listen({ port, host, backlog: admission.limits.requests }), "listening");
  } catch (error) {
    throw new StartupError(
      systemCodeOf(error) === "EADDRINUSE"
        ? `Port ${port} on ${host} is already in use. Stop what is using it, or set PORT to another.`
        : `Can't listen on port ${port} of ${host}: ${messageOf(error)}. Check PORT and TOOLGATE_HOST.`,
    );
  }

  return {
    port: (server.address() as AddressInfo).port,
    serve: (...ready) => void ([handler, upgrade, readiness] = ready),
    announceStop() {
      isStopping = true;
      readiness = () => Promise.resolve("stopping");
    },
    async drain(graceSeconds, cutShort) {
      handler = undefined;
      const closed = once(server, "close");
      // The HTTP server's own `close` would also cut what it takes for idle.
      NetServer.prototype.close.call(server);
      await untilIdle(graceSeconds);
      if (admission.inFlight > 0) cutShort();
      await untilIdle(windUpSeconds);
      await Promise.race([closed, sleep(1000)]);
    },
  };
}
