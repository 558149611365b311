"use client";

import { useState } from "react";
import { Field } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import { Input, Select, Textarea } from "@/components/ui/input";
import type { Credential } from "@/server/providers/credential";

export const credentialLabels = {
  bearer: "Bearer token",
  api_key: "API key",
  basic: "User name and password",
  headers: "Custom headers",
} satisfies Record<Credential["type"], string>;

// Keeps the browser from offering the dashboard's own password for an upstream.
const secret = { type: "password", autoComplete: "new-password" } as const;

interface CredentialFieldsProps {
  /** What the service has, or what its document asks for. */
  initial?: { type: string; in?: string; name?: string };
  noneLabel?: string;
  error?: string;
}

export function CredentialFields({ initial = { type: "none" }, noneLabel = "None", error }: CredentialFieldsProps) {
  const [type, setType] = useState(initial.type);
  const asked = type === initial.type ? initial : undefined;
  return (
    <>
      <Field
        label="Credential"
        error={error}
        hint={type === "none" ? undefined : "Stored encrypted and added to each call. Agents never see it."}
      >
        <Select name="auth.type" value={type} onChange={(event) => setType(event.target.value)}>
          <option value="none">{noneLabel}</option>
          {Object.entries(credentialLabels).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      {type === "bearer" && (
        <Field label="Token">
          <Input name="auth.token" required {...secret} />
        </Field>
      )}
      {type === "api_key" && (
        <>
          <Field label="Key">
            <Input name="auth.key" required {...secret} />
          </Field>
          <FormRow>
            <Field label="Sent in">
              <Select name="auth.in" defaultValue={asked?.in}>
                <option value="header">A header</option>
                <option value="query">A query parameter</option>
              </Select>
            </Field>
            <Field label="Sent as">
              <Input name="auth.name" defaultValue={asked?.name ?? "X-API-Key"} required />
            </Field>
          </FormRow>
        </>
      )}
      {type === "basic" && (
        <FormRow>
          <Field label="User name">
            <Input name="auth.username" required />
          </Field>
          <Field label="Password">
            <Input name="auth.password" {...secret} />
          </Field>
        </FormRow>
      )}
      {type === "headers" && (
        <Field label="Headers" hint="One on each line, as `Name: value`.">
          <Textarea name="auth.headers" rows={3} required placeholder={asked?.name && `${asked.name}: …`} />
        </Field>
      )}
    </>
  );
}

export function readCredential(values: FormValues): Credential | undefined {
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
