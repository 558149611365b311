"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf, formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { ClientAuthField, readClientAuth, secretInput } from "@/components/services/credential-fields";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { CodeBlock } from "@/components/ui/code-block";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field, FieldGroup } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input, Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { SettingRow } from "@/components/ui/setting-row";
import { TextLink } from "@/components/ui/text-link";
import type { Connectable } from "./connection-params";

type OauthApp = Outputs["get_oauth_app"];

interface AppDialogProps {
  service: Connectable;
  app: OauthApp;
  onClose: () => void;
}

function describeApp(t: Translate, { is_set, is_registered, client_id }: OauthApp, { sign_in }: Connectable): string {
  if (is_registered) return t("Toolgate registered one with the provider by itself.");
  if (is_set) return t("Members sign in through the client `{id}`.", { id: client_id ?? "" });
  if (sign_in === "needs_app")
    return t("None yet, so nobody can sign in. Create one at the provider, and enter it here.");
  return sign_in === "none"
    ? t("None. If this service offers OAuth, enter an app so that members can sign in.")
    : t("Toolgate registers one at the first sign-in. Enter your own if the provider asks for that.");
}

export function OauthAppRow({ service }: { service: Connectable }) {
  const t = useT();
  const manages = useViewer().may("connections:Manage");
  const { data: app, error } = useQuery(useTRPC().get_oauth_app.queryOptions({ service: service.name }));
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const onClose = () => setDialog(undefined);
  const description = app ? describeApp(t, app, service) : (failureMessageOf(error) ?? t("Loading…"));
  return (
    <SettingRow title={t("OAuth app")} description={<Prose text={description} />}>
      {app && manages && (
        <div className="flex flex-wrap gap-2">
          <Button variant={service.sign_in === "needs_app" ? "primary" : "secondary"} onClick={() => setDialog("edit")}>
            {app.is_set ? t("Edit OAuth app") : t("Set up OAuth app")}
          </Button>
          {app.is_set && (
            <Button variant="caution" onClick={() => setDialog("remove")}>
              {t("Remove app")}
            </Button>
          )}
          {dialog === "edit" && <AppDialog {...{ service, app, onClose }} />}
          {dialog === "remove" && <RemoveAppDialog {...{ service, app, onClose }} />}
        </div>
      )}
    </SettingRow>
  );
}

const endpoints = [
  { name: "authorize_url", label: msg("Authorization address") },
  { name: "token_url", label: msg("Token address") },
  {
    name: "revoke_url",
    label: msg("Revocation address"),
    hint: msg("Lets a removed connection be revoked at the provider."),
  },
  { name: "userinfo_url", label: msg("User info address"), hint: msg("Names each account.") },
] as const;

