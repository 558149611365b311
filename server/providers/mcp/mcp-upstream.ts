import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { readPayload } from "../payload";
import type { Attachment, ToolOutput, Upstream, UpstreamTarget } from "../provider";
import { McpClient } from "./mcp-client";
import { routingHeaders, type HeaderArgument } from "./routing-headers";

export interface McpBinding {
  name: string;
  headerArguments: HeaderArgument[];
}

export function mcpUpstream(target: UpstreamTarget): Upstream {
  const client = new McpClient(target);
  return {
    async call(tool, args, deadline) {
      const { name, headerArguments } = tool.binding as McpBinding;
      const routing = () => routingHeaders(name, headerArguments, args);
      return toOutput(await client.request("tools/call", { name, arguments: args }, deadline, routing));
    },
    close: () => client.close(),
  };
}

function toOutput({ content, structuredContent, isError, resultType }: JsonObject): ToolOutput {
  if (resultType !== undefined && resultType !== "complete") {
    throw new ToolgateError(
      "UPSTREAM_ERROR",
      "The tool asks for more input in mid-call, which Toolgate can't pass on.",
    );
  }
  const texts: string[] = [];
  const attachments: Attachment[] = [];
  for (const block of Array.isArray(content) ? content.filter(isJsonObject) : []) {
    if (block.type === "text" && typeof block.text === "string") texts.push(block.text);
    else attachments.push({ type: "unknown", ...block });
  }
  if (isError === true) {
    const details = { upstream_body: structuredContent, attachments: attachments.length > 0 ? attachments : undefined };
    throw new ToolgateError("UPSTREAM_ERROR", texts.join("\n") || "The tool failed and gave no text.", details);
  }
  const result = structuredContent ?? payloadOf(texts);
  return attachments.length > 0 ? { result, attachments } : { result };
}

function payloadOf(texts: string[]): Json {
  const payloads = texts.map(readPayload);
  return payloads.length > 1 ? payloads : (payloads[0] ?? null);
}
