import type { WorkflowSchedule } from "@/server/platform/database/generated/sqlite/client";
import type { Change } from "../audit/change";

export interface Recorded {
  id: string;
  name: string;
  ownerId: string;
  visibility: string;
  revision: number;
  schedule: WorkflowSchedule | null;
}

/** The history holds no definition, and no name of a workflow that was never shared. */
export function workflowChange(before: Recorded | undefined, after: Recorded | undefined): Change {
  const isPrivate = [before, after].every((workflow) => !workflow || workflow.visibility === "private");
  const recorded = ({ name, visibility, ownerId, revision, schedule }: Recorded) => ({
    ...(!isPrivate && { name }),
    ...{ visibility, owner_id: ownerId, version: revision },
    ...(schedule?.cron && {
      schedule_cron: schedule.cron,
      schedule_timezone: schedule.timezone,
      schedule_enabled: schedule.enabled,
      schedule_key_id: schedule.keyId,
      schedule_halt: schedule.halt,
      schedule_consented: schedule.consented,
    }),
  });
  const { id, ownerId } = (after ?? before) as Recorded;
  return {
    ...{ type: "workflow", subjectId: ownerId, targetId: id },
    ...{ before: before && recorded(before), after: after && recorded(after) },
  };
}
