import { setTimeout as sleep } from "node:timers/promises";
import { ToolgateError, withDetails } from "@/server/platform/errors";
import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { currentRevision, rpcErrorCodes } from "@/server/platform/mcp-protocol";
import {
  deadlineIn,
  isEndless,
  isEventStream,
  type Deadline,
  type OutboundReply,
} from "@/server/platform/outbound/exchange";
import { diagnose, failureOf } from "../../http-failure";
import { maxInlineBytes, readPayload } from "../../payload";
import type { UpstreamTarget } from "../../provider";
import { signedUrl } from "../../signed-url";
import { failureOfAnySize, judgedPartOf } from "../../unread-failure";
import { sendForCall } from "../../x402/tender";
import { SessionForgotten, type Connection, type Routing, type RpcRequest } from "../connection";
import { leaveUnread, UnreadResponse, type RpcResponse } from "../rpc-response";
import { within } from "../waiting";
import { eventReader, streamEnded, type StreamPosition } from "./event-reader";

/** What has come of one request, over its first stream and those that resume it. */
interface Reading extends StreamPosition {
  id?: number;
  response?: RpcResponse;
  isStream?: boolean;
}

const postHeaders = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const lostSession =
  /(no|valid|unknown|missing|expired) session|session (id )?(not found|expired)|mcp-session-id|not initialized/i;
const utf8 = new TextDecoder();
const [shortestRetryMs, lastingStreamMs, maxFruitlessResumptions] = [100, 15_000, 3];

/** Streamable HTTP. The SDK's client would round long numbers, and costs more than the rest of a call. */
export class StreamableConnection implements Connection {
  readonly canHangUp = true;
  isOver = false;
  onMessage: Connection["onMessage"];
  private readonly url: URL;
  private readonly knownHeaders: Record<string, string> = {};
  private isCurrent = false;
  private readonly notifications: Reading = {};

  constructor(private readonly target: UpstreamTarget) {
    this.url = signedUrl(target);
  }

  useRevision(revision: string): void {
    this.headers["mcp-protocol-version"] = revision;
    this.isCurrent = revision === currentRevision;
  }

  async request(message: RpcRequest, deadline: Deadline, routing?: Routing): Promise<RpcResponse> {
    const { id, method } = message;
    const headers = this.isCurrent ? { ...this.headers, "mcp-method": method, ...routing?.() } : this.headers;
    const reading: Reading = { id };
    let reply: OutboundReply;
    try {
      reply = await this.exchange(reading, headers, deadline, message);
    } catch (error) {
      if (!isBreak(error)) throw error;
      // With no session to lose, this is the only sign that the server may come back as another.
      if (isEndless(deadline) && !error.details.sent) this.isOver = true;
      return this.resume(reading, deadline, error);
    }
    // A refusal to be listened to says nothing of calls.
    if (reply.status >= 300)
      throw isEndless(deadline) ? failureOf(reply, this.target) : this.failure(reply, reading.response, message.params);
    const sessionId = method === "initialize" && reply.headers["mcp-session-id"];
    if (sessionId) this.headers["mcp-session-id"] = String(sessionId);
    if (reading.response) return reading.response;
    if (!reading.isStream) throw notMcp(this.target, reply);
    return this.resume(reading, deadline, streamEnded(this.url));
  }

  async send(message: JsonObject, deadline: Deadline): Promise<void> {
    await this.exchange({}, this.headers, deadline, message);
  }

  async listen(deadline: Deadline): Promise<boolean> {
    const { notifications } = this;
    const reply = await this.exchange(notifications, this.headers, deadline).catch((error: unknown) => {
      // It was open, whether or not anything came.
      if (isBreak(error) && error.details.sent) notifications.isStream = true;
    });
    if (!reply || reply.status >= 500 || [409, 429].includes(reply.status)) return true;
    if (reply.status === 200) return (notifications.isStream = isEventStream(reply));
    // A server with no such stream may say 404 too, so that ends only a session that has had one.
    if (notifications.isStream && this.isSessionRejected(reply)) return (this.isOver = true);
    const hadPosition = notifications.lastEventId !== undefined;
    notifications.lastEventId = undefined;
    return hadPosition;
  }

  async close(): Promise<void> {
    const wasOver = this.isOver;
    this.isOver = true;
    if (wasOver || !this.hasSession) return;
    const request = { url: this.url, method: "DELETE", headers: {}, secretHeaders: this.headers };
    // A courtesy: the server expires the session anyway.
    await this.target.http.send({ ...request, deadline: deadlineIn(2) }).catch(() => undefined);
  }

  /** The revision, the session and the credential, which may have been renewed since the last request. */
  private get headers(): Record<string, string> {
    return Object.assign(this.knownHeaders, this.target.credential.headers);
  }

  private get hasSession(): boolean {
    return this.headers["mcp-session-id"] !== undefined;
  }

