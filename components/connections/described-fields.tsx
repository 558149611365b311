import type { Inputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { secretInput } from "@/components/services/credential-fields";
import { credentialWord } from "@/components/services/credential-words";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { Prose } from "@/components/ui/prose";
import { TextLink } from "@/components/ui/text-link";
import type { Connectable } from "./connection-params";

export type CredentialForm = Connectable["credential_forms"][number];

/** The fields that the server describes for one way to connect. */
export function DescribedFields({ form: { help, url, fields } }: { form: CredentialForm }) {
  const t = useT();
  return (
    <>
      {(help ?? url) && (
        <p className="text-muted">
          {help && <Prose text={help} />}{" "}
          {url && (
            <TextLink href={url} target="_blank" rel="noreferrer">
              {t("Get one at {host}", { host: new URL(url).host })}
            </TextLink>
          )}
        </p>
      )}
      {fields.map(({ name, label, is_secret }) => (
        <Field key={name} label={credentialWord(t, label)}>
          {/* Some APIs take their key as the user name, with no password. */}
          <Input name={`field.${name}`} required={name !== "password"} {...(is_secret && secretInput)} />
        </Field>
      ))}
    </>
  );
}

export function readDescribed({ type, fixed, fields }: CredentialForm, values: FormValues) {
  const typed = Object.fromEntries(fields.map(({ name }) => [name, values.raw(`field.${name}`)]));
  const credential = type === "headers" ? { type, headers: typed } : { type, ...fixed, ...typed };
  return credential as Inputs["save_connection"]["credential"];
}
