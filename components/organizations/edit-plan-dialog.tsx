"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Plan } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { features, featureTitles, planTitles } from "@/components/plans/plan-names";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";

export function EditPlanDialog({ plan, onClose }: { plan: Plan; onClose: () => void }) {
  const t = useT();
  const update = useMutation(useTRPC().update_plan.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(update.error, ["monthly_calls", "calls_per_minute"]);
  const save = (values: FormValues) =>
    update.mutate({
      plan: plan.plan,
      monthly_calls: values.optionalNumber("monthly_calls") ?? null,
      calls_per_minute: values.optionalNumber("calls_per_minute"),
      features: features.filter((feature) => values.isChecked(feature)),
    });
  return (
    <FormDialog
      title={t("Edit the {plan} plan", { plan: planTitles[plan.plan] })}
      description={t("It changes for every organization that is on it, from their next call.")}
      submitLabel={t("Save")}
      pending={update.isPending}
      error={general}
      onSubmit={save}
      onClose={onClose}
    >
      <FormRow>
        <Field label={t("Calls a month")} hint={t("Leave it empty for no cap.")} error={fields.monthly_calls}>
          <Input name="monthly_calls" type="number" min={0} defaultValue={plan.monthly_calls ?? ""} />
        </Field>
        <Field
          label={t("Calls a minute")}
          hint={t("For each key without its own rate.")}
          error={fields.calls_per_minute}
        >
          <Input name="calls_per_minute" type="number" min={1} required defaultValue={plan.calls_per_minute} />
        </Field>
      </FormRow>
      <FieldGroup legend={t("Includes|features")}>
        {features.map((feature) => (
          <Choice
            key={feature}
            type="checkbox"
            name={feature}
            label={t(featureTitles[feature])}
            defaultChecked={plan.features.includes(feature)}
          />
        ))}
      </FieldGroup>
    </FormDialog>
  );
}
