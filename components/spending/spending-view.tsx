"use client";

import { useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { FundingTab } from "./funding-tab";
import { LedgerTab } from "./ledger-tab";
import { LimitsDialog } from "./limits-dialog";
import { OwnWallet } from "./own-wallet";
import { PricesTab } from "./prices-tab";
import { SpendTab } from "./spend-tab";
import { seesAllSpending, spendingParams, tabOf } from "./spending-params";
import { TopUpDialog } from "./top-up-dialog";
import { WalletsTab } from "./wallets-tab";

const checkoutNotes = {
  paid: msg("Your credits appear here once Stripe has confirmed the payment, which usually takes a few seconds."),
  cancelled: msg("The checkout was cancelled, and nothing was charged."),
};

const checkoutPollMs = 3000;

export function SpendingView() {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  const [{ tab, checkout }, setParams] = useQueryStates(spendingParams);
  const refetchInterval = checkout === "paid" && checkoutPollMs;
  const balanceQuery = useQuery(trpc.get_wallet_balance.queryOptions({}, { refetchInterval }));
  const limitsQuery = useQuery(trpc.get_spending_limits.queryOptions({}));
  const [dialog, setDialog] = useState<"limits" | "funds">();
  const onClose = () => setDialog(undefined);
  const [balance, limits] = [balanceQuery.data, limitsQuery.data];
  const takesCards = balance?.funding_methods.includes("card_checkout") ?? false;
  const tabs = [
    { value: "spend", label: t("Spend"), content: <SpendTab /> },
    { value: "ledger", label: t("Ledger"), content: <LedgerTab /> },
    { value: "wallets", label: t("Credits and limits"), content: <WalletsTab /> },
    { value: "prices", label: t("Prices"), content: <PricesTab /> },
    { value: "funding", label: t("Funding"), content: <FundingTab takesCards={takesCards} /> },
  ] as const;

  return (
    <Page
      title={t("Spending")}
      description={
        seesAllSpending(me)
          ? t("What members and agents spend on tools, and how much they may.")
          : t("What your calls cost, and how much you may spend.")
      }
      actions={
        <>
          <Button onClick={() => setDialog("limits")}>{t("Your limits")}</Button>
          <Button variant="primary" onClick={() => setDialog("funds")}>
            {t("Add funds")}
          </Button>
        </>
      }
    >
      <UnreadableParams params={spendingParams} />
      {checkout && <Notice tone="info">{t(checkoutNotes[checkout])}</Notice>}
      <QueryView query={balanceQuery}>
        {(loaded) => <QueryView query={limitsQuery}>{(own) => <OwnWallet balance={loaded} limits={own} />}</QueryView>}
      </QueryView>
      <Tabs
        label={t("Spending")}
        value={tabOf(me, tab)}
        tabs={tabs.filter(({ value }) => tabOf(me, value) === value)}
        onChange={(next) => void setParams({ tab: next, tool: null, page: null, cursor: null, checkout: null })}
      />
      {dialog === "limits" && limits && <LimitsDialog limits={limits} onClose={onClose} />}
      {dialog === "funds" && balance && <TopUpDialog methods={balance.funding_methods} onClose={onClose} />}
    </Page>
  );
}
