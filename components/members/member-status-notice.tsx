"use client";

import type { Member } from "@/components/api/types";
import { Notice } from "@/components/ui/notice";
import { ExactTime } from "@/components/ui/time";

export function MemberStatusNotice({ member: { status, invitation_expires_at: expiresAt } }: { member: Member }) {
  if (status === "active") return null;
  if (status === "suspended")
    return <Notice tone="warning">Suspended: every sign-in and call is refused until they are resumed.</Notice>;
  return (
    <Notice tone="info">
      <p>
        They have yet to join.{" "}
        {expiresAt ? (
          <>
            Their link is valid until <ExactTime at={expiresAt} />.
          </>
        ) : (
          "They have no invitation link that works."
        )}
      </p>
    </Notice>
  );
}
