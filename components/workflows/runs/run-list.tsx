"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { describeErrorCode } from "@/components/logs/outcome";
import { useViewer } from "@/components/shell/viewer";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { RelativeTime } from "@/components/ui/time";
import { StatusBadge, statuses } from "../workflow-labels";
import { pollMsOf, runHref, runListInput, runListParams, runStatuses, type RunRow } from "../workflow-params";

/** A schedule or an agent may start a run at any time. */
const idlePollMs = 10_000;

function describeProgress(t: Translate, { waiting, error_code, steps_done, step_count }: RunRow): string {
  if (waiting)
    return t("Step {step} waits for {kind, select, approval {approval} other {confirmation}}", {
      step: waiting.step,
      kind: waiting.for,
    });
  const done =
    step_count === null
      ? t("{count, plural, one {# call} other {# calls}}", { count: steps_done })
      : t("{done} of {count, plural, one {# step} other {# steps}}", { done: steps_done, count: step_count });
  return error_code
    ? t("{error}, after {progress}", { error: describeErrorCode(t, error_code), progress: done })
    : done;
}

const named = (t: Translate): Column<RunRow> => ({
  header: t("Workflow"),
  cell: (run) => <span className="font-medium">{run.workflow_name}</span>,
});

const columns = (t: Translate): Column<RunRow>[] => [
  { header: t("Started"), width: "w-24", cell: (run) => <RelativeTime at={run.started_at} /> },
  { header: t("Status"), width: "w-28", cell: (run) => <StatusBadge status={run.status} /> },
  { header: t("Progress"), show: "medium", muted: true, cell: (run) => describeProgress(t, run) },
  {
    header: t("By"),
    show: "wide",
    muted: true,
    cell({ user_name, trigger }) {
      const name = user_name ?? t("Removed member");
      return trigger === "schedule" ? t("{name}, on schedule", { name }) : name;
    },
  },
  {
    header: t("Duration"),
    width: "w-24",
    show: "wide",
    align: "right",
    muted: true,
    cell: (run) => run.duration_ms !== null && t.duration(run.duration_ms),
  },
];

const statusOptions = (t: Translate) => [
  { value: "" as const, label: t("Any status") },
  ...runStatuses.map((value) => ({ value, label: t(statuses[value].label) })),
];

/** Of one workflow, or of all. */
export function RunList({ workflowId }: { workflowId?: string }) {
  const t = useT();
  const router = useRouter();
  const { me } = useViewer();
  const [params, setParams] = useQueryStates(runListParams);
  const list = useQuery(
    useTRPC().list_workflow_executions.queryOptions(runListInput(me, params, workflowId), {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollMsOf(state.data?.executions ?? []) || idlePollMs,
    }),
  );
  const none = (
    <EmptyState icon={Play} title={t("No runs yet")}>
      {t("A run shows here as soon as it starts, whether from the dashboard, an agent or a schedule.")}
    </EmptyState>
  );
  return (
    <>
      <Toolbar>
        <FilterSelect
          label={t("Status")}
          value={params.status ?? ""}
          options={statusOptions(t)}
          onChange={(status) => void setParams({ status: status || null, page: null })}
        />
      </Toolbar>
      <QueryView query={list}>
        {({ executions, total }) => (
          <DataTable
            label={t("Runs|list")}
            rows={executions}
            rowId={(run) => run.execution_id}
            rowHref={(run) => runHref(run.execution_id)}
            onOpen={(run) => router.push(runHref(run.execution_id))}
            columns={workflowId ? columns(t) : [named(t), ...columns(t)]}
            empty={params.status || total > 0 ? <NoMatches onClear={() => void setParams(null)} /> : none}
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
    </>
  );
}
