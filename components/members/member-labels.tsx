import { Bot, User } from "lucide-react";
import type { Member } from "@/components/api/types";
import { Badge } from "@/components/ui/badge";

const roleLabels = { owner: "Owner", admin: "Admin", member: "Member" } satisfies Record<Member["role"], string>;

export function RoleBadge({ member }: { member: Member }) {
  return member.kind === "agent" ? <Badge tone="accent">Agent</Badge> : <Badge>{roleLabels[member.role]}</Badge>;
}

export function MemberName({ member }: { member: Member }) {
  const Icon = member.kind === "agent" ? Bot : User;
  return (
    <span className="flex items-center gap-2 font-medium">
      <Icon className="size-4 shrink-0 text-muted" />
      <span className="truncate">{member.name}</span>
    </span>
  );
}

/** Whom to contact about this member. */
export function describeContact({ email, sponsor }: Member): string | undefined {
  return sponsor ? `${sponsor.name} answers for it` : (email ?? undefined);
}
