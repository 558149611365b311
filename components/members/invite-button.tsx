"use client";

import { useMutation } from "@tanstack/react-query";
import { UserPlus } from "lucide-react";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useGroupSource } from "@/components/pickers/option-sources";
import { MultiPickerField } from "@/components/pickers/picker-fields";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { InvitationLinkDialog } from "./invitation-link-dialog";
import { readRole, RoleField } from "./role-field";

/** The button, the form that it opens, and then the link. */
export function InviteButton() {
  const t = useT();
  const dialog = useCreateDialog("invite");
  const [invitation, setInvitation] = useState<Outputs["invite_user"]>();
  return (
    <>
      <Button variant="primary" icon={UserPlus} onClick={dialog.open}>
        {t("Invite person")}
      </Button>
      {dialog.isOpen && <InviteDialog onInvited={setInvitation} onClose={dialog.close} />}
      {invitation && <InvitationLinkDialog invitation={invitation} onClose={() => setInvitation(undefined)} />}
    </>
  );
}

function InviteDialog({
  onInvited,
  onClose,
}: {
  onInvited: (invitation: Outputs["invite_user"]) => void;
  onClose: () => void;
}) {
  const t = useT();
  const trpc = useTRPC();
  const { may } = useViewer();
  const groupSource = useGroupSource();
  const invite = useMutation(
    trpc.invite_user.mutationOptions({
      onSuccess(invitation) {
        onClose();
        onInvited(invitation);
      },
    }),
  );
  const { fields, general } = formErrorsOf(invite.error, ["email", "name", "role", "group_ids"]);
  return (
    <FormDialog
      title={t("Invite a person")}
      description={t("They join through a link. You can set their access before they do.")}
      submitLabel={t("Invite")}
      pending={invite.isPending}
      error={general}
      onSubmit={(values) =>
        invite.mutate({
          email: values.text("email"),
          name: values.optionalText("name"),
          role: readRole(values),
          group_ids: values.list("group_ids"),
        })
      }
      onClose={onClose}
    >
      <Field label={t("Email")} error={fields.email}>
        <Input name="email" type="email" required />
      </Field>
      <Field label={t("Name")} optional error={fields.name}>
        <Input name="name" />
      </Field>
      <RoleField error={fields.role} />
      {may("groups:Manage") && (
        <MultiPickerField
          label={t("Groups")}
          name="group_ids"
          prompt={t("Add a group")}
          source={groupSource}
          error={fields.group_ids}
        />
      )}
    </FormDialog>
  );
}
