import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import { parseInput } from "@/server/platform/parse-input";
import { withDetails } from "../mcp/connection";
import type { ImportedTools, ToolOutput, Upstream, UpstreamTarget } from "../provider";
import { Api, placeholdersIn, type RequestParts, type Route, type Settings } from "./api";
import type { BuiltinTool, Provider } from "./define-provider";
import { applyShape } from "./shape";

export function toolsOf({ displayName, tools }: Provider): ImportedTools {
  const definitions = tools.map(({ action, description, effect, input }) => {
    const inputSchema = jsonSchemaOf(input, "input") as JsonObject;
    return { sourceName: action, description, effect, inputSchema, binding: {} };
  });
  return { title: displayName, tools: definitions, warnings: [] };
}

export function findTool(provider: Provider, action: string): BuiltinTool | undefined {
  return [...provider.tools, provider.probe.unlisted].find((tool) => tool?.action === action);
}

/** The one engine that runs every built-in service. `chosen` are the settings that differ from the defaults. */
export function builtinUpstream(provider: Provider, target: UpstreamTarget, chosen: Settings): Upstream {
  const defaults = Object.entries(provider.settings ?? {}).map(([name, setting]) => [name, setting.default] as const);
  const { headers, diagnose } = provider;
  const link = { target, headers, diagnose, settings: { ...Object.fromEntries(defaults), ...chosen } };
  return {
    listTools: () => Promise.resolve(toolsOf(provider)),

    async call({ sourceName }, sent, deadline) {
      const tool = findTool(provider, sourceName);
      if (!tool) throw new ToolgateError("TOOL_NOT_FOUND", "This release no longer has that tool.", { sent: false });
      const args = parseArguments(tool, sent);
      const api = new Api(link, args, deadline);
      try {
        return await runTool(provider, tool, api, args);
      } catch (error) {
        const isHalfDone = tool.effect === "write" && api.hasWritten && error instanceof ToolgateError;
        throw isHalfDone ? withDetails(error, { sent: true }) : error;
      }
    },
  };
}

/** Fills in the defaults, and applies the checks that a JSON Schema can't state. */
function parseArguments(tool: BuiltinTool, sent: JsonObject): JsonObject {
  try {
    return parseInput(tool.input, sent) as JsonObject;
  } catch (error) {
    throw error instanceof ToolgateError ? withDetails(error, { sent: false }) : error;
  }
}

async function runTool(provider: Provider, tool: BuiltinTool, api: Api, args: JsonObject): Promise<ToolOutput> {
  if ("run" in tool) return tool.run(api, args);
  const parts = tool.send?.(args, api.settings) ?? placeArguments(provider, tool.request, args);
  const { body, headers, bytes } = await api.send(tool.request, parts);
  // A proxy's page would otherwise read as an empty result.
  if (bytes.length > 0 && !/json/i.test(String(headers["content-type"]))) {
    const message = `${provider.displayName} answered with something that is not JSON. Check the service's address.`;
    throw new ToolgateError("UPSTREAM_ERROR", message, { sent: true });
  }
  return { result: applyShape(body, tool.result, { args, headers }) ?? null };
}

function placeArguments({ bodyFormat = "json" }: Provider, route: Route, args: JsonObject): RequestParts {
  const inPath = placeholdersIn(route);
  const rest = Object.fromEntries(Object.entries(args).filter(([name]) => !inPath.includes(name)));
  if (/^(GET|DELETE) /.test(route)) return { query: rest as RequestParts["query"] };
  return Object.keys(rest).length > 0 ? { [bodyFormat]: rest } : {};
}
