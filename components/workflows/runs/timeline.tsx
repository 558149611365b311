"use client";

import clsx from "clsx";
import { Check, CircleHelp, Clock, LoaderCircle, Minus, X } from "lucide-react";
import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { CallFailure } from "@/components/tools/call-failure";
import { CallRemarks, ResultBlock } from "@/components/tools/call-result";
import { Badge } from "@/components/ui/badge";
import { JsonBlock } from "@/components/ui/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { StatusBadge } from "../workflow-labels";
import type { Run, RunStep } from "../workflow-params";
import { WaitingStep } from "./waiting-step";

const marks = {
  running: { icon: LoaderCircle, look: "bg-accent-soft text-accent-text *:animate-spin" },
  waiting: { icon: Clock, look: "bg-warning-soft text-warning" },
  success: { icon: Check, look: "bg-success-soft text-success" },
  failed: { icon: X, look: "bg-danger-soft text-danger" },
  cancelled: { icon: Minus, look: "bg-hover text-muted" },
  unknown: { icon: CircleHelp, look: "bg-warning-soft text-warning" },
};

export function Timeline({ run }: { run: Run }) {
  const t = useT();
  const seesLog = useViewer().may("analytics:Logs");
  const { step_results: reached, remaining_steps: remaining = [], waiting } = run;
  return (
    <ol aria-label={t("Timeline")}>
      {reached.map((step) => (
        <Entry
          key={step.step}
          {...step}
          facts={
            <>
              <StatusBadge status={step.status} />
              <span className="ml-auto flex gap-3 text-xs text-muted tabular-nums">
                <RelativeTime at={step.started_at} />
                {step.duration_ms !== null && <span>{t.duration(step.duration_ms)}</span>}
                {seesLog && step.log_id && (
                  <TextLink href={`/logs?peek=${step.log_id}`}>{t("View in the log")}</TextLink>
                )}
              </span>
            </>
          }
        >
          {waiting?.step === step.step ? (
            <WaitingStep key={waiting.wait_id} runId={run.execution_id} waiting={waiting} />
          ) : (
            <StepDetails
              step={step}
              // The run's own error also says what became of the earlier writes.
              failure={run.error?.details.step === step.step ? run.error : step.error}
              isCut={run.truncation?.cuts.some((cut) => cut.step === step.step) ?? false}
              isLast={run.ended_at !== null && !run.output && step === reached.at(-1)}
            />
          )}
        </Entry>
      ))}
      {remaining.map((step) => (
        <Entry key={step.step} {...step} facts={<Badge>{run.ended_at ? t("Not run") : t("To come")}</Badge>} />
      ))}
    </ol>
  );
}

interface EntryProps extends Pick<RunStep, "step" | "tool_name"> {
  status?: RunStep["status"];
  facts: ReactNode;
  children?: ReactNode;
}

function Entry({ step, tool_name, status, facts, children }: EntryProps) {
  const t = useT();
  const mark = status && marks[status];
  return (
    <li aria-label={t("Step {step}", { step })} className="group flex gap-3">
      <div className="flex flex-col items-center">
        <span
          className={clsx(
            "grid size-6 place-items-center rounded-full",
            mark?.look ?? "border border-dashed border-border-strong",
          )}
        >
          {mark && <mark.icon className="size-3.5" />}
        </span>
        <span className="w-px flex-1 bg-border group-last:hidden" />
      </div>
      <div className="flex min-w-0 flex-1 flex-col gap-1.5 pb-5">
        <div className="flex min-h-6 flex-wrap items-center gap-x-2 gap-y-1">
          <h3 className="font-mono text-xs font-medium wrap-anywhere">
            <span className="text-muted">{step}</span> {tool_name}
          </h3>
          {facts}
        </div>
        {children}
      </div>
    </li>
  );
}

interface StepDetailsProps {
  step: RunStep;
  failure: RunStep["error"];
  isCut: boolean;
  isLast: boolean;
}

function StepDetails({ step, failure, isCut, isLast }: StepDetailsProps) {
  const t = useT();
  const { status, error, result, upstream_text } = step;
  return (
    <>
      {status === "unknown" ? (
        <Notice tone="warning" title={t("Nobody knows whether this write was made")}>
          {t(
            "It may have reached the service, but no answer was recorded, and it was not sent again. Check at the service before you run the workflow anew.",
          )}
        </Notice>
      ) : (
        failure && <CallFailure failure={failure} />
      )}
      <CallRemarks {...step} />
      {step.connected_as && <p className="text-muted">{t("Ran as {account}.", { account: step.connected_as })}</p>}
      {step.arguments !== undefined && (
        <Disclosure summary={step.arguments_cut ? t("Arguments, in part") : t("Arguments")} opensFor={error?.code}>
          <JsonBlock value={step.arguments} label={t("arguments of step {step}", { step: step.step })} />
        </Disclosure>
      )}
      {error && (
        <Disclosure summary={t("Error")}>
          <JsonBlock value={error} label={t("error of step {step}", { step: step.step })} />
        </Disclosure>
      )}
      {(result !== undefined || upstream_text) && (
        <Disclosure summary={isCut ? t("Result, in part") : t("Result")} opensFor={isLast ? "the end" : undefined}>
          <ResultBlock
            result={result}
            upstream_text={upstream_text}
            label={t("result of step {step}", { step: step.step })}
          />
        </Disclosure>
      )}
    </>
  );
}
