import type { IncomingMessage } from "node:http";
import { Upload } from "@/server/core/operations/files";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { parseBody } from "../http/messages";
import type { Route, RouteMatch } from "./routes";

export function readInput(
  { route, pathParameters }: RouteMatch,
  { headers }: IncomingMessage,
  query: string,
  body: Buffer,
): object {
  const inAddress = [fromPath(route, pathParameters), fromQuery(route, query)];
  if (!route.operation.takesFile) return mergeInput([...inAddress, fromBody(body)]);
  const [mediaType = ""] = (headers["content-type"] ?? "").toLowerCase().split(";");
  return { file: new Upload(mediaType.trim(), body), ...mergeInput(inAddress) };
}

/** Any field may come in any part, so none is ignored for being in the wrong one. */
function mergeInput(parts: JsonObject[]): JsonObject {
  const merged = new Map<string, Json>();
  for (const [name, value] of parts.flatMap((part) => Object.entries(part))) {
    if (merged.has(name) && merged.get(name) !== value)
      throw invalidArgument(name, "is given twice, with different values");
    merged.set(name, value);
  }
  return Object.fromEntries(merged);
}

function fromBody(body: Buffer): JsonObject {
  const value = body.length === 0 ? {} : parseBody(body, 1);
  if (!isJsonObject(value)) throw invalidArgument("", "must be a JSON object");
  return value;
}

function typeOf({ inputSchema }: Route, name: string): unknown {
  const schema = inputSchema.properties?.[name];
  return typeof schema === "object" ? schema.type : undefined;
}

function fromPath(route: Route, parameters: RouteMatch["pathParameters"]): JsonObject {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, text = ""]) => [name, fromText(text, typeOf(route, name))]),
  );
}

function fromQuery(route: Route, query: string): JsonObject {
  const parameters = new URLSearchParams(query);
  const entries = [...new Set(parameters.keys())].map((name): [string, Json] => {
    const type = typeOf(route, name);
    const texts = parameters.getAll(name);
    if (type === "array") return [name, texts];
    if (new Set(texts).size > 1) throw invalidArgument(name, "is given twice, with different values");
    return [name, fromText(texts[0] ?? "", type)];
  });
  return Object.fromEntries(entries);
}

/** Text that doesn't fit its type is left as it is, for the operation's own check to name. */
function fromText(text: string, type: unknown): Json {
  const word = text.trim().toLowerCase();
  if (type === "boolean" && (word === "true" || word === "false")) return word === "true";
  return (type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : text;
}
