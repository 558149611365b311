"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, Workflow } from "lucide-react";
import { useRouter } from "next/navigation";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { VisibilityBadge } from "@/components/skills/sharing/visibility-badge";
import { ButtonLink } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { FilterSelect } from "@/components/ui/filter-select";
import { Page, Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { Tabs } from "@/components/ui/tabs";
import { RelativeTime } from "@/components/ui/time";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useDebounced } from "@/components/ui/use-debounced";
import { RunList } from "./runs/run-list";
import { describeMode, ScheduleBadge, StatusBadge } from "./workflow-labels";
import {
  runListParams,
  workflowHref,
  workflowListInput,
  workflowListParams,
  type WorkflowRow,
} from "./workflow-params";

const scopes = (t: Translate) =>
  [
    { value: "all", label: t("All workflows") },
    { value: "mine", label: t("Mine") },
    { value: "org", label: t("Shared with me") },
    { value: "public", label: t("Public") },
  ] as const;

function NextRun({ schedule_state, schedule_cron, schedule_timezone, next_run_at }: WorkflowRow) {
  const t = useT();
  if (!next_run_at) return schedule_cron && <ScheduleBadge state={schedule_state} />;
  return (
    <>
      {t.rich("Next {time}", { time: <RelativeTime at={next_run_at} /> })}
      <code className="block truncate text-xs text-muted" title={schedule_timezone}>
        {schedule_cron}
      </code>
    </>
  );
}

const columns = (t: Translate): Column<WorkflowRow>[] => [
  {
    header: t("Name"),
    cell: ({ name, description }) => (
      <span className="font-medium" title={description || undefined}>
        {name}
      </span>
    ),
  },
  { header: t("Mode"), width: "w-26", show: "wide", muted: true, cell: (row) => describeMode(t, row) },
  { header: t("Author"), width: "w-32", show: "wide", muted: true, cell: (row) => row.owner?.name ?? row.org_name },
  {
    header: t("Sharing"),
    width: "w-28",
    show: "medium",
    cell: (row) => <VisibilityBadge visibility={row.visibility} />,
  },
  { header: t("Schedule"), width: "w-38", show: "medium", cell: (row) => <NextRun {...row} /> },
  {
    header: t("Your last run"),
    width: "w-28 @3xl:w-42",
    muted: true,
    cell: ({ last_run: run }) =>
      run && (
        <span className="flex items-center gap-2">
          <StatusBadge status={run.status} />
          <span className="@max-3xl:hidden">
            <RelativeTime at={run.started_at} />
          </span>
        </span>
      ),
  },
];

export function WorkflowsView() {
  const t = useT();
  const [{ tab }, setParams] = useQueryStates(workflowListParams);
  return (
    <Page
      title={t("Workflows")}
      description={t("Calls that worked once, saved for your team to rerun and schedule.")}
      actions={
        <ButtonLink variant="primary" icon={Plus} href="/workflows/new">
          {t("Create workflow")}
        </ButtonLink>
      }
    >
      <UnreadableParams params={{ ...workflowListParams, ...runListParams }} />
      <Tabs
        label={t("Workflows")}
        value={tab}
        onChange={(next) => void setParams({ tab: next, page: null })}
        tabs={[
          { value: "workflows", label: t("Workflows"), content: <WorkflowList /> },
          { value: "runs", label: t("Runs|list"), content: <RunList /> },
        ]}
      />
    </Page>
  );
}

function WorkflowList() {
  const t = useT();
  const router = useRouter();
  const seesLog = useViewer().may("analytics:Logs");
  const [params, setParams] = useQueryStates(workflowListParams);
  const input = workflowListInput({ ...params, q: useDebounced(params.q) });
  const list = useQuery(useTRPC().list_workflows.queryOptions(input, { placeholderData: keepPreviousData }));
  const isFiltered = input.query !== "" || params.scope !== "all";
  const none = (
    <EmptyState
      icon={Workflow}
      title={t("No workflows yet")}
      action={
        <div className="flex flex-wrap justify-center gap-2">
          <ButtonLink href="/workflows/new">{t("Build the first one")}</ButtonLink>
          {seesLog && <ButtonLink href="/logs?kind=tools">{t("Pick calls from the log")}</ButtonLink>}
        </div>
      }
    >
      {t(
        "Chain a few tool calls, and run them from here, from an agent or on a schedule. Each step follows your rules.",
      )}
    </EmptyState>
  );
  return (
    <>
      <Toolbar>
        <SearchInput
          label={t("Search workflows")}
          value={params.q}
          onChange={(q) => void setParams({ q, page: null }, { history: "replace" })}
        />
        <FilterSelect
          label={t("Source|whose")}
          value={params.scope}
          options={scopes(t)}
          onChange={(scope) => void setParams({ scope, page: null })}
        />
      </Toolbar>
      <QueryView query={list}>
        {({ workflows, total }) => (
          <DataTable
            label={t("Workflows")}
            rows={workflows}
            rowId={(row) => row.workflow_id}
            rowHref={(row) => workflowHref(row.workflow_id)}
            onOpen={(row) => router.push(workflowHref(row.workflow_id))}
            columns={columns(t)}
            empty={isFiltered || total > 0 ? <NoMatches onClear={() => void setParams(null)} /> : none}
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
    </>
  );
}
