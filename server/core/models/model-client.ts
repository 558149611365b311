import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { deadlineIn, type OutboundReply, type OutboundRequest } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { shorten, storableText } from "@/server/platform/text";
import { redactText } from "../redaction/redaction";
import type { Endpoint } from "./endpoint";

// Replies are parsed on the event loop.
const maxReplyBytes = 8 * megabyte;
const maxComplaintBytes = 10_000;

export const advice: Record<number, string> = {
  401: "Check the key.",
  403: "Check the key, and that it may use this model.",
  404: "Check the model's name, and the address: it usually ends in /v1.",
};

const complaint = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

function jsonOf(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

/** Requests to one endpoint. Its errors hold no secret. */
export class ModelClient {
  readonly origin: string;
  private readonly http: OutboundClient;

  constructor(private readonly endpoint: Endpoint) {
    this.origin = new URL(endpoint.url).origin;
    this.http = new OutboundClient({ origin: this.origin, allowPrivateNetwork: endpoint.allowPrivateNetwork });
  }

  /** Posts JSON to a path under the endpoint's address, and answers with any status. */
  send(
    path: string,
    request: Pick<OutboundRequest, "body" | "deadline"> & { headers?: Record<string, string> },
    keyHeader: "authorization" | "x-api-key" = "authorization",
  ): Promise<OutboundReply> {
    const { apiKey } = this.endpoint;
    const url = new URL(this.endpoint.url);
    url.pathname = url.pathname.replace(/\/$/, "") + path;
    return this.http.send({
      ...{ ...request, url, method: "POST", followRedirects: false, maxReplyBytes },
      headers: { ...request.headers, "content-type": "application/json", accept: "application/json" },
      secretHeaders: apiKey ? { [keyHeader]: keyHeader === "authorization" ? `Bearer ${apiKey}` : apiKey } : undefined,
    });
  }

  /** Answers a success's JSON, or undefined if it is none. */
  async post(path: string, fields: object, timeoutSeconds: number, signal?: AbortSignal): Promise<unknown> {
    const body = JSON.stringify({ model: this.endpoint.model, ...fields });
    const reply = await this.send(path, { body, deadline: deadlineIn(timeoutSeconds, signal) });
    if (isSuccess(reply)) return jsonOf(reply.body);
    const { status, headers } = reply;
    const details = { upstream_status: status, retry_after_seconds: Number(headers["retry-after"]) || undefined };
    const message = `${this.quote(reply)}. ${advice[status] ?? ""}`.trim();
    throw new ToolgateError(status === 429 ? "UPSTREAM_RATE_LIMITED" : "UPSTREAM_ERROR", message, details);
  }

  /** Who answered what, as the start of a sentence. */
  quote({ status, body }: OutboundReply): string {
    const { apiKey } = this.endpoint;
    const said = body.length <= maxComplaintBytes ? complaint.safeParse(jsonOf(body)).data : undefined;
    const words = said ? `: "${shorten(storableText(redactText(said, apiKey ? [apiKey] : [])), 300)}"` : "";
    return `${this.origin} answered HTTP ${status}${words}`;
  }

  close(): void {
    this.http.close().catch(() => undefined);
  }
}

export const isSuccess = ({ status }: OutboundReply) => status >= 200 && status < 300;

/** The endpoint works, but won't take this input: too many texts, or too long a one. */
export function isRefusedInput(error: unknown): boolean {
  return error instanceof ToolgateError && [400, 413, 422].includes(error.details.upstream_status as number);
}
