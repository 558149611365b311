"use client";

import { useMutation } from "@tanstack/react-query";
import { ChevronDown, MailPlus, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { mayActOn } from "@/components/access/subject";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Menu, MenuItem } from "@/components/ui/menu";
import { EditMemberDialog } from "./edit-member-dialog";
import { InvitationLinkDialog } from "./invitation-link-dialog";
import { RemoveMemberDialog } from "./remove-member-dialog";
import { SuspendMemberDialog } from "./suspend-member-dialog";

/** `onRemoved` leaves or refreshes whatever showed the member. */
export function ManageMemberMenu({ member, onRemoved }: { member: Member; onRemoved: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const { me, may } = useViewer();
  const [dialog, setDialog] = useState<"edit" | "suspend" | "remove">();
  const resume = useMutation(trpc.update_user.mutationOptions({ onError: toastFailure }));
  const renew = useMutation(trpc.renew_invitation.mutationOptions({ onError: toastFailure }));
  if (!may(member.kind === "agent" ? "agents:Manage" : "members:Manage") || !mayActOn(me, member)) return null;

  const { user_id, status } = member;
  const isOther = user_id !== me.user_id;
  const dialogProps = { member, onClose: () => setDialog(undefined) };
  const trigger = (
    <Button className="self-start" pending={resume.isPending || renew.isPending}>
      {t("Manage")} <ChevronDown className="size-4 text-muted" />
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
          {member.kind === "agent" ? t("Edit name, role or sponsor") : t("Edit name or role")}
        </MenuItem>
        {status === "invited" && (
          <MenuItem icon={MailPlus} onSelect={() => renew.mutate({ user_id })}>
            {t("Replace invitation link")}
          </MenuItem>
        )}
        {status === "active" && isOther && (
          <MenuItem icon={Pause} onSelect={() => setDialog("suspend")}>
            {t("Suspend")}
          </MenuItem>
        )}
        {status === "suspended" && (
          <MenuItem icon={Play} onSelect={() => resume.mutate({ user_id, status: "active" })}>
            {t("Resume")}
          </MenuItem>
        )}
        {isOther && (
          <MenuItem icon={Trash2} onSelect={() => setDialog("remove")}>
            {status === "invited" ? t("Withdraw invitation") : t("Remove")}
          </MenuItem>
        )}
      </Menu>
      {dialog === "edit" && <EditMemberDialog {...dialogProps} />}
      {dialog === "suspend" && <SuspendMemberDialog {...dialogProps} />}
      {dialog === "remove" && <RemoveMemberDialog {...dialogProps} onRemoved={onRemoved} />}
      {renew.data && <InvitationLinkDialog invitations={[renew.data]} onClose={() => renew.reset()} />}
    </>
  );
}
