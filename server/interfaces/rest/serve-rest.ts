import type { IncomingMessage, ServerResponse } from "node:http";
import type { Core } from "@/server/core/core";
import { requestLimitOf, runOperation } from "@/server/core/operations/run-operation";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { authenticateKey, isStale, originOf } from "../http/identify";
import { liftDocument, mayHoldLargeDocument } from "../http/lift-document";
import { methodNotAllowed, parseBody, readBody, sendFailure, sendJson } from "../http/messages";
import { openApiDocument } from "./openapi-document";
import { findRoute, methodsAt, restPrefix, type Route } from "./routes";

const documentPath = `${restPrefix}/openapi.json`;

export async function serveRest(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
  query: string,
): Promise<void> {
  if (path === documentPath && request.method === "GET") {
    sendJson(response, 200, openApiDocument(core.publicUrl));
    return;
  }
  const { mark } = core.tenants;
  let caller = await authenticateKey(core, request);
  const match = findRoute(request.method ?? "", path);
  if (!match) {
    const allowed = methodsAt(path);
    if (allowed.length > 0) throw methodNotAllowed(request, allowed);
    throw new ToolgateError("NOT_FOUND", `There is no route ${path}. ${documentPath} lists them.`);
  }
  const { route, pathParameters } = match;
  const sent = await readBody(request, requestLimitOf(caller, route.operation));
  const lifted = mayHoldLargeDocument(route.operation, sent) && (await liftDocument({ body: sent, isQuoted: false }));
  if (isStale(core, caller, mark)) caller = await authenticateKey(core, request);
  const input = mergeInput([
    pathParameters as JsonObject,
    fromQuery(route, query),
    fromBody(lifted ? lifted.body : sent),
  ]);
  if (lifted && lifted.spec) Object.assign(input, { spec: lifted.spec });
  const outcome = await runOperation(core, caller, originOf(request, "rest"), route.operation, input);
  if (outcome.error) sendFailure(response, outcome.error, outcome.body);
  else sendJson(response, 200, outcome.body);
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

function fromQuery({ inputSchema }: Route, query: string): JsonObject {
  const parameters = new URLSearchParams(query);
  const entries = [...new Set(parameters.keys())].map((name): [string, Json] => {
    const schema = inputSchema.properties?.[name];
    const type = typeof schema === "object" ? schema.type : undefined;
    const texts = parameters.getAll(name);
    if (type === "array") return [name, texts];
    if (new Set(texts).size > 1) throw invalidArgument(name, "is given twice, with different values");
    return [name, fromQueryText(texts[0] ?? "", type)];
  });
  return Object.fromEntries(entries);
}

/** Text that doesn't fit its type is left as it is, for the operation's own check to name. */
function fromQueryText(text: string, type: unknown): Json {
  const word = text.trim().toLowerCase();
  if (type === "boolean" && (word === "true" || word === "false")) return word === "true";
  return (type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : text;
}
