"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { Form, FormRow, type FormValues } from "@/components/ui/form";
import { Input, Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Section, Toolbar } from "@/components/ui/page";
import { kindWords, type Alert } from "./alert-words";

type Settings = Outputs["get_alert_settings"];

const kinds = Object.keys(kindWords) as Alert["kind"][];

const numberLabels = {
  quota_percent: msg("Percent of the quota to warn at"),
  key_warning_days: msg("Days of warning before a key expires"),
  spike_window_minutes: msg("Window, in minutes"),
  spike_factor: msg("Multiple of the usual count"),
  spike_min_writes: msg("Minimum writes"),
  spike_min_failures: msg("Minimum failures"),
  spike_min_refusals: msg("Minimum refusals"),
  spike_history_hours: msg("Hours of history needed"),
};
const numberNames = Object.keys(numberLabels) as (keyof typeof numberLabels)[];

function settingsOf(values: FormValues) {
  return {
    ...Object.fromEntries(numberNames.map((name) => [name, values.optionalNumber(name)])),
    disabled_kinds: kinds.filter((kind) => !values.isChecked(kind)),
    mail_to: values.text("mail_to") as Settings["mail_to"],
  };
}

export function AlertSettings({ mayManage }: { mayManage: boolean }) {
  const query = useQuery(useTRPC().get_alert_settings.queryOptions({}));
  return (
    <QueryView query={query}>{(settings) => <SettingsForm settings={settings} mayManage={mayManage} />}</QueryView>
  );
}

function SettingsForm({ settings, mayManage }: { settings: Settings; mayManage: boolean }) {
  const t = useT();
  const save = useMutation(
    useTRPC().update_alert_settings.mutationOptions({
      onSuccess: () => void toast(t("Saved. It holds from the next check.")),
    }),
  );
  const { fields, general } = formErrorsOf(save.error, numberNames);
  const numberFields = (areOfSpikes: boolean) =>
    numberNames
      .filter((name) => name.startsWith("spike_") === areOfSpikes)
      .map((name) => (
        <Field key={name} label={t(numberLabels[name])} error={fields[name]}>
          <Input name={name} type="number" step="any" required defaultValue={settings[name]} />
        </Field>
      ));
  return (
    <Form onSubmit={(values) => save.mutate(settingsOf(values))}>
      <fieldset disabled={!mayManage} className="flex max-w-2xl min-w-0 flex-col gap-5">
        <FieldGroup legend={t("Raise an alert for")}>
          <FormRow>
            {kinds.map((kind) => (
              <Choice
                key={kind}
                type="checkbox"
                name={kind}
                label={t(kindWords[kind].label)}
                defaultChecked={!settings.disabled_kinds.includes(kind)}
              />
            ))}
          </FormRow>
        </FieldGroup>
        <FormRow>{numberFields(false)}</FormRow>
        <Field
          label={t("Mail new alerts to")}
          hint={
            settings.can_mail
              ? t("Each is told only of what they may see.")
              : t("No mail is sent until the operator sets `TOOLGATE_SMTP_URL`.")
          }
        >
          <Select name="mail_to" defaultValue={settings.mail_to}>
            <option value="owners">{t("Owners")}</option>
            <option value="admins">{t("Owners and admins")}</option>
            <option value="nobody">{t("Nobody|recipients")}</option>
          </Select>
        </Field>
        <Section title={t("Spikes")}>
          <p className="text-muted">
            {t(
              "A spike reaches both its minimum, and a multiple of the usual count: the past week's mean, or the count at this time yesterday or a week ago if that was higher.",
            )}
          </p>
          <FormRow>{numberFields(true)}</FormRow>
        </Section>
        {general && <Notice tone="danger">{general}</Notice>}
        {mayManage && (
          <Toolbar>
            <Button type="submit" variant="primary" pending={save.isPending}>
              {t("Save settings")}
            </Button>
          </Toolbar>
        )}
      </fieldset>
    </Form>
  );
}
