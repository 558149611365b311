"use client";

import { useMutation } from "@tanstack/react-query";
import { UserPlus } from "lucide-react";
import { useState } from "react";
import { failureOf } from "@/components/api/failure";
import { useTRPCClient } from "@/components/api/trpc";
import type { Inputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useGroupSource } from "@/components/pickers/option-sources";
import { MultiPickerField } from "@/components/pickers/picker-fields";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Textarea } from "@/components/ui/input";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { InvitationLinkDialog, NotInvited, type Invited } from "./invitation-link-dialog";
import { readInvitees } from "./read-invitees";
import { readRole, RoleField } from "./role-field";

const maxInvitees = 200;
const example = "first@example.com\nName <second@example.com>";

/** The button, the form that it opens, and then the links. */
export function InviteButton() {
  const t = useT();
  const dialog = useCreateDialog("invite");
  const [invited, setInvited] = useState<Invited>();
  return (
    <>
      <Button variant="primary" icon={UserPlus} onClick={dialog.open}>
        {t("Invite people")}
      </Button>
      {dialog.isOpen && <InviteDialog onInvited={setInvited} onClose={dialog.close} />}
      {invited && <InvitationLinkDialog {...invited} onClose={() => setInvited(undefined)} />}
    </>
  );
}

function InviteDialog({ onInvited, onClose }: { onInvited: (invited: Invited) => void; onClose: () => void }) {
  const t = useT();
  const client = useTRPCClient();
  const { may } = useViewer();
  const groupSource = useGroupSource();
  const [problem, setProblem] = useState<string>();
  const invite = useMutation({
    // One refusal must not lose the links that were made before it, since each is shown once.
    async mutationFn(inputs: Inputs["invite_user"][]) {
      const invited: Required<Invited> = { invitations: [], failures: [] };
      for (const input of inputs) {
        try {
          invited.invitations.push(await client.invite_user.mutate(input));
        } catch (error) {
          invited.failures.push({ email: input.email, message: failureOf(error).message });
        }
      }
      return invited;
    },
    onSuccess(invited) {
      if (invited.invitations.length === 0) return;
      onClose();
      onInvited(invited);
    },
  });

  function submit(values: FormValues) {
    const { invitees, unreadable } = readInvitees(values.lines("emails"));
    const [line] = unreadable;
    if (line !== undefined) setProblem(t("Nobody was invited, because this line can't be read: {line}", { line }));
    else if (invitees.length === 0 || invitees.length > maxInvitees)
      setProblem(t("Give from 1 to {maxInvitees} addresses at a time.", { maxInvitees }));
    else {
      setProblem(undefined);
      invite.mutate(invitees.map((one) => ({ ...one, role: readRole(values), group_ids: values.list("group_ids") })));
    }
  }

  return (
    <FormDialog
      title={t("Invite people")}
      description={t("Each joins through a link of their own. You can set their access before they do.")}
      submitLabel={t("Invite")}
      pending={invite.isPending}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label={t("Email addresses")} hint={t("One on each line, or with commas between them.")} error={problem}>
        <Textarea name="emails" rows={4} required placeholder={example} />
      </Field>
      <RoleField />
      {may("groups:Manage") && (
        <MultiPickerField label={t("Groups")} name="group_ids" prompt={t("Add a group")} source={groupSource} />
      )}
      {invite.data && <NotInvited failures={invite.data.failures} />}
    </FormDialog>
  );
}
