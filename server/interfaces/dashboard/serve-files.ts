import type { IncomingMessage, ServerResponse } from "node:http";
import type { Core } from "@/server/core/core";
import { Download } from "@/server/core/operations/files";
import { requestLimitOf, runOperation } from "@/server/core/operations/run-operation";
import { ToolgateError } from "@/server/platform/errors";
import { originOf, readWithSender } from "../http/identify";
import { throttle } from "../http/throttles";
import { readInput } from "../rest/read-input";
import { restPrefix } from "../http/paths";
import { requireRoute } from "../rest/routes";
import { sendOutcome } from "../rest/send-outcome";
import { findSession, signedOut } from "./session-cookie";

export const filesPrefix = "/api/files";

/** tRPC carries only JSON, so a signed-in person reaches the operations on files here, by their REST routes. */
export async function serveFiles(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
  query: string,
): Promise<void> {
  const match = requireRoute(request, restPrefix + path.slice(filesPrefix.length));
  const { operation } = match.route;
  if (!operation.takesFile && !operation.givesFile) throw new ToolgateError("NOT_FOUND", `${path} carries no file.`);
  const authenticate = async () => {
    const { caller } = await findSession(core, request.headers.cookie);
    if (caller) return caller;
    throttle("signed-out requests", request);
    throw signedOut();
  };
  const { sender, body } = await readWithSender(request, authenticate, (caller) => requestLimitOf(caller, operation));
  const input = readInput(match, request, query, body);
  const outcome = await runOperation(core, sender, originOf(request, "dashboard"), operation, input);
  await sendOutcome(response, outcome.body instanceof Download ? { ...outcome, body: inert(outcome.body) } : outcome);
}

/** Pages may load scripts and styles from this origin, and a user's file must not pass for one. */
function inert(file: Download): Download {
  return /script|css/i.test(file.mediaType) ? new Download(file.fileName, "text/plain", file.content) : file;
}
