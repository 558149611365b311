import type { IncomingMessage, ServerResponse } from "node:http";
import { configurationJsonSchema, schemaPath } from "@/server/core/configuration/file-schema";
import type { Core } from "@/server/core/core";
import { requestLimitOf, runOperation } from "@/server/core/operations/run-operation";
import { authenticateKey, isStale, originOf } from "../http/identify";
import { liftDocument, mayHoldLargeDocument } from "../http/lift-document";
import { readBody, sendJson } from "../http/messages";
import { throttle } from "../http/throttles";
import { scopeChallenge } from "../oauth/challenge";
import { openApiDocument } from "./openapi-document";
import { readInput } from "./read-input";
import { documentPath, requireRoute } from "./routes";
import { sendOutcome } from "./send-outcome";

/** Kept, since anyone may ask for them and they are costly to make. */
const documents = new Map<string, object>();

export async function serveRest(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
  query: string,
): Promise<void> {
  if ((path === documentPath || path === schemaPath) && request.method === "GET") {
    throttle("requests for public documents", request);
    if (!documents.has(path))
      documents.set(path, path === documentPath ? openApiDocument(core.publicUrl) : configurationJsonSchema());
    sendJson(response, 200, documents.get(path));
    return;
  }
  const { mark } = core.tenants;
  let caller = await authenticateKey(core, request);
  const match = requireRoute(request, path);
  const { operation } = match.route;
  const sent = await readBody(request, requestLimitOf(caller, operation));
  const lifted = mayHoldLargeDocument(operation, sent) && (await liftDocument({ body: sent, isQuoted: false }));
  if (isStale(core, caller, mark)) caller = await authenticateKey(core, request);
  const input = readInput(match, request, query, lifted ? lifted.body : sent);
  if (lifted && lifted.spec) Object.assign(input, { spec: lifted.spec });
  const outcome = await runOperation(core, caller, originOf(request, "rest"), operation, input);
  return sendOutcome(response, outcome, outcome.error && scopeChallenge(core, request, caller, operation.scope));
}
