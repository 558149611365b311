"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { NoMatches } from "@/components/ui/empty-state";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { useDebounced } from "@/components/ui/use-debounced";
import { formatCents } from "@/server/core/wallet/money";
import { formatLimit } from "./dollars";
import { GrantDialog } from "./grant-dialog";
import { GrantManyDialog } from "./grant-many-dialog";
import { limitLabels, limitNames } from "./limit-names";
import { DefaultLimitsDialog, LimitsDialog } from "./limits-dialog";
import { spendingHref, spendingParams, walletsInput } from "./spending-params";

type WalletRow = Outputs["list_wallets"]["wallets"][number];

function Spent({ cents, limit }: { cents: number; limit: number | null }) {
  const t = useT();
  return (
    <>
      {formatCents(cents)}
      {limit !== null && <span className="text-muted"> {t("of {limit}|inline", { limit: formatCents(limit) })}</span>}
    </>
  );
}

const columns = (t: Translate): Column<WalletRow>[] => [
  {
    header: t("Member"),
    cell: (row) => <span className="block py-1 wrap-anywhere whitespace-normal">{row.name}</span>,
  },
  { header: t("Credits"), width: "w-24", align: "right", cell: (row) => formatCents(row.balance_cents) },
  {
    ...{ header: t("Per call"), width: "w-24", show: "wide", align: "right", muted: true },
    cell: (row) => formatLimit(t, row.max_per_call_cents),
  },
  {
    ...{ header: t("Today"), width: "w-36", show: "wide", align: "right" },
    cell: (row) => <Spent cents={row.spent_today_cents} limit={row.daily_limit_cents} />,
  },
  {
    ...{ header: t("This month"), width: "w-40", show: "wide", align: "right" },
    cell: (row) => <Spent cents={row.spent_this_month_cents} limit={row.monthly_limit_cents} />,
  },
];

const actionWords = {
  grant: { label: msg("Grant|credits"), named: msg("Grant for {name}") },
  limits: { label: msg("Limits|spending"), named: msg("Limits for {name}") },
};

export function WalletsTab() {
  const t = useT();
  const { may } = useViewer();
  const mayManage = may("spending:Manage");
  const [isGrantingMany, setGrantingMany] = useState(false);
  const [{ q, page }, setParams] = useQueryStates(spendingParams);
  const input = walletsInput(useDebounced(q), page);
  const query = useQuery(useTRPC().list_wallets.queryOptions(input, { placeholderData: keepPreviousData }));
  const [dialog, setDialog] = useState<{ kind: "grant" | "limits"; wallet: WalletRow }>();
  const onClose = () => setDialog(undefined);
  const actions: Column<WalletRow> = {
    ...{ header: t("Change|actions"), width: "w-38", align: "right" },
    cell: (wallet) =>
      (["grant", "limits"] as const).map((kind) => (
        <Button
          key={kind}
          variant="ghost"
          aria-label={t(actionWords[kind].named, { name: wallet.name })}
          onClick={() => setDialog({ kind, wallet })}
        >
          {t(actionWords[kind].label)}
        </Button>
      )),
  };
  return (
    <>
      <DefaultLimits mayManage={mayManage} />
      <Toolbar>
        <SearchInput
          label={t("Search members")}
          value={q}
          onChange={(next) => void setParams({ q: next, page: null })}
        />
        {query.data && (
          <span className="text-muted">
            {t("{amount} of credits in all", { amount: formatCents(query.data.totals.balance_cents) })}
          </span>
        )}
        {mayManage && may("members:Read") && (
          <Button className="sm:ml-auto" onClick={() => setGrantingMany(true)}>
            {t("Grant to several")}
          </Button>
        )}
      </Toolbar>
      <QueryView query={query}>
        {({ wallets, total }) => (
          <DataTable
            label={t("Credits and limits")}
            rows={wallets}
            rowId={(row) => row.user_id}
            rowHref={(row) => spendingHref({ tab: "ledger", member: row.user_id })}
            columns={mayManage ? [...columns(t), actions] : columns(t)}
            empty={
              <EmptyList total={total}>
                <NoMatches onClear={() => void setParams({ q: null, page: null })} />
              </EmptyList>
            }
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
      {isGrantingMany && <GrantManyDialog onClose={() => setGrantingMany(false)} />}
      {dialog?.kind === "grant" && <GrantDialog wallet={dialog.wallet} onClose={onClose} />}
      {dialog?.kind === "limits" && <LimitsDialog member={dialog.wallet} limits={dialog.wallet} onClose={onClose} />}
    </>
  );
}

function DefaultLimits({ mayManage }: { mayManage: boolean }) {
  const t = useT();
  const query = useQuery(useTRPC().get_default_spending_limits.queryOptions({}));
  const [isEditing, setEditing] = useState(false);
  return (
    <QueryView query={query}>
      {(limits) => (
        <SettingList>
          <SettingRow
            title={t("Default limits")}
            description={limitNames
              .map((name) =>
                t("{label}: {limit}", {
                  label: t(limitLabels[name]),
                  limit: limits[name] === null ? t("no limit") : formatCents(limits[name]),
                }),
              )
              .join(" · ")}
          >
            {mayManage && <Button onClick={() => setEditing(true)}>{t("Change the defaults")}</Button>}
            {isEditing && <DefaultLimitsDialog limits={limits} onClose={() => setEditing(false)} />}
          </SettingRow>
        </SettingList>
      )}
    </QueryView>
  );
}
