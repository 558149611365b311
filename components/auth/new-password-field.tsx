import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";

export function NewPasswordField({ label, error }: { label: string; error?: string }) {
  return (
    <Field label={label} hint="At least 8 characters." error={error}>
      <Input name="password" type="password" autoComplete="new-password" required />
    </Field>
  );
}
