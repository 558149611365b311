"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { PickerField } from "@/components/pickers/picker-fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { formatCount } from "@/components/ui/format";
import { useSponsorSource } from "./use-sponsor-source";

interface RemoveMemberDialogProps {
  member: Member;
  onRemoved: () => void;
  onClose: () => void;
}

export function RemoveMemberDialog({ member, onRemoved, onClose }: RemoveMemberDialogProps) {
  const trpc = useTRPC();
  const { user_id, name } = member;
  const isInvited = member.status === "invited";
  const details = useQuery(trpc.get_user.queryOptions({ user_id })).data;
  const heirSource = useSponsorSource(user_id);
  const remove = useMutation(
    trpc.remove_user.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess() {
        toast(isInvited ? `Withdrew the invitation for ${name}.` : `Removed ${name}.`);
        onRemoved();
      },
    }),
  );
  const { fields, general } = formErrorsOf(remove.error, ["hand_over_to"]);
  return (
    <FormDialog
      title={isInvited ? `Withdraw the invitation for ${name}?` : `Remove ${name}?`}
      description={
        isInvited
          ? "The link stops working, and the groups and rules set for them are dropped."
          : `This ends their sessions, and deletes their ${details ? formatCount(details.key_count, "key") : "keys"} and their rules. Past calls stay in the log. This can't be undone.`
      }
      submitLabel={isInvited ? "Withdraw invitation" : "Remove"}
      destructive
      pending={remove.isPending || remove.isSuccess}
      error={general}
      onSubmit={(values) => remove.mutate({ user_id, hand_over_to: values.optionalText("hand_over_to") })}
      onClose={onClose}
    >
      {details && details.agent_count > 0 && (
        <PickerField
          label={`Hand over ${formatCount(details.agent_count, "agent")} to`}
          name="hand_over_to"
          prompt="The longest-standing owner"
          hint={`Agents keep running. Rotate any of their keys that ${name} has seen.`}
          source={heirSource}
          error={fields.hand_over_to}
        />
      )}
    </FormDialog>
  );
}
