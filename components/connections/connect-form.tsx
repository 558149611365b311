"use client";

import { useMutation } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useMemberSource } from "@/components/pickers/option-sources";
import { PickerField } from "@/components/pickers/picker-fields";
import { credentialWord } from "@/components/services/credential-words";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Form, type FormValues } from "@/components/ui/form";
import { Input, Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { canSignIn } from "./connection-labels";
import { connectionParams, type Connectable, type Connection } from "./connection-params";
import { DescribedFields, readDescribed, type CredentialForm } from "./described-fields";
import { useSignIn } from "./use-sign-in";

type Owner = "self" | "organization" | "agent";

interface ConnectFormProps {
  service: Connectable;
  owner?: Owner;
  /** The connection that gets the new credential, in place of a new one. */
  replaces?: Connection;
  /** In a dialog. */
  onClose?: () => void;
}

function describeUse(t: Translate, { kind }: Connectable, owner: Owner): string {
  if (owner === "self") return t("Only you and your clients use it.");
  if (owner === "agent") return t("Only that agent uses it, and it acts as the account that you connect.");
  return kind === "builtin"
    ? t("It is shared with admins, until you change who may use it.")
    : t("It is shared with everyone who may use the service, until you change who may use it.");
}

export function ConnectDialog(props: ConnectFormProps & { onClose: () => void }) {
  const t = useT();
  const { service, owner = "self", replaces, onClose } = props;
  return (
    <Dialog
      title={
        replaces ? t("Reconnect {name}", { name: replaces.name }) : t("Connect {name}", { name: service.display_name })
      }
      description={replaces ? t("It keeps its id, its name and who may use it.") : describeUse(t, service, owner)}
      onClose={onClose}
    >
      <ConnectForm {...props} />
    </Dialog>
  );
}

/** Signing in has no form. */
function waysOf(service: Connectable): { label: string; form?: CredentialForm }[] {
  const pasted = service.credential_forms.map((form) => ({ label: form.label, form }));
  return canSignIn(service) ? [{ label: "Signing in" }, ...pasted] : pasted;
}

export function ConnectForm({ service, owner = "self", replaces, onClose }: ConnectFormProps) {
  const t = useT();
  const [, setParams] = useQueryStates(connectionParams);
  const agents = useMemberSource({ kind: "agent" });
  // A connection with a pasted credential can't become a sign-in.
  const ways = waysOf(service).filter(({ form }) => form ?? !replaces?.auth_type);
  const [chosenLabel, setChosenLabel] = useState<string>();
  const way =
    ways.find(({ label }) => label === chosenLabel) ??
    ways.find(({ form }) => form && form.type === replaces?.auth_type) ??
    ways[0];
  const form = way?.form;

  const tokenHosts = form ? [URL.parse(form.fixed?.token_url ?? "")?.host] : service.token_hosts;
  const hosts = [...new Set([service.host, ...tokenHosts])].filter((host) => host !== undefined);

  const signIn = useSignIn();
  const save = useMutation(
    useTRPC().save_connection.mutationOptions({
      onSuccess({ message }) {
        toast(<Prose text={message} />);
        void setParams({ connection: null, scopes: null, connected: null, failed: null });
        onClose?.();
      },
    }),
  );
  const { fields, general } = formErrorsOf(form ? save.error : signIn.error, ["name", "user_id"]);

  function submit(values: FormValues) {
    const target = {
      service: service.name,
      connection_id: replaces?.connection_id,
      name: values.optionalText("name"),
      shared: owner === "organization" || undefined,
      // Empty, it is refused. Left out, it would connect the admin.
      user_id: owner === "agent" ? values.text("user_id") : undefined,
    };
    if (form) save.mutate({ ...target, credential: readDescribed(form, values) });
    else signIn.mutate(target);
  }

  const submitButton = (
    <Button type="submit" variant="primary" className="self-start" pending={save.isPending || signIn.isPending}>
      {form ? t("Save and connect") : t("Continue to sign in")}
    </Button>
  );
  return (
    <Form onSubmit={submit}>
      {owner === "agent" && (
        <PickerField
          label={t("Agent")}
          name="user_id"
          source={agents}
          prompt={t("Choose an agent")}
          error={fields.user_id && t("Choose an agent.")}
        />
      )}
      {ways.length > 1 && (
        <Field label={t("Connect by")}>
          <Select value={way?.label} onChange={({ target }) => setChosenLabel(target.value)}>
            {ways.map(({ label, form }) => (
              <option key={label} value={label}>
                {form ? credentialWord(t, label) : t("Signing in")}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {form && <DescribedFields key={form.label} form={form} />}
      {!replaces && (
        <Field
          label={t("Name")}
          optional
          hint={t("Such as Work, to tell it from other connections.")}
          error={fields.name}
        >
          <Input name="name" maxLength={100} />
        </Field>
      )}
      <p className="text-xs text-muted">
        {[
          !form && t("You sign in at {name} and come back here.", { name: service.display_name }),
          form
            ? t("The credential is stored encrypted and never shown again.")
            : t("The token is stored encrypted and never shown again."),
          hosts.length > 0 && t("It is sent to {hosts}.", { hosts: t.list(hosts) }),
          !onClose && describeUse(t, service, owner),
        ]
          .filter(Boolean)
          .join(" ")}
      </p>
      {general && <Notice tone="danger">{general}</Notice>}
      {onClose ? (
        <DialogActions>
          <DialogCancel />
          {submitButton}
        </DialogActions>
      ) : (
        submitButton
      )}
    </Form>
  );
}
