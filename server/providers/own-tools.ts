import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { ToolgateError, withDetails } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { parseInput } from "@/server/platform/parse-input";
import type { ToolDefinition } from "./provider";

/** A tool whose code comes with Toolgate: a built-in service's or a connector's. */
interface OwnTool {
  input: z.ZodObject;
}

/** This release's tool, if it can stand for the definition that an admin approved. */
export function requireCurrent<Tool extends OwnTool>(tool: Tool | undefined, approved: ToolDefinition): Tool {
  const { properties } = approved.inputSchema;
  if (!tool) throw new ToolgateError("TOOL_NOT_FOUND", "This release no longer has that tool.", { sent: false });
  // Only this release's code can run, and whatever took the argument's place would be free of its rules.
  const lost = Object.keys(isJsonObject(properties) ? properties : {}).find((name) => !(name in tool.input.shape));
  if (lost === undefined) return tool;
  const message = `This release dropped the tool's argument \`${lost}\`. It can't run until an admin accepts that change, under the service's Changes.`;
  throw new ToolgateError("CONFLICT", message, { sent: false }, { fault: "gateway" });
}

const trimText = (value: Json) => (typeof value === "string" ? value.trim() : value);

/** Drops the spaces that the tool would drop, so that rules judge what is sent. */
export function trimArguments({ input }: OwnTool, args: JsonObject): JsonObject {
  const entries = Object.entries(args).map(([name, value]) => {
    const trimmed = Array.isArray(value) ? value.map(trimText) : trimText(value);
    if (!Object.hasOwn(input.shape, name) || isDeepStrictEqual(trimmed, value)) return [name, value] as const;
    const [given, bare] = [value, trimmed].map((one) => (input.shape[name] as z.ZodType).safeParse(one).data);
    return [name, given !== undefined && isDeepStrictEqual(given, bare) ? trimmed : value] as const;
  });
  return Object.fromEntries(entries);
}

/** Fills in the defaults, and applies the checks that a JSON Schema can't state. */
export function parseArguments(tool: OwnTool, sent: JsonObject): JsonObject {
  try {
    return parseInput(tool.input, sent) as JsonObject;
  } catch (error) {
    throw error instanceof ToolgateError ? withDetails(error, { sent: false }) : error;
  }
}
