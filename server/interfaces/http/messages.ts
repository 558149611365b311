import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { describeSize, joinChunks, joinInTurns, largeBytes } from "@/server/platform/bytes";
import { endOfTurn } from "@/server/platform/end-of-turn";
import { errorKinds, ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { parseJson, stringifyJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { visitOf } from "./visits";

// Reading requests and writing replies, for every interface.

/** Refuses a body past `maxBytes` as soon as that is known, without holding it. */
export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const declared = Number(request.headers["content-length"]);
  // A small body comes with its headers, and taking it as it lies spares the stream's events.
  const hasArrived = declared > 0 && declared <= maxBytes && declared === request.readableLength && !request.destroyed;
  if (!hasArrived) return awaitBody(request, declared, maxBytes);
  const body = request.read() as Buffer;
  return endOfTurn().then(() => body);
}

function awaitBody(request: IncomingMessage, declared: number, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = () =>
      reject(new ToolgateError("TOO_LARGE", `The request is over the limit of ${describeSize(maxBytes)}.`));
    const abandon = () => reject(new ToolgateError("CANCELLED", "The request was cut off."));
    if (declared > maxBytes) return refuse();
    if (request.destroyed) return abandon();
    let chunks: Buffer[] = [];
    let bytes = 0;
    let isRefused = false;
    const holdLarge = maxBytes > limits.requestBytes ? largeUploadHold(request) : undefined;
    request.on("data", (chunk: Buffer) => {
      if (isRefused) return;
      bytes += chunk.length;
      if (bytes <= maxBytes && holdLarge?.(bytes) !== false) return void chunks.push(chunk);
      [isRefused, chunks] = [true, []];
      holdLarge?.(0);
      if (bytes > maxBytes) refuse();
      else reject(new ToolgateError("OVERLOADED", "Too many large uploads are arriving at once. Retry in a moment."));
    });
    request.on("end", () =>
      resolve(bytes > largeBytes && !isRefused ? joinInTurns(chunks, bytes) : joinChunks(chunks)),
    );
    request.on("error", (error) => {
      [isRefused, chunks] = [true, []];
      if (error instanceof ToolgateError) reject(error);
      else abandon();
    });
  });
}

let arrivingUploadBytes = 0;

/** Counts what a body holds past the usual limit, until it has arrived. Answers whether there is room for that. */
function largeUploadHold(request: IncomingMessage): (bytes: number) => boolean {
  let held = 0;
  const hold = (bytes: number) => {
    const excess = Math.max(0, bytes - limits.requestBytes);
    arrivingUploadBytes += excess - held;
    held = excess;
    return excess === 0 || arrivingUploadBytes <= limits.arrivingUploadBytes;
  };
  request.once("close", () => hold(0));
  return hold;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** `envelopeDepth` is how deep a tool's arguments lie, so that their nesting limit is the same on each interface. */
export function parseBody(body: Buffer, envelopeDepth: number): Json {
  try {
    return parseJson(utf8.decode(body), limits.jsonDepth + envelopeDepth, limits.exactNumbersInRequest);
  } catch (error) {
    if (error instanceof ToolgateError) throw error;
    const cause = error instanceof SyntaxError ? `is not valid JSON: ${error.message}` : "is not UTF-8 text";
    throw new ToolgateError("INVALID_ARGUMENTS", `The request's body ${cause}.`);
  }
}

export function sendJson(
  response: ServerResponse,
  status: number,
  value: unknown,
  headers?: OutgoingHttpHeaders,
): void {
  const text = stringifyJson(value);
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(text),
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    ...headers,
  });
  response.end(text);
}

export function sendFailure(
  response: ServerResponse,
  error: ErrorBody,
  body: object = { error },
  headers?: OutgoingHttpHeaders,
): void {
  const visit = visitOf(response.req);
  if (visit) visit.code = error.code;
  sendJson(response, errorKinds[error.code].status, body, { ...failureHeaders(error), ...headers });
}

export function failureHeaders(error: ErrorBody): OutgoingHttpHeaders {
  const { retry_after_seconds: wait, allowed_methods: allowed } = error.details;
  return {
    ...(typeof wait === "number" && { "retry-after": String(wait) }),
    ...(Array.isArray(allowed) && { allow: allowed.join(", ") }),
    ...(error.code === "UNAUTHENTICATED" && { "www-authenticate": 'Bearer realm="Toolgate"' }),
  };
}

export function methodNotAllowed(request: { method?: string }, allowed: string[]): ToolgateError {
  const message = `This address takes ${allowed.join(" or ")}, not ${request.method}.`;
  return new ToolgateError("METHOD_NOT_ALLOWED", message, { allowed_methods: allowed });
}
