"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { VerdictBadge } from "@/components/access/verdict";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { Toolbar } from "@/components/ui/page";
import { PeekSection } from "@/components/ui/peek-panel";
import { TextLink } from "@/components/ui/text-link";
import { ExactTime } from "@/components/ui/time";
import { ManageMemberMenu } from "./manage-member-menu";
import { RoleBadge } from "./member-labels";
import { MemberStatusNotice } from "./member-status-notice";
import { PauseAgentButton } from "./pause-agent-button";

export function MemberPeek({ member }: { member: Member }) {
  const t = useT();
  const { may } = useViewer();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return (
    <>
      <MemberStatusNotice member={member} />
      <Facts>
        <Fact label={t("Role")}>
          <RoleBadge member={member} />
        </Fact>
        <Fact label={t("Email")}>{member.email}</Fact>
        <Fact label={t("Sponsor")}>{member.sponsor?.name}</Fact>
        <Fact label={t("Groups")}>{member.groups.map(({ name }) => name).join(", ") || null}</Fact>
        <Fact label={t("Added|time")}>
          <ExactTime at={member.created_at} />
        </Fact>
        <Fact label="ID">
          <CopyableId id={member.user_id} label={t("member ID")} />
        </Fact>
      </Facts>
      <Toolbar>
        <PauseAgentButton member={member} />
        <ManageMemberMenu
          member={member}
          onRemoved={() => void queryClient.invalidateQueries(trpc.list_users.queryFilter())}
        />
      </Toolbar>
      {may("tool-permissions:Read") && <AccessSummary userId={member.user_id} />}
    </>
  );
}

function AccessSummary({ userId }: { userId: string }) {
  const t = useT();
  const trpc = useTRPC();
  const list = useQuery(trpc.list_user_access.queryOptions({ target_user_id: userId }));
  return (
    <PeekSection title={t("Access")}>
      <QueryView query={list}>
        {({ access }) =>
          access.length === 0 ? (
            <p className="text-muted">{t("There are no services yet.")}</p>
          ) : (
            access.map((row) => (
              <div key={row.name} className="flex items-center justify-between gap-3">
                <TextLink href={`/members/${userId}?service=${row.name}`} className="truncate">
                  {row.name}
                </TextLink>
                <VerdictBadge row={row} />
              </div>
            ))
          )
        }
      </QueryView>
    </PeekSection>
  );
}
