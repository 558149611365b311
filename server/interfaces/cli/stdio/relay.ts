import { isUtf8 } from "node:buffer";
import pLimit from "p-limit";
import { messageOf } from "@/server/platform/errors";
import {
  ExactNumber,
  isJsonObject,
  memberOf,
  parseJson,
  stringifyJson,
  type Json,
  type JsonObject,
} from "@/server/platform/json";
import { rpcErrorCodes } from "@/server/platform/mcp-protocol";
import { rpcErrorCodeOf } from "../../mcp/rpc-error-code";
import { Failure } from "../failure";
import type { Gateway } from "../gateway/gateway";
import { note } from "../output/print";
import { MessageHeaders, revisionNamedIn } from "./message-headers";
import { postMessage } from "./post-message";

/** Each takes a connection. More wait their turn. */
const maxRequestsAtOnce = 200;

/** Anything else may be nested too deeply to be written back. */
const isId = (value: Json | undefined) =>
  typeof value === "string" || typeof value === "number" || value instanceof ExactNumber;

const errorResponse = (id: Json, error: JsonObject): JsonObject => ({ jsonrpc: "2.0", id, error });

/** Carries one client's messages to the gateway, each as its own request, and decides nothing about them. */
export class McpRelay {
  private readonly headers = new MessageHeaders();
  private readonly inTurn = pLimit(maxRequestsAtOnce);
  private readonly open = new Map<AbortController, JsonObject>();

  constructor(
    private readonly findGateway: () => Gateway,
    private readonly path: string,
    private readonly writeLine: (line: string) => void,
  ) {}

  take(line: Buffer): void {
    void this.answerLine(line).then((answer) => answer && this.write(answer));
  }

  /** Once the client has gone. A subscription has no answer to wait for, unlike a call. */
  endListening(): void {
    for (const [request, { method }] of this.open) if (method === "subscriptions/listen") request.abort();
  }

  private write(message: Json): void {
    this.writeLine(stringifyJson(message));
  }

  private async answerLine(line: Buffer): Promise<Json | undefined> {
    let parsed: Json;
    try {
      if (!isUtf8(line)) throw new Error("It is not UTF-8 text");
      const text = line.toString().trim();
      if (!text) return undefined;
      parsed = parseJson(text, Infinity);
    } catch (error) {
      const message = `Each line must be one JSON message. ${messageOf(error)}.`;
      return errorResponse(null, { code: rpcErrorCodes.parseError, message });
    }
    if (!Array.isArray(parsed) || parsed.length === 0) return this.answer(parsed, line);
    // A batch, as revision 2025-03-26 has them.
    const answers = await Promise.all(parsed.map((one) => this.answer(one)));
    const given = answers.filter((answer) => answer !== undefined);
    return given.length > 0 ? given : undefined;
  }

  /** `line` is absent for a message of a batch. */
  private async answer(message: Json, line?: Buffer): Promise<JsonObject | undefined> {
    if (!isJsonObject(message))
      return errorResponse(null, { code: rpcErrorCodes.invalidRequest, message: "A message must be a JSON object." });
    const { id = null, method } = message;
    if (id !== null && !isId(id))
      return errorResponse(null, {
        code: rpcErrorCodes.invalidRequest,
        message: "An id must be a string or a number.",
      });
    if (method === "notifications/cancelled" && !this.cancel(memberOf(message.params, "requestId"))) return undefined;
    const isNotification = typeof method === "string" && !("id" in message);
    if (isNotification || "result" in message || "error" in message) {
      // Nobody waits for it, and a request will tell of what went wrong.
      await this.post(message, line).catch(() => undefined);
      return undefined;
    }

    const request = new AbortController();
    this.open.set(request, message);
    const response = await this.inTurn(() => this.post(message, line, request.signal)).catch((error: unknown) =>
      request.signal.aborted ? undefined : errorResponse(id, explain(error)),
    );
    this.open.delete(request);
    if (!response || request.signal.aborted) return undefined;
    if (method === "initialize") this.headers.noteHandshake(message, response);
    // A refusal of the whole HTTP request has no id, and the client would wait for ever.
    return { ...response, id };
  }

  private async post(message: JsonObject, line?: Buffer, signal?: AbortSignal): Promise<JsonObject | undefined> {
    const body = line ?? Buffer.from(stringifyJson(message));
    const request = { path: this.path, headers: this.headers.of(message), body, signal };
    return postMessage(this.findGateway(), request, (notification) => this.write(notification));
  }

  /** Hangs up, which cancels a request of the current revision. Answers whether the gateway must also be told. */
  private cancel(requestId: Json | undefined): boolean {
    if (!isId(requestId)) return false;
    const named = [...this.open].filter(([, { id }]) => stringifyJson(id) === stringifyJson(requestId));
    for (const [request] of named) request.abort();
    return named.some(([, message]) => revisionNamedIn(message) === undefined);
  }
}

/** Also on stderr, since many clients show a server's log and not its errors. */
function explain(thrown: unknown): JsonObject {
  const failure = thrown instanceof Failure ? thrown : new Failure("INTERNAL_ERROR", messageOf(thrown));
  const { error } = failure.body;
  const message = [error.message, failure.advice].filter(Boolean).join(" ");
  note(message);
  return { code: rpcErrorCodeOf(error), message, data: { error: error as unknown as JsonObject } };
}
