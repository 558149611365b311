import { Agent, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { createParser } from "eventsource-parser";
import { readBody } from "./read-body";

export interface Endpoint {
  url: URL;
  headers?: OutgoingHttpHeaders;
}

interface Reply {
  id?: number;
  result?: unknown;
}

const silenceLimitMs = 30_000;

function parseReplies(response: IncomingMessage, body: string): Reply[] {
  if (!response.headers["content-type"]?.includes("text/event-stream")) return [JSON.parse(body) as Reply];
  const replies: Reply[] = [];
  createParser({ onEvent: ({ data }) => data && replies.push(JSON.parse(data) as Reply) }).feed(body);
  return replies;
}

/** One MCP client on one socket. The SDK's client would cost more than most of what is measured. */
export class McpConnection {
  private readonly agent = new Agent({ keepAlive: true, maxSockets: 1, timeout: silenceLimitMs });
  private readonly url: URL;
  private readonly headers: OutgoingHttpHeaders;
  private nextId = 1;

  private constructor({ url, headers }: Endpoint) {
    this.url = url;
    this.headers = { ...headers, accept: "application/json, text/event-stream", "content-type": "application/json" };
  }

  static async open(endpoint: Endpoint): Promise<McpConnection> {
    const connection = new McpConnection(endpoint);
    const { protocolVersion } = (await connection.request("initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "toolgate-bench", version: "1.0.0" },
    })) as { protocolVersion: string };
    connection.headers["mcp-protocol-version"] = protocolVersion;
    await connection.exchange("POST", JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" }));
    return connection;
  }

  /** Resolves with the result that answers this very request, and rejects on anything else. */
  async request(method: string, params: object): Promise<unknown> {
    return (await this.requestUnread(method, params))();
  }

  /** Resolves once the reply has come, with the function that reads it. */
  async requestUnread(method: string, params: object): Promise<() => unknown> {
    const id = this.nextId++;
    const { response, body } = await this.exchange("POST", JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    return () => this.resultOf(method, id, response, body);
  }

  private resultOf(method: string, id: number, response: IncomingMessage, body: string): unknown {
    const reply = response.statusCode === 200 ? parseReplies(response, body).find((each) => each.id === id) : undefined;
    if (!reply?.result) throw new Error(`${method} got HTTP ${String(response.statusCode)} and no result: ${body}`);
    if (method === "initialize" && response.headers["mcp-session-id"]) {
      this.headers["mcp-session-id"] = response.headers["mcp-session-id"];
    }
    return reply.result;
  }

  /** Ends the session too, so that a target that keeps sessions doesn't carry them into its next round. */
  async close(): Promise<void> {
    if (this.headers["mcp-session-id"]) await this.exchange("DELETE", "");
    this.agent.destroy();
  }

  private async exchange(method: string, payload: string) {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(this.url, { method, agent: this.agent, headers: this.headers }, resolve);
      outgoing.on("timeout", () => outgoing.destroy(new Error(`No reply in ${silenceLimitMs} ms`)));
      outgoing.on("error", reject).end(payload);
    });
    return { response, body: await readBody(response) };
  }
}
