"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, SlidersHorizontal } from "lucide-react";
import { useQueryStates } from "nuqs";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { ToolName } from "@/components/services/service-labels";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Page, Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useDebounced } from "@/components/ui/use-debounced";
import { editorHref, policyListInput, policyListParams } from "./policy-params";
import { describePolicy } from "./policy-words";

type Row = Outputs["list_parameter_policies"]["policies"][number];

const columns = (t: Translate): Column<Row>[] => [
  {
    header: t("Tool"),
    cell: (row) => (
      <>
        <ToolName name={row.tool_name} />
        <span className="block pb-1.5 text-xs whitespace-normal text-muted @md:hidden">{describePolicy(t, row)}</span>
      </>
    ),
  },
  { header: t("Field"), width: "w-24 @3xl:w-44", cell: (row) => <code className="text-xs">{row.field_name}</code> },
  {
    header: t("Rule"),
    show: "medium",
    cell: (row) => <span title={describePolicy(t, row)}>{describePolicy(t, row)}</span>,
  },
  {
    header: t("Applies to"),
    cell: ({ subject_type, subject_name, inherited }) => (
      <>
        {subject_type === "organization" ? t("Everyone") : subject_name}{" "}
        {subject_type === "group" && <Badge>{t("Group")}</Badge>}
        {inherited && <Badge>{t("Inherited")}</Badge>}
      </>
    ),
  },
];

export function PoliciesView() {
  const t = useT();
  const trpc = useTRPC();
  const mayManage = useViewer().may("tool-permissions:ManageOthers");
  const [params, setParams] = useQueryStates(policyListParams);
  const { q, subject } = params;
  const input = policyListInput({ ...params, q: useDebounced(q) });
  const list = useQuery(trpc.list_parameter_policies.queryOptions(input, { placeholderData: keepPreviousData }));
  const whose = list.data?.subject_name;
  const isFiltered = q !== "";
  const isEmpty = !isFiltered && list.data?.total === 0;
  const create = mayManage && (
    <ButtonLink variant="primary" icon={Plus} href={editorHref({ subject })}>
      {t("Create policy")}
    </ButtonLink>
  );

  return (
    <Page
      title={t("Parameter policies")}
      description={
        subject && whose
          ? t("Those that are set for {name}.", { name: whose })
          : t("What may go into each tool's arguments, and for whom.")
      }
      actions={!isEmpty && create}
    >
      <UnreadableParams params={policyListParams} />
      {(!isEmpty || subject) && (
        <Toolbar>
          <SearchInput
            label={t("Search by tool")}
            value={q}
            onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
          />
          {subject && (
            <Button onClick={() => void setParams({ subject: null, page: 1 })}>{t("Show everyone's")}</Button>
          )}
        </Toolbar>
      )}
      <QueryView query={list}>
        {({ policies, total }) => (
          <DataTable
            label={t("Parameter policies")}
            rows={policies}
            rowId={(row) => row.policy_id}
            rowHref={(row) =>
              editorHref({ subject: row.subject_id, tool: row.tool_name, field: row.field_name, type: row.policy_type })
            }
            columns={columns(t)}
            empty={
              <EmptyList total={total}>
                {isFiltered ? (
                  <NoMatches onClear={() => void setParams(null)} />
                ) : (
                  <EmptyState
                    icon={SlidersHorizontal}
                    title={subject ? t("No policies of their own") : t("No policies yet")}
                    action={create}
                  >
                    {t("Let an agent send mail only to your domain, always copy audit, or cap an amount.")}
                  </EmptyState>
                )}
              </EmptyList>
            }
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
    </Page>
  );
}
