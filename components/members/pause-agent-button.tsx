"use client";

import { mayActOn } from "@/components/access/subject";
import type { Member } from "@/components/api/types";
import { PauseButton } from "@/components/pauses/pause-button";
import { useViewer } from "@/components/shell/viewer";

export function PauseAgentButton({ member }: { member: Member }) {
  const { me, may } = useViewer();
  const mayPause = (may("pauses:Manage") || member.sponsor?.user_id === me.user_id) && mayActOn(me, member);
  return member.kind === "agent" && mayPause && <PauseButton type="agent" id={member.user_id} />;
}
