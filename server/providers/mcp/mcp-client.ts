import { setTimeout as sleep } from "node:timers/promises";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type JsonObject } from "@/server/platform/json";
import { currentRevision, handshakeRevisions, metaKeys, rpcErrorCodes } from "@/server/platform/mcp-protocol";
import { deadlineIn, timedOut, type Deadline } from "@/server/platform/outbound/exchange";
import { implementation } from "@/server/platform/version";
import { failureOf } from "../http-failure";
import type { UpstreamTarget } from "../provider";
import { HttpTransport, notMcp, type Posted } from "./http-transport";

/** What the handshake settled. */
interface Link {
  isCurrent: boolean;
  headers: Record<string, string>;
}

const handshakeSeconds = 30;
const jsonrpc = "2.0";
const currentMeta = {
  [metaKeys.protocolVersion]: currentRevision,
  [metaKeys.clientCapabilities]: {},
  [metaKeys.clientInfo]: implementation,
};

/** Talks to one server with one credential, in whichever revision it speaks. It connects on first use. */
export class McpClient {
  private readonly transport: HttpTransport;
  private link: Link | undefined;
  private linking: Promise<Link> | undefined;
  private lastId = 0;
  private inFlight = 0;
  private isClosing = false;

  constructor(private readonly target: UpstreamTarget) {
    this.transport = new HttpTransport(target);
  }

  /** `routing` makes the headers that only the current revision wants. */
  async request(
    method: string,
    params: JsonObject,
    deadline: Deadline,
    routing?: () => Record<string, string>,
  ): Promise<JsonObject> {
    this.inFlight++;
    try {
      const link = this.link ?? (await this.connect(deadline));
      const posted = await this.send(link, method, params, deadline, routing);
      if (!isLinkRejected(link, posted)) return this.resultOf(posted);
      if (this.link === link) this.link = undefined;
      if (!hasSession(link)) return this.resultOf(posted);
      // A server that doesn't know the session has run nothing, so even a write can be sent again.
      const renewed = this.link ?? (await this.connect(deadline));
      return this.resultOf(await this.send(renewed, method, params, deadline, routing));
    } finally {
      if (--this.inFlight === 0 && this.isClosing) void this.close();
    }
  }

  /** Ends the session, once the calls in flight are done. */
  async close(): Promise<void> {
    this.isClosing = true;
    const { link } = this;
    if (this.inFlight > 0 || !link?.headers["mcp-session-id"]) return;
    this.link = undefined;
    // A courtesy: the server expires the session anyway.
    await this.transport.endSession(link.headers, deadlineIn(2)).catch(() => undefined);
  }

  private send(
    link: Link,
    method: string,
    params: JsonObject,
    deadline: Deadline,
    routing?: () => Record<string, string>,
  ): Promise<Posted> {
    const id = ++this.lastId;
    if (!link.isCurrent) return this.transport.post({ jsonrpc, id, method, params }, link.headers, deadline);
    const headers = { ...link.headers, "mcp-method": method, ...routing?.() };
    return this.transport.post({ jsonrpc, id, method, params: { ...params, _meta: currentMeta } }, headers, deadline);
  }

  /** Calls share one handshake, and each waits for it only as long as its own deadline allows. */
  private async connect(deadline: Deadline): Promise<Link> {
    this.linking ??= this.negotiate(deadlineIn(handshakeSeconds))
      .then((link) => (this.link = link))
      .finally(() => (this.linking = undefined));
    const settled = new AbortController();
    try {
      const expiry = sleep(deadline.at - performance.now(), undefined, { signal: settled.signal });
      const link = await Promise.race([this.linking, expiry]);
      if (!link) throw timedOut(this.target.url, deadline, false);
      return link;
    } catch (error) {
      if (!(error instanceof ToolgateError)) throw error;
      throw ToolgateError.fromBody({ ...error.toJSON(), details: { ...error.details, sent: false } });
    } finally {
      settled.abort();
    }
  }

  private async negotiate(deadline: Deadline): Promise<Link> {
    const { headers: credential } = this.target.credential;
    const currentLink = { isCurrent: true, headers: { ...credential, "mcp-protocol-version": currentRevision } };
    const discovered = (await this.send(currentLink, "server/discover", {}, deadline)).response?.result;
    const versions = isJsonObject(discovered) ? discovered.supportedVersions : undefined;
    if (Array.isArray(versions) && versions.includes(currentRevision)) return currentLink;

    const offer = { protocolVersion: handshakeRevisions[0], capabilities: {}, clientInfo: implementation };
    const posted = await this.send({ isCurrent: false, headers: credential }, "initialize", offer, deadline);
    const { protocolVersion } = this.resultOf(posted);
    if (typeof protocolVersion !== "string") throw notMcp(this.target, posted.reply);
    const sessionId = posted.reply.headers["mcp-session-id"];
    const headers = {
      ...credential,
      "mcp-protocol-version": protocolVersion,
      ...(sessionId && { "mcp-session-id": String(sessionId) }),
    };
    await this.transport.post({ jsonrpc, method: "notifications/initialized" }, headers, deadline);
    return { isCurrent: false, headers };
  }

  private resultOf({ reply, response }: Posted): JsonObject {
    if (reply.status >= 300) {
      // These say that the address is wrong, whatever the caller sent.
      const isWrongPlace = !response && (reply.status === 404 || reply.status === 405);
      throw isWrongPlace ? notMcp(this.target, reply) : failureOf(reply, this.target);
    }
    if (isJsonObject(response?.result)) return response.result;
    if (!isJsonObject(response?.error)) throw notMcp(this.target, reply);
    const { code, message } = response.error;
    throw new ToolgateError(
      "UPSTREAM_ERROR",
      `The MCP server refused: ${typeof message === "string" ? message : "it gave no reason"}`,
      { upstream_error: response.error },
      { fault: code === rpcErrorCodes.invalidParams ? "caller" : "upstream" },
    );
  }
}

const hasSession = (link: Link) => link.headers["mcp-session-id"] !== undefined;

/** The server may have restarted, or changed its revision. A session may hold state, so it is not given up lightly. */
function isLinkRejected(link: Link, { reply, response }: Posted): boolean {
  if (reply.status !== 400) return reply.status === 404;
  if (!hasSession(link)) return true;
  // The specification says 404 for an unknown session, but widely copied servers say 400.
  const isAboutArguments = isJsonObject(response?.error) && response.error.code === rpcErrorCodes.invalidParams;
  return !isAboutArguments && /session|not initialized/i.test(reply.body.toString());
}
