"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { pageInput, pageSize } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import type { NewKey } from "@/components/connect/connect-guide";
import { NewKeyDialog } from "@/components/connect/new-key-dialog";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { NoMatches } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { PeekTable } from "@/components/ui/peek-table";
import { RelativeTime } from "@/components/ui/time";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { CreateAgentDialog } from "./create-agent-dialog";
import { describeContact, MemberName, RoleBadge } from "./member-labels";
import { memberListParams } from "./member-params";
import { MemberPeek } from "./member-peek";

const columns: Column<Member>[] = [
  { header: "Name", cell: (member) => <MemberName member={member} /> },
  { header: "Contact", show: "medium", muted: true, cell: describeContact },
  { header: "Role", width: "w-24", cell: (member) => <RoleBadge member={member} /> },
  {
    header: "Added",
    width: "w-28",
    show: "wide",
    align: "right",
    muted: true,
    cell: (member) => <RelativeTime at={member.created_at} />,
  },
];

export function MembersView() {
  const trpc = useTRPC();
  const mayCreate = useViewer().may("agents:Manage");
  const dialog = useCreateDialog();
  const [newKey, setNewKey] = useState<NewKey>();
  const [{ page }, setParams] = useQueryStates(memberListParams);
  const list = useQuery(trpc.list_users.queryOptions(pageInput(page), { placeholderData: keepPreviousData }));

  return (
    <Page
      title="Members"
      description="People and agents, and what each may use."
      actions={
        mayCreate && (
          <Button variant="primary" icon={Plus} onClick={dialog.open}>
            Create agent
          </Button>
        )
      }
    >
      <UnreadableParams params={memberListParams} />
      <QueryView query={list}>
        {({ users, total }) => (
          <PeekTable
            label="Members"
            rows={users}
            rowId={(member) => member.user_id}
            rowHref={(member) => `/members/${member.user_id}`}
            columns={columns}
            empty={<NoMatches onClear={() => void setParams(null)} />}
            footer={
              <Pager
                page={page}
                pageSize={pageSize}
                total={total}
                onChange={(next) => void setParams({ page: next })}
              />
            }
            peekLabel="Member details"
            peek={(_id, member) => member && { title: member.name, content: <MemberPeek member={member} /> }}
          />
        )}
      </QueryView>
      {dialog.isOpen && mayCreate && <CreateAgentDialog onCreated={setNewKey} onClose={dialog.close} />}
      {newKey && <NewKeyDialog newKey={newKey} onClose={() => setNewKey(undefined)} />}
    </Page>
  );
}
