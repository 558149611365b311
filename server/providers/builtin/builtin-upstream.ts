import { ToolgateError, withDetails } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import type { Ask } from "../ai/chat";
import { parseArguments, requireCurrent, trimArguments } from "../own-tools";
import type { ImportedTools, ToolDefinition, ToolOutput, Upstream, UpstreamTarget } from "../provider";
import { Api, jsonOf, placeholdersIn, type RequestParts, type Route, type Settings } from "./api";
import type { BuiltinTool, Provider } from "./define-provider";
import { applyShape } from "./shape";

export function toolsOf({ displayName, tools }: Provider): ImportedTools {
  const definitions = tools.map(({ action, description, effect, input, timeoutSeconds }) => {
    const inputSchema = jsonSchemaOf(input, "input") as JsonObject;
    return { sourceName: action, description, effect, inputSchema, binding: { timeoutSeconds } };
  });
  return { title: displayName, tools: definitions, warnings: [] };
}

export function findTool(provider: Provider, action: string): BuiltinTool | undefined {
  return [...provider.tools, provider.probe.unlisted].find((tool) => tool?.action === action);
}

/** The one engine that runs every built-in service. `chosen` are the settings that differ from the defaults. */
export function builtinUpstream(provider: Provider, target: UpstreamTarget, chosen: Settings): Upstream {
  const defaults = Object.entries(provider.settings ?? {}).map(([name, setting]) => [name, setting.default] as const);
  const settings = { ...Object.fromEntries(defaults), ...chosen };
  const { headers, diagnose } = provider;
  const link = { target, settings, diagnose, headers: typeof headers === "function" ? headers(settings) : headers };
  return {
    listTools: () => Promise.resolve(toolsOf(provider)),

    tidy: (approved, args) => trimArguments(requireTool(provider, approved), args),

    // So that nobody is asked to confirm a call that would be refused.
    admit: (approved, args) => void parseArguments(requireTool(provider, approved), args),

    async call(approved, sent, deadline) {
      const tool = requireTool(provider, approved);
      const args = parseArguments(tool, sent);
      const api = new Api(link, args, deadline);
      try {
        return await runTool(provider, tool, api, args);
      } catch (error) {
        throw error instanceof ToolgateError ? explain(error, tool, api) : error;
      }
    },
  };
}

/** For a tool that has a `prompt`. The core holds the model. */
export async function runOnModel(provider: Provider, approved: ToolDefinition, sent: JsonObject, ask: Ask) {
  const tool = requireTool(provider, approved);
  if (!("prompt" in tool)) throw new Error(`${tool.action} asks no model.`);
  return { result: await tool.prompt(ask, parseArguments(tool, sent)) };
}

const requireTool = (provider: Provider, approved: ToolDefinition) =>
  requireCurrent(findTool(provider, approved.sourceName), approved);

async function runTool(provider: Provider, tool: BuiltinTool, api: Api, args: JsonObject): Promise<ToolOutput> {
  if ("prompt" in tool) throw new Error(`${tool.action} needs a model.`);
  if ("run" in tool) return tool.run(api, args);
  const parts = tool.send?.(args, api.settings) ?? placeArguments(provider, tool.request, args);
  const reply = await api.send(tool.request, parts);
  return { result: applyShape(jsonOf(reply), tool.result, { args, headers: reply.headers }) ?? null };
}

/** Adds what only the tool knows: that it is half done, and which scope it takes. */
function explain(error: ToolgateError, { effect, scopes }: BuiltinTool, api: Api): ToolgateError {
  const { reason, missing_scopes } = error.details;
  return withDetails(error, {
    ...(effect === "write" && api.hasWritten && { sent: true }),
    ...(reason === "missing_scope" && !missing_scopes && { missing_scopes: scopes?.slice(0, 1) }),
  });
}

function placeArguments({ bodyFormat = "json" }: Provider, route: Route, args: JsonObject): RequestParts {
  const inPath = placeholdersIn(route);
  const rest = Object.fromEntries(Object.entries(args).filter(([name]) => !inPath.includes(name)));
  if (/^(GET|DELETE) /.test(route)) return { query: rest as RequestParts["query"] };
  return Object.keys(rest).length > 0 ? { [bodyFormat]: rest } : {};
}
