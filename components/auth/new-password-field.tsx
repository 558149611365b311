import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";

export function NewPasswordField({ label, error }: { label: string; error?: string }) {
  const t = useT();
  return (
    <Field label={label} hint={t("At least 8 characters.")} error={error}>
      <Input name="password" type="password" autoComplete="new-password" required />
    </Field>
  );
}
