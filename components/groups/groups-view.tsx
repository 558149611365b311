"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, UsersRound } from "lucide-react";
import { useRouter } from "next/navigation";
import { useQueryStates } from "nuqs";
import { groupSubject, subjectHref } from "@/components/access/subject";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Group } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { useDebounced } from "@/components/ui/use-debounced";
import { CreateGroupDialog } from "./group-dialogs";
import { groupListInput, groupListParams } from "./group-params";
import { describeGroupSource } from "./group-source";

const columns = (t: Translate): Column<Group>[] => [
  { header: t("Name"), cell: (group) => <span className="font-medium">{group.name}</span> },
  {
    header: t("Membership"),
    show: "medium",
    muted: true,
    cell: (group) => describeGroupSource(t, group) ?? t("Added by hand"),
  },
  { header: t("Members"), width: "w-24", align: "right", cell: (group) => t.number(group.member_count) },
];

export function GroupsView() {
  const t = useT();
  const trpc = useTRPC();
  const router = useRouter();
  const mayCreate = useViewer().may("groups:Manage");
  const dialog = useCreateDialog();
  const [{ q, page }, setParams] = useQueryStates(groupListParams);
  const list = useQuery(
    trpc.list_groups.queryOptions(groupListInput({ q: useDebounced(q), page }), { placeholderData: keepPreviousData }),
  );
  const groupHref = (group: Group) => subjectHref(groupSubject(group));

  const noGroups = (
    <EmptyState
      icon={UsersRound}
      title={t("No groups yet")}
      action={mayCreate && <Button onClick={dialog.open}>{t("Create the first group")}</Button>}
    >
      {t("Grant a service to a group once, and everyone in it may use it.")}
    </EmptyState>
  );
  return (
    <Page
      title={t("Groups")}
      description={t("People and agents who share tool access and policies.")}
      actions={
        mayCreate && (
          <Button variant="primary" icon={Plus} onClick={dialog.open}>
            {t("Create group")}
          </Button>
        )
      }
    >
      <SearchInput
        label={t("Search groups")}
        value={q}
        onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
      />
      <UnreadableParams params={groupListParams} />
      <QueryView query={list}>
        {({ groups, total }) => (
          <DataTable
            label={t("Groups")}
            rows={groups}
            rowId={(group) => group.group_id}
            rowHref={groupHref}
            onOpen={(group) => router.push(groupHref(group))}
            columns={columns(t)}
            empty={
              <EmptyList total={total}>{q ? <NoMatches onClear={() => void setParams(null)} /> : noGroups}</EmptyList>
            }
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
      {dialog.isOpen && mayCreate && <CreateGroupDialog onClose={dialog.close} />}
    </Page>
  );
}
