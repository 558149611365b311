"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Service } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { SettingRow } from "@/components/ui/setting-row";
import { VisibleText } from "@/components/ui/visible-text";

export function DescriptionField({ value, error }: { value?: string | null; error?: string }) {
  const t = useT();
  return (
    <Field label={t("Description")} optional hint={t("Agents read it in the list of services.")} error={error}>
      <Input name="description" defaultValue={value ?? ""} />
    </Field>
  );
}

export function DescriptionSetting({ service }: { service: Service }) {
  const t = useT();
  const mayEdit = useViewer().may("services:Manage");
  const [isEditing, setEditing] = useState(false);
  const { description } = service;
  return (
    <SettingRow
      title={t("Description")}
      description={description ? <VisibleText text={description} /> : t("None of its own.")}
    >
      {mayEdit && <Button onClick={() => setEditing(true)}>{t("Edit description")}</Button>}
      {isEditing && <DescriptionDialog service={service} onClose={() => setEditing(false)} />}
    </SettingRow>
  );
}

function DescriptionDialog({ service: { name, description }, onClose }: { service: Service; onClose: () => void }) {
  const t = useT();
  const save = useMutation(useTRPC().update_service.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(save.error, ["description"]);
  return (
    <FormDialog
      title={t("Describe {name}", { name })}
      description={t("Say in a line what it is for.")}
      submitLabel={t("Save")}
      pending={save.isPending}
      error={general}
      onSubmit={(values) => save.mutate({ service: name, description: values.optionalText("description") ?? null })}
      onClose={onClose}
    >
      <DescriptionField value={description} error={fields.description} />
    </FormDialog>
  );
}
