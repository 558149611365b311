"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { UserX } from "lucide-react";
import { useQueryStates } from "nuqs";
import { describeRule, VerdictBadge } from "@/components/access/verdict";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MemberName, RoleBadge } from "@/components/members/member-labels";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { useDebounced } from "@/components/ui/use-debounced";
import { toolAccessInput, toolAccessParams } from "./tool-access-params";

type ToolAccessRow = Outputs["list_tool_access"]["members"][number];

const columns = (t: Translate): Column<ToolAccessRow>[] => [
  {
    header: t("Member"),
    cell: (row) => (
      <>
        <MemberName member={row} />
        <span className="block text-xs whitespace-normal text-muted @3xl:hidden">
          {describeRule(t, row.rule, row.group)}
        </span>
      </>
    ),
  },
  { header: t("Email"), show: "wide", muted: true, cell: (row) => row.email },
  {
    header: t("Role"),
    width: "w-36",
    show: "medium",
    cell: (row) => (
      <span className="flex gap-1">
        <RoleBadge member={row} />
        {!row.joined && <Badge tone="accent">{t("Invited")}</Badge>}
      </span>
    ),
  },
  { header: t("Access"), width: "w-26", cell: (row) => <VerdictBadge row={row} /> },
  {
    header: t("Decided by"),
    show: "wide",
    muted: true,
    cell: (row) => <span title={row.reason}>{describeRule(t, row.rule, row.group)}</span>,
  },
];

export function ToolAccessTable() {
  const t = useT();
  const { may } = useViewer();
  const [params, setParams] = useQueryStates(toolAccessParams);
  const input = toolAccessInput({ ...params, q: useDebounced(params.q) });
  const list = useQuery(useTRPC().list_tool_access.queryOptions(input, { placeholderData: keepPreviousData }));
  const showEveryone = () => void setParams({ show: "all", q: null, page: null });
  // Someone in a past answer may have been removed since.
  const memberHref = (row: ToolAccessRow) =>
    `/members/${row.user_id}?${new URLSearchParams({ list: "tools", q: params.tool })}`;

  return (
    <QueryView
      query={list}
      errorAction={
        params.at ? <Button onClick={() => void setParams({ at: null })}>{t("Show today")}</Button> : undefined
      }
    >
      {({ members, total, allowed_count, denied_count }) => (
        <>
          <p role="status" className="text-muted">
            {params.at
              ? t(
                  "{allowed, plural, one {# member} other {# members}} could run it then, and {denied, number} couldn't.",
                  { allowed: allowed_count, denied: denied_count },
                )
              : t("{allowed, plural, one {# member} other {# members}} can run it, and {denied, number} can't.", {
                  allowed: allowed_count,
                  denied: denied_count,
                })}{" "}
            {t("A member's keys may narrow this further.")}
          </p>
          <DataTable
            label={t("Access to this tool")}
            rows={members}
            rowId={(row) => row.user_id}
            rowHref={may("members:Read") && !params.at ? memberHref : undefined}
            columns={columns(t)}
            empty={
              <EmptyList total={total}>
                <EmptyState
                  icon={UserX}
                  title={t("Nobody|found")}
                  action={<Button onClick={showEveryone}>{t("Show everyone")}</Button>}
                >
                  {t("No member fits these filters.")}
                </EmptyState>
              </EmptyList>
            }
            footer={<UrlPager total={total} />}
          />
        </>
      )}
    </QueryView>
  );
}
