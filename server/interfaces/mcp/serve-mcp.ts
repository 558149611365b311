import type { IncomingMessage, ServerResponse } from "node:http";
import type { Core } from "@/server/core/core";
import type { Operation } from "@/server/core/operations/operation";
import { runOperation } from "@/server/core/operations/run-operation";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { isJsonObject, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { metaKeys, rpcErrorCodes } from "@/server/platform/mcp-protocol";
import type { CancelSignal } from "@/server/platform/outbound/cancellation";
import { implementation } from "@/server/platform/version";
import type { OnProgress } from "@/server/providers/provider";
import { authenticateKey, hangUpOf, isStale, originOf, traceParentIn } from "../http/identify";
import { methodNotAllowed, parseBody, readBody, sendFailure, sendJson } from "../http/messages";
import { scopeChallenge } from "../oauth/challenge";
import { answerCall, type Retry } from "./answer-call";
import { prepareCancelling, rpcNameOf } from "./cancel-notice";
import { runnerFor, type McpExchange } from "./exchange";
import { ExposedTools } from "./expose/exposed-tools";
import { asPlainCall, clientNamedIn } from "./plain-call";
import { relayProgress, sendEvent } from "./progress";
import { serveWithSdk } from "./sdk-path";
import { findTool, parseToolView } from "./tool-list";

// The message, its params, and execute_tool's own arguments.
const envelopeDepth = 3;
const currentResultFields = { resultType: "complete", _meta: { [metaKeys.serverInfo]: implementation } };

export async function serveMcp(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  query: string,
): Promise<void> {
  const { mark } = core.tenants;
  let caller = await authenticateKey(core, request);
  if (request.method !== "POST") throw methodNotAllowed(request, ["POST"]);
  const view = parseToolView(query);
  const body = await readBody(request, limits.requestBytes);
  if (isStale(core, caller, mark)) caller = await authenticateKey(core, request);
  let message: Json;
  try {
    message = parseBody(body, envelopeDepth);
  } catch (error) {
    if (!(error instanceof ToolgateError) || error.code !== "INVALID_ARGUMENTS") throw error;
    sendJson(response, 400, {
      jsonrpc: "2.0",
      id: null,
      error: { code: rpcErrorCodes.parseError, message: error.message },
    });
    return;
  }

  const callTool = async (
    operation: Operation,
    args: unknown,
    meta?: Record<string, unknown>,
    hangUp?: CancelSignal,
    onProgress?: OnProgress,
    retry?: Retry,
  ) => {
    const { rpcRequests } = core.calls;
    const name = !hangUp && isJsonObject(message) && rpcNameOf(caller, request, message.id);
    const named = name ? rpcRequests.begin(name) : undefined;
    const origin = originOf(request, "mcp");
    origin.client = clientNamedIn(meta) ?? origin.client;
    if (meta) origin.traceParent = traceParentIn(meta) ?? origin.traceParent;
    origin.signal = hangUp ?? named;
    origin.onProgress = onProgress;
    if (view.prefix) origin.toolPrefix = view.prefix;
    const answer = await answerCall(core, caller, origin, operation, args, meta, retry);
    if (named) rpcRequests.end(named);
    return answer;
  };

  const exposed =
    view.exposed.length > 0
      ? new ExposedTools(await core.catalogs.of(caller.organization.id), caller, view)
      : undefined;
  const findCall: McpExchange["findCall"] = (name, args) => {
    const operation = findTool(view, name);
    return operation ? { operation, input: args } : exposed?.findCall(name, args);
  };

  // The SDK builds a server for each request, which costs several times as much as the call itself.
  const call = asPlainCall(request.headers, message);
  const found = call && findCall(call.name, call.args);
  const wanted = caller.key?.isToken && (found ?? callIn(message, findCall));
  const stepUp = wanted && scopeChallenge(core, request, caller, wanted.operation.scope);
  if (stepUp) {
    // An app can ask its user for more, but only an HTTP refusal makes it. The call is run to be refused and recorded.
    const { body, error } = await runOperation(core, caller, originOf(request, "mcp"), wanted.operation, wanted.input);
    sendFailure(response, error as ErrorBody, body, stepUp);
    return;
  }
  if (!call || !found) {
    // A call to a service that was taken away since it was listed gets the pipeline's refusal.
    if (!isJsonObject(message) || message.method !== "tools/call") exposed?.requireListable();
    await prepareCancelling(core, caller, request, response, message);
    const run = runnerFor(core, caller, originOf(request, "mcp"));
    return serveWithSdk({ core, caller, view, exposed, findCall, callTool, run }, request, response, message);
  }

  const result = await callTool(
    found.operation,
    found.input,
    call.meta,
    call.isCurrentRevision ? hangUpOf(request.socket) : undefined,
    relayProgress(call.meta.progressToken, response, (notification) => sendEvent(response, notification)),
  );
  const reply = {
    jsonrpc: "2.0",
    id: call.id,
    result: call.isCurrentRevision ? { ...currentResultFields, ...result } : result,
  };
  if (response.headersSent) sendEvent(response, reply).end();
  else sendJson(response, 200, reply);
}

/** The call in a message that is left to the SDK, if it is one. */
function callIn(message: Json, findCall: McpExchange["findCall"]) {
  const params = isJsonObject(message) && message.method === "tools/call" && message.params;
  if (!isJsonObject(params) || typeof params.name !== "string") return undefined;
  return findCall(params.name, isJsonObject(params.arguments) ? params.arguments : {});
}
