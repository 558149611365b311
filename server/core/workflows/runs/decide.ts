import { dueNow } from "../../consent/waiting-runs";
import type { OperationContext } from "../../operations/operation";

/** Answers the confirmation that a run waits for. False if it is no longer at that wait. */
export async function decideStep(
  { core, caller, rows }: OperationContext,
  id: string,
  waitId: number,
  decision: "confirmed" | "declined",
): Promise<boolean> {
  const { count } = await rows.workflowRun.updateMany({
    where: { id, status: "waiting", waitingFor: "confirmation", waits: waitId, dueAt: { gt: new Date() } },
    data: { ...dueNow(), decision, decidedById: caller.key ? null : caller.member.id },
  });
  if (count === 1) await core.runs.attend(caller.organization.id, id);
  return count === 1;
}
