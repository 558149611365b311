import { Field } from "./field";
import { Input } from "./input";

export function NameField({ error, ...input }: { error?: string; defaultValue?: string; placeholder?: string }) {
  return (
    <Field label="Name" error={error}>
      <Input name="name" required {...input} />
    </Field>
  );
}
