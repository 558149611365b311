import type { Changing } from "../../audit/change";
import { workflowChange } from "../history";

/**
 * Voids the standing consent to steps that call these tools, for when a key has changed what was consented to: the
 * saved defaults that fill their arguments, or their price. With no `ownerId`, it voids every member's.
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
