import { setTimeout as sleep } from "node:timers/promises";
import { ToolgateError, withDetails } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { endless, type Deadline } from "@/server/platform/outbound/exchange";
import type { UpstreamEvents } from "../provider";
import { linkRetired, SessionForgotten } from "./connection";
import type { RpcResponse } from "./rpc-response";
import type { RequestOptions, Session } from "./session";
import { Backoff, within } from "./waiting";

/** A way to reach one server. */
export interface Transport {
  /** The server, as errors name it. */
  readonly peer: string;
  /** Whether a lost session is worth opening again with no call waiting, only to hear the server. */
  readonly reopensToListen: boolean;
  /** Bounds its own time, and leaves nothing open if it fails. */
  open(signal: AbortSignal): Promise<Session>;
  /** Adds what is known of why opening takes so long. */
  explain?(error: ToolgateError): ToolgateError;
  /** The service no longer uses it, though a last call may. */
  retire?(): void;
}

const shortestPauseMs = 250;

/** Keeps one session with one server, under one credential. It connects on first use. */
export class McpClient {
  private session: Session | undefined;
  private opening: { session: Promise<Session>; abort: AbortController } | undefined;
  private listening: AbortController | undefined;
  private readonly listeningBackoff = new Backoff();
  private inFlight = 0;
  private isClosing = false;

  constructor(
    private readonly transport: Transport,
    private readonly events?: UpstreamEvents,
  ) {}

  async request(
    method: string,
    params: JsonObject,
    deadline: Deadline,
    options?: RequestOptions,
  ): Promise<RpcResponse> {
    this.inFlight++;
    try {
      for (let isRepeat = false; ; isRepeat = true) {
        const session = this.liveSession() ?? (await this.awaitSession(method, deadline));
        try {
          return await session.request(method, params, deadline, options);
        } catch (error) {
          if (isRepeat || !(error instanceof SessionForgotten)) throw error;
        }
      }
    } finally {
      if (--this.inFlight === 0 && this.isClosing) void this.close();
    }
  }

  /** Before listing, which unlike a call can wait for as long as a start may take. Answers `serverInfo`. */
  async connect(): Promise<JsonObject> {
    return (this.liveSession() ?? (await this.open({ isForList: true }))).serverInfo;
  }

  /** Ends the session, once the calls in flight are done. */
  async close(): Promise<void> {
    this.isClosing = true;
    this.transport.retire?.();
    this.listening?.abort();
    if (this.inFlight > 0) return;
    if (this.opening) {
      this.opening.abort.abort();
      await this.opening.session.catch(() => undefined);
    }
    const { session } = this;
    this.session = undefined;
    await session?.connection.close();
  }

  private liveSession(): Session | undefined {
    return this.session?.connection.isOver ? undefined : this.session;
  }

  /** Calls share one handshake, and each waits for it only as long as its own deadline allows. */
  private async awaitSession(method: string, deadline: Deadline): Promise<Session> {
    const { transport } = this;
    try {
      return await within(deadline, transport.peer, false, this.open({ isForList: method === "tools/list" }));
    } catch (error) {
      const isStillOpening = this.opening !== undefined && error instanceof ToolgateError;
      throw (isStillOpening && transport.explain?.(error)) || error;
    }
  }

  private open({ isForList }: { isForList: boolean }): Promise<Session> {
    if (this.opening) return this.opening.session;
    const abort = new AbortController();
    const session = this.transport
      .open(abort.signal)
      .then(
        (opened) => {
          // What it announced between two sessions went unheard.
          if (this.session && opened.announcesChanges && !isForList) this.events?.onListChanged();
          this.session = opened;
          this.listenTo(opened);
          return opened;
        },
        (error: unknown) => {
          if (abort.signal.aborted) throw linkRetired();
          throw error instanceof ToolgateError ? withDetails(error, { sent: false }) : error;
        },
      )
      .finally(() => (this.opening = undefined));
    this.opening = { session, abort };
    return session;
  }

  private listenTo(session: Session): void {
    const { events } = this;
    this.listening?.abort();
    if (!events || this.isClosing) return;
    session.onListChanged = () => events.onListChanged();
    this.listening = new AbortController();
    // It rejects only when it is aborted.
    if (session.announcesChanges) this.keepListening(session, this.listening.signal).catch(() => undefined);
  }

  private async keepListening(session: Session, signal: AbortSignal): Promise<void> {
    for (;;) {
      const startedAt = performance.now();
      if (!session.connection.isOver) {
        if (!(await session.listen(endless(signal)))) return;
      } else if (this.transport.reopensToListen) {
        // A new session gets a loop of its own, and this one is aborted.
        await this.open({ isForList: false }).catch(() => undefined);
      } else return;
      signal.throwIfAborted();
      await sleep(Math.max(shortestPauseMs, this.listeningBackoff.after(startedAt)), undefined, { signal, ref: false });
    }
  }
}
