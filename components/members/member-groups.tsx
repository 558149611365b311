"use client";

import { useMutation } from "@tanstack/react-query";
import { Plus, UsersRound } from "lucide-react";
import { bindsViewerForGood, mayActOn, memberSubject } from "@/components/access/subject";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { LeaveGroupButton } from "@/components/groups/leave-group-button";
import { useT } from "@/components/i18n/use-t";
import { useGroupSource } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { useViewer } from "@/components/shell/viewer";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";

export function MemberGroups({ member }: { member: Member }) {
  const t = useT();
  const trpc = useTRPC();
  const { me, may } = useViewer();
  const groupSource = useGroupSource();
  const add = useMutation(trpc.update_group.mutationOptions({ onError: toastFailure }));
  const mayEdit = may("groups:Manage") && mayActOn(me, member);

  const columns: Column<Member["groups"][number]>[] = [
    { header: t("Group"), cell: ({ name }) => <span className="font-medium">{name}</span> },
  ];
  if (mayEdit)
    columns.push({
      header: t("Membership"),
      width: "w-28",
      align: "right",
      cell: (group) => <LeaveGroupButton group={group} member={member} />,
    });

  return (
    <>
      {mayEdit && (
        <Picker
          icon={Plus}
          source={groupSource}
          onPick={({ id }) => add.mutate({ group_id: id, add_user_ids: [member.user_id] })}
        >
          {t("Add to a group")}
        </Picker>
      )}
      {mayEdit && bindsViewerForGood(me, memberSubject(member)) && (
        <Notice tone="warning">
          {t("If you join a group that limits you, only an owner can take you out again.")}
        </Notice>
      )}
      <DataTable
        label={t("Groups")}
        rows={member.groups}
        rowId={(group) => group.group_id}
        rowHref={(group) => `/groups/${group.group_id}`}
        columns={columns}
        empty={
          <EmptyState icon={UsersRound} title={t("In no group")}>
            {t("A group gives all of its members the same tool access and policies.")}
          </EmptyState>
        }
      />
    </>
  );
}
