"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { CalendarClock } from "lucide-react";
import { useState } from "react";
import { failureMessageOf, failureOf } from "@/components/api/failure";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Section, Toolbar } from "@/components/ui/page";
import { Prose } from "@/components/ui/prose";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { ScheduleBadge } from "../workflow-labels";
import { ValueList, WorkflowOutline } from "../workflow-outline";
import { runHref, type Workflow } from "../workflow-params";
import { ScheduleDialog } from "./schedule-dialog";
import { NextRuns, Waits } from "./upcoming";

type Schedule = NonNullable<Workflow["schedule"]>;
type DialogName = "edit" | "remove" | keyof typeof agreements;

const agreements = {
  accept: {
    title: msg("Resume the schedule as it is now?"),
    consequence: msg(
      "These steps will run with your rights and connections, and with no key's limits. Read them first.",
    ),
    confirmLabel: msg("Accept and resume"),
  },
  consent: {
    title: msg("Consent to these steps for every scheduled run?"),
    consequence: msg(
      "Scheduled runs will make these calls without asking you. Approvals are still asked for, and any edit voids this.",
    ),
    confirmLabel: msg("Consent"),
  },
};

function describeTiming(t: Translate, { schedule, schedule_cron: cron, schedule_timezone: timezone }: Workflow) {
  return schedule && cron ? t.schedule({ cron, timezone, description: schedule.description }) : undefined;
}

export function ScheduleTab({ workflow }: { workflow: Workflow }) {
  const t = useT();
  // A dialog keeps the version that it opened on, so that nobody agrees to an edit unseen.
  const [dialog, setDialog] = useState<{ name: DialogName; workflow: Workflow }>();
  const queryClient = useQueryClient();
  const open = (name: DialogName) => setDialog({ name, workflow });
  function close() {
    setDialog(undefined);
    // After a refusal, the page is behind.
    void queryClient.invalidateQueries();
  }
  const isAuthor = workflow.access === "author";
  return (
    <>
      {workflow.schedule ? (
        <ScheduleDetails workflow={workflow} schedule={workflow.schedule} open={open} />
      ) : (
        <div className="rounded-lg border">
          <EmptyState
            icon={CalendarClock}
            title={t("No schedule")}
            action={isAuthor && <Button onClick={() => open("edit")}>{t("Set a schedule")}</Button>}
          >
            {isAuthor
              ? t("Have it run by itself, as often as every five minutes.")
              : t("Only its author can set one, since the runs use their connections. Make a copy to have your own.")}
          </EmptyState>
        </div>
      )}
      {dialog?.name === "edit" && <ScheduleDialog workflow={dialog.workflow} onClose={close} />}
      {dialog?.name === "remove" && <RemoveDialog workflow={dialog.workflow} onClose={close} />}
      {(dialog?.name === "accept" || dialog?.name === "consent") && (
        <AgreementDialog kind={dialog.name} workflow={dialog.workflow} onClose={close} />
      )}
    </>
  );
}

interface DetailsProps {
  workflow: Workflow;
  schedule: Schedule;
  open: (name: DialogName) => void;
}

