import { messageOf, ToolgateError } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import type { CancelSignal } from "@/server/platform/outbound/cancellation";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { quoted, shorten, storableText } from "@/server/platform/text";
import type { ChatCall } from "@/server/providers/ai/chat";
import { keptOut, keptOutOfPrompts } from "../../ai/internal-tools";
import { aiLimits } from "../../ai/limits";
import { requireModel, whyNoModel } from "../../ai/model";
import type { CatalogTool } from "../../catalog/catalog";
import { catalogOf, mayUse } from "../../catalog/lookup";
import { takeConfirmFlag } from "../../consent/confirmation";
import { schemaShower } from "../../defaults/shown-schema";
import { aliasesIn, withRealNames } from "../../listed-schemas/aliases";
import type { OperationContext } from "../../operations/operation";
import { pausesOf, requireUnpaused } from "../../pauses/pauses";
import { redactText } from "../../redaction/redaction";
import { messagesOf, type Conversation, type ModelCall } from "./conversation";
import { describeTool, openingOf, systemPromptOf, type Brief } from "./prompt";
import { despiteThrottling } from "./throttling";

/** Servers that need no key are often given a word, such as their name, which a call may well hold. */
const shortestRealKey = 16;

export type Round = { conversation: Conversation } & ({ calls: ModelCall[] } | { output: string });

/** Asks the model once what to do next. It stores and runs nothing, and what it throws is the run's failure. */
export async function playRound(
  context: OperationContext,
  brief: Brief,
  before: Conversation,
  signal?: CancelSignal,
): Promise<Round> {
  const { core, caller } = context;
  if (before.rounds.length >= aiLimits.rounds) throw outOfRounds();
  requireUnpaused(await pausesOf(core.tenants, caller.organization.id), caller);
  const refusal = await whyNoModel(context);
  if (refusal) throw refusal;
  const model = await requireModel(context);
  const tools = await toolsFor(context, brief, before);
  const schemaOf = await schemaShower(context);
  const request = {
    system: systemPromptOf(brief),
    messages: [{ role: "user" as const, text: openingOf(brief) }, ...messagesOf(before)],
    tools: tools.filter((tool) => mayUse(caller, tool)).map((tool) => describeTool(tool, schemaOf(tool))),
  };
  const ask = () => model.ask(request, deadlineIn(aiLimits.roundSeconds, signal));
  const { answer: reply, throttledMs } = await despiteThrottling(ask, before.throttledMs, signal);

  if (reply.calls.length === 0) {
    if (!reply.text && before.rounds.length === 0)
      throw new ToolgateError(
        "UPSTREAM_ERROR",
        "The model gave no answer and called no tool.",
        {},
        { retryable: true },
      );
    return { conversation: before, output: redactText(reply.text, model.secrets) };
  }
  if (reply.calls.length > aiLimits.askedCallsPerRound) {
    const message = `The model asked for ${reply.calls.length} calls at once, so none of them ran. The limit is ${aiLimits.callsPerRound} a round.`;
    throw new ToolgateError("UPSTREAM_ERROR", message, { reason: "too_many_calls" });
  }
  requireNoKey(reply.calls, model.secrets);
  const calls = reply.calls.map((call, index) => judgeCall(call, index, tools));
  const heardFrom = calls.flatMap(({ toolName, refusal }) => (refusal ? [] : toolName));
  const toolNames = [...new Set([...before.toolNames, ...heardFrom])];
  return { conversation: { rounds: [...before.rounds, { reply, results: [] }], toolNames, throttledMs }, calls };
}

/** The listed tools that may go into a prompt now. The pipeline refuses any that are denied to the caller. */
async function toolsFor(context: OperationContext, { allowedTools }: Brief, { toolNames }: Conversation) {
  const shown = await keptOutOfPrompts(context, toolNames);
  if (shown.length > 0) throw keptOut(context, `This run holds answers of ${quoted(shown)}, which are now`);
  const catalog = await catalogOf(context);
  const offered = allowedTools.flatMap((name) => catalog.tools.get(name) ?? []).filter((tool) => tool.isOffered);
  const usable = offered.filter((tool) => mayUse(context.caller, tool));
  if (usable.length === 0) {
    const message = `None of this workflow's tools (${quoted(allowedTools)}) is there for you to use, so the model was not asked. Ask an admin for access, or change the workflow's tools.`;
    throw new ToolgateError("PERMISSION_DENIED", message, { reason: "no_usable_tool" });
  }
  const internal = await keptOutOfPrompts(context, allowedTools);
  if (usable.every(({ name }) => internal.includes(name)))
    throw keptOut(context, "Every tool that this workflow may use is internal, and so");
  return offered.filter(({ name }) => !internal.includes(name));
}

function judgeCall({ toolName: asked, args }: ChatCall, index: number, tools: CatalogTool[]): ModelCall {
  const toolName = storableText(shorten(asked, 256));
  const refuse = (...error: ConstructorParameters<typeof ToolgateError>) => ({
    ...{ toolName, args: args ?? {} },
    refusal: new ToolgateError(...error).toJSON(),
  });
  const tool = tools.find(({ name }) => name === asked);
  if (!tool) {
    const message = `\`${toolName}\` is not among the tools that this workflow's model may use. Nothing ran.`;
    return refuse("PERMISSION_DENIED", message, { rule: "workflow", reason: "not_allowed_in_workflow" });
  }
  if (index >= aiLimits.callsPerRound) {
    const message = `Only the first ${aiLimits.callsPerRound} calls of a round run, so this one did not. Ask for it again.`;
    return refuse("TOO_LARGE", message, { reason: "too_many_calls" });
  }
  if (!args) return refuse("INVALID_ARGUMENTS", "The model's arguments are no JSON object. Nothing ran.");
  try {
    // Only a person confirms, so the model's own `confirm` is dropped.
    return { toolName, args: takeConfirmFlag(tool, withRealNames(args, aliasesIn(tool.inputSchema))).args };
  } catch (error) {
    return refuse("INVALID_ARGUMENTS", messageOf(error));
  }
}

/** A call would take it to an upstream, and into the run and the log. */
function requireNoKey(calls: ChatCall[], secrets: string[]): void {
  const written = stringifyJson(calls);
  if (!secrets.some((key) => key.length >= shortestRealKey && written.includes(key))) return;
  const message =
    "The model wrote the organization's key into a tool call, so none of its round's calls ran. Tell an owner.";
  throw new ToolgateError("UPSTREAM_ERROR", message, { reason: "key_in_call" });
}

function outOfRounds(): ToolgateError {
  const message =
    `The workflow stopped after ${aiLimits.rounds} rounds without completing its instructions. The calls that it made stand. ` +
    "Narrow the instructions or split the workflow before you run it again.";
  return new ToolgateError("TOO_LARGE", message, { reason: "round_limit", limit: aiLimits.rounds });
}
