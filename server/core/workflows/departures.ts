import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { Changing } from "../audit/change";
import { workflowChange } from "./history";
import { halted, type Schedule } from "./schedules/schedule";

// Each of these is for a change with the topic `workflows`.

async function handOver(
  { rows, record }: Changing,
  where: Prisma.WorkflowWhereInput,
  ownerId: string,
  stop?: Partial<Schedule>,
): Promise<void> {
  const found = await rows.workflow.findMany({ where, omit: { sealedDefinition: true }, include: { schedule: true } });
  if (found.length === 0) return;
  if (stop) await rows.workflowSchedule.updateMany({ where: { workflow: where }, data: stop });
  await rows.workflow.updateMany({ where, data: { ownerId } });
  for (const before of found) {
    if (before.ownerId === ownerId && !before.schedule) continue;
    record(
      workflowChange(before, { ...before, ownerId, schedule: before.schedule && { ...before.schedule, ...stop } }),
    );
  }
}

/**
 * An agent's workflows go to the person who answers for it, and a person's shared ones to `heirId`. A person's private
 * ones stay with their ended membership, where nobody reads them. No schedule fires until it is taken over.
 */
export async function settleWorkflowsOf(changing: Changing, ownerId: string, heirId: string): Promise<void> {
  const { name, sponsorId } = await changing.rows.member.findUniqueOrThrow({ where: { id: ownerId } });
  const stop = halted("author_left", `Its author, ${name}, left.`);
  if (sponsorId) return handOver(changing, { ownerId }, sponsorId, stop);
  // A person's inputs were theirs alone to read.
  await handOver(changing, { ownerId, visibility: { not: "private" } }, heirId, { ...stop, sealedInputs: "" });
  await handOver(changing, { ownerId }, ownerId, stop);
}

/** Gives a person who joins again what stayed with their ended memberships. */
export async function returnWorkflowsTo(changing: Changing, memberId: string, accountId: string): Promise<void> {
  const former = await changing.rows.member.findMany({ where: { formerAccountId: accountId }, select: { id: true } });
  if (former.length > 0) await handOver(changing, { ownerId: { in: former.map(({ id }) => id) } }, memberId);
}
