import { Badge, type Tone } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import type { RunStep, WorkflowRow } from "./workflow-params";

export const statuses: Record<RunStep["status"], { label: string; tone: Tone }> = {
  running: { label: "Running", tone: "accent" },
  waiting: { label: "Waiting", tone: "warning" },
  success: { label: "Success", tone: "success" },
  failed: { label: "Failed", tone: "danger" },
  cancelled: { label: "Cancelled", tone: "neutral" },
  unknown: { label: "Unknown", tone: "warning" },
};

export function StatusBadge({ status }: Pick<RunStep, "status">) {
  return (
    <Badge dot tone={statuses[status].tone}>
      {statuses[status].label}
    </Badge>
  );
}

const scheduleStates: Record<WorkflowRow["schedule_state"], { label: string; tone: Tone }> = {
  off: { label: "Off", tone: "neutral" },
  active: { label: "Scheduled", tone: "success" },
  paused: { label: "Schedule paused", tone: "warning" },
  stopped: { label: "Schedule stopped", tone: "danger" },
};

export function ScheduleBadge({ state }: { state: WorkflowRow["schedule_state"] }) {
  return (
    <Badge dot tone={scheduleStates[state].tone}>
      {scheduleStates[state].label}
    </Badge>
  );
}

export const describeMode = ({ step_count }: Pick<WorkflowRow, "step_count">) =>
  step_count === null ? "Instructions" : formatCount(step_count, "step");

export function StepNumber({ number }: { number: number }) {
  return (
    <span className="grid h-5 min-w-5 shrink-0 place-items-center rounded-full bg-hover px-1 text-xs font-medium tabular-nums">
      {number}
    </span>
  );
}
