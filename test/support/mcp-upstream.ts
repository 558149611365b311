import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { startLocalServer, type LocalServer, type SeenRequest } from "./local-server";

export interface FakeTool {
  name: string;
  description?: string;
  /** As text, where its numbers must keep their digits. */
  inputSchema?: object | string;
  readOnly?: boolean;
  outputSchema?: object;
  _meta?: object;
  /** Answers an MCP result, or nothing after writing to `response` itself. The default echoes the arguments. */
  run?(args: Record<string, unknown>, request: SeenRequest, response: ServerResponse): unknown;
}

export const textResult = (text: string) => ({ content: [{ type: "text", text }] });

/** Writes one event of a stream, and opens the stream if need be. `fields` are further lines, such as its id. */
export function writeEvent(response: ServerResponse, message?: object, fields = ""): ServerResponse {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`${fields}\ndata: ${message ? JSON.stringify({ jsonrpc: "2.0", ...message }) : ""}\n\n`);
  return response;
}

const takes = (name: string, type: string) => ({
  type: "object",
  properties: { [name]: { type } },
  required: [name],
  additionalProperties: false,
});

export const noteTools: FakeTool[] = [
  {
    name: "list",
    description: "List the saved notes.",
    readOnly: true,
    run: () => textResult('{"notes":[{"id":1,"text":"Buy milk"}]}'),
  },
  { name: "echo", description: "Say a message back.", readOnly: true, inputSchema: takes("message", "string") },
  { name: "create", description: "Save a new note.", inputSchema: takes("text", "string") },
  {
    name: "wait",
    description: "Answer after a pause.",
    readOnly: true,
    inputSchema: takes("ms", "integer"),
    run: ({ ms }) => sleep(Number(ms), textResult("waited")),
  },
];

export interface McpUpstreamOptions {
  tools?: FakeTool[];
  serverInfo?: object;
  pageSize?: number;
  /** Hands out session ids, and answers this status to one that it doesn't know. */
  unknownSessionStatus?: number;
  streams?: boolean;
  port?: number;
  /** Answers a request for a stream. With it, the server says that it announces changes to its tools. */
  onGet?(request: SeenRequest, response: ServerResponse): unknown;
}

export interface McpUpstream extends LocalServer {
  url: string;
  /** The `tools/call` requests that ran. */
  calls: SeenRequest[];
  sessions: Set<string>;
}

function describeTool(tool: FakeTool): string {
  const { name, description, readOnly, inputSchema = { type: "object" }, outputSchema, _meta } = tool;
  const schema = typeof inputSchema === "string" ? inputSchema : JSON.stringify(inputSchema);
  const annotations = readOnly === undefined ? undefined : { readOnlyHint: readOnly };
  return `${JSON.stringify({ name, description, annotations, outputSchema, _meta }).slice(0, -1)},"inputSchema":${schema}}`;
}

/** A 2025 MCP server written by hand, so that tests control every byte of its replies. */
export async function startMcpUpstream(options: McpUpstreamOptions = {}): Promise<McpUpstream> {
  const { tools = noteTools, pageSize = tools.length, unknownSessionStatus, streams, onGet } = options;
  const { serverInfo = { name: "fake", version: "1" } } = options;
  const calls: SeenRequest[] = [];
  const sessions = new Set<string>();

  const server = await startLocalServer(async (request, response) => {
    const session = String(request.headers["mcp-session-id"]);
    if (request.method === "DELETE") return response.end(String(sessions.delete(session)));
    if (request.method === "GET") return onGet ? onGet(request, response) : response.writeHead(405).end();
    const { id, method, params } = JSON.parse(request.body);
    const reply = (member: string) => {
      const message = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${member}}`;
      response.setHeader("content-type", streams ? "text/event-stream" : "application/json");
      response.end(
        streams ? `: comment\r\n\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: ${message}\r\n\r\n` : message,
      );
    };

    if (method === "initialize") {
      if (unknownSessionStatus)
        sessions.add(String(response.setHeader("mcp-session-id", crypto.randomUUID()).getHeader("mcp-session-id")));
      return reply(
        `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":${Boolean(onGet)}}},"serverInfo":${JSON.stringify(serverInfo)}}`,
      );
    }
    if (unknownSessionStatus && !sessions.has(session))
      return response.writeHead(unknownSessionStatus).end("No such session");
    if (id === undefined || method === undefined) return response.writeHead(202).end();
    if (method === "tools/list") {
      const end = Number(params.cursor ?? 0) + pageSize;
      const next = end < tools.length ? `,"nextCursor":"${end}"` : "";
      return reply(
        `"result":{"tools":[${tools
          .slice(end - pageSize, end)
          .map(describeTool)
          .join()}]${next}}`,
      );
    }
    const tool = method === "tools/call" ? tools.find(({ name }) => name === params.name) : undefined;
    if (!tool) return reply('"error":{"code":-32601,"message":"Not found"}');
    calls.push(request);
    const sentArguments = request.body.slice(request.body.indexOf('"arguments":') + '"arguments":'.length, -2);
    const result = tool.run ? await tool.run(params.arguments, request, response) : textResult(sentArguments);
    if (result !== undefined) reply(`"result":${typeof result === "string" ? result : JSON.stringify(result)}`);
  }, options.port);

  return { ...server, url: `${server.origin}/mcp`, calls, sessions };
}
