import type { IncomingMessage, ServerResponse } from "node:http";
import type { Core } from "@/server/core/core";
import { requestLimitOf, runOperation } from "@/server/core/operations/run-operation";
import { ToolgateError } from "@/server/platform/errors";
import { originOf, readWithSender } from "../http/identify";
import { readInput } from "../rest/read-input";
import { requireRoute, restPrefix } from "../rest/routes";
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
    if (!caller) throw signedOut();
    return caller;
  };
  const { sender, body } = await readWithSender(request, authenticate, (caller) => requestLimitOf(caller, operation));
  const input = readInput(match, request, query, body);
  await sendOutcome(response, await runOperation(core, sender, originOf(request, "dashboard"), operation, input));
}
