"use client";

import { useMutation } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { logsHref } from "@/components/logs/log-params";
import { describeErrorCode } from "@/components/logs/outcome";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { CopyableId, CopyButton } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Page, Section } from "@/components/ui/page";
import { ExactTime } from "@/components/ui/time";
import { isJsonObject } from "@/server/platform/json";
import { StatusBadge } from "../workflow-labels";
import { ValueList } from "../workflow-outline";
import { workflowHref, type Run } from "../workflow-params";
import { Timeline } from "./timeline";
import { useRun } from "./use-run";

interface RunViewProps {
  id: string;
  /** A run outlives its workflow, and an admin may see the run of a private one. */
  seesWorkflow: boolean;
}

export function RunView({ id, seesWorkflow }: RunViewProps) {
  return <QueryView query={useRun(id)}>{(run) => <RunPage run={run} seesWorkflow={seesWorkflow} />}</QueryView>;
}

function RunPage({ run, seesWorkflow }: { run: Run; seesWorkflow: boolean }) {
  const t = useT();
  const { may } = useViewer();
  const [isCancelling, setCancelling] = useState(false);
  const { error, output, inputs } = run;
  const isToldByStep = run.step_results.some((step) => step.step === error?.details.step);
  return (
    <Page
      title={seesWorkflow ? t("Run") : t("Run of {workflowName}", { workflowName: run.workflow_name })}
      parent={
        seesWorkflow
          ? { href: workflowHref(run.workflow_id), label: run.workflow_name }
          : { href: "/workflows?tab=runs", label: t("Workflows") }
      }
      badges={
        <span role="status" aria-label={t("Run's status")} className="flex">
          <StatusBadge status={run.status} />
        </span>
      }
      actions={
        <>
          {may("analytics:Logs") && (
            <ButtonLink href={logsHref({ run: run.execution_id, days: 90 })} prefetch={false}>
              {t("View its calls")}
            </ButtonLink>
          )}
          {run.can_cancel && (
            <Button variant="caution" icon={Square} onClick={() => setCancelling(true)}>
              {t("Cancel run")}
            </Button>
          )}
        </>
      }
    >
      {error && !isToldByStep && (
        <Notice tone="danger" title={describeErrorCode(t, error.code)}>
          {error.message}
        </Notice>
      )}
      {run.warning && <Notice tone="info">{run.warning}</Notice>}
      <div className="grid items-start gap-x-8 gap-y-4 *:min-w-0 lg:grid-cols-[1fr_20rem]">
        <div className="flex flex-col gap-4">
          {output !== null && (
            // As plain text: a model's links and images may come from what a tool returned.
            <Section title={t("Output")} action={<CopyButton text={output} label={t("the output")} />}>
              <p className="rounded-lg border p-4 wrap-anywhere whitespace-pre-wrap">{output}</p>
            </Section>
          )}
          <Section title={t("Timeline")}>
            <Timeline run={run} />
            {run.message && !run.waiting && <p className="text-muted">{run.message}</p>}
            {!run.message && run.step_results.length === 0 && <p className="text-muted">{t("No tool was called.")}</p>}
          </Section>
        </div>
        <div className="flex flex-col gap-4">
          <Section title={t("About|details")}>
            <Facts>
              <Fact label={t("Started")}>
                <ExactTime at={run.started_at} />
              </Fact>
              <Fact label={t("Trigger")}>{run.trigger === "schedule" ? t("Its schedule") : t("On request")}</Fact>
              <Fact label={t("Duration")}>{run.duration_ms !== null && t.duration(run.duration_ms)}</Fact>
              <Fact label={t("Free AI runs left")}>{run.hosted_ai_trial_remaining}</Fact>
              <Fact label="ID">
                <CopyableId id={run.execution_id} label={t("the run's ID")} />
              </Fact>
            </Facts>
          </Section>
          {isJsonObject(inputs) && Object.keys(inputs).length > 0 && (
            <Section title={run.inputs_cut ? t("Inputs, in part") : t("Inputs")}>
              <ValueList values={inputs} />
            </Section>
          )}
        </div>
      </div>
      {isCancelling && <CancelDialog id={run.execution_id} onClose={() => setCancelling(false)} />}
    </Page>
  );
}

function CancelDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const t = useT();
  const cancel = useMutation(useTRPC().cancel_workflow_execution.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Cancel this run?")}
      consequence={t(
        "No further step starts. What its steps have done stands, and a write that was already sent will finish.",
      )}
      confirmLabel={t("Cancel the run")}
      cancelLabel={t("Keep it running")}
      pending={cancel.isPending}
      error={failureMessageOf(cancel.error)}
      onConfirm={() => cancel.mutate({ execution_id: id })}
      onClose={onClose}
    />
  );
}
