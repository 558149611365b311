import { Workflow } from "lucide-react";
import type { LogRow } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button, ButtonLink } from "@/components/ui/button";
import { draftHref } from "@/components/workflows/workflow-params";
import { workflowLimits } from "@/server/core/workflows/limits";

/** How the log files the gateway's own tools, and names that no tool has. */
const servicesWithoutTools = ["toolgate", "unknown"];

function whyNoWorkflow(t: Translate, logs: LogRow[]): string | undefined {
  const odd = logs.find(({ service }) => servicesWithoutTools.includes(service));
  if (odd) return t("{name} is no tool of a service, so it can't be a step. Leave it out.", { name: odd.tool_name });
  return logs.length > workflowLimits.steps
    ? t("A workflow has at most {count} steps.", { count: workflowLimits.steps })
    : undefined;
}

export function SelectionBar({ logs, onClear }: { logs: LogRow[]; onClear: () => void }) {
  const t = useT();
  const look = { variant: "primary", icon: Workflow, children: t("Make a workflow") } as const;
  const whyNot = whyNoWorkflow(t, logs);
  return (
    <div
      role="region"
      aria-label={t("Selected calls")}
      className="sticky bottom-4 z-10 flex flex-wrap items-center gap-2 rounded-lg border bg-raised p-2 pl-3 shadow-overlay"
    >
      <span role="status" className="min-w-0 flex-1 basis-40 wrap-anywhere">
        <span className="font-medium">
          {t("{count, plural, one {# call} other {# calls}} selected.", { count: logs.length })}
        </span>{" "}
        <span className="text-muted">{whyNot ?? t("They become steps, oldest first.")}</span>
      </span>
      <Button variant="ghost" onClick={onClear}>
        {t("Clear selection")}
      </Button>
      {whyNot ? (
        <Button {...look} disabledReason={whyNot} />
      ) : (
        <ButtonLink {...look} href={draftHref(logs.map(({ log_id }) => log_id))} prefetch={false} />
      )}
    </div>
  );
}
