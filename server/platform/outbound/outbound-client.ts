import { promisify } from "node:util";
import { unzip } from "node:zlib";
import { Agent } from "undici";
import { messageOf, systemCodeOf, ToolgateError } from "../errors";
import { limits } from "../limits";
import { version } from "../version";
import { guardedConnector, systemResolver, type Resolver } from "./address-guard";
import { converse, type Conversation } from "./converse";
import { exchange, isEndless, overloaded, replyTooLarge, type OutboundReply, type OutboundRequest } from "./exchange";
import { proxyConnector, type LinkOptions } from "./proxy-connector";
import { processProxySettings, type ProxySettings } from "./proxy-settings";

export interface OutboundScope {
  /** The origin that secrets and `allowPrivateNetwork` are bound to. */
  origin: string;
  allowPrivateNetwork: boolean;
  /** As PEM. The only authority that the origin's certificate may come from. */
  caCertificate?: string;
  /** The process's own settings name the origin, so a data-plane agent's allow list need not. */
  isOwnLink?: boolean;
  resolver?: Resolver;
  /** In place of the environment's. */
  proxies?: ProxySettings;
}

const maxRedirects = 5;
const redirectStatuses = new Set([301, 302, 303, 307, 308]);
const baseHeaders = new Map([
  ["user-agent", `toolgate/${version}`],
  ["accept-encoding", "identity"],
]);

function connectorOf(scope: OutboundScope, allowPrivate: boolean, link?: LinkOptions) {
  const { resolver: resolve = systemResolver, proxies = processProxySettings() } = scope;
  const direct = guardedConnector(resolve, allowPrivate, link);
  return proxies ? proxyConnector(proxies, direct, { ...link, resolve, allowPrivate }) : direct;
}

/** The only way out of the process. Each service has its own, so a slow one holds up no other. */
export class OutboundClient {
  private readonly ownOrigin: Agent;
  private readonly otherOrigins: Agent;
  private inFlight = 0;

  constructor(private readonly scope: OutboundScope) {
    const agent = (allowPrivate: boolean, link?: LinkOptions) =>
      // The call's own deadline is the only clock.
      new Agent({
        connect: connectorOf(scope, allowPrivate, link),
        headersTimeout: 0,
        bodyTimeout: 0,
        webSocket: { maxPayloadSize: limits.upstreamReplyBytes },
      });
    this.ownOrigin = agent(scope.allowPrivateNetwork, { ca: scope.caCertificate, isOwnLink: scope.isOwnLink });
    this.otherOrigins = agent(false);
  }

  /** Resolves with any HTTP status. Rejects with a `ToolgateError` when there is no whole reply. */
  async send(first: OutboundRequest): Promise<OutboundReply> {
    const places = isEndless(first.deadline) ? 0 : 1;
    if (this.inFlight + places > limits.callsInFlightPerService) throw overloaded(this.scope.origin);
    this.inFlight += places;
    try {
      let request = first;
      for (let redirects = 0; redirects <= maxRedirects; redirects++) {
        const isOwn = request.url.origin === this.scope.origin;
        // Once off its origin, a request has lost its secrets for good: the way back is someone else's choice.
        if (!isOwn) request = { ...request, secretHeaders: undefined };
        const reply = await exchange(isOwn ? this.ownOrigin : this.otherOrigins, request, headerListOf(request));
        if (!isOwn) reply.foreignOrigin = request.url.origin;
        const location = redirectStatuses.has(reply.status) ? reply.headers.location : undefined;
        if (location === undefined || request.followRedirects === false || isDoneSeeOther(request, reply))
          return reply.headers["content-encoding"] ? await decompress(reply, request) : reply;
        request = redirected(request, reply.status, location);
        request.checkRedirect?.(request.url);
      }
      throw new ToolgateError("UPSTREAM_ERROR", `${first.url.origin} redirected more than ${maxRedirects} times.`, {
        sent: true,
      });
    } finally {
      this.inFlight -= places;
    }
  }

  /** Talks over a WebSocket, which follows no redirect. Resolves with status 101, or with the reply that refused it. */
  async converse(conversation: Conversation): Promise<OutboundReply> {
    if (this.inFlight >= limits.callsInFlightPerService) throw overloaded(this.scope.origin);
    this.inFlight++;
    try {
      const isOwn = conversation.url.origin === this.scope.origin;
      const headers = { ...Object.fromEntries(baseHeaders), ...(isOwn && conversation.secretHeaders) };
      return await converse(isOwn ? this.ownOrigin : this.otherOrigins, conversation, headers);
    } finally {
      this.inFlight--;
    }
  }

  /** Lets requests in flight finish. A client that is simply dropped closes its idle connections in time. */
  async close(): Promise<void> {
    await Promise.all([this.ownOrigin.close(), this.otherOrigins.close()]);
  }
}

/** Names and values in turn. A secret header beats any other of its name. Merging them first costs far more. */
function headerListOf({ headers, secretHeaders = {} }: OutboundRequest): string[] {
  const list: string[] = [];
  for (const [name, value] of baseHeaders) if (!(name in headers || name in secretHeaders)) list.push(name, value);
  for (const name in headers) if (!Object.hasOwn(secretHeaders, name)) list.push(name, headers[name] as string);
  for (const name in secretHeaders) list.push(name, secretHeaders[name] as string);
  return list;
}

const onlyFetches = ({ method }: OutboundRequest) => method === "GET" || method === "HEAD";

/** A 303 says that a write is done. It is not followed, since a failure there would read as the write's own. */
export function isDoneSeeOther(request: OutboundRequest, reply: OutboundReply): boolean {
  return reply.status === 303 && !onlyFetches(request);
}

function redirected(request: OutboundRequest, status: number, location: string): OutboundRequest {
  const url = URL.parse(location, request.url.href);
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new ToolgateError("UPSTREAM_ERROR", `${request.url.origin} redirected to something that is no HTTP address.`);
  }
  if (status === 307 || status === 308 || onlyFetches(request)) return { ...request, url };
  // Browsers go on with a GET here, which would report success for a write that never ran.
  throw new ToolgateError(
    "UPSTREAM_ERROR",
    `${request.url.origin} answered a ${request.method} with a ${status} redirect to ${url.origin}${url.pathname}. If the service has moved, change its address.`,
    { sent: true, upstream_status: status },
  );
}

/** Some servers, object stores above all, compress whatever was asked for. */
async function decompress(reply: OutboundReply, request: OutboundRequest): Promise<OutboundReply> {
  const { url, maxReplyBytes = limits.upstreamReplyBytes } = request;
  const encoding = reply.headers["content-encoding"];
  if (encoding === "identity" || reply.body.length === 0) return reply;
  try {
    return { ...reply, body: await promisify(unzip)(reply.body, { maxOutputLength: maxReplyBytes }) };
  } catch (error) {
    if (systemCodeOf(error) === "ERR_BUFFER_TOO_LARGE") throw replyTooLarge(url, maxReplyBytes);
    const message = `${url.origin} sent a body in the encoding "${encoding}" that can't be read: ${messageOf(error)}.`;
    throw new ToolgateError("UPSTREAM_ERROR", message, { sent: true });
  }
}
