"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SearchX, Wrench } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MemberFilter } from "@/components/pickers/picker-filters";
import { EffectBadge, summaryOf, ToolName, ToolStanding } from "@/components/services/service-labels";
import { ToolPeek } from "@/components/services/tool-peek";
import { useServiceChoices } from "@/components/services/use-service-choices";
import { useViewer } from "@/components/shell/viewer";
import { toolHref } from "@/components/tools/tool-params";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { FilterSelect } from "@/components/ui/filter-select";
import { Notice } from "@/components/ui/notice";
import { Page, Toolbar } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { SearchInput } from "@/components/ui/search-input";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useDebounced } from "@/components/ui/use-debounced";
import { catalogInput, catalogParams, searchesAsOthers, successRates } from "./catalog-params";
import { formatRate, MatchBadge, ReadinessBadge, SuccessRate } from "./signal-labels";

type Row = Outputs["browse_tools"]["tools"][number];

const nameColumn = (t: Translate): Column<Row> => ({
  header: t("Tool"),
  width: "@3xl:w-1/4",
  cell: ({ name }) => <ToolName name={name} />,
});
const matchColumn = (t: Translate): Column<Row> => ({
  header: t("Match|strength"),
  width: "w-20",
  cell: ({ match }) => <MatchBadge match={match} />,
});
const otherColumns = (t: Translate): Column<Row>[] => [
  { header: t("Description"), show: "wide", muted: true, cell: summaryOf },
  {
    header: t("Success, 30 days"),
    show: "wide",
    width: "w-40",
    align: "right",
    cell: (tool) => <SuccessRate {...tool} />,
  },
  { header: t("Effect"), show: "medium", width: "w-18", cell: ({ effect }) => <EffectBadge effect={effect} /> },
  {
    header: t("Status"),
    width: "w-34",
    cell: ({ readiness, deprecated, reliability }) => (
      <span className="flex flex-wrap gap-1 py-1">
        <ReadinessBadge readiness={readiness} />
        {reliability?.flagged && <Badge tone="danger">{t("Failing often")}</Badge>}
        <ToolStanding deprecated={deprecated} />
      </span>
    ),
  },
];

const readinessOptions = (t: Translate) => [
  { value: "all", label: t("Ready or not") },
  { value: "ready", label: t("Ready only") },
];
const rateOptions = (t: Translate) =>
  successRates.map((value) => ({
    value,
    label: value === 0 ? t("Any success rate") : t("At least {rate}", { rate: formatRate(t, value) }),
  }));

export function CatalogView() {
  const t = useT();
  const { me } = useViewer();
  const services = useServiceChoices();
  const [params, setParams] = useQueryStates(catalogParams, { history: "push" });
  const { q, service, ready, min_rate, member, page } = params;
  const input = catalogInput({ ...params, q: useDebounced(q) });
  const found = useQuery(useTRPC().browse_tools.queryOptions(input, { placeholderData: keepPreviousData }));
  const filter = (change: Partial<typeof params>) => void setParams({ ...change, page: null });
  const clear = () => void setParams(null);

  function emptyState() {
    if (service || ready || min_rate > 0 || page > 1) return <NoMatches onClear={clear} />;

    return input.query ? (
      <EmptyState
        icon={SearchX}
        title={t("No matches")}
        action={<Button onClick={() => filter({ q: "" })}>{t("Clear search")}</Button>}
      >
        {member
          ? t("No tool that this member may use has any of these words. Try others.")
          : t("No tool that you may use has any of these words. Try others.")}
      </EmptyState>
    ) : (
      <EmptyState icon={Wrench} title={t("No tools")}>
        {member
          ? t("There is no tool that this member may use. An admin can grant some.")
          : t("There is no tool that you may use. An admin can grant some.")}
      </EmptyState>
    );
  }

  return (
    <Page
      title={t("Catalog")}
      description={
        member
          ? t("What this member's searches find, before any limits of their keys.")
          : t("Search as agents do. Until you type, the most used tools come first.")
      }
    >
      <UnreadableParams params={catalogParams} />
      <Toolbar>
        <div className="min-w-0 flex-1 basis-64 *:w-full!">
          <SearchInput
            label={t("Search tools by task or name")}
            value={q}
            onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
          />
        </div>
        <FilterSelect
          label={t("Service")}
          value={service}
          options={[
            { value: "", label: t("Any service") },
            ...services.map(({ name }) => ({ value: name, label: name })),
          ]}
          onChange={(next) => filter({ service: next })}
        />
        <FilterSelect
          label={t("Readiness")}
          value={ready ? "ready" : "all"}
          options={readinessOptions(t)}
          onChange={(next) => filter({ ready: next === "ready" })}
        />
        <FilterSelect
          label={t("Success rate")}
          value={min_rate}
          options={rateOptions(t)}
          onChange={(next) => filter({ min_rate: next })}
        />
        {searchesAsOthers(me) && (
          <MemberFilter
            label={t("Search as")}
            anyLabel={t("As yourself")}
            value={member}
            onChange={(id) => filter({ member: id })}
          />
        )}
      </Toolbar>
      <QueryView
        query={found}
        errorAction={member || service ? <Button onClick={clear}>{t("Clear filters")}</Button> : undefined}
      >
        {({ tools, total, offset, mode, mode_note }) => (
          <>
            {mode_note && <Notice tone="info">{mode_note}</Notice>}
            {offset === 0 && tools.length > 0 && tools.every(({ match }) => match === "weak") && (
              <Notice tone="warning" title={t("Probably nothing fits")}>
                {t("These tools only resemble what you asked for. An agent is told the same.")}
              </Notice>
            )}
            <PeekTable
              label={t("Tools")}
              rows={tools}
              rowId={({ name }) => name}
              rowHref={({ name }) => toolHref(name)}
              columns={[nameColumn(t), ...(mode ? [matchColumn(t)] : []), ...otherColumns(t)]}
              empty={emptyState()}
              footer={<UrlPager total={total} />}
              peekLabel={t("Tool details")}
              peek={(name, tool) => ({ title: <code>{name}</code>, content: <ToolPeek name={name} tool={tool} /> })}
            />
          </>
        )}
      </QueryView>
    </Page>
  );
}
