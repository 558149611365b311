import { setImmediate as yieldToOthers } from "node:timers/promises";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { compileArgumentCheck } from "@/server/platform/json-schema/validator";
import { limits, megabyte } from "@/server/platform/limits";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import type { Declared, ImportedTools, ToolDefinition } from "../provider";
import type { McpClient } from "./mcp-client";
import { findHeaderArguments, type McpBinding } from "./routing-headers";
import { resultOf } from "./rpc-response";

export async function importMcp(client: McpClient): Promise<ImportedTools> {
  const tools = new Map<string, ToolDefinition>();
  const warnings: string[] = [];
  // A slow start has its own limit.
  const server = await client.connect();
  for (const listed of await listTools(client)) {
    const entry = isJsonObject(listed) ? listed : {};
    try {
      const tool = { ...toDefinition(entry), declared: declaredOf(entry, server) };
      if (tools.has(tool.sourceName)) throw new Error("the server lists that name twice");
      tools.set(tool.sourceName, tool);
    } catch (error) {
      warnings.push(`The tool ${stringifyJson(entry.name ?? "")} was left out: ${messageOf(error)}.`);
    }
    await yieldToOthers();
  }
  return { description: textIn(server.description), tools: [...tools.values()], warnings };
}

/** Every page or none. */
async function listTools(client: McpClient): Promise<Json[]> {
  const deadline = deadlineIn(limits.defaultTimeoutSeconds);
  const pages: Json[][] = [];
  const cursors = new Set<string>();
  let characters = 0;
  for (let params: JsonObject = {}; ;) {
    const { tools, nextCursor } = resultOf(await client.request("tools/list", params, deadline));
    if (!Array.isArray(tools)) throw new ToolgateError("UPSTREAM_ERROR", "The MCP server's tool list has no `tools`.");
    pages.push(tools);
    if ((characters += stringifyJson(tools).length) > limits.apiDescriptionBytes) {
      throw new ToolgateError(
        "TOO_LARGE",
        `The server's tool list is over ${limits.apiDescriptionBytes / megabyte} MB.`,
      );
    }
    // An empty string is a cursor too.
    if (typeof nextCursor !== "string") return pages.flat();
    if (cursors.has(nextCursor))
      throw new ToolgateError("UPSTREAM_ERROR", "The MCP server's tool list pages in a circle.");
    cursors.add(nextCursor);
    params = { cursor: nextCursor };
  }
}

const textIn = (value: Json | undefined) => (typeof value === "string" ? value : undefined);

/** MCP gives a tool no tags and no version. FastMCP puts them in `_meta`, under either name. */
function declaredOf({ outputSchema, _meta }: JsonObject, server: JsonObject): Declared {
  const { tags, version } = (isJsonObject(_meta) && [_meta.fastmcp, _meta._fastmcp].find(isJsonObject)) || {};
  return {
    tags: Array.isArray(tags) ? tags.filter((tag) => typeof tag === "string") : [],
    version: textIn(version) ?? textIn(server.version),
    outputSchema: isJsonObject(outputSchema) ? outputSchema : undefined,
  };
}

function toDefinition({ name, title, description, inputSchema, annotations }: JsonObject): ToolDefinition<McpBinding> {
  if (typeof name !== "string" || !name) throw new Error("it has no name");
  if (!isJsonObject(inputSchema)) throw new Error("it has no input schema");
  try {
    compileArgumentCheck(inputSchema);
  } catch (error) {
    throw new Error(`its input schema can't be used (${messageOf(error)})`, { cause: error });
  }
  return {
    sourceName: name,
    description: [description, title].find((text) => typeof text === "string") ?? "",
    effect: isJsonObject(annotations) && annotations.readOnlyHint === true ? "read" : "write",
    inputSchema,
    binding: { name, headerArguments: findHeaderArguments(inputSchema) },
  };
}
