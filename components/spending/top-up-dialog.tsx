"use client";

import type { ReactNode } from "react";
import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { PeekSection } from "@/components/ui/peek-panel";
import { ResultDialog } from "@/components/ui/result-dialog";
import { TextLink } from "@/components/ui/text-link";
import { DollarInput, readCents } from "./dollars";
import { spendingHref } from "./spending-params";

interface TopUpDialogProps {
  methods: Outputs["get_wallet_balance"]["funding_methods"];
  onClose: () => void;
}

export function TopUpDialog({ methods, onClose }: TopUpDialogProps) {
  const t = useT();
  const { may } = useViewer();
  const linkTo = (tab: "wallets" | "funding") => (text: ReactNode) => (
    <TextLink href={spendingHref({ tab })} onClick={onClose}>
      {text}
    </TextLink>
  );
  return (
    <ResultDialog
      title={t("Add funds")}
      description={t("Credits pay for priced tools. The organization's wallet pays services that ask by x402.")}
      onClose={onClose}
    >
      <PeekSection title={t("Credits from an admin")}>
        <p className="text-muted">
          {may("spending:Manage")
            ? t.rich("Grant them under <link>Credits and limits</link>.", { link: linkTo("wallets") })
            : t("Ask an admin, who can grant them on this page.")}
        </p>
      </PeekSection>
      <PeekSection title={t("Credits by card")}>
        {methods.includes("card_checkout") ? (
          <CardForm />
        ) : (
          <p className="text-muted">{t("Not set up. The operator of this instance can connect Stripe.")}</p>
        )}
      </PeekSection>
      <PeekSection title={t("USDC for the organization's wallet")}>
        {methods.includes("crypto") ? (
          <DepositAddress />
        ) : (
          <p className="text-muted">
            {may("spending:Manage")
              ? t.rich("Not set up. Make a wallet under <link>Funding</link>.", { link: linkTo("funding") })
              : t("Not set up. An admin can make a wallet under Funding.")}
          </p>
        )}
      </PeekSection>
    </ResultDialog>
  );
}

function useFunding() {
  const fund = useMutation(
    useTRPC().fund_agent_wallet.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess({ checkout_url }) {
        if (checkout_url) location.assign(checkout_url);
      },
    }),
  );
  return { fund, ...formErrorsOf(fund.error, ["amount_cents"]) };
}

function CardForm() {
  const t = useT();
  const { fund, fields, general } = useFunding();
  return (
    <Form
      onSubmit={(values) => fund.mutate({ method: "card_checkout", amount_cents: readCents(values, "amount") ?? 0 })}
    >
      <Field label={t("Amount")} error={fields.amount_cents}>
        <DollarInput name="amount" cents={1000} min={0.5} required />
      </Field>
      {general && <Notice tone="danger">{general}</Notice>}
      <Button type="submit" className="w-fit" pending={fund.isPending}>
        {t("Go to checkout")}
      </Button>
    </Form>
  );
}

function DepositAddress() {
  const t = useT();
  const { fund, general } = useFunding();
  if (fund.data?.deposit_address) {
    return (
      <>
        <p className="text-muted">{fund.data.message}</p>
        <CodeBlock code={fund.data.deposit_address} label={t("Deposit address")} />
      </>
    );
  }
  return (
    <>
      {general && <Notice tone="danger">{general}</Notice>}
      <Button className="w-fit" pending={fund.isPending} onClick={() => fund.mutate({ method: "crypto" })}>
        {t("Show the address")}
      </Button>
    </>
  );
}
