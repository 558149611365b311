import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import type { Cancellation } from "@/server/platform/outbound/cancellation";
import { toToolgateError } from "@/server/platform/unexpected-error";
import type { Once } from "../../execution/attempt";
import { failedAnswer, type CallAnswer } from "../../execution/call-answer";
import type { JudgedCall } from "../../execution/judge";
import { executeCall, recordRefusal } from "../../execution/pipeline";
import type { RunStep } from "../../execution/run-step";
import type { OperationContext } from "../../operations/operation";
import type { SealedCopy } from "../../results/sealed-copy";
import type { Journal } from "./journal";
import type { StepCall } from "./next-call";
import type { LiveRun, StepFacts, Wait } from "./run";
import { beginStep, endStep, keepAnswer } from "./step-results";
import { beginWait, inRunTerms, refusalOfWait } from "./waits";

export interface Controls {
  journal: Journal;
  /** Aborts reads. */
  halting: Cancellation;
  /** Aborts writes. */
  cuttingOff: Cancellation;
}

/** The run's side of one pass through the pipeline. */
class Passage implements RunStep, Once {
  readonly runId: string;
  readonly number: number;
  readonly hasStandingConsent: boolean;
  readonly confirmedById: string | null;
  callDigest = "";
  whole: SealedCopy | undefined;
  hasStarted = false;

  constructor(
    private readonly run: LiveRun,
    private readonly facts: StepFacts,
    private readonly controls: Controls,
  ) {
    this.runId = run.id;
    this.number = facts.number;
    this.hasStandingConsent = run.progress.hasStandingConsent ?? false;
    this.confirmedById = run.decidedById;
  }

  isConfirmed(callDigest: string): boolean {
    const { decision, progress } = this.run;
    this.callDigest = callDigest;
    return decision === "confirmed" && progress.wait?.for === "confirmation" && progress.wait.callDigest === callDigest;
  }

  cancellationOf({ tool }: JudgedCall): Cancellation {
    return tool.effect === "read" ? this.controls.halting : this.controls.cuttingOff;
  }

  /** A write leaves only once the run's row says that it may have, and is known to be this replica's and not cancelled. */
  async claim({ tool }: JudgedCall, logId: string): Promise<void> {
    const { journal, halting } = this.controls;
    this.facts.logId = logId;
    if (tool.effect === "write") this.facts.isClaimed = true;
    if (!halting.aborted && (this.facts.isClaimed ?? journal.hasUnsavedWrite)) await journal.checkpoint();
    if (halting.aborted)
      throw new ToolgateError("CANCELLED", "Its workflow run was stopped, or moved on, before the call was sent.");
  }

  onStart(): void {
    this.hasStarted = true;
  }

  keepWhole(copy: SealedCopy): void {
    this.whole = copy;
  }
}

/** Sends one call through the pipeline, and adds what came of it to the run. Answers the wait that it began, if any. */
export async function takeStep(
  { origin, ...rest }: OperationContext,
  run: LiveRun,
  call: StepCall,
  controls: Controls,
): Promise<Wait | undefined> {
  const { core, caller } = rest;
  const { journal, halting } = controls;
  if (caller.key) core.keyUsage.note(caller.key.id);
  const facts = await beginStep(core, run, call);
  journal.noteChange();
  const passage = new Passage(run, facts, controls);
  const context = { ...rest, origin: { ...origin, step: passage } };
  const refusal = call.refusal ?? (await refusalOfWait(context.rows, run));
  const answer = await (refusal ? refuse(context, call, refusal) : send(context, run, call, passage)).catch(
    (thrown: unknown) => failedAnswer(call.toolName, facts.logId ?? "", { error: toToolgateError(thrown).toJSON() }),
  );

  const { error } = answer;
  facts.logId = answer.execution_id || null;
  if (!passage.hasStarted || error?.details.sent === false) facts.isClaimed = undefined;
  if (error && !passage.hasStarted) {
    const wait = beginWait(run, error, passage.callDigest);
    if (wait) return wait;
  }
  // It changed nothing, so whoever takes the run up next can repeat it.
  if (error && halting.aborted && !facts.isClaimed) return undefined;

  const kept = await keepAnswer(core, run, { ...answer, error: error && inRunTerms(error) }, passage.whole);
  const isUnknown =
    facts.isClaimed && (error?.details.effect_unknown === true || error?.code === "STORAGE_UNAVAILABLE");
  endStep(run, isUnknown ? "unknown" : error ? "failed" : "success", kept);
  journal.hasUnsavedWrite ||= facts.isClaimed ?? false;
  journal.noteChange();
  return undefined;
}

function send(context: OperationContext, { payloads }: LiveRun, call: StepCall, passage: Passage): Promise<CallAnswer> {
  // The cap is for an error. A result is taken whole.
  const terms = { confirmToken: payloads.asked?.approvalToken, maxResponseChars: limits.uncutErrorCharacters };
  return executeCall(context, { ...call, ...terms }, passage);
}

async function refuse(context: OperationContext, call: StepCall, error: ErrorBody): Promise<CallAnswer> {
  return failedAnswer(call.toolName, await recordRefusal(context, call, ToolgateError.fromBody(error)), { error });
}
