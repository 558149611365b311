import type { IncomingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";
import { describeSize, joinChunks, joinInTurns, largeBytes } from "../bytes";
import { endOfTurn } from "../end-of-turn";
import { messageOf, systemCodeOf, ToolgateError } from "../errors";
import { limits } from "../limits";
import { Roster } from "../roster";
import type { CancelSignal } from "./cancellation";

/** W3C Trace Context, under the names that it has as headers and in MCP's `_meta`. */
export type TraceContext = Record<"traceparent", string> & Partial<Record<"tracestate", string>>;

/** When a call must end, across all the requests that it makes. */
export interface Deadline {
  /** On the clock of `performance.now()`. */
  at: number;
  seconds: number;
  /** Aborts when the call is cancelled or paused. */
  signal?: CancelSignal;
  /** Goes with each of those requests, while traces are on. */
  trace?: TraceContext;
}

export function deadlineIn(seconds: number, signal?: CancelSignal, trace?: TraceContext): Deadline {
  return { at: performance.now() + seconds * 1000, seconds, signal, trace };
}

/** For a stream that is listened to until `signal` aborts. It is no call, and counts as none. */
export const endless = (signal: CancelSignal): Deadline => ({ at: Infinity, seconds: Infinity, signal });

export const isEndless = ({ at }: Deadline) => at === Infinity;

export interface OutboundRequest {
  url: URL;
  method: string;
  /** Lower-case names. */
  headers: Record<string, string>;
  /** Sent to the service's own origin only, never along a redirect to another. */
  secretHeaders?: Record<string, string>;
  body?: string | Uint8Array;
  deadline: Deadline;
  /** False answers with the redirect itself, for a request whose body or headers must go nowhere else. */
  followRedirects?: boolean;
  /** For a reply that must be smaller than the usual limit. */
  maxReplyBytes?: number;
  /** Throws for a place that the request must not follow a redirect to. */
  checkRedirect?: (url: URL) => void;
  /** Takes the chunks of a successful `text/event-stream` reply, and answers true once it has what it needs. */
  readEvents?: (chunk: Buffer) => boolean;
}

export interface OutboundReply {
  status: number;
  headers: IncomingHttpHeaders;
  /** Empty when `readEvents` took the body. */
  body: Buffer;
  /** Who answered, if not the service's own origin. */
  foreignOrigin?: string;
}

export const isEventStream = ({ status, headers }: Omit<OutboundReply, "body">) =>
  status === 200 && /^text\/event-stream/i.test(String(headers["content-type"]));

// A stream normally ends right after its last event; waiting for that keeps the connection reusable.
const streamEndGraceMs = 1000;

const underWay = new Roster<() => void>();
let isShuttingDown = false;

/** Fails every exchange of this process, now and from now on, so that each call can still be recorded and answered. */
export function abortExchanges(): void {
  isShuttingDown = true;
  for (const cancel of underWay) cancel();
}

/** For a step that has sent nothing yet. */
export function throwIfCancelled(signal: CancelSignal | undefined): void {
  if (isShuttingDown || signal?.aborted) throw cancelled(false, signal);
}

/**
 * Calls `stop` when the time is up, the caller has gone or the gateway must stop, and throws if it is too late already.
 * `peer` names who is waited for. Answers the function that ends the watch.
 */
export function watchDeadline(
  deadline: Deadline,
  peer: string,
  isSent: () => boolean,
  stop: (error: ToolgateError) => void,
): () => void {
  if (isShuttingDown || deadline.signal?.aborted) throw cancelled(isSent(), deadline.signal);
  const cancel = () => stop(cancelled(isSent(), deadline.signal));
  const timer = isEndless(deadline)
    ? undefined
    : // Node keeps a list of timers for each duration, so whole milliseconds let calls share one.
      setTimeout(() => stop(timedOut(peer, deadline, isSent())), Math.ceil(deadline.at - performance.now()));
  underWay.add(cancel);
  deadline.signal?.addEventListener("abort", cancel);
  return () => {
    clearTimeout(timer);
    underWay.delete(cancel);
    deadline.signal?.removeEventListener("abort", cancel);
  };
}

/** One request and its reply, on undici's lowest-level interface: streams would cost more than the rest of a call. */
export function exchange(dispatcher: Dispatcher, request: OutboundRequest, headers: string[]): Promise<OutboundReply> {
  const { url, method, body, deadline, maxReplyBytes = limits.upstreamReplyBytes } = request;
  const { origin } = url;
  // A tool may take that header as an argument, and two of them would make both invalid.
  if (deadline.trace && !("traceparent" in request.headers)) headers.push(...Object.entries(deadline.trace).flat());
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let receivedBytes = 0;
    let status = 0;
    let replyHeaders: IncomingHttpHeaders = {};
    let readEvents: OutboundRequest["readEvents"];
    let controller: Dispatcher.DispatchController | undefined;
    let stopped: Error | undefined;
    let graceTimer: NodeJS.Timeout | undefined;

    const release = () => {
      unwatch();
      clearTimeout(graceTimer);
    };
    const finish = () => {
      release();
      const joining =
        receivedBytes <= largeBytes || readEvents
          ? endOfTurn().then(() => joinChunks(chunks))
          : joinInTurns(chunks, receivedBytes);
      resolve(joining.then((whole) => ({ status, headers: replyHeaders, body: whole })));
    };
    const stop = (error: unknown) => {
      if (stopped) return;
      stopped = describeFailure(error, url, controller !== undefined);
      release();
      reject(stopped);
      controller?.abort(stopped);
    };
    const unwatch = watchDeadline(deadline, origin, () => controller !== undefined, stop);

    dispatcher.dispatch(
      {
        origin,
        path: url.pathname + url.search,
        method,
        headers,
        body,
        idempotent: false,
        blocking: false,
      },
      {
        onRequestStart(started) {
          controller = started;
          if (stopped) started.abort(stopped);
        },
        onResponseStart(_controller, statusCode, responseHeaders) {
          status = statusCode;
          replyHeaders = responseHeaders;
          readEvents = isEventStream({ status, headers: replyHeaders }) ? request.readEvents : undefined;
          const declaredBytes = method === "HEAD" ? 0 : Number(responseHeaders["content-length"]);
          if (declaredBytes > maxReplyBytes) stop(replyTooLarge(url, maxReplyBytes));
        },
        onResponseData(_controller, chunk) {
          // The reader of an endless stream bounds each event instead.
          if (!readEvents || !isEndless(deadline)) receivedBytes += chunk.length;
          if (receivedBytes > maxReplyBytes) {
            stop(replyTooLarge(url, maxReplyBytes));
          } else if (!readEvents) {
            chunks.push(chunk);
          } else if (readEvents(chunk)) {
            finish();
            readEvents = () => false;
            graceTimer = setTimeout(() => stop(cancelled(true)), streamEndGraceMs);
          }
        },
        onResponseEnd: finish,
        onResponseError: (_controller, error) => stop(error),
      },
    );
  });
}

