"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { PickerField } from "@/components/pickers/picker-fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { useSponsorSource } from "./use-sponsor-source";

interface RemoveMemberDialogProps {
  member: Member;
  onRemoved: () => void;
  onClose: () => void;
}

export function RemoveMemberDialog({ member, onRemoved, onClose }: RemoveMemberDialogProps) {
  const t = useT();
  const trpc = useTRPC();
  const { user_id, name } = member;
  const isInvited = member.status === "invited";
  const details = useQuery(trpc.get_user.queryOptions({ user_id })).data;
  const heirSource = useSponsorSource(user_id);
  const remove = useMutation(
    trpc.remove_user.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess() {
        toast(isInvited ? t("Withdrew the invitation for {name}.", { name }) : t("Removed {name}.", { name }));
        onRemoved();
      },
    }),
  );
  const { fields, general } = formErrorsOf(remove.error, ["hand_over_to"]);
  return (
    <FormDialog
      title={isInvited ? t("Withdraw the invitation for {name}?", { name }) : t("Remove {name}?", { name })}
      description={
        isInvited
          ? t("The link stops working, and the groups and rules set for them are dropped.")
          : details
            ? t(
                "This ends their sessions, and deletes their {count, plural, one {# key} other {# keys}} and their rules. Past calls stay in the log. This can't be undone.",
                { count: details.key_count },
              )
            : t(
                "This ends their sessions, and deletes their keys and their rules. Past calls stay in the log. This can't be undone.",
              )
      }
      submitLabel={isInvited ? t("Withdraw invitation") : t("Remove")}
      destructive
      pending={remove.isPending || remove.isSuccess}
      error={general}
      onSubmit={(values) => remove.mutate({ user_id, hand_over_to: values.optionalText("hand_over_to") })}
      onClose={onClose}
    >
      {details && details.agent_count > 0 && (
        <PickerField
          label={t("Hand over {count, plural, one {# agent} other {# agents}} to", { count: details.agent_count })}
          name="hand_over_to"
          prompt={t("The longest-standing owner")}
          hint={t("Agents keep running. Rotate any of their keys that {name} has seen.", { name })}
          source={heirSource}
          error={fields.hand_over_to}
        />
      )}
    </FormDialog>
  );
}
