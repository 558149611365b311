import type { IncomingMessage } from "node:http";
import { Upload } from "@/server/core/operations/files";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { parseBody } from "../http/messages";
import type { Route, RouteMatch } from "./routes";

type Field = [name: string, value: Json];

export function readInput(
  { route, pathParameters }: RouteMatch,
  { headers }: IncomingMessage,
  query: string,
  body: Buffer,
): object {
  const inAddress = fromPath(route, pathParameters).concat(query ? fromQuery(route, query) : []);
  if (!route.operation.takesFile) return addFields(fromBody(body), inAddress);
  const [mediaType = ""] = (headers["content-type"] ?? "").toLowerCase().split(";");
  return { file: new Upload(mediaType.trim(), body), ...addFields({}, inAddress) };
}

/** Any field may come in any part, so none is ignored for being in the wrong one. */
function addFields(input: JsonObject, fields: Field[]): JsonObject {
  for (const [name, value] of fields) {
    if (Object.hasOwn(input, name) && input[name] !== value)
      throw invalidArgument(name, "is given twice, with different values");
    // Assigning it would set the prototype.
    if (name === "__proto__") Object.defineProperty(input, name, { value, enumerable: true });
    else input[name] = value;
  }
  return input;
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

function fromPath(route: Route, parameters: RouteMatch["pathParameters"]): Field[] {
  return Object.keys(parameters).map((name) => [name, fromText(parameters[name] ?? "", typeOf(route, name))]);
}

function fromQuery(route: Route, query: string): Field[] {
  const parameters = new URLSearchParams(query);
  return [...new Set(parameters.keys())].map((name): Field => {
    const type = typeOf(route, name);
    const texts = parameters.getAll(name);
    if (type === "array") return [name, texts];
    if (new Set(texts).size > 1) throw invalidArgument(name, "is given twice, with different values");
    return [name, fromText(texts[0] ?? "", type)];
  });
}

/** Text that doesn't fit its type is left as it is, for the operation's own check to name. */
function fromText(text: string, type: unknown): Json {
  const word = text.trim().toLowerCase();
  if (type === "boolean" && (word === "true" || word === "false")) return word === "true";
  return (type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : text;
}
