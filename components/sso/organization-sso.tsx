"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { failureOf, formErrorsOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { Form, FormRow, type FormValues } from "@/components/ui/form";
import { Select, Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";

export function OrganizationSso() {
  const t = useT();
  const trpc = useTRPC();
  const providers = useQuery(trpc.list_sign_in_providers.queryOptions({}));
  const settings = useQuery(trpc.get_sso_settings.queryOptions({}));
  return (
    <Section title={t("This organization")}>
      <QueryView query={providers}>
        {(choices) =>
          choices.providers.length === 0 ? (
            <p className="rounded-lg border p-4 text-muted">
              {t("Once the operator has added a provider, choose it here and say who may join through it.")}
            </p>
          ) : (
            <QueryView query={settings}>
              {(saved) => <SettingsForm saved={saved} reload={settings.refetch} {...choices} />}
            </QueryView>
          )
        }
      </QueryView>
    </Section>
  );
}

type SettingsFormProps = Outputs["list_sign_in_providers"] & {
  saved: Outputs["get_sso_settings"];
  reload: () => Promise<unknown>;
};

const itemsOf = (text: string, separator: RegExp) =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

function SettingsForm({ saved, providers, reload }: SettingsFormProps) {
  const t = useT();
  const update = useMutation(
    useTRPC().update_sso_settings.mutationOptions({
      onSuccess: () => toast.success(t("Single sign-on settings saved.")),
    }),
  );
  const { fields, general } = formErrorsOf(update.error, ["provider_id", "required", "join_domains", "join_groups"]);
  const { unlinked_count: unlinked, ...settings } = saved;
  const save = (values: FormValues) =>
    update.mutate({
      provider_id: values.optionalText("provider_id") ?? null,
      required: values.isChecked("required"),
      join_domains: itemsOf(values.text("join_domains"), /[\s,;]/),
      // A group's name may hold spaces and commas.
      join_groups: itemsOf(values.text("join_groups"), /\n/),
      expected: settings,
    });
  const isStale = update.error !== null && failureOf(update.error).code === "CONFLICT";
  const startOver = <Button onClick={() => void reload().then(update.reset)}>{t("Start from their version")}</Button>;

  return (
    <div className="rounded-lg border p-4">
      <Form key={JSON.stringify(settings)} onSubmit={save}>
        <FormRow>
          <Field
            label={t("Provider")}
            hint={t("People join through it, and mapped groups follow it.")}
            error={fields.provider_id}
          >
            <Select name="provider_id" defaultValue={saved.provider_id ?? ""}>
              <option value="">{t("None")}</option>
              {providers.map(({ provider_id, name }) => (
                <option key={provider_id} value={provider_id}>
                  {name}
                </option>
              ))}
            </Select>
          </Field>
        </FormRow>
        <FormRow>
          <Field
            label={t("Domains that may join")}
            optional
            hint={t("Anyone with a verified address there joins as a member. One on each line.")}
            error={fields.join_domains}
          >
            <Textarea
              name="join_domains"
              rows={3}
              placeholder="example.com"
              defaultValue={saved.join_domains.join("\n")}
            />
          </Field>
          <Field
            label={t("Groups that may join")}
            optional
            hint={t("Anyone in these groups of the provider joins as a member. One on each line.")}
            error={fields.join_groups}
          >
            <Textarea name="join_groups" rows={3} defaultValue={saved.join_groups.join("\n")} />
          </Field>
        </FormRow>
        <FieldGroup legend={t("Passwords")} error={fields.required}>
          <Choice
            type="checkbox"
            name="required"
            label={t("Require single sign-on")}
            hint={t(
              "Passwords, and sessions begun with one, stop working here for all but the operator. Keys keep working.",
            )}
            defaultChecked={saved.required}
          />
        </FieldGroup>
        {unlinked > 0 && (
          <Notice tone="warning">
            {t(
              "{count, plural, one {1 person has} other {{count} people have}} not linked this provider on their account page, and can't sign in while it is required.",
              { count: unlinked },
            )}
          </Notice>
        )}
        {general && (
          <Notice tone="danger" action={isStale && startOver}>
            {general}
          </Notice>
        )}
        <Button type="submit" variant="primary" className="self-start" pending={update.isPending}>
          {t("Save settings")}
        </Button>
      </Form>
    </div>
  );
}