function ScheduleDetails({ workflow, schedule, open }: DetailsProps) {
  const t = useT();
  const { workflow_id, version: expected_version, schedule_state: state, schedule_inputs: inputs = {} } = workflow;
  const { halt, runs_with, last_firing, waits, consented } = schedule;
  const trpc = useTRPC();
  const toggle = useMutation(trpc.update_workflow.mutationOptions({ onError: toastFailure }));
  const withdraw = useMutation(trpc.set_schedule_consent.mutationOptions({ onError: toastFailure }));
  const isAuthor = workflow.access === "author";
  return (
    <>
      {halt && (
        <Notice
          tone={state === "paused" ? "warning" : "danger"}
          title={state === "paused" ? t("Paused until its author accepts an edit") : t("It has stopped")}
          action={isAuthor && <Button onClick={() => open("accept")}>{t("Review and resume")}</Button>}
        >
          {halt.message}
        </Notice>
      )}
      <div className="grid items-start gap-x-8 gap-y-4 *:min-w-0 lg:grid-cols-2">
        <Section title={t("Schedule")}>
          <Facts>
            <Fact label={t("State")}>
              <ScheduleBadge state={state} />
            </Fact>
            <Fact label={t("Repeats")}>{describeTiming(t, workflow)}</Fact>
            <Fact label={t("Cron")}>
              <code className="text-xs">{workflow.schedule_cron}</code>
            </Fact>
            <Fact label={t("Runs with")}>
              {runs_with &&
                (runs_with.key_id
                  ? t("The limits of the key {keyName}", { keyName: runs_with.key_name ?? runs_with.key_id })
                  : t("Your own rights"))}
            </Fact>
            <Fact label={t("Inputs")}>{Object.keys(inputs).length > 0 && <ValueList values={inputs} />}</Fact>
            <Fact label={t("Last due")}>{last_firing && <LastFiring {...last_firing} />}</Fact>
          </Facts>
          {isAuthor && (
            <div className="mt-2">
              <Toolbar>
                <Button onClick={() => open("edit")}>{t("Edit schedule")}</Button>
                <Button
                  pending={toggle.isPending}
                  onClick={() =>
                    // While it was off, anyone's edit went by unannounced.
                    state === "off" ? open("accept") : toggle.mutate({ workflow_id, schedule_enabled: false })
                  }
                >
                  {state === "off" ? t("Turn on") : t("Turn off")}
                </Button>
                <Button variant="caution" onClick={() => open("remove")}>
                  {t("Remove")}
                </Button>
              </Toolbar>
            </div>
          )}
        </Section>
        <Section title={t("Next runs")}>
          {state === "active" ? (
            <NextRuns times={schedule.next_runs} timeZone={workflow.schedule_timezone} />
          ) : (
            <p className="text-muted">
              {t("None, while it is {state, select, off {off} paused {paused} other {stopped}}.", { state })}
            </p>
          )}
          {consented && (
            <Notice
              tone="info"
              title={t("You have consented to its steps")}
              action={
                <Button
                  pending={withdraw.isPending}
                  onClick={() => withdraw.mutate({ workflow_id, expected_version, consented: false })}
                >
                  {t("Withdraw consent")}
                </Button>
              }
            >
              {t("Scheduled runs don't ask for your confirmation. Any edit voids that.")}
            </Notice>
          )}
          {waits && (
            <Waits
              waits={waits}
              action={
                state === "active" &&
                waits.some((wait) => wait.consent_lifts) && (
                  <Button onClick={() => open("consent")}>{t("Consent in advance")}</Button>
                )
              }
            />
          )}
          {schedule.problems?.map((problem) => (
            <Notice key={problem} tone="warning">
              {problem}
            </Notice>
          ))}
        </Section>
      </div>
    </>
  );
}

const firingOutcomes = {
  started: msg("{time}. That run started."),
  skipped: msg("{time}. That run was skipped."),
  failed: msg("{time}. That run couldn't start."),
};

function LastFiring({ at, outcome, message, execution_id }: NonNullable<Schedule["last_firing"]>) {
  const t = useT();
  return (
    <>
      {t.rich(firingOutcomes[outcome], { time: <RelativeTime at={at} /> })} {message && <Prose text={message} />}{" "}
      {execution_id && <TextLink href={runHref(execution_id)}>{t("Its last run")}</TextLink>}
    </>
  );
}

interface DialogProps {
  workflow: Workflow;
  onClose: () => void;
}

function AgreementDialog({ kind, workflow, onClose }: DialogProps & { kind: keyof typeof agreements }) {
  const t = useT();
  const client = useTRPCClient();
  const named = { workflow_id: workflow.workflow_id, expected_version: workflow.version };
  const agree = useMutation({
    mutationFn: () =>
      kind === "accept"
        ? client.accept_schedule.mutate(named)
        : client.set_schedule_consent.mutate({ ...named, consented: true }),
    onSuccess: onClose,
  });
  const defaults = workflow.input_schema.flatMap(({ name, default: value }) =>
    value === undefined ? [] : [[name, value] as const],
  );
  const inputs = { ...Object.fromEntries(defaults), ...workflow.schedule_inputs };
  return (
    <ConfirmDialog
      title={t(agreements[kind].title)}
      consequence={t(agreements[kind].consequence)}
      confirmLabel={t(agreements[kind].confirmLabel)}
      wide
      destructive={false}
      pending={agree.isPending}
      error={scheduleFailureOf(t, agree.error)}
      onConfirm={() => agree.mutate()}
      onClose={onClose}
    >
      <WorkflowOutline workflow={workflow} />
      <Facts>
        <Fact label={t("Repeats")}>{describeTiming(t, workflow)}</Fact>
        <Fact label={t("Inputs")}>{Object.keys(inputs).length > 0 && <ValueList values={inputs} />}</Fact>
      </Facts>
    </ConfirmDialog>
  );
}

function scheduleFailureOf(t: Translate, error: unknown): string | undefined {
  if (error && failureOf(error).details.reason === "version")
    return t("It was edited while you were reading. Close this, and read it again.");
  return failureMessageOf(error);
}

function RemoveDialog({ workflow: { workflow_id }, onClose }: DialogProps) {
  const t = useT();
  const remove = useMutation(useTRPC().update_workflow.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Remove the schedule?")}
      consequence={t("Its times and inputs are forgotten. The workflow stays, and a run that has started goes on.")}
      confirmLabel={t("Remove schedule")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ workflow_id, schedule_cron: null })}
      onClose={onClose}
    />
  );
}
