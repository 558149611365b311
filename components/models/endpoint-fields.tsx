"use client";

import { useState } from "react";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Choice } from "@/components/ui/choice";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { Input } from "@/components/ui/input";

type Endpoint = Omit<NonNullable<Outputs["get_embeddings"]["endpoint"]>, "dimensions">;

export const endpointFieldNames = ["url", "model", "api_key"] as const;

export function endpointInput(values: FormValues, isOperator: boolean) {
  return {
    url: values.text("url"),
    model: values.text("model"),
    api_key: values.optionalText("api_key") ?? (values.isChecked("keeps_key") ? undefined : null),
    allow_private_network: isOperator ? values.isChecked("allow_private_network") : undefined,
  };
}

interface EndpointFieldsProps {
  saved: Endpoint | null;
  exampleUrl?: string;
  exampleModel: string;
  errors: Partial<Record<(typeof endpointFieldNames)[number], string>>;
}

/** What every model's endpoint needs. */
export function EndpointFields({
  saved,
  exampleUrl = "https://api.openai.com/v1",
  exampleModel,
  errors,
}: EndpointFieldsProps) {
  const t = useT();
  const { me } = useViewer();
  const [url, setUrl] = useState(saved?.url ?? "");
  const isMoved = url.trim() !== saved?.url;
  return (
    <>
      <Field label={t("Address")} hint={t("The API's base, which usually ends in `/v1`.")} error={errors.url}>
        <Input
          name="url"
          required
          placeholder={exampleUrl}
          value={url}
          onChange={(event) => setUrl(event.target.value)}
        />
      </Field>
      <Field label={t("Model")} error={errors.model}>
        <Input name="model" required placeholder={exampleModel} defaultValue={saved?.model} />
      </Field>
      <Field
        label={t("API key")}
        optional
        hint={
          saved?.has_api_key && isMoved
            ? t("The stored key never goes to a new address. Enter one, if this address needs it.")
            : t("Stored encrypted, and never shown again.")
        }
        error={errors.api_key}
      >
        <Input name="api_key" type="password" autoComplete="new-password" />
      </Field>
      {saved?.has_api_key && !isMoved && (
        <Choice
          type="checkbox"
          name="keeps_key"
          label={t("Keep the stored key, unless I enter another")}
          defaultChecked
        />
      )}
      {me.is_operator && (
        <Choice
          type="checkbox"
          name="allow_private_network"
          label={t("It is on this machine or a private network")}
          defaultChecked={saved?.allow_private_network}
        />
      )}
    </>
  );
}
