"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { PaidServices } from "./paid-services";
import { CreateWalletDialog, DeleteWalletDialog, NetworkDialog } from "./wallet-dialogs";
import { WithdrawDialog } from "./withdraw-dialog";

export function FundingTab({ takesCards }: { takesCards: boolean }) {
  const t = useT();
  const { me, may } = useViewer();
  const query = useQuery(useTRPC().get_payment_wallet.queryOptions({}));
  const [dialog, setDialog] = useState<"create" | "network" | "withdraw" | "delete">();
  const onClose = () => setDialog(undefined);
  const [mayManage, isOwner] = [may("spending:Manage"), me.role === "owner"];
  return (
    <QueryView query={query}>
      {({ wallet }) => (
        <>
          <SettingList>
            <SettingRow
              title={t("Credits by card")}
              description={
                takesCards
                  ? t(
                      "Members can buy credits through Stripe Checkout. The money goes to the operator's Stripe account.",
                    )
                  : t(
                      "Members can buy credits through Stripe Checkout once the operator of this instance has set a Stripe key.",
                    )
              }
            >
              <Badge tone={takesCards ? "success" : "neutral"}>{takesCards ? t("Ready") : t("Not set up")}</Badge>
            </SettingRow>
            <div>
              <SettingRow
                title={t("On-chain wallet")}
                description={t(
                  "It pays services that ask by x402, in USDC. Toolgate asks no network for its balance: look the address up there.",
                )}
              >
                {!wallet && mayManage && <Button onClick={() => setDialog("create")}>{t("Set up a wallet")}</Button>}
                {!wallet && !mayManage && <Badge>{t("Not set up")}</Badge>}
              </SettingRow>
              {wallet && (
                <div className="flex flex-col gap-4 px-4 pb-4">
                  <Facts>
                    <Fact label={t("Address")}>
                      <CopyableId id={wallet.address} label={t("address")} />
                    </Fact>
                    <Fact label={t("Network")}>{wallet.network_name}</Fact>
                    <Fact label={t("Token contract")}>
                      <CopyableId id={wallet.asset_address} label={t("contract")} />
                    </Fact>
                  </Facts>
                  <div className="flex flex-wrap gap-2 empty:hidden">
                    {mayManage && <Button onClick={() => setDialog("network")}>{t("Change network")}</Button>}
                    {isOwner && <Button onClick={() => setDialog("withdraw")}>{t("Withdraw")}</Button>}
                    {isOwner && (
                      <Button variant="caution" onClick={() => setDialog("delete")}>
                        {t("Delete wallet")}
                      </Button>
                    )}
                  </div>
                </div>
              )}
            </div>
          </SettingList>
          {wallet && <PaidServices />}
          {dialog === "create" && <CreateWalletDialog onClose={onClose} />}
          {wallet && dialog === "network" && <NetworkDialog network={wallet.network} onClose={onClose} />}
          {wallet && dialog === "withdraw" && <WithdrawDialog network={wallet.network} onClose={onClose} />}
          {dialog === "delete" && <DeleteWalletDialog onClose={onClose} />}
        </>
      )}
    </QueryView>
  );
}
