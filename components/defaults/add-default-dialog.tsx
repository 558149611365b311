"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import type { OptionSource } from "@/components/pickers/option-sources";
import { PickerField } from "@/components/pickers/picker-fields";
import { useViewer } from "@/components/shell/viewer";
import { Field } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input, Select } from "@/components/ui/input";
import { parseJson, type Json } from "@/server/platform/json";

interface AddDefaultDialogProps {
  service: string;
  onSaved: (warnings: string[]) => void;
  onClose: () => void;
}

function useToolsOf(service: string): OptionSource {
  const t = useT();
  const client = useTRPCClient();
  return {
    noun: msg("tools"),
    filter: { service },
    async find(query) {
      const { tools, total } = await client.list_service_tools.query({ service, query, limit: 20 });
      const options = tools.map(({ name }) => ({ id: name, name }));
      return query
        ? { options, total }
        : { options: [{ id: "", name: t("Every tool") }, ...options], total: total + 1 };
    },
  };
}

/** Null would remove a default, so it is no value here. */
function readValue(values: FormValues): Json {
  try {
    return values.text("type") === "text" ? values.text("value") : parseJson(values.text("value"));
  } catch {
    return null;
  }
}

export function AddDefaultDialog({ service, onSaved, onClose }: AddDefaultDialogProps) {
  const t = useT();
  const mayShare = useViewer().may("tool-permissions:ManageOthers");
  const tools = useToolsOf(service);
  const [isUnreadable, setUnreadable] = useState(false);
  const save = useMutation(
    useTRPC().set_parameter_defaults.mutationOptions({
      onSuccess({ warnings }) {
        toast(t("Default saved."));
        onSaved(warnings);
        onClose();
      },
    }),
  );

  function submit(values: FormValues) {
    const value = readValue(values);
    setUnreadable(value === null);
    save.reset();
    if (value === null) return;
    save.mutate({
      service,
      tool_name: values.optionalText("tool_name"),
      scope: values.text("scope") === "organization" ? "organization" : "self",
      defaults: { [values.text("name")]: value },
    });
  }

  return (
    <FormDialog
      title={t("Add a default")}
      description={t(
        "It fills calls that leave the argument out, and replaces an earlier default of the same name. Never save a secret here.",
      )}
      submitLabel={t("Save default")}
      pending={save.isPending}
      error={failureMessageOf(save.error)?.replaceAll("`defaults.", "`")}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label={t("Argument")} hint={t("As the tools name it, such as `team_id`.")}>
        <Input name="name" required autoComplete="off" spellCheck={false} />
      </Field>
      <FormRow>
        <Field
          label={t("Value")}
          error={isUnreadable ? t('Must be JSON other than null, such as 42, true or ["a"].') : undefined}
        >
          <Input name="value" required autoComplete="off" spellCheck={false} />
        </Field>
        <Field label={t("Type")}>
          <Select name="type">
            <option value="text">{t("Text")}</option>
            <option value="json">{t("Number, boolean or JSON")}</option>
          </Select>
        </Field>
      </FormRow>
      <PickerField label={t("Tool")} name="tool_name" source={tools} prompt={t("Every tool")} />
      {mayShare && (
        <Field label={t("Whose calls")}>
          <Select name="scope">
            <option value="self">{t("Mine|calls")}</option>
            <option value="organization">{t("Everyone's in the organization")}</option>
          </Select>
        </Field>
      )}
    </FormDialog>
  );
}
