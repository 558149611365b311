import { ProtocolError, type CallToolResult, type InputRequiredResult } from "@modelcontextprotocol/server";
import { z } from "zod";
import { askingAhead } from "@/server/core/consent/ask-ahead";
import type { Prompting, Ticket } from "@/server/core/consent/prompting";
import type { Core } from "@/server/core/core";
import { batchExecuteTools } from "@/server/core/execution/batch-execute-tools";
import type { Caller } from "@/server/core/identity/caller";
import type { Operation, Origin } from "@/server/core/operations/operation";
import { runOperation } from "@/server/core/operations/run-operation";
import { isJsonObject } from "@/server/platform/json";
import { currentRevision, metaKeys, rpcErrorCodes } from "@/server/platform/mcp-protocol";
import { toToolResult } from "./tool-result";

/** What a client adds when it repeats a call with its user's answers. */
export interface Retry {
  requestState?: string;
  inputResponses?: Record<string, unknown>;
}

export type CallAnswer = CallToolResult | InputRequiredResult;

const response = z.object({ action: z.enum(["accept", "decline", "cancel"]) });
const questionKey = (index: number) => `confirm_${index + 1}`;
const bindingOf = ({ member, key }: Caller) => `elicitation ${member.id} ${key?.id}`;

/** A client that names no mode takes forms. */
function takesForms(meta: Record<string, unknown> | undefined): boolean {
  if (meta?.[metaKeys.protocolVersion] !== currentRevision) return false;
  const capabilities = meta[metaKeys.clientCapabilities];
  const modes = isJsonObject(capabilities) && capabilities.elicitation;
  return isJsonObject(modes) && ("form" in modes || !("url" in modes));
}

function ticketsIn({ keyring }: Core, caller: Caller, retry: Retry | undefined): Ticket[] {
  if (!retry?.requestState) return [];
  try {
    return JSON.parse(keyring.open(retry.requestState, bindingOf(caller))) as Ticket[];
  } catch {
    const message =
      "That requestState was altered, or is another caller's. Nothing ran. Send the call again without it.";
    throw new ProtocolError(rpcErrorCodes.invalidParams, message);
  }
}

function answersTo(tickets: Ticket[], retry: Retry | undefined): Prompting["answers"] {
  return tickets.flatMap((ticket, index) => {
    const { data } = response.safeParse(retry?.inputResponses?.[questionKey(index)]);
    return data ? { ...ticket, ...data } : [];
  });
}

/** Runs an operation. Where the client can ask its user, a confirmation becomes `input_required`. */
export async function answerCall(
  core: Core,
  caller: Caller,
  origin: Origin,
  operation: Operation,
  input: unknown,
  meta?: Record<string, unknown>,
  retry?: Retry,
): Promise<CallAnswer> {
  if (!takesForms(meta))
    return toToolResult(await runOperation(core, caller, origin, operation, input), origin.toolPrefix);

  const asked = ticketsIn(core, caller, retry);
  const prompting: Prompting = { asked, answers: answersTo(asked, retry), questions: [] };
  const isBatch = operation.name === batchExecuteTools.name;
  origin.prompting = prompting;
  const outcome = await runOperation(core, caller, origin, isBatch ? askingAhead : operation, input);
  const { questions, onlyAsks } = prompting;
  // A batch that has run some entries must not be sent again.
  if (questions.length === 0 || (isBatch && !onlyAsks)) return toToolResult(outcome, origin.toolPrefix);

  const tickets = questions.map(({ callDigest, token }): Ticket => ({ callDigest, token }));
  const requests = questions.map(({ message }, index) => {
    const params = { mode: "form", message, requestedSchema: { type: "object", properties: {} } } as const;
    return [questionKey(index), { method: "elicitation/create", params }] as const;
  });
  return {
    resultType: "input_required",
    inputRequests: Object.fromEntries(requests),
    requestState: core.keyring.seal(JSON.stringify(tickets), bindingOf(caller)),
  };
}
