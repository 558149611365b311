import type { KeyRow } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Choice } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";

const scopes = [
  { name: "integrations:read", purpose: msg("Find tools and read their schemas.") },
  { name: "tasks:create", purpose: msg("Run tools.") },
  { name: "skills:read", purpose: msg("Read skills.") },
  { name: "skills:write", purpose: msg("Write skills.") },
  { name: "admin", purpose: msg("Manage whatever its member may.") },
] satisfies { name: KeyRow["scopes"][number]; purpose: Message }[];

export function ScopeChoices({ error }: { error?: string }) {
  const t = useT();
  return (
    <FieldGroup legend={t("Scopes")} error={error}>
      <FormRow>
        {scopes.map(({ name, purpose }) => (
          <Choice
            key={name}
            type="checkbox"
            name="scopes"
            value={name}
            defaultChecked={name !== "admin"}
            label={<code className="text-xs">{name}</code>}
            hint={t(purpose)}
          />
        ))}
      </FormRow>
    </FieldGroup>
  );
}

export function readScopes(values: FormValues): KeyRow["scopes"] {
  return scopes.map(({ name }) => name).filter((name) => values.list("scopes").includes(name));
}
