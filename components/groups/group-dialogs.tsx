"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { toast } from "sonner";
import { SelfBindingNotice } from "@/components/access/self-binding-notice";
import { groupSubject } from "@/components/access/subject";
import { failureMessageOf, formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Group } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { NameField } from "@/components/ui/name-field";

export function CreateGroupDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const router = useRouter();
  const create = useMutation(
    useTRPC().create_group.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess: ({ group_id }) => router.replace(`/groups/${group_id}`),
    }),
  );
  const { fields, general } = formErrorsOf(create.error, ["name"]);
  return (
    <FormDialog
      title={t("Create a group")}
      description={t("Next you add its members and choose what they may use.")}
      submitLabel={t("Create group")}
      pending={create.isPending || create.isSuccess}
      error={general}
      onSubmit={(values) => create.mutate({ name: values.text("name") })}
      onClose={onClose}
    >
      <NameField placeholder={t("Support")} error={fields.name} />
    </FormDialog>
  );
}

interface GroupDialogProps {
  group: Group;
  onClose: () => void;
}

export function EditGroupDialog({ group, onClose }: GroupDialogProps) {
  const t = useT();
  const isOwner = useViewer().me.role === "owner";
  const [seen] = useState(group);
  const update = useMutation(useTRPC().update_group.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(update.error, ["name", "sso_group"]);

  // Sends only what was changed, so that someone else's edit of the other field stays.
  function submit(values: FormValues) {
    const [name, ssoGroup] = [values.text("name"), values.optionalText("sso_group") ?? null];
    update.mutate({
      group_id: seen.group_id,
      name: name === seen.name ? undefined : name,
      sso_group: isOwner && ssoGroup !== seen.sso_group ? ssoGroup : undefined,
    });
  }

  return (
    <FormDialog
      title={t("Edit {name}", { name: seen.name })}
      description={t("Its rules and policies stay as they are.")}
      submitLabel={t("Save")}
      pending={update.isPending}
      error={general}
      onSubmit={submit}
      onClose={onClose}
    >
      <NameField defaultValue={seen.name} error={fields.name} />
      {isOwner && (
        <Field
          label={t("Provider's group")}
          optional
          hint={t(
            "At each single sign-on, a person is put in this group or taken out of it, by whether the provider lists them under this name.",
          )}
          error={fields.sso_group}
        >
          <Input name="sso_group" defaultValue={seen.sso_group ?? ""} />
        </Field>
      )}
    </FormDialog>
  );
}

export function DeleteGroupDialog({ group, onClose }: GroupDialogProps) {
  const t = useT();
  const router = useRouter();
  const remove = useMutation(
    useTRPC().delete_group.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess() {
        toast(t("Deleted {name}.", { name: group.name }));
        router.replace("/groups");
      },
    }),
  );
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name: group.name })}
      consequence={t(
        "What it grants, denies and constrains ends for its {count, plural, one {# member} other {# members}}, who stay in the organization. This can't be undone.",
        { count: group.member_count },
      )}
      confirmLabel={t("Delete group")}
      pending={remove.isPending || remove.isSuccess}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ group_id: group.group_id })}
      onClose={onClose}
    >
      <SelfBindingNotice subject={groupSubject(group)} />
    </ConfirmDialog>
  );
}
