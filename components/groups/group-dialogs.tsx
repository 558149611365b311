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
import { useViewer } from "@/components/shell/viewer";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { formatCount } from "@/components/ui/format";
import { Input } from "@/components/ui/input";
import { NameField } from "@/components/ui/name-field";

export function CreateGroupDialog({ onClose }: { onClose: () => void }) {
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
      title="Create a group"
      description="Next you add its members and choose what they may use."
      submitLabel="Create group"
      pending={create.isPending || create.isSuccess}
      error={general}
      onSubmit={(values) => create.mutate({ name: values.text("name") })}
      onClose={onClose}
    >
      <NameField placeholder="Support" error={fields.name} />
    </FormDialog>
  );
}

interface GroupDialogProps {
  group: Group;
  onClose: () => void;
}

export function EditGroupDialog({ group, onClose }: GroupDialogProps) {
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
      title={`Edit ${seen.name}`}
      description="Its rules and policies stay as they are."
      submitLabel="Save"
      pending={update.isPending}
      error={general}
      onSubmit={submit}
      onClose={onClose}
    >
      <NameField defaultValue={seen.name} error={fields.name} />
      {isOwner && (
        <Field
          label="Provider's group"
          optional
          hint="At each single sign-on, a person is put in this group or taken out of it, by whether the provider lists them under this name."
          error={fields.sso_group}
        >
          <Input name="sso_group" defaultValue={seen.sso_group ?? ""} />
        </Field>
      )}
    </FormDialog>
  );
}

export function DeleteGroupDialog({ group, onClose }: GroupDialogProps) {
  const router = useRouter();
  const remove = useMutation(
    useTRPC().delete_group.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess() {
        toast(`Deleted ${group.name}.`);
        router.replace("/groups");
      },
    }),
  );
  return (
    <ConfirmDialog
      title={`Delete ${group.name}?`}
      consequence={`What it grants, denies and constrains ends for its ${formatCount(group.member_count, "member")}, who stay in the organization. This can't be undone.`}
      confirmLabel="Delete group"
      pending={remove.isPending || remove.isSuccess}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ group_id: group.group_id })}
      onClose={onClose}
    >
      <SelfBindingNotice subject={groupSubject(group)} />
    </ConfirmDialog>
  );
}
