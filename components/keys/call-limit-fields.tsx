import { useT } from "@/components/i18n/use-t";
import { Choice } from "@/components/ui/choice";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { Input } from "@/components/ui/input";

export function RateLimitField({ error }: { error?: string }) {
  const t = useT();
  return (
    <Field label={t("Calls per minute")} optional error={error}>
      <Input name="rate_limit_per_minute" type="number" min={1} placeholder={t("The plan's limit")} />
    </Field>
  );
}

export function ConfirmationChoice({ organization }: { organization: { force_confirmation: boolean } }) {
  const t = useT();
  if (organization.force_confirmation) {
    return (
      <>
        {/* A disabled checkbox is not submitted. */}
        <input type="hidden" name="require_confirmation" value="on" />
        <Choice
          type="checkbox"
          checked
          disabled
          label={t("Confirm writes")}
          hint={t("The organization forces this on all keys.")}
        />
      </>
    );
  }
  return (
    <Choice
      type="checkbox"
      name="require_confirmation"
      defaultChecked
      label={t("Confirm writes")}
      hint={t("A tool that changes something runs only once the caller confirms its arguments.")}
    />
  );
}

export function readCallLimits(values: FormValues) {
  return {
    rate_limit_per_minute: values.optionalNumber("rate_limit_per_minute"),
    require_confirmation: values.isChecked("require_confirmation"),
  };
}
