import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import type { Deadline, OutboundReply } from "@/server/platform/outbound/exchange";
import { placeCredential } from "../../credential";
import { diagnose, failureOf, type Diagnosis } from "../../http-failure";
import { readPayload } from "../../payload";
import type { UpstreamTarget } from "../../provider";
import type { Site } from "../connector";
import { onlyHost, readAddress } from "./read-address";

/** Lower than the usual limit, since a reply is parsed and shaped on the event loop. */
const maxReplyBytes = 16 * megabyte;

type Value = string | number | boolean;
export type Query = Record<string, Value | Value[] | undefined>;

export interface ApiRequest {
  method?: string;
  query?: Query;
  headers?: Record<string, string>;
  body?: string;
}

export function encodeQuery(query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, values = []]) =>
    [values].flat().map((value) => [name, String(value)]),
  );
  return new URLSearchParams(pairs).toString();
}

/** A system that answers JSON over HTTP, under the address's own path. */
export class JsonApi {
  readonly options: URLSearchParams;
  /** With no `/` at its end. */
  readonly base: string;
  private readonly target: UpstreamTarget;

  constructor(
    private readonly title: string,
    site: Site,
    allowedOptions?: string[],
  ) {
    const address = readAddress(site, allowedOptions);
    const { scheme, username, password, path, options } = address;
    const { host, port } = onlyHost(address);
    const url = new URL(`${scheme}://${host}${port ? `:${port}` : ""}${path}`);
    const credential =
      !site.credential && (username || password)
        ? placeCredential({ type: "basic", username, password })
        : site.placement;
    this.options = options;
    this.base = url.href.replace(/\/+$/, "");
    this.target = { url, credential, http: site.http(url.origin) };
  }

  /** Resolves with any status. Each variable part of `path` must be encoded, and must not be `.` or `..`. */
  send(deadline: Deadline, path: string, { method = "GET", query, headers, body }: ApiRequest = {}) {
    const url = new URL(this.base + path);
    if (query) url.search = encodeQuery(query);
    return this.target.http.send({
      url,
      method,
      headers: { accept: "application/json", ...headers },
      secretHeaders: this.target.credential.headers,
      body,
      deadline,
      maxReplyBytes,
      followRedirects: false,
    });
  }

  async json<Body>(deadline: Deadline, path: string, request?: ApiRequest): Promise<Body> {
    return this.read(await this.send(deadline, path, request)) as Body;
  }

  /** The body of a success. Anything else is thrown. */
  read(reply: OutboundReply): unknown {
    if (reply.status >= 300) throw this.failure(reply);
    const body = readPayload(reply.body.toString());
    if (typeof body === "object" && body !== null) return body;
    throw this.wrongAddress("answered with something that is no JSON");
  }

  failure(reply: OutboundReply, says = wordsOf(reply)): ToolgateError {
    if (reply.status < 400 && reply.headers.location) {
      const to = URL.parse(reply.headers.location, this.base);
      return this.wrongAddress(`redirects to ${to ? to.origin + to.pathname : "another place"}`);
    }
    return failureOf(reply, this.target, { ...this.diagnose(reply), says });
  }

  private diagnose(reply: OutboundReply): Diagnosis {
    // These systems explain a 400 by quoting the query, whose words tell nothing about limits.
    if (reply.status === 400) return { kind: "caller" };
    const isAnonymous = Object.keys(this.target.credential.headers).length === 0;
    return reply.status === 403 && isAnonymous ? { kind: "credential" } : diagnose(reply);
  }

  wrongAddress(what: string): ToolgateError {
    const message = `${this.base} ${what}. Check that this is the address of ${this.title} itself, with no page's path.`;
    return new ToolgateError("UPSTREAM_ERROR", message, { sent: false });
  }
}

function wordsOf({ body }: OutboundReply): string | undefined {
  const payload = readPayload(body.toString());
  const words = isJsonObject(payload) ? (payload.message ?? payload.error) : payload;
  return typeof words === "string" && !words.includes("<html") ? words.trim() : undefined;
}
