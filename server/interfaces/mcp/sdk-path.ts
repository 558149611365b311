import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer, ProtocolError } from "@modelcontextprotocol/server";
import type { Json, JsonObject } from "@/server/platform/json";
import { rpcErrorCodes } from "@/server/platform/mcp-protocol";
import { shorten } from "@/server/platform/text";
import { implementation } from "@/server/platform/version";
import { instructions } from "../guide/instructions";
import type { McpExchange } from "./exchange";
import { relayProgress } from "./progress";
import { serveResources } from "./resources";
import { serveSkillsExtension } from "./skills-extension";
import { listTools, withPrefix } from "./tool-list";

/** Every message but a plain call. Nothing outlives the request, so any replica can answer the next. */
export async function serveWithSdk(
  exchange: McpExchange,
  request: IncomingMessage,
  response: ServerResponse,
  message: Json,
): Promise<void> {
  const { core, caller, view, exposed } = exchange;
  const handler = createMcpHandler(({ era }) => {
    // The low-level server, since operations check their own input and describe their own tools.
    const { server } = new McpServer(implementation, { instructions: withPrefix(instructions, view.prefix) });
    server.registerCapabilities({ tools: {} });
    server.setRequestHandler("tools/list", async ({ params }) => {
      const page = await exposed?.listPage(core, params?.cursor);
      return { ...page, tools: [...(params?.cursor ? [] : listTools(caller, view)), ...(page?.tools ?? [])] };
    });
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
      const found = exchange.findCall(params.name, (params.arguments ?? {}) as JsonObject);
      if (!found) {
        const advice = `A service's tool is run through ${view.prefix}execute_tool.`;
        throw new ProtocolError(rpcErrorCodes.invalidParams, `Unknown tool: ${shorten(params.name, 256)}. ${advice}`);
      }
      // Before the current revision, hanging up does not cancel.
      return exchange.callTool(
        found.operation,
        found.input,
        { ...params._meta, ...mcpReq.envelope },
        era === "modern" ? mcpReq.signal : undefined,
        relayProgress(params._meta?.progressToken, response, (notification) => {
          mcpReq.notify(notification).catch(() => undefined);
        }),
        { requestState: mcpReq.requestState<string>(), inputResponses: mcpReq.inputResponses },
      );
    });
    serveResources(server, exchange);
    serveSkillsExtension(server, exchange);
    return server;
  });
  await toNodeHandler(handler)(request, response, message);
}
