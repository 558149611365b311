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
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { Prose } from "@/components/ui/prose";
import { SettingRow } from "@/components/ui/setting-row";

/** A built-in service's own settings, such as its models' names. */
export function BuiltinSettings({ service }: { service: Service }) {
  const t = useT();
  const mayEdit = useViewer().may("services:Manage");
  const [isEditing, setEditing] = useState(false);
  if (!service.settings?.length) return null;
  const lines = service.settings.map(({ name, value }) => (
    <span key={name} className="block">
      <Prose text={`${name}: \`${value}\``} />
    </span>
  ));
  return (
    <SettingRow title={t("Options")} description={lines}>
      {mayEdit && <Button onClick={() => setEditing(true)}>{t("Edit options")}</Button>}
      {isEditing && <SettingsDialog service={service} onClose={() => setEditing(false)} />}
    </SettingRow>
  );
}

function SettingsDialog({ service, onClose }: { service: Service; onClose: () => void }) {
  const t = useT();
  const { settings = [] } = service;
  const save = useMutation(useTRPC().reimport_service.mutationOptions({ onSuccess: onClose }));
  const paths = settings.map(({ name }) => `settings.${name}`);
  const { fields, general } = formErrorsOf(save.error, paths);

  function submit(values: FormValues) {
    const edits = settings.map(({ name }) => [name, values.optionalText(name) ?? null] as const);
    save.mutate({ service: service.name, settings: Object.fromEntries(edits) });
  }

  return (
    <FormDialog
      title={t("Options for {name}", { name: service.name })}
      description={t(
        "They hold from the next call. An empty one follows Toolgate's default, also when a release changes it.",
      )}
      submitLabel={t("Save")}
      pending={save.isPending}
      error={general}
      onSubmit={submit}
      onClose={onClose}
    >
      {settings.map(({ name, value, default: usual, description }) => (
        <Field key={name} label={name} hint={description} error={fields[`settings.${name}`]}>
          <Input name={name} placeholder={usual} defaultValue={value === usual ? "" : value} />
        </Field>
      ))}
    </FormDialog>
  );
}
