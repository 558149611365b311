"use client";

import { useQueryStates } from "nuqs";
import { AccessTable } from "@/components/access/access-table";
import type { Member } from "@/components/api/types";
import { CreateKeyButton } from "@/components/keys/create-key-button";
import { KeyTable } from "@/components/keys/key-table";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { describeContact, RoleBadge } from "./member-labels";
import { memberParams } from "./member-params";

export function MemberView({ member }: { member: Member }) {
  const { me } = useViewer();
  const [{ tab }, setParams] = useQueryStates(memberParams);
  // Nobody can create a key for another person.
  const mayCreateKey = member.kind === "agent" || member.user_id === me.user_id;

  return (
    <Page
      title={member.name}
      parent={{ href: "/members", label: "Members" }}
      badges={<RoleBadge member={member} />}
      description={describeContact(member)}
      actions={
        <>
          <ButtonLink href={`/logs?member=${member.user_id}`} prefetch={false}>
            View calls
          </ButtonLink>
          {mayCreateKey && <CreateKeyButton owner={member} />}
        </>
      }
    >
      <UnreadableParams params={memberParams} />
      <Tabs
        label="Member"
        value={tab}
        onChange={(next) => void setParams({ tab: next, page: null })}
        tabs={[
          { value: "access", label: "Access", content: <AccessTable member={member} /> },
          { value: "keys", label: "Keys", content: <KeyTable userId={member.user_id} mayCreate={mayCreateKey} /> },
        ]}
      />
    </Page>
  );
}
