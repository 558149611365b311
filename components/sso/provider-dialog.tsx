"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { CodeBlock } from "@/components/ui/code-block";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Field, FieldGroup } from "@/components/ui/field";
import { Form, FormRow, type FormValues } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";

export type Provider = Outputs["add_sso_provider"];

const fieldNames = ["name", "issuer", "client_id", "client_secret", "scopes", "groups_claim"] as const;

interface ProviderDialogProps {
  /** Absent when adding one. */
  provider?: Provider;
  redirectUri: string;
  onClose: () => void;
}

export function ProviderDialog({ provider, redirectUri, onClose }: ProviderDialogProps) {
  const t = useT();
  const trpc = useTRPC();
  const add = useMutation(trpc.add_sso_provider.mutationOptions({ onSuccess: onClose }));
  const update = useMutation(trpc.update_sso_provider.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(add.error ?? update.error, fieldNames);

  function save(values: FormValues) {
    const settings = {
      name: values.text("name"),
      client_id: values.text("client_id"),
      scopes: values.text("scopes"),
      groups_claim: values.text("groups_claim"),
      allow_private_network: values.isChecked("allow_private_network"),
    };
    const secret = values.text("client_secret");
    if (provider) update.mutate({ ...settings, provider_id: provider.provider_id, client_secret: secret || undefined });
    else add.mutate({ ...settings, issuer: values.text("issuer"), client_secret: secret });
  }

  return (
    <Dialog
      title={provider ? t("Edit {name}", { name: provider.name }) : t("Add provider")}
      description={t(
        "Register Toolgate with your OpenID Connect provider as a web application, and enter what it gives you.",
      )}
      wide
      onClose={onClose}
    >
      <Form onSubmit={save}>
        <FormRow>
          <Field label={t("Name")} hint={t("Shown on the sign-in button.")} error={fields.name}>
            <Input name="name" required defaultValue={provider?.name} />
          </Field>
          <Field label={t("Issuer")} hint={t("It can't be changed later.")} error={fields.issuer}>
            <Input
              name="issuer"
              required
              readOnly={Boolean(provider)}
              defaultValue={provider?.issuer}
              placeholder="https://login.example.com"
            />
          </Field>
        </FormRow>
        <FieldGroup legend={t("Redirect address to register")}>
          <CodeBlock label={t("redirect address")} code={redirectUri} />
        </FieldGroup>
        <FormRow>
          <Field label={t("Client ID")} error={fields.client_id}>
            <Input name="client_id" required defaultValue={provider?.client_id} />
          </Field>
          <Field
            label={t("Client secret")}
            hint={
              provider ? t("Leave it empty to keep the stored one.") : t("Stored encrypted, and never shown again.")
            }
            error={fields.client_secret}
          >
            <Input name="client_secret" type="password" autoComplete="new-password" required={!provider} />
          </Field>
        </FormRow>
        <FormRow>
          <Field label={t("Scopes")} hint={t("Some providers also need `groups`.")} error={fields.scopes}>
            <Input name="scopes" required defaultValue={provider?.scopes ?? "openid email profile"} />
          </Field>
          <Field label={t("Groups claim")} error={fields.groups_claim}>
            <Input name="groups_claim" required defaultValue={provider?.groups_claim ?? "groups"} />
          </Field>
        </FormRow>
        <Choice
          type="checkbox"
          name="allow_private_network"
          label={t("Allow a private network")}
          hint={t("For an issuer on this machine or your own network. It also allows plain http.")}
          defaultChecked={provider?.allow_private_network}
        />
        {general && <Notice tone="danger">{general}</Notice>}
        <DialogActions>
          <DialogCancel />
          <Button type="submit" variant="primary" pending={add.isPending || update.isPending}>
            {provider ? t("Save provider") : t("Add provider")}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
