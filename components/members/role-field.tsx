import type { Member } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Choice } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { roleLabels } from "./member-labels";
import { roles } from "./member-params";

const purposes = {
  member: msg("Uses the tools that are granted, or open to everyone."),
  admin: msg("Uses every tool, and manages services, members and access."),
  owner: msg("Also reads calls' contents, and can lift any limit."),
} satisfies Record<Member["role"], Message>;

/** Offers no role above the viewer's own, other than the one that the member has. */
export function RoleField({
  current = "member",
  kind = "person",
  error,
}: {
  current?: Member["role"];
  kind?: Member["kind"];
  error?: string;
}) {
  const t = useT();
  const { me, may } = useViewer();
  const offered = roles.filter(
    (role, rank) => role === current || (rank <= roles.indexOf(me.role) && (kind === "person" || role !== "owner")),
  );
  return (
    <FieldGroup legend={t("Role")} error={error}>
      {offered.map((role) => (
        <Choice
          key={role}
          type="radio"
          name="role"
          value={role}
          defaultChecked={role === current}
          label={t(roleLabels[role])}
          hint={t(purposes[role])}
        />
      ))}
      {kind === "person" && may("policies:Manage") && (
        <p className="text-xs text-muted">
          {t("For an auditor, choose Member, then grant them a policy under Management policies.")}
        </p>
      )}
    </FieldGroup>
  );
}

export function readRole(values: FormValues): Member["role"] | undefined {
  return roles.find((role) => role === values.text("role"));
}
