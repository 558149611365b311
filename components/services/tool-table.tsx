"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plug, Wrench } from "lucide-react";
import { useQueryStates } from "nuqs";
import { failureOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ToolRow } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { connectionsHref } from "@/components/connections/connection-params";
import { NeedsConnection } from "@/components/connections/needs-connection";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { toolHref } from "@/components/tools/tool-params";
import { ButtonLink } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { PeekTable } from "@/components/ui/peek-table";
import { SearchInput } from "@/components/ui/search-input";
import { useDebounced } from "@/components/ui/use-debounced";
import { EffectBadge, summaryOf, ToolName, ToolStanding } from "./service-labels";
import { serviceParams, toolListInput, toolSearchInput } from "./service-params";
import { ToolPeek } from "./tool-peek";

const columns = (t: Translate): Column<ToolRow>[] => [
  { header: t("Tool"), width: "@3xl:w-2/5", cell: (tool) => <ToolName name={tool.name} /> },
  { header: t("Description"), show: "wide", muted: true, cell: summaryOf },
  {
    header: t("Effect"),
    width: "w-30 @3xl:w-44",
    align: "right",
    cell: (tool) => (
      <span className="flex flex-wrap justify-end gap-1 py-1">
        <ToolStanding {...tool} />
        <EffectBadge effect={tool.effect} />
      </span>
    ),
  },
];

/** Searches as an agent would. */
export function ToolTable({ service }: { service: string }) {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  const [{ q, page }, setParams] = useQueryStates(serviceParams);
  const query = useDebounced(q.trim());
  const found = useQuery(
    trpc.search_tools.queryOptions(toolSearchInput(service, query, page), {
      enabled: query !== "",
      placeholderData: keepPreviousData,
    }),
  );
  // Search leaves out the tools that the viewer may see but not run, so those are found by name.
  const mayRunNone = found.error !== null && failureOf(found.error).code === "NOT_FOUND";
  const foundNone = query !== "" && (mayRunNone || found.data?.total === 0);
  const listed = useQuery(
    trpc.list_service_tools.queryOptions(toolListInput(me, service, page, query), {
      placeholderData: keepPreviousData,
    }),
  );
  const isSearching = query !== "" && !found.isPending && !foundNone;
  const withheldMatches = listed.isPlaceholderData ? [] : (listed.data?.tools.filter(({ withheld }) => withheld) ?? []);

  const noTools = (
    <EmptyState icon={Wrench} title={t("No tools")}>
      {t("The service offers none.")}
    </EmptyState>
  );
  const connect = (
    <ButtonLink href={connectionsHref(service)} prefetch={false}>
      {t("Connect {name}", { name: service })}
    </ButtonLink>
  );

  if (listed.data?.awaiting_authorization) {
    return (
      <EmptyState icon={Plug} title={t("Awaiting authorization")} action={connect}>
        {t("This server lists its tools only to someone who is signed in.")}
      </EmptyState>
    );
  }
  return (
    <>
      {listed.data?.tools.some(({ readiness }) => readiness === "needs_credential") && (
        <NeedsConnection service={service} />
      )}
      <SearchInput
        label={t("Search tools")}
        value={q}
        onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
      />
      <QueryView<{ tools: ToolRow[]; total: number }> query={isSearching ? found : listed}>
        {({ tools, total }) => (
          <PeekTable
            label={t("Tools")}
            rows={
              isSearching
                ? [...withheldMatches.filter(({ name }) => !tools.some((tool) => tool.name === name)), ...tools]
                : tools
            }
            rowId={(tool) => tool.name}
            rowHref={(tool) => toolHref(tool.name)}
            columns={columns(t)}
            empty={query || total > 0 ? <NoMatches onClear={() => void setParams({ q: null, page: null })} /> : noTools}
            footer={<UrlPager total={total} />}
            peekLabel={t("Tool details")}
            peek={(name, tool) => ({ title: <code>{name}</code>, content: <ToolPeek name={name} tool={tool} /> })}
          />
        )}
      </QueryView>
    </>
  );
}
