"use client";

import { useState } from "react";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import { Input, Select, Textarea } from "@/components/ui/input";
import { connectorKinds, isConnectorKind } from "@/server/providers/connectors/kinds";
import type { GivenCredential } from "@/server/providers/credential";
import { credentialWord } from "./credential-words";

export const credentialLabels = {
  bearer: msg("Bearer token"),
  api_key: msg("API key"),
  basic: msg("User name and password"),
  headers: msg("Custom headers"),
  client_credentials: msg("OAuth client credentials"),
} satisfies Record<GivenCredential["type"], Message>;

// Keeps the browser from offering the dashboard's own password for an upstream.
export const secretInput = { type: "password", autoComplete: "new-password" } as const;

interface CredentialFieldsProps {
  /** What the service has, or what its document asks for. */
  initial?: { type: string; in?: string; name?: string };
  /** A connector takes only some types. */
  kind?: string;
  /** The type of the saved credential. Its other fields can't be read back, so no default may stand in for them. */
  replaces?: string | null;
  noneLabel?: string;
  error?: string;
}

export function CredentialFields({
  initial = { type: "none" },
  kind = "",
  replaces,
  noneLabel,
  error,
}: CredentialFieldsProps) {
  const t = useT();
  const system = isConnectorKind(kind) ? connectorKinds[kind] : undefined;
  const types = system?.auth ?? (Object.keys(credentialLabels) as GivenCredential["type"][]);
  const [userLabel, passwordLabel] = system?.loginLabels ?? ["User name", "Password"];
  const labels = { ...credentialLabels, ...(system?.loginLabels && { basic: msg("Access key") }) };
  const [type, setType] = useState(
    initial.type === "none" || types.some((one) => one === initial.type) ? initial.type : types[0],
  );
  const asked = type === initial.type ? initial : undefined;
  const isRetyped = type === replaces;
  return (
    <>
      <Field
        label={t("Credential")}
        error={error}
        hint={
          type === "none"
            ? undefined
            : t(
                "Stored encrypted and added to each call. Agents never see it. It may be a `vault://` or `env://` reference.",
              )
        }
      >
        <Select name="auth.type" value={type} onChange={(event) => setType(event.target.value)}>
          <option value="none">{noneLabel ?? t("None")}</option>
          {types.map((value) => (
            <option key={value} value={value}>
              {t(labels[value])}
            </option>
          ))}
        </Select>
      </Field>
      {type === "bearer" && (
        <Field label={t("Token")}>
          <Input name="auth.token" required {...secretInput} />
        </Field>
      )}
      {type === "api_key" && (
        <>
          <Field label={t("Key")}>
            <Input name="auth.key" required {...secretInput} />
          </Field>
          <FormRow>
            <Field label={t("Sent in")}>
              <Select name="auth.in" defaultValue={asked?.in} required>
                {isRetyped && <option value="">{t("Choose one")}</option>}
                <option value="header">{t("A header")}</option>
                <option value="query">{t("A query parameter")}</option>
              </Select>
            </Field>
            <Field label={t("Sent as")}>
              <Input name="auth.name" defaultValue={isRetyped ? "" : (asked?.name ?? "X-API-Key")} required />
            </Field>
          </FormRow>
        </>
      )}
      {type === "basic" && (
        <FormRow>
          <Field label={credentialWord(t, userLabel)}>
            <Input name="auth.username" required />
          </Field>
          <Field label={credentialWord(t, passwordLabel)}>
            <Input name="auth.password" {...secretInput} />
          </Field>
        </FormRow>
      )}
      {type === "headers" && (
        <Field label={t("Headers")} hint={t("One on each line, as `Name: value`.")}>
          <Textarea name="auth.headers" rows={3} required placeholder={asked?.name && `${asked.name}: …`} />
        </Field>
      )}
      {type === "client_credentials" && (
        <>
          <Field label={t("Token address")} hint={t("Toolgate gets a token there, and a new one when it expires.")}>
            <Input name="auth.token_url" inputMode="url" required />
          </Field>
          <FormRow>
            <Field label={t("Client ID")}>
              <Input name="auth.client_id" required />
            </Field>
            <Field label={t("Client secret")}>
              <Input name="auth.client_secret" required {...secretInput} />
            </Field>
            <Field label={t("Scopes")} optional>
              <Input name="auth.scope" />
            </Field>
            <ClientAuthField initial={isRetyped ? "" : undefined} />
          </FormRow>
        </>
      )}
    </>
  );
}

export function ClientAuthField({ initial = "basic" }: { initial?: "form" | "basic" | "" }) {
  const t = useT();
  return (
    <Field label={t("The secret is sent")}>
      <Select name="client_auth" defaultValue={initial} required>
        {initial === "" && <option value="">{t("Choose one")}</option>}
        <option value="form">{t("In the form")}</option>
        <option value="basic">{t("With HTTP Basic")}</option>
      </Select>
    </Field>
  );
}

export const readClientAuth = (values: FormValues) => (values.text("client_auth") === "basic" ? "basic" : "form");

export function readCredential(values: FormValues): GivenCredential | undefined {
  switch (values.text("auth.type")) {
    case "bearer":
      return { type: "bearer", token: values.text("auth.token") };
    case "api_key": {
      const place = values.text("auth.in") === "query" ? "query" : "header";
      return { type: "api_key", in: place, name: values.text("auth.name"), key: values.text("auth.key") };
    }
    case "basic":
      return { type: "basic", username: values.text("auth.username"), password: values.raw("auth.password") };
    case "headers":
      return { type: "headers", headers: parsePairs(values.lines("auth.headers"), ":") };
    case "client_credentials":
      return {
        type: "client_credentials",
        token_url: values.text("auth.token_url"),
        client_id: values.text("auth.client_id"),
        client_secret: values.text("auth.client_secret"),
        scope: values.optionalText("auth.scope"),
        client_auth: readClientAuth(values),
      };
    default:
      return undefined;
  }
}

/** A line with no separator gets an empty value. */
export function parsePairs(lines: string[], separator: string): Record<string, string> {
  return Object.fromEntries(
    lines.map((line) => {
      const [name = "", ...value] = line.split(separator);
      return [name.trim(), value.join(separator).trim()];
    }),
  );
}