function AppDialog({ service, app, onClose }: AppDialogProps) {
  const t = useT();
  const { me } = useViewer();
  const [isPublic, setPublic] = useState(app.is_set && !app.has_secret);
  const save = useMutation(
    useTRPC().set_oauth_app.mutationOptions({
      onSuccess({ cleared_count }) {
        toast(
          cleared_count > 0
            ? t("Saved. It ended {count, plural, one {# connection} other {# connections}}.", { count: cleared_count })
            : t("Saved."),
        );
        onClose();
      },
    }),
  );
  const shownEndpoints = app.can_edit_endpoints ? endpoints : [];
  const { fields, general } = formErrorsOf(save.error, [
    ...(["client_id", "client_secret", "scopes"] as const),
    ...shownEndpoints.map(({ name }) => name),
  ]);

  function submit(values: FormValues) {
    save.mutate({
      service: service.name,
      client_id: values.text("client_id"),
      client_secret: isPublic ? null : values.optionalText("client_secret"),
      scopes: values.text("scopes").match(/[^\s,]+/g) ?? [],
      ...(app.can_edit_endpoints && {
        authorize_url: values.optionalText("authorize_url"),
        token_url: values.optionalText("token_url"),
        revoke_url: values.optionalText("revoke_url") ?? null,
        userinfo_url: values.optionalText("userinfo_url") ?? null,
        client_auth: readClientAuth(values),
        allow_private_network: me.is_operator ? values.isChecked("allow_private_network") : undefined,
      }),
    });
  }

  return (
    <FormDialog
      title={t("OAuth app for {name}", { name: service.display_name })}
      description={t("Create it once at the provider. Every member then signs in through it.")}
      submitLabel={t("Save app")}
      wide
      pending={save.isPending}
      error={general}
      onSubmit={submit}
      onClose={onClose}
    >
      <ol aria-label={t("Steps|instructions")} className="flex list-decimal flex-col gap-1 pl-5 wrap-anywhere">
        {app.setup.url && (
          <li>
            {t.rich("Open {address}.", {
              address: (
                <TextLink href={app.setup.url} target="_blank" rel="noreferrer">
                  {app.setup.url}
                </TextLink>
              ),
            })}
          </li>
        )}
        {app.setup.steps.map((step) => (
          <li key={step}>
            <Prose text={step} />
          </li>
        ))}
      </ol>
      <FieldGroup legend={t("Redirect address")}>
        <CodeBlock label={t("redirect address")} code={app.redirect_url} />
      </FieldGroup>
      <Field
        label={t("Scopes")}
        hint={t("One on each line. With fewer, the tools that need the others fail.")}
        error={fields.scopes}
      >
        <Textarea
          name="scopes"
          rows={Math.min(Math.max(app.scopes.length, 2), 8)}
          defaultValue={app.scopes.join("\n")}
        />
      </Field>
      <Field label={t("Client ID")} error={fields.client_id}>
        <Input name="client_id" required defaultValue={app.client_id ?? ""} />
      </Field>
      {!isPublic && (
        <Field
          label={t("Client secret")}
          hint={
            app.has_secret ? t("Leave it empty to keep the stored one.") : t("Stored encrypted, and never shown again.")
          }
          error={fields.client_secret}
        >
          <Input name="client_secret" required={!app.has_secret} {...secretInput} />
        </Field>
      )}
      <Choice
        type="checkbox"
        label={t("The app has no secret")}
        checked={isPublic}
        onChange={({ target }) => setPublic(target.checked)}
      />
      {app.can_edit_endpoints && (
        <details open={!app.token_url || endpoints.some(({ name }) => fields[name])}>
          <summary className="w-fit rounded-xs text-muted hover:text-text">{t("The provider's addresses")}</summary>
          <div className="mt-3 flex flex-col gap-4">
            {endpoints.map(({ name, ...words }) => (
              <Field
                key={name}
                label={t(words.label)}
                hint={"hint" in words ? t(words.hint) : undefined}
                optional={"hint" in words}
                error={fields[name]}
              >
                <Input name={name} inputMode="url" defaultValue={app[name] ?? ""} />
              </Field>
            ))}
            <ClientAuthField initial={app.client_auth} />
            {me.is_operator && (
              <Choice
                type="checkbox"
                name="allow_private_network"
                label={t("Allow these addresses on a private network")}
                defaultChecked={app.allow_private_network}
              />
            )}
          </div>
        </details>
      )}
      {app.can_edit_endpoints && app.connection_count > 0 && (
        <Notice tone="warning">
          {t(
            "Another token address ends the {count, plural, one {# connection} other {# connections}} made through this app.",
            { count: app.connection_count },
          )}
        </Notice>
      )}
    </FormDialog>
  );
}

function RemoveAppDialog({ service, app, onClose }: AppDialogProps) {
  const t = useT();
  const remove = useMutation(useTRPC().delete_oauth_app.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Remove the OAuth app for {name}?", { name: service.display_name })}
      consequence={t(
        "This ends the {count, plural, one {# connection} other {# connections}} made through it. Pasted credentials keep working.",
        { count: app.connection_count },
      )}
      confirmLabel={t("Remove app")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ service: service.name })}
      onClose={onClose}
    />
  );
}
