import type { Changing } from "../../audit/change";
import { workflowChange } from "../history";

/**
 * Voids the standing consent to steps that call these tools, for when what was consented to has changed: the saved
 * defaults that fill their arguments, their price, or their account. With no `ownerId`, it voids every member's.
 */
export async function voidConsentTo({ rows, record }: Changing, toolNames: string[], ownerId?: string): Promise<void> {
  const consented = await rows.workflow.findMany({
    where: { ownerId, schedule: { consented: true } },
    omit: { sealedDefinition: true },
    include: { schedule: true },
  });
  const changed = new Set(toolNames);
  for (const before of consented) {
    if (!(JSON.parse(before.toolNames) as string[]).some((name) => changed.has(name))) continue;
    const schedule = await rows.workflowSchedule.update({
      where: { workflowId: before.id },
      data: { consented: false },
    });
    record(workflowChange(before, { ...before, schedule }));
  }
}

/** For when the steps that used this connection could come to act as another account. A shared one may be anyone's. */
export async function voidConsentThrough(
  changing: Changing,
  { serviceId, memberId }: { serviceId: string; memberId: string | null },
): Promise<void> {
  const { workflow, tool } = changing.rows;
  const ownerId = memberId ?? undefined;
  if (!(await workflow.findFirst({ where: { ownerId, schedule: { consented: true } }, select: { id: true } }))) return;
  const tools = await tool.findMany({ where: { serviceId }, select: { name: true } });
  await voidConsentTo(
    changing,
    tools.map(({ name }) => name),
    ownerId,
  );
}
