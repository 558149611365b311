"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { BookOpen } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { TableFooter } from "@/components/ui/pager";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { formatMicros } from "@/server/core/wallet/money";
import { SpenderFilter } from "./spender-filter";
import { entryLabels, ledgerInput, spendingParams, type LedgerEntry } from "./spending-params";

const kindOptions = (t: Translate) => [
  { value: "all", label: t("Any kind of entry") } as const,
  ...Object.entries(entryLabels).map(([kind, label]) => ({ value: kind as LedgerEntry["kind"], label: t(label) })),
];

function Amount({ entry: { kind, amount_micros } }: { entry: LedgerEntry }) {
  const amount = formatMicros(amount_micros);
  return kind === "grant" || kind === "card" ? <span className="text-success">+{amount}</span> : `−${amount}`;
}

function Cause({ entry }: { entry: LedgerEntry }) {
  const t = useT();
  const { me, may } = useViewer();
  const { tool_name, execution_id, author_name, note, outcome_unknown } = entry;
  if (!tool_name) {
    const text = [author_name && t("By {name}|author", { name: author_name }), note].filter(Boolean).join(": ");
    return <span title={text}>{text}</span>;
  }
  const name = <code className="text-xs">{tool_name}</code>;
  const mayOpen = may("analytics:Logs") && (entry.user_id === me.user_id || may("analytics:Users"));
  return (
    <>
      {mayOpen && execution_id ? <TextLink href={`/logs?peek=${execution_id}`}>{name}</TextLink> : name}
      {outcome_unknown && ` ${t("(outcome unknown)")}`}
    </>
  );
}

const columns = (t: Translate): Column<LedgerEntry>[] => [
  {
    header: t("Entry"),
    width: "@md:w-32",
    cell: ({ kind, user_name }) => (
      <>
        {t(entryLabels[kind])}
        <span className="block truncate text-xs text-muted @md:hidden">{user_name}</span>
      </>
    ),
  },
  { header: t("Member"), show: "medium", cell: (entry) => entry.user_name },
  { header: t("For"), show: "medium", muted: true, cell: (entry) => <Cause entry={entry} /> },
  { header: t("Amount"), width: "w-28", align: "right", cell: (entry) => <Amount entry={entry} /> },
  {
    header: t("When"),
    width: "w-24",
    align: "right",
    muted: true,
    cell: (entry) => <RelativeTime at={entry.created_at} />,
  },
];

export function LedgerTab() {
  const t = useT();
  const { me } = useViewer();
  const [params, setParams] = useQueryStates(spendingParams);
  const input = ledgerInput(me, params);
  const query = useQuery(useTRPC().list_ledger_entries.queryOptions(input, { placeholderData: keepPreviousData }));
  const turnTo = (cursor: string | null) => void setParams({ cursor });
  return (
    <>
      <Toolbar>
        <FilterSelect
          label={t("Kind of entry")}
          value={params.kind ?? "all"}
          options={kindOptions(t)}
          onChange={(kind) => void setParams({ kind: kind === "all" ? null : kind, cursor: null })}
        />
        <SpenderFilter />
      </Toolbar>
      <QueryView query={query}>
        {({ entries, next_cursor }) => (
          <DataTable
            label={t("Ledger")}
            rows={entries}
            rowId={(entry) => entry.entry_id}
            columns={columns(t)}
            empty={
              (input.kind ?? input.user_id) ? (
                <NoMatches onClear={() => void setParams({ kind: null, member: null, cursor: null })} />
              ) : (
                <EmptyState icon={BookOpen} title={t("The ledger is empty")}>
                  {t("Every grant, card payment and charge is entered here, and never changed.")}
                </EmptyState>
              )
            }
            footer={
              (params.cursor ?? next_cursor) && (
                <TableFooter summary={t("{count, number} on this page", { count: entries.length })}>
                  {params.cursor && (
                    <Button variant="ghost" onClick={() => turnTo(null)}>
                      {t("Newest")}
                    </Button>
                  )}
                  <Button
                    variant="ghost"
                    disabledReason={next_cursor ? undefined : t("This is the last page.")}
                    onClick={() => turnTo(next_cursor)}
                  >
                    {t("Older")}
                  </Button>
                </TableFooter>
              )
            }
          />
        )}
      </QueryView>
    </>
  );
}
