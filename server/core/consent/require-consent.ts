import type { CallTrace } from "../analytics/call-trace";
import type { JudgedCall } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import { requireApproval } from "./approvals/require-approval";
import { requireConfirmation } from "./confirmation";
import { decideConsent, type ConsentVerdict } from "./decide-consent";

const formerDemand: ConsentVerdict = { demand: "confirmation", reason: "rule", rules: [] };

/** The consent that this call needs, if any. */
export function demandOf({ caller, origin }: OperationContext, call: JudgedCall): ConsentVerdict | undefined {
  const verdict = decideConsent(caller, call.tool, call.args);
  // The tool may have changed since the call was picked for a round in which nothing may run.
  return origin.prompting?.onlyAsks && verdict?.demand !== "confirmation" ? formerDemand : verdict;
}

/** Spends that consent, or else throws the request for it. */
export async function requireConsent(
  context: OperationContext,
  call: JudgedCall,
  verdict: ConsentVerdict,
  trace: CallTrace,
): Promise<void> {
  const { demand, reason, rules } = verdict;
  // Nobody could agree beforehand to a mask that an earlier step brought.
  const standing =
    (context.origin.step?.hasStandingConsent && demand === "confirmation" && reason !== "masked_text") || undefined;
  trace.note({ consent: { demand, reason, rules: rules.map(({ name }) => name), standing } });
  if (standing) return;
  if (demand === "approval") return requireApproval(context, call, verdict, trace);
  await requireConfirmation(context, call, verdict);
  if (context.origin.step) trace.describe({ approverId: context.origin.step.confirmedById });
}
