import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { sampleServices, type SampleService } from "./sample-services";

const troubles = {
  outage: { status: 503, error: "The database is failing over. Try again shortly." },
  throttle: { status: 429, error: "Rate limit exceeded. Try again in 2 seconds." },
  expired_token: { status: 401, error: "This token has expired." },
};

export type Trouble = keyof typeof troubles | "silence";

const notFound = "Nothing has that id.";
const answerMs = 25;

const sendJson = (response: ServerResponse, status: number, body: object) =>
  void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

/** One loopback server that plays every sample service, each under its name, and a webhook's receiver. */
export class Upstreams {
  readonly services: Record<string, SampleService> = { ...sampleServices };
  /** While a service is listed, every request to it meets that trouble. */
  readonly troubles = new Map<string, Trouble>();
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  urlOf(name: string): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/${name}`;
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, name = "", path = ""] = new URL(request.url ?? "", "http://localhost").pathname.split("/");
    const service = Object.hasOwn(this.services, name) ? this.services[name] : undefined;
    const trouble = this.troubles.get(name);
    if (name === "webhook") sendJson(response, 200, {});
    else if (name === "sign-on") answerSignOn(this.urlOf(name), path, response);
    else if (!service) sendJson(response, 404, { error: notFound });
    else if (trouble === "silence") request.resume();
    else if (trouble) sendJson(response, troubles[trouble].status, { error: troubles[trouble].error });
    else if (service.kind === "mcp")
      await toNodeHandler(createMcpHandler(() => mcpServerOf(service)))(request, response);
    else {
      const args = request.method === "POST" ? ((await json(request)) as Record<string, unknown>) : {};
      await sleep(answerMs);
      const answer = service.tools[path]?.answer(args);
      sendJson(response, answer ? 200 : 404, answer ?? { error: notFound });
    }
  }
}

function mcpServerOf({ title, tools }: SampleService): McpServer {
  const server = new McpServer({ name: title, version: "1.0.0" });
  for (const [name, tool] of Object.entries(tools)) {
    const { description, input: inputSchema, writes } = tool;
    server.registerTool(name, { description, inputSchema, annotations: { readOnlyHint: !writes } }, async (args) => {
      await sleep(answerMs);
      const answer = tool.answer(args);
      return { isError: !answer, content: [{ type: "text", text: answer ? JSON.stringify(answer) : notFound }] };
    });
  }
  return server;
}

export function openApiOf({ title, tools }: SampleService): string {
  const paths = Object.entries(tools).map(([operationId, { description, input, writes }]) => {
    const operation = { operationId, description, responses: { 200: { description: "Done" } } };
    const requestBody = { required: true, content: { "application/json": { schema: z.toJSONSchema(input) } } };
    return [`/${operationId}`, writes ? { post: { ...operation, requestBody } } : { get: operation }] as const;
  });
  return JSON.stringify({ openapi: "3.1.0", info: { title, version: "1" }, paths: Object.fromEntries(paths) });
}

/** Enough of an identity provider to be registered. One that let people in would be a way around the password. */
function answerSignOn(issuer: string, path: string, response: ServerResponse): void {
  if (path !== ".well-known") {
    response.end("This sample provider signs nobody in. Go back, and use the password that the demo printed.");
    return;
  }
  sendJson(response, 200, {
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    jwks_uri: `${issuer}/keys`,
    response_types_supported: ["code"],
    code_challenge_methods_supported: ["S256"],
  });
}
