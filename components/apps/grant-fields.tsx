import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { ConfirmationChoice, RateLimitField, readCallLimits } from "@/components/keys/call-limit-fields";
import { LifetimeField, readExpiry } from "@/components/keys/lifetime-field";
import { readReach, ToolLimitField } from "@/components/keys/reach-fields";
import { readScopes } from "@/components/keys/scope-choices";
import { useToolSource, type OptionSource } from "@/components/pickers/option-sources";
import { useViewer } from "@/components/shell/viewer";
import { Choice } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import type { Authorization } from "./authorization";
import { scopeWords } from "./scope-words";
import { readServices, ServiceChoices } from "./service-choices";

const foldedFields = ["allowed_tools", "expires_at", "rate_limit_per_minute"] as const;
export const grantFields = ["scopes", "allowed_services", ...foldedFields] as const;

/** The session can't search another organization's tools, so there a name is taken as typed. */
const typedTools: OptionSource = {
  noun: msg("tools"),
  filter: { isTyped: true },
  find(query) {
    const options = query ? [{ id: query, name: query }] : [];
    return Promise.resolve({ options, total: options.length });
  },
};

interface GrantFieldsProps {
  authorization: Authorization;
  errors: Partial<Record<(typeof grantFields)[number], string>>;
}

/** A grant has a key's limits. */
export function GrantFields({
  authorization: { organization, scopes, withheld_scopes, services },
  errors,
}: GrantFieldsProps) {
  const t = useT();
  const ownTools = useToolSource();
  const isSessionsOwn = useViewer().me.organization.organization_id === organization.organization_id;
  return (
    <>
      <FieldGroup legend={t("What it may do")} error={errors.scopes}>
        {scopes.map(({ scope, description, is_default }) => (
          <Choice
            key={scope}
            type="checkbox"
            name="scopes"
            value={scope}
            defaultChecked={is_default}
            label={
              <>
                {scopeWords(t, description)} <code className="text-xs whitespace-nowrap text-muted">{scope}</code>
              </>
            }
          />
        ))}
        {withheld_scopes.length > 0 && (
          <p className="text-xs text-muted">
            {t("It also asked for {scopes}, which you can't give.", { scopes: withheld_scopes.join(", ") })}
          </p>
        )}
      </FieldGroup>
      <ServiceChoices services={services} error={errors.allowed_services} />
      <ConfirmationChoice organization={organization} />
      {/* Unlike a `Disclosure`, it keeps its fields in the form while it is closed. */}
      <details
        open={foldedFields.some((field) => errors[field]) || undefined}
        onInvalidCapture={({ currentTarget }) => (currentTarget.open = true)}
      >
        <summary className="w-fit rounded-xs py-0.5 text-muted hover:text-text">{t("More limits")}</summary>
        <div className="mt-2 flex flex-col gap-4">
          <ToolLimitField source={isSessionsOwn ? ownTools : typedTools} error={errors.allowed_tools} />
          <FormRow>
            <LifetimeField organization={organization} error={errors.expires_at} />
            <RateLimitField error={errors.rate_limit_per_minute} />
          </FormRow>
        </div>
      </details>
    </>
  );
}

export function readGrant(values: FormValues) {
  return {
    scopes: readScopes(values),
    allowed_services: readServices(values),
    allowed_tools: readReach(values).allowed_tools,
    expires_at: readExpiry(values),
    ...readCallLimits(values),
  };
}
