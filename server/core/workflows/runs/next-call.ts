import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import type { CancelSignal } from "@/server/platform/outbound/cancellation";
import { refuseWiringIntoPrompt } from "../../ai/internal-tools";
import type { OperationContext } from "../../operations/operation";
import { newConversation, withAnswers } from "../instructions/conversation";
import { playRound } from "../instructions/round";
import { findUnresolvedInput, stepsReferredTo } from "../wiring/resolve";
import type { InstructionsPlan, Step } from "../workflow";
import type { LiveRun } from "./run";
import { answerForModel } from "./step-results";
import { wireArguments } from "./wire-arguments";

export interface StepCall {
  number: number;
  toolName: string;
  args: JsonObject;
  connectionId?: string;
  /** It is recorded, and never sent. */
  refusal?: ErrorBody;
}

export function hasEnded({ brief: { plan }, progress, payloads }: LiveRun): boolean {
  return plan.mode === "template" ? progress.steps.length === plan.steps.length : payloads.output !== undefined;
}

/** The call of the run's next step. Nothing after a round of the model, which may have ended the run. */
export function nextCall(context: OperationContext, run: LiveRun, signal: CancelSignal): Promise<StepCall | undefined> {
  const { plan } = run.brief;
  return plan.mode === "template" ? nextOfTemplate(context, run, plan.steps) : nextOfModel(context, run, plan, signal);
}

async function nextOfTemplate(context: OperationContext, run: LiveRun, steps: Step[]): Promise<StepCall> {
  const done = run.progress.steps.length;
  // A step that is bound to fail does so first, which spares the writes before it.
  const doomed = done === 0 ? findUnresolvedInput(steps, run.brief) : undefined;
  const number = doomed?.stepNumber ?? done + 1;
  const step = steps[number - 1] as Step;
  const call = { number, toolName: step.toolName, args: step.arguments, connectionId: step.connectionId };
  const refusal =
    doomed?.error ??
    (step.toolName.startsWith("ai_") &&
      (await refuseWiringIntoPrompt(context, step.toolName, sourcesOf(steps, number))));
  if (refusal) return { ...call, refusal: refusal.toJSON() };
  try {
    return { ...call, args: await wireArguments(context.core, run, step) };
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return { ...call, refusal: error.toJSON() };
  }
}

/** The tools whose results reach a step, through however many others. */
function sourcesOf(steps: Step[], number: number): string[] {
  const readBy = (reader: number) => stepsReferredTo(steps.slice(reader - 1, reader));
  const sources = readBy(number);
  // A set's iterator also visits what is added meanwhile.
  for (const source of sources) for (const earlier of readBy(source)) sources.add(earlier);
  return [...sources].map((source) => (steps[source - 1] as Step).toolName);
}

async function nextOfModel(context: OperationContext, run: LiveRun, plan: InstructionsPlan, signal: CancelSignal) {
  const { brief, progress, payloads } = run;
  const { round } = payloads;
  const done = progress.steps.length;
  const call = round?.calls[done - round.firstIndex];
  if (call) return { ...call, number: done + 1 };

  const answers = round?.calls.map((_, place) => answerForModel(context, run, round.firstIndex + place)) ?? [];
  const before = round ? withAnswers(round.conversation, await Promise.all(answers)) : newConversation();
  const played = await playRound(
    context,
    { ...plan, inputs: brief.inputs, inputNotes: brief.declared },
    before,
    signal,
  );
  if ("output" in played) payloads.output = played.output;
  else payloads.round = { ...played, firstIndex: done };
  return undefined;
}
