import { limits } from "@/server/platform/limits";
import type { JsonObject } from "@/server/platform/json";
import type { ToolDefinition } from "../provider";
import { effectOfMethod, type AccessPolicy } from "./access-policy";

/** The generic tool's arguments, once its schema has passed them. */
export interface PlainRequest {
  method: string;
  path: string;
  query?: JsonObject;
  body?: JsonObject[string];
  headers?: JsonObject;
}

const sourceName = "request";

/** A plain API's other tools are promoted ones. */
export const isRequestTool = (tool: Pick<ToolDefinition, "sourceName">) => tool.sourceName === sourceName;

export function requestTool({ methods, path_prefixes }: AccessPolicy): ToolDefinition {
  const paths = path_prefixes.includes("/") ? "any path" : `paths under ${path_prefixes.join(", ")}`;
  return {
    sourceName,
    description:
      `Send an HTTP request to this service's API. Its access policy allows ${methods.join(", ")} on ${paths}. ` +
      "The credential is added for you. Prefer a named tool where one fits.",
    effect: methods.some((method) => effectOfMethod(method) === "write") ? "write" : "read",
    inputSchema: {
      type: "object",
      properties: {
        method: { type: "string", enum: methods },
        path: {
          type: "string",
          maxLength: limits.requestPathCharacters,
          description: `After the API's base URL, with no query. Allowed: ${paths}.`,
        },
        query: { type: "object", description: "A list repeats its name; an object is sent as name[key]." },
        body: { description: "Sent as JSON, unless `headers` names a form's or a text's Content-Type." },
        headers: { type: "object", additionalProperties: { type: ["string", "number", "boolean"] } },
      },
      required: ["method", "path"],
      additionalProperties: false,
    },
    binding: {},
  };
}
