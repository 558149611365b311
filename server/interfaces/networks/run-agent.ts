import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocket } from "ws";
import { Session } from "@/server/core/networks/data-plane/session";
import { networkLimits } from "@/server/core/networks/limits";
import { revokedCode, splitMessage, toMessage, type Hello, type ToAgent } from "@/server/core/networks/protocol";
import { Resolver } from "@/server/core/networks/resolver";
import { Wire } from "@/server/core/networks/wire";
import { messageOf } from "@/server/platform/errors";
import { confineToAllowList } from "@/server/platform/outbound/allow-list";
import { version } from "@/server/platform/version";
import { describePrefix } from "@/server/providers/references/prefixes";
import { SecretStores } from "@/server/providers/references/secret-stores";
import type { AgentSettings } from "./agent-settings";
import { dialGateway, Refusal } from "./dial-gateway";

const [firstPauseMs, healthyLinkMs] = [250, 5000];
// A task may be on its way when the gateway hears that no more are wanted.
const quietBeforeClosingMs = 200;

const say = (line: string) => console.log(`${new Date().toISOString()} ${line}`);

/** One WebSocket to the gateway, from its hello to its end. */
class Link {
  /** Resolves with why it takes no more tasks. It may still be finishing some. */
  readonly retired: Promise<string>;
  readonly ended: Promise<void>;
  private readonly wire: Wire;
  private readonly session: Session;
  private retire!: (why: string) => void;

  constructor(socket: WebSocket, hello: Hello, resolver: Resolver, { gateway, programs }: AgentSettings) {
    this.retired = new Promise((resolve) => (this.retire = resolve));
    this.session = new Session(resolver, programs, (id, parts) => this.wire.send(id, parts));
    this.wire = new Wire(socket, (message) => {
      const { head, body } = splitMessage(message) as { head: ToAgent; body: Buffer };
      if (head.kind === "welcome") say(`Connected to ${gateway.origin}`);
      else if (head.kind === "leave") void this.drain("the gateway is stopping");
      else this.session.handle(head, body);
    });
    this.ended = this.wire.closed.then((code) => {
      this.retire(code === revokedCode ? "its token was revoked" : (this.wire.fault ?? "the connection closed"));
      return this.session.end();
    });
    this.wire.send("", toMessage(hello));
  }

  async drain(why: string, graceMs = Infinity): Promise<void> {
    this.wire.send("", toMessage({ kind: "draining", id: "" }));
    this.retire(why);
    const giveUpAt = performance.now() + graceMs;
    do await sleep(quietBeforeClosingMs);
    while (!(this.session.isIdle && this.wire.isIdle) && performance.now() < giveUpAt);
    this.wire.close();
    await this.ended;
  }
}

/** Serves the gateway until `stopping` aborts, and then lets its tasks finish. Rejects with a `Refusal`. */
export async function runAgent(settings: AgentSettings, stopping: AbortSignal): Promise<void> {
  const { gateway, allow, prefixes, programs } = settings;
  confineToAllowList(allow);
  const advice = "Whoever runs the data-plane agent allows prefixes with --references.";
  const resolver = new Resolver(new SecretStores(settings.references), { prefixes, advice });
  const hello: Hello = {
    ...{ kind: "hello", id: "", copyId: randomUUID(), hostname: hostname(), version },
    settings: {
      allow: allow.map(({ text }) => text),
      reference_prefixes: prefixes.map(describePrefix),
      commands: programs.map(({ text }) => text),
    },
  };
  const links = new Set<Link>();
  let pauseMs = firstPauseMs;
  let hasConnected = false;

  /** Answers what ended it, or kept it from starting. */
  async function serveOnce(): Promise<string> {
    try {
      const link = await dialGateway(
        gateway,
        settings.token(),
        (socket) => new Link(socket, hello, resolver, settings),
      );
      const openedAt = performance.now();
      hasConnected = true;
      links.add(link);
      void link.ended.then(() => links.delete(link));
      const why = await link.retired;
      if (performance.now() - openedAt > healthyLinkMs) pauseMs = firstPauseMs;
      return `The link ended: ${why}`;
    } catch (error) {
      // A new token may yet be written to its file.
      if (error instanceof Refusal && !(hasConnected && settings.hasTokenFile)) throw error;
      return `Can't connect to ${gateway.origin}: ${messageOf(error).replace(/\.$/, "")}`;
    }
  }

  async function keepServing(): Promise<void> {
    for (let problem = await serveOnce(); !stopping.aborted; problem = await serveOnce()) {
      // Copies that lost their gateway together don't return together.
      const waitMs = pauseMs * (0.5 + Math.random() / 2);
      pauseMs = Math.min(pauseMs * 2, networkLimits.longestReconnectMs);
      say(`${problem}. Trying again in ${(waitMs / 1000).toFixed(1)} s.`);
      await sleep(waitMs, undefined, { signal: stopping });
    }
  }

  try {
    await Promise.race([once(stopping, "abort"), keepServing()]);
  } finally {
    await Promise.all([...links].map((link) => link.drain("it is stopping", settings.stopGraceSeconds * 1000)));
  }
}
