"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import type { NewKey } from "@/components/connect/connect-guide";
import { NewKeyDialog } from "@/components/connect/new-key-dialog";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { NoMatches } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { useDebounced } from "@/components/ui/use-debounced";
import { CreateAgentDialog } from "./create-agent-dialog";
import { InviteButton } from "./invite-button";
import { memberColumns } from "./member-columns";
import { MemberFilterBar } from "./member-filter-bar";
import { memberListInput, memberListParams } from "./member-params";
import { MemberPeek } from "./member-peek";

export function MembersView() {
  const t = useT();
  const trpc = useTRPC();
  const { may } = useViewer();
  const dialog = useCreateDialog();
  const [newKey, setNewKey] = useState<NewKey>();
  const [params, setParams] = useQueryStates(memberListParams);
  const input = memberListInput({ ...params, q: useDebounced(params.q) });
  const list = useQuery(trpc.list_users.queryOptions(input, { placeholderData: keepPreviousData }));

  return (
    <Page
      title={t("Members")}
      description={t("People and agents, and what each may use.")}
      actions={
        <>
          {may("agents:Manage") && (
            <Button icon={Bot} onClick={dialog.open}>
              {t("Create agent")}
            </Button>
          )}
          {may("members:Manage") && <InviteButton />}
        </>
      }
    >
      <MemberFilterBar />
      <UnreadableParams params={memberListParams} />
      <QueryView query={list}>
        {({ users, total }) => (
          <PeekTable
            label={t("Members")}
            rows={users}
            rowId={(member) => member.user_id}
            rowHref={(member) => `/members/${member.user_id}`}
            columns={memberColumns(t)}
            empty={
              <EmptyList total={total}>
                <NoMatches onClear={() => void setParams(null)} />
              </EmptyList>
            }
            footer={<UrlPager total={total} />}
            peekLabel={t("Member details")}
            peek={(_id, member) => member && { title: member.name, content: <MemberPeek member={member} /> }}
          />
        )}
      </QueryView>
      {dialog.isOpen && may("agents:Manage") && <CreateAgentDialog onCreated={setNewKey} onClose={dialog.close} />}
      {newKey && <NewKeyDialog newKey={newKey} onClose={() => setNewKey(undefined)} />}
    </Page>
  );
}
