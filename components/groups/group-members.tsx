"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Users } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { ownerOnlyReason } from "@/components/access/subject";
import { failureMessageOf } from "@/components/api/failure";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Group, Member } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { useT } from "@/components/i18n/use-t";
import { MemberChecklist } from "@/components/members/member-checklist";
import { memberColumns } from "@/components/members/member-columns";
import { groupMembersInput } from "@/components/members/member-params";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { FormDialog } from "@/components/ui/form-dialog";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { useDebounced } from "@/components/ui/use-debounced";
import { groupListParams } from "./group-params";
import { describeWhoDecides } from "./group-source";
import { LeaveGroupButton } from "./leave-group-button";

export function GroupMembers({ group }: { group: Group }) {
  const t = useT();
  const trpc = useTRPC();
  const mayEdit = useViewer().may("groups:Manage");
  const [isAdding, setAdding] = useState(false);
  const [{ q, page }, setParams] = useQueryStates(groupListParams);
  const input = groupMembersInput(group.group_id, { q: useDebounced(q), page });
  const list = useQuery(trpc.list_users.queryOptions(input, { placeholderData: keepPreviousData }));
  const source = describeWhoDecides(t, group);

  const leaveColumn: Column<Member> = {
    header: t("Membership"),
    width: "w-28",
    align: "right",
    cell: (member) => <LeaveGroupButton group={group} member={member} />,
  };
  // On a phone, a third column would cut the names short.
  const shownColumns = memberColumns(t).map((column, index): Column<Member> =>
    index > 0 ? { show: "medium", ...column } : column,
  );
  const noMembers = (
    <EmptyState icon={Users} title={t("Nobody is in this group")}>
      {t("Its rules hold for the people and agents who are added here.")}
    </EmptyState>
  );
  return (
    <>
      {source && (
        <Notice tone="info" title={t("A change made here may be overwritten")}>
          {source}
        </Notice>
      )}
      <Toolbar>
        <SearchInput
          label={t("Search by name or email")}
          value={q}
          onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
        />
        {mayEdit && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            {t("Add members")}
          </Button>
        )}
      </Toolbar>
      <QueryView query={list}>
        {({ users, total }) => (
          <DataTable
            label={t("Members")}
            rows={users}
            rowId={(member) => member.user_id}
            rowHref={(member) => `/members/${member.user_id}`}
            columns={mayEdit ? [...shownColumns, leaveColumn] : shownColumns}
            empty={
              <EmptyList total={total}>{q ? <NoMatches onClear={() => void setParams(null)} /> : noMembers}</EmptyList>
            }
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
      {isAdding && <AddMembersDialog group={group} onClose={() => setAdding(false)} />}
    </>
  );
}

function AddMembersDialog({ group: { group_id, name }, onClose }: { group: Group; onClose: () => void }) {
  const t = useT();
  const { me } = useViewer();
  const [chosen, setChosen] = useState<string[]>([]);
  const [isTried, setTried] = useState(false);
  const rejects = (member: Member) =>
    member.groups.some((one) => one.group_id === group_id)
      ? t("Already in this group.")
      : ownerOnlyReason(t, me, member);
  const add = useMutation(useTRPC().update_group.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={t("Add members to {name}", { name })}
      description={t("The group's rules and policies hold for them from their next call.")}
      submitLabel={t("Add to group")}
      pending={add.isPending}
      error={failureMessageOf(add.error)}
      onSubmit={() => (chosen.length > 0 ? add.mutate({ group_id, add_user_ids: chosen }) : setTried(true))}
      onClose={onClose}
    >
      <MemberChecklist
        chosen={chosen}
        onChange={setChosen}
        rejects={rejects}
        error={isTried && chosen.length === 0 ? t("Select at least one.") : undefined}
      />
      {me.role !== "owner" && chosen.includes(me.user_id) && (
        <Notice tone="warning">
          {t("If you add yourself to a group that limits you, only an owner can take you out again.")}
        </Notice>
      )}
    </FormDialog>
  );
}
