import type { Changing } from "../audit/change";
import { workflowChange } from "./history";
import { halted } from "./schedules/schedule";

/**
 * For a member who is going away, in a change with the topic `workflows`. Their shared workflows go to `heirId`, and so
 * do an agent's private ones, since its sponsor answers for it. A person's private ones are deleted. No schedule fires
 * until its new author takes it over.
 */
export async function settleWorkflowsOf(changing: Changing, memberId: string, heirId: string): Promise<void> {
  const { rows, record } = changing;
  const { name, sponsorId } = await rows.member.findUniqueOrThrow({ where: { id: memberId } });
  const where = { ownerId: memberId };
  const owned = await rows.workflow.findMany({ where, omit: { sealedDefinition: true }, include: { schedule: true } });
  if (owned.length === 0) return;
  if (!sponsorId) await rows.workflow.deleteMany({ where: { ...where, visibility: "private" } });
  // A person's inputs were theirs alone to read.
  const stop = { ...halted("author_left", `Its author, ${name}, left.`), ...(!sponsorId && { sealedInputs: "" }) };
  await rows.workflowSchedule.updateMany({ where: { workflow: where }, data: stop });
  const ownerId = sponsorId ?? heirId;
  await rows.workflow.updateMany({ where, data: { ownerId } });
  for (const before of owned) {
    const after = { ...before, ownerId, schedule: before.schedule && { ...before.schedule, ...stop } };
    record(workflowChange(before, sponsorId || before.visibility !== "private" ? after : undefined));
  }
}
