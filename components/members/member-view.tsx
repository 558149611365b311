"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { memberSubject } from "@/components/access/subject";
import { memberTabs } from "@/components/access/subject-tab-params";
import { SubjectTabs } from "@/components/access/subject-tabs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { CreateKeyButton } from "@/components/keys/create-key-button";
import { mayCreateKeyFor } from "@/components/keys/key-rights";
import { KeyTable } from "@/components/keys/key-table";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { ManageMemberMenu } from "./manage-member-menu";
import { MemberGroups } from "./member-groups";
import { describeContact, MemberStatus, RoleBadge } from "./member-labels";
import { MemberStatusNotice } from "./member-status-notice";
import { PauseAgentButton } from "./pause-agent-button";

export function MemberView({ id }: { id: string }) {
  const query = useQuery(useTRPC().get_user.queryOptions({ user_id: id }));
  return <QueryView query={query}>{(member) => <LoadedMember member={member} />}</QueryView>;
}

function LoadedMember({ member }: { member: Member }) {
  const t = useT();
  const router = useRouter();
  const { me, may } = useViewer();
  const mayCreateKey = mayCreateKeyFor(me, member);
  return (
    <Page
      title={member.name}
      parent={{ href: "/members", label: t("Members") }}
      badges={
        <>
          <RoleBadge member={member} />
          {member.status !== "active" && <MemberStatus member={member} />}
        </>
      }
      description={member.name !== member.email && describeContact(t, member)}
      actions={
        <>
          {may("analytics:Logs") && may("analytics:Users") && (
            <ButtonLink href={`/logs?member=${member.user_id}`} prefetch={false}>
              {t("View calls")}
            </ButtonLink>
          )}
          <PauseAgentButton member={member} />
          <ManageMemberMenu member={member} onRemoved={() => router.replace("/members")} />
          {mayCreateKey && <CreateKeyButton owner={member} />}
        </>
      }
    >
      <MemberStatusNotice member={member} />
      <SubjectTabs
        subject={memberSubject(member)}
        tabs={memberTabs}
        ownContent={{
          groups: <MemberGroups member={member} />,
          keys: (
            <>
              <KeyTable userId={member.user_id} mayCreate={mayCreateKey} />
              {member.kind !== "agent" && (
                <TextLink
                  href={{ pathname: "/apps", query: { member: member.user_id } }}
                  className="self-start text-muted"
                >
                  {t("Apps that {name} has signed in to", { name: member.name })}
                </TextLink>
              )}
            </>
          ),
        }}
      />
    </Page>
  );
}
