"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { endpointFieldNames, EndpointFields, endpointInput } from "@/components/models/endpoint-fields";
import { useViewer } from "@/components/shell/viewer";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input, Select } from "@/components/ui/input";

export type SavedModel = NonNullable<Outputs["get_ai_settings"]["model"]>;
type Provider = SavedModel["provider"];

export const providerKinds = {
  openai: { label: msg("OpenAI-compatible"), exampleUrl: "https://api.openai.com/v1", exampleModel: "gpt-5.6-sol" },
  anthropic: { label: msg("Anthropic"), exampleUrl: "https://api.anthropic.com/v1", exampleModel: "claude-haiku-4-5" },
};

export const whatIsSent = msg(
  "It is sent the AI tools' arguments, and a workflow's instructions, inputs, allowed tools and their results. It never gets a connection's credential.",
);

export function ModelDialog({ saved, onClose }: { saved: SavedModel | null; onClose: () => void }) {
  const t = useT();
  const { me } = useViewer();
  const [provider, setProvider] = useState<Provider>(saved?.provider ?? "openai");
  const save = useMutation(useTRPC().set_ai_model.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(save.error, [...endpointFieldNames, "max_output_tokens"]);
  const { exampleUrl, exampleModel } = providerKinds[provider];
  return (
    <FormDialog
      title={t("The organization's model")}
      description={t(whatIsSent)}
      submitLabel={t("Test and save")}
      wide
      pending={save.isPending}
      error={general}
      onSubmit={(values) =>
        save.mutate({
          provider,
          ...endpointInput(values, me.is_operator),
          max_output_tokens: values.optionalNumber("max_output_tokens"),
        })
      }
      onClose={onClose}
    >
      <Field label={t("Kind of API")}>
        <Select value={provider} onChange={(event) => setProvider(event.target.value as Provider)}>
          {Object.entries(providerKinds).map(([value, { label }]) => (
            <option key={value} value={value}>
              {t(label)}
            </option>
          ))}
        </Select>
      </Field>
      <EndpointFields saved={saved} exampleUrl={exampleUrl} exampleModel={exampleModel} errors={fields} />
      <Field
        label={t("Longest answer")}
        optional
        hint={t("In tokens. A longer one is an error.")}
        error={fields.max_output_tokens}
      >
        <Input name="max_output_tokens" type="number" min={16} defaultValue={saved?.max_output_tokens ?? undefined} />
      </Field>
    </FormDialog>
  );
}
