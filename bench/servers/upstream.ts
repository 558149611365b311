// An MCP server with one read-only tool, and the same as a plain API, as cheap as can be, so that the figures show the gateway in front of it.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { readBody } from "../read-body";
import { listenOnLoopback } from "./listen";

interface Request {
  id?: string | number;
  method?: string;
  params?: { name?: string; arguments?: { message?: unknown } };
}

const echoTool = {
  name: "echo",
  description: "Answers with the message that it was given.",
  inputSchema: { type: "object", properties: { message: { type: "string" } }, required: ["message"] },
  annotations: { readOnlyHint: true },
};

const handshake = {
  protocolVersion: "2025-11-25",
  capabilities: { tools: {} },
  serverInfo: { name: "echo", version: "1.0.0" },
};

function answer({ method, params }: Request) {
  switch (method) {
    case "tools/call": {
      const message = params?.arguments?.message;
      if (params?.name !== echoTool.name || typeof message !== "string") {
        return { error: { code: -32602, message: "The one tool is echo, and it takes a message." } };
      }
      return { result: { content: [{ type: "text", text: JSON.stringify({ message }) }] } };
    }
    case "initialize":
      return { result: handshake };
    case "tools/list":
      return { result: { tools: [echoTool] } };
    case "ping":
      return { result: {} };
    default:
      return { error: { code: -32601, message: "Method not found" } };
  }
}

async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const request = JSON.parse(await readBody(incoming)) as Request;
  if (request.id === undefined) {
    response.writeHead(202).end();
    return;
  }
  sendJson(response, { jsonrpc: "2.0", id: request.id, ...answer(request) });
}

function echoQuery(url: string, response: ServerResponse): void {
  sendJson(response, { message: new URLSearchParams(url.slice(url.indexOf("?"))).get("message") });
}

function sendJson(response: ServerResponse, value: object): void {
  const body = JSON.stringify(value);
  response.writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(body) }).end(body);
}

listenOnLoopback(
  createServer((incoming, response) => {
    if (incoming.method === "POST") serve(incoming, response).catch(() => response.writeHead(400).end());
    else if (incoming.url?.startsWith("/echo?")) echoQuery(incoming.url, response);
    else response.writeHead(405).end();
  }),
);
