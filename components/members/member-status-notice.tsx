"use client";

import type { Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { PauseNotice } from "@/components/pauses/pause-labels";
import { Notice } from "@/components/ui/notice";
import { ExactTime } from "@/components/ui/time";

export function MemberStatusNotice({ member }: { member: Member }) {
  const t = useT();
  const { status, invitation_expires_at: expiresAt } = member;
  if (status === "active") return <PauseNotice id={member.user_id} />;
  if (status === "suspended")
    return <Notice tone="warning">{t("Suspended: every sign-in and call is refused until they are resumed.")}</Notice>;
  return (
    <Notice tone="info">
      <p>
        {t("They have yet to join.")}{" "}
        {expiresAt
          ? t.rich("Their link is valid until {time}.", { time: <ExactTime at={expiresAt} /> })
          : t("They have no invitation link that works.")}
      </p>
    </Notice>
  );
}
