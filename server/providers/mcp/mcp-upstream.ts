import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject } from "@/server/platform/json";
import { rpcErrorCodes } from "@/server/platform/mcp-protocol";
import type { Upstream, UpstreamEvents, UpstreamTarget } from "../provider";
import { paymentKey, receiptInResponse, type PayingDeadline } from "../x402/tender";
import { httpTransport } from "./http/http-transport";
import { importMcp } from "./import-mcp";
import { McpClient, type Transport } from "./mcp-client";
import { routingHeaders, type McpBinding } from "./routing-headers";
import { resultOf, UnreadResponse } from "./rpc-response";
import type { Program } from "./stdio/server-process";
import { StdioTransport } from "./stdio/stdio-transport";
import { toOutput } from "./tool-output";

export const mcpUpstream = (target: UpstreamTarget, events?: UpstreamEvents) =>
  upstreamOver(httpTransport(target), events);

export const stdioUpstream = (program: Program, events?: UpstreamEvents) =>
  upstreamOver(new StdioTransport(program), events);

function upstreamOver(transport: Transport, events?: UpstreamEvents): Upstream {
  const client = new McpClient(transport, events);
  return {
    async call(tool, args, deadline: PayingDeadline, onProgress) {
      const { name, headerArguments } = tool.binding as McpBinding;
      const routing = () => routingHeaders(name, headerArguments, args);
      try {
        const params = { name, arguments: args };
        const { tender } = deadline;
        const meta = tender?.payload && { [paymentKey]: tender.payload };
        const response = await client.request("tools/call", params, deadline, { routing, onProgress, meta });
        if (tender) tender.receipt ??= receiptInResponse(response);
        if (!(response instanceof UnreadResponse)) return toOutput(resultOf(response, params), args);
        return { result: null, unread: { format: { kind: "mcp", params }, chunks: response.chunks } };
      } catch (error) {
        if (error instanceof ToolgateError && showsStaleList(error)) events?.onListChanged();
        throw error;
      }
    },
    listTools: () => importMcp(client),
    close: () => client.close(),
  };
}

// The code for an unknown tool is also the one for bad arguments, and the SDKs answer it as a failed result.
const unknownTool = /unknown tool|no such tool|\btool \S* ?(not found|disabled)/i;

function showsStaleList({ message, details }: ToolgateError): boolean {
  const { upstream_error, upstream_body } = details;
  const refusal = upstream_error ?? (isJsonObject(upstream_body) ? upstream_body.error : undefined);
  if (!isJsonObject(refusal)) return unknownTool.test(message.slice(0, 500));
  if (refusal.code === rpcErrorCodes.headerMismatch) return true;
  return typeof refusal.message === "string" && unknownTool.test(refusal.message.slice(0, 500));
}
