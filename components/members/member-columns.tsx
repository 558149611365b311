import type { Member } from "@/components/api/types";
import type { Column } from "@/components/ui/data-table";
import { describeContact, MemberName, MemberStatus, RoleBadge } from "./member-labels";

export const memberColumns: Column<Member>[] = [
  { header: "Name", cell: (member) => <MemberName member={member} /> },
  { header: "Contact", show: "medium", muted: true, cell: describeContact },
  { header: "Groups", show: "wide", muted: true, cell: (member) => member.groups.map(({ name }) => name).join(", ") },
  { header: "Role", width: "w-28", show: "medium", cell: (member) => <RoleBadge member={member} /> },
  { header: "Status", width: "w-30", cell: (member) => <MemberStatus member={member} /> },
];
