import type { MouseEvent } from "react";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, FieldGroup } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { Textarea } from "@/components/ui/input";
import { connectorKindNames, connectorKinds, type ConnectorKind } from "@/server/providers/connectors/kinds";

export function SystemChoices({ onChoose }: { onChoose: (kind: ConnectorKind) => void }) {
  const t = useT();
  // The buttons go, so the focus moves on to the address.
  const choose = (kind: ConnectorKind) => (event: MouseEvent<HTMLButtonElement>) => {
    event.currentTarget.form?.querySelector("textarea")?.focus();
    onChoose(kind);
  };
  return (
    <FieldGroup legend={t("Or connect a database or other system")}>
      <div className="flex flex-wrap gap-1.5">
        {connectorKindNames.map((kind) => (
          <Button key={kind} onClick={choose(kind)}>
            {connectorKinds[kind].title}
          </Button>
        ))}
      </div>
    </FieldGroup>
  );
}

export function CertificateField({ hasOne = false }: { hasOne?: boolean }) {
  const t = useT();
  return (
    <Disclosure summary={t("Private certificate authority")}>
      <Field
        label={t("CA certificate")}
        optional
        hint={hasOne ? t("As PEM, in place of the one that it has.") : t("As PEM.")}
      >
        <Textarea name="ca_certificate" rows={4} placeholder="-----BEGIN CERTIFICATE-----" />
      </Field>
      {hasOne && <Choice type="checkbox" name="drops_certificate" label={t("Remove the one that it has")} />}
    </Disclosure>
  );
}

export const readCertificate = (values: FormValues) =>
  values.optionalText("ca_certificate") ?? (values.isChecked("drops_certificate") ? null : undefined);
