"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import type { PaidService } from "./paid-services";
import { spendingHref } from "./spending-params";

function describeTerms(t: Translate, terms: PaidService | undefined): string {
  if (!terms) return t("Off. If this service asks for payment, the call is refused and nothing is paid.");
  if (terms.has_moved) return t("Off since its address changed. Check the terms and save them again.");
  const price = `$${terms.max_price_usdc}`;
  return terms.pay_to
    ? t("On, up to {price} in USDC for each call, to {payee} only.", { price, payee: terms.pay_to })
    : t("On, up to {price} in USDC for each call.", { price });
}

/** A row of a service's settings. */
export function ServicePayments({ service }: { service: string }) {
  const t = useT();
  const trpc = useTRPC();
  const mayManage = useViewer().may("spending:Manage");
  const query = useQuery(trpc.list_paid_services.queryOptions({ service }));
  const wallet = useQuery(trpc.get_payment_wallet.queryOptions({})).data?.wallet;
  const turnOff = useMutation(trpc.delete_service_payments.mutationOptions({ onError: toastFailure }));
  const [isEditing, setEditing] = useState(false);
  return (
    <QueryView query={query}>
      {({ services: [terms] }) => (
        <SettingList>
          <SettingRow title={t("x402 payments")} description={describeTerms(t, terms)}>
            {mayManage && wallet === null && (
              <ButtonLink href={spendingHref({ tab: "funding" })} prefetch={false}>
                {t("Set up a wallet first")}
              </ButtonLink>
            )}
            {mayManage && wallet && (
              <div className="flex gap-2">
                <Button onClick={() => setEditing(true)}>{terms ? t("Change terms") : t("Turn on payments")}</Button>
                {terms && (
                  <Button pending={turnOff.isPending} onClick={() => turnOff.mutate({ service })}>
                    {t("Turn off payments")}
                  </Button>
                )}
              </div>
            )}
            {isEditing && wallet && (
              <TermsDialog
                service={service}
                terms={terms}
                network={wallet.network_name}
                onClose={() => setEditing(false)}
              />
            )}
          </SettingRow>
        </SettingList>
      )}
    </QueryView>
  );
}

interface TermsDialogProps {
  service: string;
  terms: PaidService | undefined;
  network: string;
  onClose: () => void;
}

function TermsDialog({ service, terms, network, onClose }: TermsDialogProps) {
  const t = useT();
  const save = useMutation(useTRPC().set_service_payments.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(save.error, ["max_price_usdc", "pay_to"]);
  return (
    <FormDialog
      title={t("Pay {service}", { service })}
      description={t(
        "Whoever may call its tools then spends the organization's USDC on {network}, within their own limits. Members have no limits until you set some under Spending.",
        { network },
      )}
      submitLabel={t("Save")}
      pending={save.isPending}
      error={general}
      onSubmit={(values) =>
        save.mutate({ service, max_price_usdc: values.text("price"), pay_to: values.optionalText("payee") })
      }
      onClose={onClose}
    >
      <Field
        label={t("Highest price per call, in USDC")}
        hint={t("A higher demand is refused unsigned.")}
        error={fields.max_price_usdc}
      >
        <Input name="price" inputMode="decimal" placeholder="0.05" defaultValue={terms?.max_price_usdc} required />
      </Field>
      <Field label={t("Payee")} optional hint={t("The only address that may be paid.")} error={fields.pay_to}>
        <Input name="payee" placeholder="0x…" defaultValue={terms?.pay_to ?? ""} />
      </Field>
    </FormDialog>
  );
}
