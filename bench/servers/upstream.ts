// An MCP server, and its `echo` as a plain API. It is as cheap as can be, so that the figures show the gateway.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { readBody } from "../read-body";
import { shapeNames, shapes, type ShapeName } from "../results/shapes";
import { listenOnLoopback } from "./listen";

interface Request {
  id?: string | number;
  method?: string;
  params?: { name?: string; arguments?: { message?: unknown; shape?: ShapeName } };
}

const echoTool = {
  name: "echo",
  description: "Answers with the message that it was given.",
  inputSchema: { type: "object", properties: { message: { type: "string" } }, required: ["message"] },
  annotations: { readOnlyHint: true },
};

const tools = [
  echoTool,
  { ...echoTool, name: "record", description: "The same, as a write.", annotations: { readOnlyHint: false } },
  {
    ...echoTool,
    name: "large",
    description: "Answers with 10 MB.",
    inputSchema: { type: "object", properties: { shape: { enum: shapeNames } }, required: ["shape"] },
  },
];

const largeResults: Partial<Record<ShapeName, Buffer>> = {};

function sendLarge(response: ServerResponse, id: Request["id"], shape: ShapeName): void {
  const { isStructured, make } = shapes[shape];
  const result = (largeResults[shape] ??= Buffer.from(
    isStructured
      ? `{"content":[],"structuredContent":${make()}}`
      : JSON.stringify({ content: [{ type: "text", text: make() }] }),
  ));
  response.writeHead(200, { "content-type": "application/json" });
  response.write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`);
  response.write(result);
  response.end("}");
}

const handshake = {
  protocolVersion: "2025-11-25",
  capabilities: { tools: {} },
  serverInfo: { name: "echo", version: "1.0.0" },
};

function answer({ method, params }: Request) {
  switch (method) {
    case "tools/call": {
      const message = params?.arguments?.message;
      if ((params?.name !== "echo" && params?.name !== "record") || typeof message !== "string") {
        return { error: { code: -32602, message: "Call echo or record, with a message." } };
      }
      return { result: { content: [{ type: "text", text: JSON.stringify({ message }) }] } };
    }
    case "initialize":
      return { result: handshake };
    case "tools/list":
      return { result: { tools } };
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
  const shape = request.params?.name === "large" && request.params.arguments?.shape;
  if (shape) sendLarge(response, request.id, shape);
  else sendJson(response, { jsonrpc: "2.0", id: request.id, ...answer(request) });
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
