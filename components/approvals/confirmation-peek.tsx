"use client";

import { QueryView } from "@/components/api/query-view";
import { useT } from "@/components/i18n/use-t";
import { Fact, Facts } from "@/components/ui/facts";
import { TextLink } from "@/components/ui/text-link";
import { ExactTime } from "@/components/ui/time";
import { useRun } from "@/components/workflows/runs/use-run";
import { WaitingStep } from "@/components/workflows/runs/waiting-step";
import { StatusBadge } from "@/components/workflows/workflow-labels";
import { runHref } from "@/components/workflows/workflow-params";

export function ConfirmationPeekTitle({ runId }: { runId: string }) {
  const t = useT();
  const { data } = useRun(runId);
  return data?.waiting ? <code>{data.waiting.tool_name}</code> : (data?.workflow_name ?? t("Workflow run"));
}

/** It stays on the run after the answer, so that its next step can be answered here too. */
export function ConfirmationPeek({ runId }: { runId: string }) {
  const t = useT();
  return (
    <QueryView query={useRun(runId)}>
      {({ status, workflow_name, trigger, started_at, waiting }) => (
        <>
          <Facts>
            <Fact label={t("Workflow")}>
              <TextLink href={runHref(runId)}>{workflow_name}</TextLink>
            </Fact>
            <Fact label={t("Run")}>
              <StatusBadge status={status} />
            </Fact>
            <Fact label={t("Started")}>
              {trigger === "schedule" ? (
                t.rich("{time}, by its schedule", { time: <ExactTime at={started_at} /> })
              ) : (
                <ExactTime at={started_at} />
              )}
            </Fact>
          </Facts>
          {waiting && <WaitingStep key={waiting.wait_id} runId={runId} waiting={waiting} />}
        </>
      )}
    </QueryView>
  );
}
