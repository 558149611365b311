import type { CallTrace } from "../analytics/call-trace";
import type { JudgedCall } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import { needsConfirmation, requireConfirmation } from "./confirmation";

/** Spends the consent that this call needs, or else throws the request for it. */
export async function requireConsent(context: OperationContext, call: JudgedCall, _trace: CallTrace): Promise<void> {
  if (needsConfirmation(context.caller, call.tool)) await requireConfirmation(context, call);
}
