"use client";

import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Choice } from "@/components/ui/choice";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { DollarInput, readCents } from "./dollars";
import { limitLabels, limitNames } from "./limit-names";

export type Limits = Record<keyof typeof limitLabels, number | null>;

interface LimitsFormProps {
  title: string;
  description: string;
  limits: Limits;
  saving: { isPending: boolean; error: unknown };
  /** Gets only those that were changed, so that the others go on following the default. */
  onSave: (changed: Partial<Limits> & { own_budget?: true }) => void;
  /** For an agent that spends against its creator's limits. */
  offersOwnBudget?: boolean;
  onClose: () => void;
}

function LimitsForm({ description, limits, saving, onSave, offersOwnBudget, ...dialog }: LimitsFormProps) {
  const t = useT();
  const { fields, general } = formErrorsOf(saving.error, limitNames);
  return (
    <FormDialog
      {...dialog}
      description={t(
        "{description} Credits and x402 payments count together, by days and months in UTC. An empty field sets no limit.",
        { description },
      )}
      submitLabel={t("Save")}
      pending={saving.isPending}
      error={general}
      onSubmit={(values) => {
        const changed = limitNames.filter((name) => readCents(values, name) !== limits[name]);
        const edits = Object.fromEntries(changed.map((name) => [name, readCents(values, name)]));
        if (values.isChecked("own_budget")) onSave({ ...edits, own_budget: true });
        else if (changed.length > 0) onSave(edits);
        else dialog.onClose();
      }}
    >
      {limitNames.map((name) => (
        <Field key={name} label={t(limitLabels[name])} error={fields[name]}>
          <DollarInput name={name} cents={limits[name]} step={0.000001} />
        </Field>
      ))}
      {offersOwnBudget && (
        <Choice
          type="checkbox"
          name="own_budget"
          label={t("Give it a budget of its own")}
          hint={t("Until then it shares its creator's limits, which bind it too.")}
        />
      )}
    </FormDialog>
  );
}

const closingAfter = (t: Translate, onClose: () => void) => ({
  onSuccess({ warning }: Limits & { warning?: string }) {
    toast(warning ?? t("Limits saved."));
    onClose();
  },
});

interface LimitsDialogProps {
  limits: Limits;
  /** Left out for the viewer's own. */
  member?: { user_id: string; name: string; shares_limits?: boolean };
  onClose: () => void;
}

export function LimitsDialog({ limits, member, onClose }: LimitsDialogProps) {
  const t = useT();
  const update = useMutation(useTRPC().update_spending_limits.mutationOptions(closingAfter(t, onClose)));
  return (
    <LimitsForm
      title={member ? t("Limits of {name}", { name: member.name }) : t("Your limits")}
      description={
        member ? t("They hold from the next call.") : t("Unless you are an owner, you can only lower your own.")
      }
      limits={limits}
      offersOwnBudget={member?.shares_limits}
      saving={update}
      onSave={(changed) => update.mutate({ user_id: member?.user_id, ...changed })}
      onClose={onClose}
    />
  );
}

export function DefaultLimitsDialog({ limits, onClose }: Omit<LimitsDialogProps, "member">) {
  const t = useT();
  const update = useMutation(useTRPC().set_default_spending_limits.mutationOptions(closingAfter(t, onClose)));
  return (
    <LimitsForm
      title={t("Default limits")}
      description={t("They hold for each member and agent who has not been given others.")}
      limits={limits}
      saving={update}
      onSave={(changed) => update.mutate(changed)}
      onClose={onClose}
    />
  );
}
