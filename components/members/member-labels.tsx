import { Bot, User } from "lucide-react";
import type { Member } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { PausedOr } from "@/components/pauses/pause-labels";
import { Badge, type Tone } from "@/components/ui/badge";

export const roleLabels = { owner: msg("Owner"), admin: msg("Admin"), member: msg("Member") } satisfies Record<
  Member["role"],
  Message
>;

export const memberStatuses = {
  active: { label: msg("Active"), tone: "success" },
  invited: { label: msg("Invited"), tone: "accent" },
  suspended: { label: msg("Suspended"), tone: "warning" },
} satisfies Record<Member["status"], { label: Message; tone: Tone }>;

export function MemberStatus({ member }: { member: Member }) {
  const t = useT();
  const { label, tone } = memberStatuses[member.status];
  return (
    <PausedOr id={member.user_id}>
      <Badge dot tone={tone}>
        {t(label)}
      </Badge>
    </PausedOr>
  );
}

export function RoleBadge({ member: { kind, role } }: { member: Pick<Member, "kind" | "role"> }) {
  const t = useT();
  if (kind === "person") return <Badge>{t(roleLabels[role])}</Badge>;
  return (
    <Badge tone="accent">
      {role === "member" ? t("Agent") : t("{role, select, owner {Owner} other {Admin}} agent", { role })}
    </Badge>
  );
}

export function MemberName({ member }: { member: Pick<Member, "kind" | "name"> }) {
  const Icon = member.kind === "agent" ? Bot : User;
  return (
    <span className="flex min-w-0 items-center gap-2 font-medium">
      <Icon className="size-4 shrink-0 text-muted" />
      <span className="truncate">{member.name}</span>
    </span>
  );
}

/** Whom to contact about this member. */
export function describeContact(t: Translate, { email, sponsor }: Member): string | undefined {
  return sponsor ? t("{name} answers for it", { name: sponsor.name }) : (email ?? undefined);
}