  /** Posts `message`. With none, it asks for the stream that `reading` has come to. */
  private async exchange(
    reading: Reading,
    secretHeaders: Record<string, string>,
    deadline: Deadline,
    message?: JsonObject,
  ) {
    const receive = (data: string | UnreadResponse) => {
      const received = typeof data === "string" ? readMessage(data) : data;
      if (!received) return;
      if (!(received instanceof UnreadResponse) && received.method !== undefined) this.onMessage?.(received);
      else if (reading.id && (received.id === reading.id || received.id === null)) reading.response = received;
    };
    let feed: ((chunk: Buffer) => void) | undefined;
    const reply = await sendForCall(this.target.http, {
      url: this.url,
      method: message ? "POST" : "GET",
      headers: message ? postHeaders : streamHeaders(reading),
      secretHeaders,
      body: message && stringifyJson(message),
      deadline,
      readEvents: (chunk) => {
        (feed ??= eventReader(this.url, ({ data }) => receive(data), reading))(chunk);
        return reading.response !== undefined;
      },
    });
    if (reply.body.length > maxInlineBytes) {
      if (reply.status < 300) receive(leaveUnread([reply.body]));
    } else if (reply.body.length > 0) receive(utf8.decode(reply.body));
    else if (!reading.response && isEventStream(reply)) reading.isStream = true;
    return reply;
  }

  /** A 2025 server that numbers its events can go on where a stream stopped. The request is never sent again. */
  private async resume(reading: Reading, deadline: Deadline, failure: ToolgateError): Promise<RpcResponse> {
    for (let fruitless = 0; !this.isCurrent && reading.lastEventId && fruitless < maxFruitlessResumptions;) {
      const { lastEventId, retryMs = 0 } = reading;
      const pauseMs = Math.min(Math.max(retryMs, shortestRetryMs), limits.maxTimeoutSeconds * 1000);
      await within(deadline, this.url.origin, true, sleep(pauseMs, undefined, { ref: false }));
      const askedAt = performance.now();
      const reply = await this.exchange(reading, this.headers, deadline).catch((error: unknown) => {
        if (!isBreak(error)) throw error instanceof ToolgateError ? withDetails(error, { sent: true }) : error;
      });
      if (reading.response) return reading.response;
      if (reply && !isEventStream(reply)) break;
      // A server that names a pause and ends its streams in good order is being polled, as it asked.
      const isPolled = reply !== undefined && reading.retryMs !== undefined;
      // Proxies cut a stream that has long been quiet.
      const hasLasted = performance.now() - askedAt > lastingStreamMs;
      fruitless = isPolled || hasLasted || reading.lastEventId !== lastEventId ? 0 : fruitless + 1;
    }
    throw failure;
  }

  private failure(reply: OutboundReply, response: RpcResponse | undefined, sent: Json | undefined): ToolgateError {
    // These say that the address is wrong, whatever the caller sent.
    const isWrongPlace = !response && (reply.status === 404 || reply.status === 405);
    const failure = isWrongPlace
      ? notMcp(this.target, reply)
      : failureOfAnySize(reply, this.target, diagnose(reply, sent));
    if (!this.isSessionRejected(reply, response)) return failure;
    this.isOver = true;
    // A server that answers under the request's own id has read it, and may have run it.
    const mayHaveRun =
      response !== undefined && response.id !== null && !lostSession.test(judgedPartOf(reply).toString());
    return this.hasSession && !mayHaveRun ? new SessionForgotten(failure) : failure;
  }

  /** The server may have restarted, or changed its revision. A session may hold state, so it is not given up lightly. */
  private isSessionRejected(reply: OutboundReply, response?: RpcResponse): boolean {
    if (reply.status !== 400) return reply.status === 404;
    if (!this.hasSession) return true;
    // The specification says 404 for an unknown session, but widely copied servers say 400.
    const error = response instanceof UnreadResponse ? undefined : response?.error;
    const isAboutArguments = isJsonObject(error) && error.code === rpcErrorCodes.invalidParams;
    return !isAboutArguments && /session|not initialized/i.test(judgedPartOf(reply).toString());
  }
}

function readMessage(text: string): JsonObject | undefined {
  const message = readPayload(text);
  return isJsonObject(message) ? message : undefined;
}

const streamHeaders = ({ lastEventId }: StreamPosition) => ({
  accept: "text/event-stream",
  ...(lastEventId && { "last-event-id": lastEventId }),
});

/** The network failed, as opposed to the time running out or a limit being passed. */
const isBreak = (error: unknown): error is ToolgateError & { retryable: true } =>
  error instanceof ToolgateError && error.code === "UPSTREAM_ERROR" && error.retryable;

function notMcp(target: UpstreamTarget, reply: OutboundReply): ToolgateError {
  const type = reply.headers["content-type"] ?? "no content type";
  return new ToolgateError(
    "UPSTREAM_ERROR",
    `${target.url.origin} answered HTTP ${reply.status} (${type}) with no MCP response. Check that the address is its MCP endpoint, which often ends in /mcp or /sse.`,
    { sent: true, upstream_status: reply.status },
  );
}
