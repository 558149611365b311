import type { ErrorBody } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { inboxUrl } from "../../consent/approvals/approval";
import type { OperationContext } from "../../operations/operation";
import { aiTrialRemaining } from "../instructions/trial";
import { describeSteps } from "./describe-steps";
import { runUrl, type Run } from "./run";
import { accessTo, type RunAccess } from "./run-access";
import type { RunView } from "./shapes";
import { keptInputs } from "./step-results";
import { issueToken } from "./tokens";

export interface Viewing {
  max_response_chars?: number;
  include_inputs?: boolean;
}

export function headOf(run: Run) {
  const { startedAt, endedAt } = run;
  return {
    ...{ execution_id: run.id, workflow_id: run.workflowId, workflow_name: run.workflowName, status: run.status },
    ...{ trigger: run.trigger as RunView["trigger"], user_id: run.memberId },
    started_at: startedAt.toISOString(),
    ended_at: endedAt?.toISOString() ?? null,
    duration_ms: endedAt && endedAt.getTime() - startedAt.getTime(),
  };
}

export function waitOf({ status, progress: { wait, current } }: Run) {
  if (status !== "waiting" || !wait || !current) return undefined;
  const expires_at = new Date(wait.expiresMs).toISOString();
  return { for: wait.for, step: current.number, tool_name: current.toolName, expires_at };
}

/** Only the key that started a run by hand confirms by token. Any other run waits for a person. */
export const isStartedBy = ({ caller: { key } }: OperationContext, { keyId, trigger }: Run) =>
  key?.id === keyId && trigger === "manual";

export async function describeRun(context: OperationContext, run: Run, viewing: Viewing = {}): Promise<RunView> {
  const { progress, brief, status } = run;
  const access = await accessTo(context, run);
  const readsAll = progress.toolNames.every(access.mayRead);
  const payloads = readsAll ? run.payloads : undefined;
  const cap = viewing.max_response_chars ?? limits.defaultResponseCharacters;
  const { step_results, truncation } = await describeSteps(context, run, access, cap, viewing.include_inputs);
  const waiting = describeWait(context, run, access);
  const remaining = (progress.mode === "template" ? progress.toolNames : [])
    .map((tool_name, index) => ({ step: index + 1, tool_name }))
    .filter(({ step }) => !step_results.some((reached) => reached.step === step));
  const inputs = viewing.include_inputs && payloads ? (brief ? keptInputs(brief) : payloads.inputs) : undefined;
  return {
    ...headOf(run),
    message: messageOf(context, run, waiting),
    warning: warningOf(context, run, readsAll),
    waiting,
    error: status === "failed" ? (payloads?.error ?? errorWithoutPayload(run)) : null,
    output: payloads?.output ?? null,
    truncation,
    inputs: inputs && (await context.core.storedResults.work.maskArguments(inputs.value, [])),
    inputs_cut: inputs?.isCut || undefined,
    step_results,
    remaining_steps: remaining.length > 0 ? remaining : undefined,
    can_cancel: access.mayCancel && run.endedAt === null,
    hosted_ai_trial_remaining: await aiTrialRemaining(context, progress.toolNames),
  };
}

// Shown arguments are masked too, so nobody could tell this from them.
export const maskWarning =
  "Its arguments hold a mask such as [REDACTED]. The mask itself would be written, not the value that it stands for.";

function describeWait(context: OperationContext, run: Run, access: RunAccess): RunView["waiting"] {
  const { core, origin } = context;
  const [waiting, { wait }] = [waitOf(run), run.progress];
  if (!waiting || !wait) return undefined;
  const isStarter = isStartedBy(context, run);
  const can_confirm = wait.for === "confirmation" && (isStarter || access.isInInbox);
  const asked = can_confirm || access.mayRead(waiting.tool_name) ? run.payloads?.asked : undefined;
  const approval_id = wait.for === "approval" ? wait.approvalId : undefined;
  return {
    ...waiting,
    connected_as: asked?.connected_as,
    connection_name: asked?.connection_name,
    cost_cents: asked?.cost_cents,
    // A client that asks its user gets the token, and its model doesn't.
    confirm_token: isStarter && !origin.prompting ? issueToken(core.keyring, run) : undefined,
    approval_id,
    url: approval_id ? inboxUrl(core.publicUrl, approval_id) : runUrl(core.publicUrl, run.id),
    can_confirm,
    wait_id: run.waits,
    warning: asked?.writesMask && maskWarning,
    arguments: asked?.arguments,
  };
}

function messageOf({ origin }: OperationContext, { status, progress }: Run, waiting: RunView["waiting"]) {
  const [execute, get] = ["execute_workflow", "get_workflow_execution"].map((name) => (origin.toolPrefix ?? "") + name);
  const follow = `Follow it with ${get} and this execution_id. Don't start it again: that would repeat its writes.`;
  if (waiting) {
    const lead = `Step ${waiting.step} (\`${waiting.tool_name}\`) has not run, and needs`;
    if (waiting.for === "approval")
      return `${lead} a person's approval in the dashboard's inbox. Once it is approved, the run goes on by itself. ${follow}`;
    if (origin.channel === "dashboard") return `${lead} a confirmation.`;
    if (!waiting.can_confirm) return `${lead} its member's confirmation in the dashboard's inbox. ${follow}`;
    return waiting.confirm_token
      ? `${lead} a confirmation. Show your user the call in waiting, and if they agree, call ${execute} with its confirm_token. That goes on with this run.`
      : `${lead} a confirmation. Call ${execute} with this execution_id, and your client will ask its user.`;
  }
  if (status === "cancelled") {
    const isWriting = !progress.isOver && progress.current?.isClaimed;
    return `It was cancelled. The steps that have run stand${isWriting ? ", and a write that had left has yet to answer" : ""}.`;
  }
  if (status !== "running") return undefined;
  const resumes = progress.resumesMs && new Date(progress.resumesMs).toISOString();
  const standing = resumes ? `It has met its key's rate limit, and goes on at ${resumes}.` : "It is still going.";
  return origin.channel === "dashboard" ? standing : `${standing} ${follow}`;
}

function warningOf({ caller }: OperationContext, { payloads }: Run, readsAll: boolean): string | undefined {
  const lead = "Its inputs, results and output";
  if (!payloads)
    return `${lead} are not kept: ${caller.organization.storesPayloads ? "retention has deleted them, or payloads were not being stored when it ended" : "this organization stores no payloads"}.`;
  if (readsAll) return undefined;
  return `${lead} are left out where this key's allowed_services and allowed_tools don't reach, and for another member's run without the action analytics:ReadLogPayload.`;
}

function errorWithoutPayload({ progress: { failure, steps } }: Run): ErrorBody | null {
  if (!failure) return null;
  const { step, ...kind } = failure;
  const isUnknown = steps.at(-1)?.status === "unknown";
  const message = isUnknown
    ? `Step ${step} has an unknown outcome: its write may or may not have been made. Check at the service before you run the workflow anew.`
    : `${step ? `Step ${step}` : "The run"} failed with ${kind.code}.`;
  return { ...kind, message, details: { step, effect_unknown: isUnknown || undefined } };
}
