"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { PickerField } from "@/components/pickers/picker-fields";
import { useViewer } from "@/components/shell/viewer";
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { NameField } from "@/components/ui/name-field";
import { Notice } from "@/components/ui/notice";
import { readRole, RoleField } from "./role-field";
import { useSponsorSource } from "./use-sponsor-source";

export function EditMemberDialog({ member, onClose }: { member: Member; onClose: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  // What the form showed, though the member may be refreshed behind it.
  const [seen] = useState(member);
  const sponsorSource = useSponsorSource();
  const update = useMutation(trpc.update_user.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(update.error, ["name", "role", "sponsor_id"]);

  function submit(values: FormValues) {
    const [name, role] = [values.text("name"), readRole(values)];
    update.mutate({
      user_id: seen.user_id,
      name: name === seen.name ? undefined : name,
      ...(role !== seen.role && { role, expected_role: seen.role }),
      sponsor_id: values.optionalText("sponsor_id"),
    });
  }

  return (
    <FormDialog
      title={t("Edit {name}", { name: seen.name })}
      description={t("A change holds from their next call.")}
      submitLabel={t("Save")}
      pending={update.isPending}
      error={general}
      onSubmit={submit}
      onClose={onClose}
    >
      <NameField defaultValue={seen.name} error={fields.name} />
      <RoleField current={seen.role} kind={seen.kind} error={fields.role} />
      {seen.user_id === me.user_id && me.role !== "member" && (
        <Notice tone="warning">{t("If you lower your own role, you can't raise it again yourself.")}</Notice>
      )}
      {seen.kind === "agent" && (
        <PickerField
          label={t("Sponsor")}
          name="sponsor_id"
          prompt={seen.sponsor?.name ?? t("Choose a person")}
          hint={t("The person who answers for it.")}
          source={sponsorSource}
          error={fields.sponsor_id}
        />
      )}
    </FormDialog>
  );
}
