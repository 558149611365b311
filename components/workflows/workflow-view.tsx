"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Copy, Pencil, Play, Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { VisibilityBadge } from "@/components/skills/sharing/visibility-badge";
import { Button, ButtonLink, IconButton } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { CopyableId } from "@/components/ui/copy-button";
import { Disclosure } from "@/components/ui/disclosure";
import { Fact, Facts } from "@/components/ui/facts";
import { Page, Section } from "@/components/ui/page";
import { shellWord } from "@/components/ui/shell-word";
import { Tabs } from "@/components/ui/tabs";
import { RelativeTime } from "@/components/ui/time";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { stringifyJson } from "@/server/platform/json";
import { allInputsOf } from "./input-schema";
import { ModelNotice } from "./model-notice";
import { RunDialog } from "./runs/run-dialog";
import { RunList } from "./runs/run-list";
import { ScheduleTab } from "./schedule/schedule-tab";
import { SharingTab } from "./sharing-tab";
import { ScheduleBadge } from "./workflow-labels";
import { WorkflowOutline } from "./workflow-outline";
import { runListParams, workflowHref, workflowParams, type Workflow } from "./workflow-params";

export function WorkflowView({ id }: { id: string }) {
  const query = useQuery(useTRPC().get_workflow.queryOptions({ workflow_id: id }));
  return <QueryView query={query}>{(workflow) => <WorkflowPage workflow={workflow} />}</QueryView>;
}

function WorkflowPage({ workflow }: { workflow: Workflow }) {
  const t = useT();
  const { workflow_id: id, access } = workflow;
  const [{ tab }, setParams] = useQueryStates({ ...workflowParams, ...runListParams });
  const [dialog, setDialog] = useState<"run" | "delete">();
  const close = () => setDialog(undefined);
  const tabs = [
    { value: "overview", label: t("Overview"), content: <Overview workflow={workflow} /> },
    { value: "runs", label: t("Runs|list"), content: <RunList workflowId={id} /> },
    { value: "schedule", label: t("Schedule"), content: <ScheduleTab workflow={workflow} /> },
    { value: "sharing", label: t("Sharing"), content: <SharingTab workflow={workflow} /> },
  ] as const;
  const isShown = { overview: true, runs: true, schedule: workflow.owner !== null, sharing: access !== "run" };
  return (
    <Page
      title={workflow.name}
      parent={{ href: "/workflows", label: t("Workflows") }}
      description={workflow.description}
      badges={
        <>
          <VisibilityBadge visibility={workflow.visibility} />
          {workflow.schedule_enabled && <ScheduleBadge state={workflow.schedule_state} />}
        </>
      }
      actions={
        <>
          {access !== "run" && (
            <IconButton
              icon={Trash2}
              label={t("Delete workflow")}
              className="mt-0.5"
              onClick={() => setDialog("delete")}
            />
          )}
          <ButtonLink icon={Copy} href={`/workflows/new?copy=${id}`} prefetch={false}>
            {t("Make a copy")}
          </ButtonLink>
          {access !== "run" && (
            <ButtonLink icon={Pencil} href={`${workflowHref(id)}/edit`} prefetch={false}>
              {t("Edit")}
            </ButtonLink>
          )}
          <Button variant="primary" icon={Play} onClick={() => setDialog("run")}>
            {t("Run")}
          </Button>
        </>
      }
    >
      <UnreadableParams params={{ ...workflowParams, ...runListParams }} />
      {workflow.execution_mode === "instructions" && <ModelNotice />}
      <Tabs
        label={t("Workflow")}
        value={isShown[tab] ? tab : "overview"}
        tabs={tabs.filter(({ value }) => isShown[value])}
        onChange={(next) => void setParams({ tab: next, status: null, page: null })}
      />
      {dialog === "run" && <RunDialog workflow={workflow} onClose={close} />}
      {dialog === "delete" && <DeleteDialog workflow={workflow} onClose={close} />}
    </Page>
  );
}

function Overview({ workflow }: { workflow: Workflow }) {
  const t = useT();
  const { publicUrl } = useViewer();
  const inputs = allInputsOf(workflow);
  const blanks = Object.fromEntries(inputs.filter(({ required }) => required).map(({ name }) => [name, "…"]));
  const command = [
    `curl ${shellWord(`${publicUrl}/api/v1/workflows/${workflow.workflow_id}/execute`)}`,
    `-H "Authorization: Bearer $TOOLGATE_API_KEY" -H "Content-Type: application/json"`,
    `-d ${shellWord(stringifyJson({ inputs: blanks }))}`,
  ].join(" \\\n  ");
  return (
    <div className="grid items-start gap-x-8 gap-y-4 *:min-w-0 lg:grid-cols-[1fr_20rem]">
      <Section title={workflow.execution_mode === "template" ? t("Steps") : t("Instructions")}>
        <WorkflowOutline workflow={workflow} />
        <Disclosure summary={t("Run it from an agent or a script")}>
          <CodeBlock label={t("the prompt")} code={`Call execute_workflow with workflow_id ${workflow.workflow_id}.`} />
          <CodeBlock label={t("the command")} code={command} />
        </Disclosure>
      </Section>
      <div className="flex flex-col gap-4">
        <Section title={t("Inputs")}>
          {inputs.length === 0 && <p className="text-muted">{t("It takes none.")}</p>}
          {inputs.map(({ name, type = t("any|type"), required, description, default: fallback }) => (
            <p key={name} className="wrap-anywhere">
              <code className="text-xs font-medium">{name}</code>{" "}
              <span className="text-xs text-muted">
                {fallback === undefined
                  ? t("{type}, {required, select, true {required} other {optional}}", { type, required })
                  : t("{type}, default {value}", { type, value: stringifyJson(fallback) })}
              </span>
              <span className="block text-muted">{description}</span>
            </p>
          ))}
        </Section>
        <Section title={t("About|details")}>
          <Facts>
            <Fact label={t("Author")}>{workflow.owner?.name ?? workflow.org_name}</Fact>
            <Fact label={t("Changed|time")}>
              {t.rich("{time}, version {version}", {
                time: <RelativeTime at={workflow.updated_at} />,
                version: workflow.version,
              })}
            </Fact>
            <Fact label={t("Next run")}>{workflow.next_run_at && <RelativeTime at={workflow.next_run_at} />}</Fact>
            <Fact label={t("Tags")}>{t.list(workflow.tags, "commas") || null}</Fact>
            <Fact label="ID">
              <CopyableId id={workflow.workflow_id} label={t("the workflow's ID")} />
            </Fact>
          </Facts>
        </Section>
      </div>
    </div>
  );
}

function DeleteDialog({ workflow, onClose }: { workflow: Workflow; onClose: () => void }) {
  const t = useT();
  const router = useRouter();
  const remove = useMutation(
    useTRPC().delete_workflow.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess() {
        toast(t("Deleted {name}.", { name: workflow.name }));
        router.replace("/workflows");
      },
    }),
  );
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name: workflow.name })}
      consequence={t(
        "It goes for everyone who has it, and so does its schedule. Runs that have started go on, and past runs are kept. This can't be undone.",
      )}
      confirmLabel={t("Delete workflow")}
      pending={remove.isPending || remove.isSuccess}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ workflow_id: workflow.workflow_id })}
      onClose={onClose}
    />
  );
}
