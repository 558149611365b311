import { stringifyJson } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import type { OperationContext } from "../../operations/operation";
import { budgetOf } from "../../results/truncation";
import type { Run, StepFacts, StepPayload } from "./run";
import type { RunAccess } from "./run-access";
import type { RunView, StepCut, StepView } from "./shapes";
import { readResult } from "./step-results";

/** About what the rest of an answer takes, and the report of one step's cut. */
const [headCharacters, cutCharacters] = [800, 150];
const leastShare = limits.minResponseCharacters;

/** The most that one result may take, so that the small ones stay whole and all of them fit in `room`. */
export function shareOf(sizes: number[], room: number): number {
  let [left, count] = [room, sizes.length];
  for (const size of sizes.toSorted((a, b) => a - b)) {
    if (size > left / count) return Math.floor(left / count);
    left -= size;
    count--;
  }
  return room;
}

const rowCutWarning = ({ rowCount, hint }: NonNullable<StepPayload["rowCut"]>) =>
  `The system has more than these ${rowCount} rows. They were not read, so later steps don't have them. ${hint}`;

function viewOf(step: StepFacts, payload: StepPayload | undefined, withArguments: boolean): StepView {
  return {
    ...{ step: step.number, tool_name: step.toolName, status: step.status, log_id: step.logId },
    ...{ started_at: new Date(step.startedMs).toISOString(), duration_ms: step.durationMs },
    ...(withArguments && { arguments: payload?.arguments, arguments_cut: payload?.argumentsCut }),
    ...payload?.remarks,
    upstream_text: payload?.upstreamText,
    error: payload?.error,
    warning: payload?.rowCut && rowCutWarning(payload.rowCut),
  };
}

export async function describeSteps(
  context: OperationContext,
  run: Run,
  { isOwn, mayRead }: RunAccess,
  cap: number,
  withArguments = false,
): Promise<Pick<RunView, "step_results" | "truncation">> {
  const { progress, payloads } = run;
  const steps = [progress.steps, progress.current ?? []].flat();
  const readable = steps.map(({ toolName }, index) =>
    mayRead(toolName) ? (payloads?.steps[index] ?? payloads?.current) : undefined,
  );
  const step_results = steps.map((step, index) => viewOf(step, readable[index], withArguments));
  const sizes = steps.map(({ size = 0 }, index) => (readable[index] ? size : 0));
  const fits = sizes.reduce((sum, size) => sum + size, 0) <= cap;
  const room = () => budgetOf(cap) - headCharacters - stringifyJson(step_results).length - steps.length * cutCharacters;
  const share = fits ? cap : Math.max(leastShare, shareOf(sizes, room()));

  const cuts: StepCut[] = [];
  for (const [index, view] of step_results.entries()) {
    const place = { step: view.step, log_id: view.log_id ?? "" };
    if (sizes[index] && index < progress.steps.length) {
      const read = await readResult(context, run, index, share);
      if (!read) view.warning = "Its result was too large to be kept for more than a day after the run's end.";
      // Others read it as the log shows it.
      else view.result = isOwn ? read.result : await context.core.storedResults.work.maskArguments(read.result, []);
      cuts.push(...(read?.truncation?.cuts ?? []).map((cut) => ({ ...place, ...cut })));
    }
    cuts.push(...(readable[index]?.cuts ?? []).map((cut) => ({ ...place, ...cut })));
  }
  const truncation = cuts.length > 0 ? { max_response_chars: cap, cuts, note: noteOf(context, isOwn) } : undefined;
  return { step_results, truncation };
}

function noteOf({ caller, origin: { toolPrefix = "" } }: OperationContext, isOwn: boolean): string {
  const lead = "Each entry of cuts lost its end in this answer, though later steps read their results whole.";
  if (!caller.organization.storesPayloads)
    return `${lead} The rest isn't kept, since this organization stores no payloads.`;
  const fetching = `, or within 24 hours ${toolPrefix}fetch_result with a cut's log_id as execution_id and its part, path and offset`;
  return `${lead} For the rest, call ${toolPrefix}get_workflow_execution with a higher max_response_chars${isOwn ? fetching : ""}. Don't run the workflow again.`;
}
