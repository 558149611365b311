"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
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
      title={provider ? `Edit ${provider.name}` : "Add provider"}
      description="Register Toolgate with your OpenID Connect provider as a web application, and enter what it gives you."
      wide
      onClose={onClose}
    >
      <Form onSubmit={save}>
        <FormRow>
          <Field label="Name" hint="Shown on the sign-in button." error={fields.name}>
            <Input name="name" required defaultValue={provider?.name} />
          </Field>
          <Field label="Issuer" hint="It can't be changed later." error={fields.issuer}>
            <Input
              name="issuer"
              required
              readOnly={Boolean(provider)}
              defaultValue={provider?.issuer}
              placeholder="https://login.example.com"
            />
          </Field>
        </FormRow>
        <FieldGroup legend="Redirect address to register">
          <CodeBlock label="redirect address" code={redirectUri} />
        </FieldGroup>
        <FormRow>
          <Field label="Client ID" error={fields.client_id}>
            <Input name="client_id" required defaultValue={provider?.client_id} />
          </Field>
          <Field
            label="Client secret"
            hint={provider ? "Leave it empty to keep the stored one." : "Stored encrypted, and never shown again."}
            error={fields.client_secret}
          >
            <Input name="client_secret" type="password" autoComplete="new-password" required={!provider} />
          </Field>
        </FormRow>
        <FormRow>
          <Field label="Scopes" hint="Some providers also need `groups`." error={fields.scopes}>
            <Input name="scopes" required defaultValue={provider?.scopes ?? "openid email profile"} />
          </Field>
          <Field label="Groups claim" error={fields.groups_claim}>
            <Input name="groups_claim" required defaultValue={provider?.groups_claim ?? "groups"} />
          </Field>
        </FormRow>
        <Choice
          type="checkbox"
          name="allow_private_network"
          label="Allow a private network"
          hint="For an issuer on this machine or your own network. It also allows plain http."
          defaultChecked={provider?.allow_private_network}
        />
        {general && <Notice tone="danger">{general}</Notice>}
        <DialogActions>
          <DialogCancel />
          <Button type="submit" variant="primary" pending={add.isPending || update.isPending}>
            {provider ? "Save provider" : "Add provider"}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
