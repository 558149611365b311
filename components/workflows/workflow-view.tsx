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
  const { workflow_id: id, access } = workflow;
  const [{ tab }, setParams] = useQueryStates({ ...workflowParams, ...runListParams });
  const [dialog, setDialog] = useState<"run" | "delete">();
  const close = () => setDialog(undefined);
  const tabs = [
    { value: "overview", label: "Overview", content: <Overview workflow={workflow} /> },
    { value: "runs", label: "Runs", content: <RunList workflowId={id} /> },
    { value: "schedule", label: "Schedule", content: <ScheduleTab workflow={workflow} /> },
    { value: "sharing", label: "Sharing", content: <SharingTab workflow={workflow} /> },
  ] as const;
  const isShown = { overview: true, runs: true, schedule: workflow.owner !== null, sharing: access !== "run" };
  return (
    <Page
      title={workflow.name}
      parent={{ href: "/workflows", label: "Workflows" }}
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
            <IconButton icon={Trash2} label="Delete workflow" className="mt-0.5" onClick={() => setDialog("delete")} />
          )}
          <ButtonLink icon={Copy} href={`/workflows/new?copy=${id}`} prefetch={false}>
            Make a copy
          </ButtonLink>
          {access !== "run" && (
            <ButtonLink icon={Pencil} href={`${workflowHref(id)}/edit`} prefetch={false}>
              Edit
            </ButtonLink>
          )}
          <Button variant="primary" icon={Play} onClick={() => setDialog("run")}>
            Run
          </Button>
        </>
      }
    >
      <UnreadableParams params={{ ...workflowParams, ...runListParams }} />
      {workflow.execution_mode === "instructions" && <ModelNotice />}
      <Tabs
        label="Workflow"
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
      <Section title={workflow.execution_mode === "template" ? "Steps" : "Instructions"}>
        <WorkflowOutline workflow={workflow} />
        <Disclosure summary="Run it from an agent or a script">
          <CodeBlock label="the prompt" code={`Call execute_workflow with workflow_id ${workflow.workflow_id}.`} />
          <CodeBlock label="the command" code={command} />
        </Disclosure>
      </Section>
      <div className="flex flex-col gap-4">
        <Section title="Inputs">
          {inputs.length === 0 && <p className="text-muted">It takes none.</p>}
          {inputs.map(({ name, type = "any", required, description, default: fallback }) => (
            <p key={name} className="wrap-anywhere">
              <code className="text-xs font-medium">{name}</code>{" "}
              <span className="text-xs text-muted">
                {type},{" "}
                {fallback === undefined ? (required ? "required" : "optional") : `default ${stringifyJson(fallback)}`}
              </span>
              <span className="block text-muted">{description}</span>
            </p>
          ))}
        </Section>
        <Section title="About">
          <Facts>
            <Fact label="Author">{workflow.owner?.name ?? workflow.org_name}</Fact>
            <Fact label="Changed">
              <RelativeTime at={workflow.updated_at} />, version {workflow.version}
            </Fact>
            <Fact label="Next run">{workflow.next_run_at && <RelativeTime at={workflow.next_run_at} />}</Fact>
            <Fact label="Tags">{workflow.tags.join(", ") || null}</Fact>
            <Fact label="ID">
              <CopyableId id={workflow.workflow_id} label="the workflow's ID" />
            </Fact>
          </Facts>
        </Section>
      </div>
    </div>
  );
}

function DeleteDialog({ workflow, onClose }: { workflow: Workflow; onClose: () => void }) {
  const router = useRouter();
  const remove = useMutation(
    useTRPC().delete_workflow.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess() {
        toast(`Deleted ${workflow.name}.`);
        router.replace("/workflows");
      },
    }),
  );
  return (
    <ConfirmDialog
      title={`Delete ${workflow.name}?`}
      consequence="It goes for everyone who has it, and so does its schedule. Runs that have started go on, and past runs are kept. This can't be undone."
      confirmLabel="Delete workflow"
      pending={remove.isPending || remove.isSuccess}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ workflow_id: workflow.workflow_id })}
      onClose={onClose}
    />
  );
}
