import { Bot, User } from "lucide-react";
import type { Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { PausedOr } from "@/components/pauses/pause-labels";
import { Badge, type Tone } from "@/components/ui/badge";

export const roleLabels = { owner: "Owner", admin: "Admin", member: "Member" } satisfies Record<Member["role"], string>;

export const memberStatuses = {
  active: { label: "Active", tone: "success" },
  invited: { label: "Invited", tone: "accent" },
  suspended: { label: "Suspended", tone: "warning" },
} satisfies Record<Member["status"], { label: string; tone: Tone }>;

export function MemberStatus({ member }: { member: Member }) {
  const { label, tone } = memberStatuses[member.status];
  return (
    <PausedOr id={member.user_id}>
      <Badge dot tone={tone}>
        {label}
      </Badge>
    </PausedOr>
  );
}

export function RoleBadge({ member: { kind, role } }: { member: Pick<Member, "kind" | "role"> }) {
  const t = useT();
  if (kind === "person") return <Badge>{roleLabels[role]}</Badge>;
  return <Badge tone="accent">{role === "member" ? t("Agent") : `${roleLabels[role]} agent`}</Badge>;
}

export function MemberName({ member }: { member: Pick<Member, "kind" | "name"> }) {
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
