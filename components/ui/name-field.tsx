import { useT } from "@/components/i18n/use-t";
import { Field } from "./field";
import { Input } from "./input";

export function NameField({ error, ...input }: { error?: string; defaultValue?: string; placeholder?: string }) {
  const t = useT();
  return (
    <Field label={t("Name")} error={error}>
      <Input name="name" required {...input} />
    </Field>
  );
}
