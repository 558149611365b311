import type { Member } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import type { Column } from "@/components/ui/data-table";
import { describeContact, MemberName, MemberStatus, RoleBadge } from "./member-labels";

export const memberColumns = (t: Translate): Column<Member>[] => [
  { header: t("Name"), cell: (member) => <MemberName member={member} /> },
  { header: t("Contact"), show: "medium", muted: true, cell: (member) => describeContact(t, member) },
  {
    header: t("Groups"),
    show: "wide",
    muted: true,
    cell: (member) => member.groups.map(({ name }) => name).join(", "),
  },
  { header: t("Role"), width: "w-28", show: "medium", cell: (member) => <RoleBadge member={member} /> },
  { header: t("Status"), width: "w-30", cell: (member) => <MemberStatus member={member} /> },
];
