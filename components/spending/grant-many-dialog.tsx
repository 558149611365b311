"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPCClient } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { MemberChecklist } from "@/components/members/member-checklist";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { formatCents } from "@/server/core/wallet/money";
import { DollarInput, readCents } from "./dollars";
import { useRequestId } from "./grant-dialog";

export function GrantManyDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const requestId = useRequestId();
  const [chosen, setChosen] = useState<string[]>([]);
  const [isTried, setTried] = useState(false);
  const [grantedCount, setGrantedCount] = useState(0);
  const grant = useMutation({
    async mutationFn({ userIds, ...each }: { userIds: string[]; amount_cents: number; note?: string }) {
      for (const user_id of userIds) {
        await client.grant_credits.mutate({ ...each, user_id, request_id: `${requestId} ${user_id}` });
        // So that after a failure, only those who got nothing are left.
        setChosen((ids) => ids.filter((id) => id !== user_id));
        setGrantedCount((count) => count + 1);
      }
    },
    onError: () => void queryClient.invalidateQueries(),
    onSuccess(_nothing, { userIds, amount_cents }) {
      const values = { amount: formatCents(amount_cents), count: userIds.length };
      toast(t("Granted {amount} each to {count, plural, one {# member} other {# members}}.", values));
      onClose();
    },
  });
  const { fields, general } = formErrorsOf(grant.error, ["amount_cents", "note"]);
  return (
    <FormDialog
      title={t("Grant credits")}
      description={t("Credits are the organization's own budget: no money moves.")}
      submitLabel={t("Grant credits")}
      pending={grant.isPending}
      error={general}
      onSubmit={(values) => {
        setTried(chosen.length === 0);
        const each = { amount_cents: readCents(values, "amount") ?? 0, note: values.optionalText("note") };
        if (chosen.length > 0) grant.mutate({ userIds: chosen, ...each });
      }}
      onClose={onClose}
    >
      <MemberChecklist
        chosen={chosen}
        onChange={setChosen}
        error={isTried && chosen.length === 0 ? t("Select at least one.") : undefined}
      />
      <Field label={t("Amount for each")} error={fields.amount_cents}>
        <DollarInput name="amount" min={0.01} required />
      </Field>
      <Field label={t("Note")} optional hint={t("Shown in the ledger.")} error={fields.note}>
        <Input name="note" />
      </Field>
      {grant.isError && grantedCount > 0 && (
        <Notice tone="warning">
          {t("{count, number} got their credits before this failed, and are no longer selected.", {
            count: grantedCount,
          })}
        </Notice>
      )}
    </FormDialog>
  );
}