// `details.sent` tells the pipeline whether a write may have taken effect.

function timedOut(peer: string, deadline: Deadline, sent: boolean): ToolgateError {
  return new ToolgateError("UPSTREAM_TIMEOUT", `${peer} did not answer within ${deadline.seconds} s.`, { sent });
}

function cancelled(sent: boolean, signal?: CancelSignal): ToolgateError {
  const reason = signal?.reason;
  if (reason instanceof ToolgateError)
    return new ToolgateError(reason.code, reason.message, { ...reason.details, sent });
  return isShuttingDown
    ? new ToolgateError("SHUTTING_DOWN", "Toolgate had to stop before the answer came.", { sent })
    : new ToolgateError("CANCELLED", "The caller cancelled the call before the answer came.", { sent });
}

export function overloaded(peer: string): ToolgateError {
  const message = `${peer} already has ${limits.callsInFlightPerService} calls waiting for an answer. Retry shortly.`;
  return new ToolgateError("OVERLOADED", message, { sent: false });
}

export function replyTooLarge(url: Pick<URL, "origin">, maxBytes: number = limits.upstreamReplyBytes): ToolgateError {
  const message = `The reply from ${url.origin} is over the limit of ${describeSize(maxBytes)}. Ask for less.`;
  return new ToolgateError("TOO_LARGE", message, { sent: true }, { fault: "upstream" });
}

const networkCauses: Record<string, string> = {
  ECONNREFUSED: "it refused the connection. Check that it is running",
  ENOTFOUND: "its host name does not resolve. Check the address",
  EAI_AGAIN: "its host name could not be looked up. Check the address and DNS",
  ECONNRESET: "it reset the connection",
  UND_ERR_SOCKET: "it closed the connection",
  UND_ERR_CONNECT_TIMEOUT: "it did not accept the connection in time",
};

export function describeFailure(error: unknown, url: Pick<URL, "origin">, sent: boolean): ToolgateError {
  if (error instanceof ToolgateError) return error;
  const code = systemCodeOf(error);
  const cause = networkCauses[code ?? ""] ?? messageOf(error);
  const message = `${sent ? "Got no complete answer from" : "Could not reach"} ${url.origin}: ${cause}.`;
  return new ToolgateError("UPSTREAM_ERROR", message, { sent, cause: code }, { retryable: true });
}
