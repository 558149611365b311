import { createParser } from "eventsource-parser";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, stringifyJson, type JsonObject } from "@/server/platform/json";
import { rpcErrorCodes } from "@/server/platform/mcp-protocol";
import type { Deadline, OutboundReply } from "@/server/platform/outbound/exchange";
import { readPayload } from "../payload";
import type { UpstreamTarget } from "../provider";
import { signedUrl } from "../signed-url";

export interface Posted {
  reply: OutboundReply;
  /** The JSON-RPC response to the message, if the reply held one. */
  response?: JsonObject;
}

const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const utf8 = new TextDecoder();

/** Streamable HTTP. The SDK's client would round long numbers, and costs more than the rest of a call. */
export class HttpTransport {
  private readonly url: URL;

  constructor(private readonly target: UpstreamTarget) {
    this.url = signedUrl(target);
  }

  /** `linkHeaders` hold the credential and the session. */
  async post(message: JsonObject, linkHeaders: Record<string, string>, deadline: Deadline): Promise<Posted> {
    let response: JsonObject | undefined;
    const receive = (text: string) => {
      const received = readPayload(text);
      if (!isJsonObject(received)) return;
      if (received.method !== undefined) this.answerServer(received, linkHeaders, deadline);
      else if (received.id === message.id || received.id === null) response = received;
    };

    let feed: ((chunk: Buffer) => void) | undefined;
    const reply = await this.target.http.send({
      url: this.url,
      method: "POST",
      headers,
      secretHeaders: linkHeaders,
      body: stringifyJson(message),
      deadline,
      readEvents(chunk) {
        (feed ??= eventFeed(receive))(chunk);
        return response !== undefined;
      },
    });
    if (reply.body.length > 0) receive(utf8.decode(reply.body));
    return { reply, response };
  }

  async endSession(linkHeaders: Record<string, string>, deadline: Deadline): Promise<void> {
    await this.target.http.send({ url: this.url, method: "DELETE", headers: {}, secretHeaders: linkHeaders, deadline });
  }

  /** A 2025 server may ask something in mid-call and wait for the answer. We offer only `ping`. */
  private answerServer({ id, method }: JsonObject, linkHeaders: Record<string, string>, deadline: Deadline): void {
    if (id === undefined) return;
    const answer: JsonObject =
      method === "ping"
        ? { jsonrpc: "2.0", id, result: {} }
        : {
            jsonrpc: "2.0",
            id,
            error: { code: rpcErrorCodes.methodNotFound, message: "Toolgate does not offer this method." },
          };
    // If the answer is lost, the call itself fails or times out.
    this.post(answer, linkHeaders, deadline).catch(() => undefined);
  }
}

function eventFeed(receive: (data: string) => void): (chunk: Buffer) => void {
  const decoder = new TextDecoder();
  const parser = createParser({ onEvent: ({ data }) => receive(data) });
  return (chunk) => parser.feed(decoder.decode(chunk, { stream: true }));
}

export function notMcp(target: UpstreamTarget, reply: OutboundReply): ToolgateError {
  const type = reply.headers["content-type"] ?? "no content type";
  return new ToolgateError(
    "UPSTREAM_ERROR",
    `${target.url.origin} answered HTTP ${reply.status} (${type}) with no MCP response. Check that the address is its Streamable HTTP endpoint.`,
    { sent: true, upstream_status: reply.status },
  );
}
