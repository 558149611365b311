"use client";

import { useT } from "@/components/i18n/use-t";
import { Disclosure } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";

export const placeholdersIn = (yaml: string) => [
  ...new Set([...yaml.matchAll(/(?<!\$)\$\{\s*(TG_\w+)\s*\}/g)].map(([, name = ""]) => name)),
];

interface SecretFieldsProps {
  names: string[];
  values: Record<string, string>;
  onChange: (values: Record<string, string>) => void;
}

export function SecretFields({ names, values, onChange }: SecretFieldsProps) {
  const t = useT();
  return (
    <Disclosure
      summary={t(
        "It names {count, plural, one {# secret} other {# secrets}}. One that you leave empty keeps what is stored.",
        { count: names.length },
      )}
    >
      <div className="grid gap-3 wrap-anywhere md:grid-cols-2">
        {names.map((name) => (
          <Field key={name} label={name}>
            <Input
              type="password"
              autoComplete="new-password"
              value={values[name] ?? ""}
              onChange={({ target }) => onChange({ ...values, [name]: target.value })}
            />
          </Field>
        ))}
      </div>
    </Disclosure>
  );
}
