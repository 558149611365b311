import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge, type Tone } from "@/components/ui/badge";
import type { RunStep, WorkflowRow } from "./workflow-params";

export const statuses: Record<RunStep["status"], { label: Message; tone: Tone }> = {
  running: { label: msg("Running"), tone: "accent" },
  waiting: { label: msg("Waiting|run"), tone: "warning" },
  success: { label: msg("Success"), tone: "success" },
  failed: { label: msg("Failed"), tone: "danger" },
  cancelled: { label: msg("Cancelled"), tone: "neutral" },
  unknown: { label: msg("Unknown"), tone: "warning" },
};

export function StatusBadge({ status }: Pick<RunStep, "status">) {
  const t = useT();
  return (
    <Badge dot tone={statuses[status].tone}>
      {t(statuses[status].label)}
    </Badge>
  );
}

const scheduleStates: Record<WorkflowRow["schedule_state"], { label: Message; tone: Tone }> = {
  off: { label: msg("Off"), tone: "neutral" },
  active: { label: msg("Scheduled"), tone: "success" },
  paused: { label: msg("Schedule paused"), tone: "warning" },
  stopped: { label: msg("Schedule stopped"), tone: "danger" },
};

export function ScheduleBadge({ state }: { state: WorkflowRow["schedule_state"] }) {
  const t = useT();
  return (
    <Badge dot tone={scheduleStates[state].tone}>
      {t(scheduleStates[state].label)}
    </Badge>
  );
}

export const describeMode = (t: Translate, { step_count }: Pick<WorkflowRow, "step_count">) =>
  step_count === null ? t("Instructions") : t("{count, plural, one {# step} other {# steps}}", { count: step_count });

export function StepNumber({ number }: { number: number }) {
  return (
    <span className="grid h-5 min-w-5 shrink-0 place-items-center rounded-full bg-hover px-1 text-xs font-medium tabular-nums">
      {number}
    </span>
  );
}
