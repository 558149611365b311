import { ToolgateError } from "@/server/platform/errors";
import { stringifyJson, type JsonObject } from "@/server/platform/json";
import { endless, type Deadline } from "@/server/platform/outbound/exchange";
import { failureOf } from "../../http-failure";
import type { UpstreamTarget } from "../../provider";
import { signedUrl } from "../../signed-url";
import { sendForCall } from "../../x402/tender";
import { SessionForgotten } from "../connection";
import { SharedStream } from "../shared-stream";
import { eventReader, streamEnded } from "./event-reader";

const postHeaders = { "content-type": "application/json" };
const forgottenGraceMs = 1000;

/** The transport of 2024: one stream brings every message, and its first event says where to post ours. */
export class SseConnection extends SharedStream {
  /** Undefined if the address has no such stream. */
  readonly endpoint: Promise<URL | undefined>;
  private readonly hangUp = new AbortController();
  private readonly ended: Promise<void>;
  private isForgotten = false;

  constructor(private readonly target: UpstreamTarget) {
    super(target.url.origin);
    let found: (endpoint: URL) => void;
    const announced = new Promise<URL>((resolve) => (found = resolve));
    const feed = eventReader(target.url, ({ event, data }) => {
      if (event === "endpoint" && typeof data === "string") found(this.endpointAt(data));
      else this.receive(data);
    });
    const streaming = target.http.send({
      url: signedUrl(target),
      method: "GET",
      headers: { accept: "text/event-stream" },
      secretHeaders: target.credential.headers,
      deadline: endless(this.hangUp.signal),
      readEvents(chunk) {
        feed(chunk);
        return false;
      },
    });
    const refused = streaming.then((reply) => {
      if ([401, 403, 429].includes(reply.status)) throw failureOf(reply, target);
      return undefined;
    });
    this.endpoint = Promise.race([announced, refused]);
    this.ended = streaming.then(
      () => this.end(streamEnded(target.url)),
      (error: unknown) => this.end(error as ToolgateError),
    );
  }

  override get isOver(): boolean {
    return this.isForgotten || super.isOver;
  }

  async send(message: JsonObject, deadline: Deadline): Promise<void> {
    const { target } = this;
    const reply = await sendForCall(target.http, {
      url: (await this.endpoint) as URL,
      method: "POST",
      headers: postHeaders,
      secretHeaders: target.credential.headers,
      body: stringifyJson(message),
      deadline,
    });
    if (reply.status < 300) return;
    const failure = failureOf(reply, target);
    if (reply.status !== 404) throw failure;
    // Requests that were posted beside this one get a moment to learn the same, and so be sent again.
    this.isForgotten = true;
    setTimeout(() => void this.close(), forgottenGraceMs).unref();
    throw new SessionForgotten(failure);
  }

  async listen(): Promise<boolean> {
    await this.ended;
    return true;
  }

  close(): Promise<void> {
    this.end(streamEnded(this.target.url));
    this.hangUp.abort();
    return this.ended;
  }

  private endpointAt(reference: string): URL {
    const { target } = this;
    const url = URL.parse(reference.trim(), target.url.href);
    if (url?.origin === target.url.origin) return signedUrl({ ...target, url });
    throw new ToolgateError(
      "UPSTREAM_ERROR",
      `${this.peer} asks for its messages at ${url?.origin ?? "an unreadable address"}. Toolgate posts them only to the service's own origin.`,
    );
  }
}
