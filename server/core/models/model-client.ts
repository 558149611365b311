import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { deadlineIn, type OutboundReply } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { shorten, storableText } from "@/server/platform/text";
import { redactText } from "../redaction/redaction";
import { purposePaths, type Endpoint } from "./endpoint";

// Replies are parsed on the event loop.
const maxReplyBytes = 8 * megabyte;
const maxComplaintBytes = 10_000;

const advice: Record<number, string> = {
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
  private readonly url: URL;
  private readonly http: OutboundClient;

  constructor(private readonly endpoint: Endpoint) {
    this.url = new URL(endpoint.url);
    this.url.pathname = this.url.pathname.replace(/\/$/, "") + purposePaths[endpoint.purpose];
    this.origin = this.url.origin;
    this.http = new OutboundClient({ origin: this.origin, allowPrivateNetwork: endpoint.allowPrivateNetwork });
  }

  /** Answers a success's JSON, or undefined if it is none. */
  async post(fields: object, timeoutSeconds: number, signal?: AbortSignal): Promise<unknown> {
    const { model, apiKey } = this.endpoint;
    const reply = await this.http.send({
      ...{ url: this.url, method: "POST", body: JSON.stringify({ model, ...fields }), followRedirects: false },
      headers: { "content-type": "application/json", accept: "application/json" },
      secretHeaders: apiKey === undefined ? undefined : { authorization: `Bearer ${apiKey}` },
      deadline: deadlineIn(timeoutSeconds, signal),
      maxReplyBytes,
    });
    if (reply.status < 200 || reply.status >= 300) throw this.failureOf(reply);
    return jsonOf(reply.body);
  }

  close(): void {
    this.http.close().catch(() => undefined);
  }

  private failureOf({ status, headers, body }: OutboundReply): ToolgateError {
    const { apiKey } = this.endpoint;
    const said = body.length <= maxComplaintBytes ? complaint.safeParse(jsonOf(body)).data : undefined;
    const quote = said ? `: "${shorten(storableText(redactText(said, apiKey ? [apiKey] : [])), 300)}"` : "";
    const message = `${this.origin} answered HTTP ${status}${quote}. ${advice[status] ?? ""}`.trim();
    const details = { upstream_status: status, retry_after_seconds: Number(headers["retry-after"]) || undefined };
    return new ToolgateError(status === 429 ? "UPSTREAM_RATE_LIMITED" : "UPSTREAM_ERROR", message, details);
  }
}

/** The endpoint works, but won't take this input: too many texts, or too long a one. */
export function isRefusedInput(error: unknown): boolean {
  return error instanceof ToolgateError && [400, 413, 422].includes(error.details.upstream_status as number);
}
