"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf, formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useGroupSource, useMemberSource } from "@/components/pickers/option-sources";
import { MultiPickerField } from "@/components/pickers/picker-fields";
import { Choice } from "@/components/ui/choice";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { FieldGroup } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { NameField } from "@/components/ui/name-field";
import { Prose } from "@/components/ui/prose";
import type { Connection, ManagedConnection } from "./connection-params";

interface ConnectionDialogProps<Row = Connection | ManagedConnection> {
  connection: Row;
  onClose: () => void;
}

export function RenameDialog({ connection: { connection_id, name }, onClose }: ConnectionDialogProps) {
  const t = useT();
  const rename = useMutation(useTRPC().rename_connection.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(rename.error, ["name"]);
  return (
    <FormDialog
      title={t("Rename {name}", { name })}
      description={t("Agents see the name when they choose a connection. Its ID stays.")}
      submitLabel={t("Save")}
      pending={rename.isPending}
      error={general}
      onSubmit={(values) => rename.mutate({ connection_id, name: values.text("name") })}
      onClose={onClose}
    >
      <NameField defaultValue={name} error={fields.name} />
    </FormDialog>
  );
}

const namesShown = 5;

/** To end a sentence with. */
export function describeAudience(t: Translate, { audience, shared_with }: ManagedConnection): string {
  if (audience === "everyone") return t("everyone who may use the service");
  const names = shared_with.slice(0, namesShown).map(({ subject_name }) => subject_name);
  const rest =
    shared_with.length > namesShown ? [t("{count} more|names", { count: shared_with.length - namesShown })] : [];
  const all = [...(audience === "admins" ? [t("admins")] : []), ...names, ...rest];
  return t.list(all) || t("nobody yet");
}

function usersOf(t: Translate, connection: Connection | ManagedConnection): string {
  if ("user_id" in connection) return connection.user_name ?? describeAudience(t, connection);
  return connection.ownership === "shared" ? t("everyone who shares it") : t("your clients");
}

export function RemoveDialog({ connection, onClose }: ConnectionDialogProps) {
  const t = useT();
  const { connection_id, name, auth_type } = connection;
  const remove = useMutation(
    useTRPC().remove_connection.mutationOptions({
      onSuccess({ revocation, message }) {
        // A token that is still alive is left to the reader, so that message waits for them.
        if (revocation === "failed") toast.warning(<Prose text={message} />, { duration: Infinity, closeButton: true });
        else toast(<Prose text={message} />, { duration: 10_000 });
        onClose();
      },
    }),
  );
  const upstream =
    auth_type === "oauth"
      ? t("Toolgate also asks the provider to revoke it, where the provider allows that.")
      : t("The credential itself stays valid until you revoke it where you got it.");
  return (
    <ConfirmDialog
      title={t("Remove {name}?", { name })}
      consequence={[
        t("From the next call it no longer works for {users}.", { users: usersOf(t, connection) }),
        upstream,
        t("Past calls stay in the log."),
      ].join(" ")}
      confirmLabel={t("Remove connection")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ connection_id })}
      onClose={onClose}
    />
  );
}

const audiences = [
  ["admins", msg("Admins, and those listed")],
  ["listed", msg("Only those listed")],
  ["everyone", msg("Everyone who may use the service")],
] as const;

export function ShareDialog({ connection, onClose }: ConnectionDialogProps<ManagedConnection>) {
  const t = useT();
  const { connection_id, name, shared_with } = connection;
  const [audience, setAudience] = useState(connection.audience ?? "admins");
  const [members, groups] = [useMemberSource(), useGroupSource()];
  const share = useMutation(useTRPC().share_connection.mutationOptions({ onSuccess: onClose }));
  const listed = (areGroups: boolean) =>
    shared_with
      .filter(({ subject_type }) => (subject_type === "group") === areGroups)
      .map(({ subject_id, subject_name }) => ({ id: subject_id, name: subject_name }));
  return (
    <FormDialog
      title={t("Share {name}", { name })}
      description={t("Their calls act as this account. They also need access to the service's tools.")}
      submitLabel={t("Save")}
      pending={share.isPending}
      error={failureMessageOf(share.error)}
      onSubmit={(values) => share.mutate({ connection_id, audience, subject_ids: values.list("subject_ids") })}
      onClose={onClose}
    >
      <FieldGroup legend={t("Who may use it")}>
        {audiences.map(([value, label]) => (
          <Choice
            key={value}
            type="radio"
            name="audience"
            label={t(label)}
            checked={audience === value}
            onChange={() => setAudience(value)}
          />
        ))}
      </FieldGroup>
      <div hidden={audience === "everyone"} className="flex flex-col gap-4">
        <MultiPickerField
          label={t("Members and agents")}
          name="subject_ids"
          source={members}
          prompt={t("Add a member")}
          initial={listed(false)}
        />
        <MultiPickerField
          label={t("Groups")}
          name="subject_ids"
          source={groups}
          prompt={t("Add a group")}
          initial={listed(true)}
        />
      </div>
    </FormDialog>
  );
}
