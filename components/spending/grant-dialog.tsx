"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { Segmented } from "@/components/ui/segmented";
import { formatCents } from "@/server/core/wallet/money";
import { DollarInput, readCents } from "./dollars";

const directions = (t: Translate) =>
  [
    { value: "grant", label: t("Grant|credits") },
    { value: "take", label: t("Take back") },
  ] as const;

/** So that sending a grant again after a lost answer grants nothing more. */
export function useRequestId(): string {
  const [id] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return id;
}

interface GrantDialogProps {
  wallet: { user_id: string; name: string; balance_cents: number };
  onClose: () => void;
}

export function GrantDialog({ wallet: { user_id, name, balance_cents }, onClose }: GrantDialogProps) {
  const t = useT();
  const [direction, setDirection] = useState<"grant" | "take">("grant");
  const request_id = useRequestId();
  const grant = useMutation(
    useTRPC().grant_credits.mutationOptions({
      onSuccess(after) {
        toast(t("{name} now has {balance}.", { name, balance: formatCents(after.balance_cents) }));
        onClose();
      },
    }),
  );
  const { fields, general } = formErrorsOf(grant.error, ["amount_cents", "note"]);
  const isGrant = direction === "grant";
  return (
    <FormDialog
      title={t("Credits of {name}", { name })}
      description={t("The balance is {balance}. Credits are the organization's own budget: no money moves.", {
        balance: formatCents(balance_cents),
      })}
      submitLabel={isGrant ? t("Grant credits") : t("Take credits back")}
      pending={grant.isPending}
      error={general}
      onSubmit={(values) => {
        const amount_cents = (readCents(values, "amount") ?? 0) * (isGrant ? 1 : -1);
        grant.mutate({ user_id, amount_cents, note: values.optionalText("note"), request_id });
      }}
      onClose={onClose}
    >
      <Segmented label={t("Direction|credits")} value={direction} options={directions(t)} onChange={setDirection} />
      <Field label={t("Amount")} error={fields.amount_cents}>
        <DollarInput name="amount" min={0.01} required />
      </Field>
      <Field label={t("Note")} optional hint={t("Shown in the ledger.")} error={fields.note}>
        <Input name="note" />
      </Field>
    </FormDialog>
  );
}
