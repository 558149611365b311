import { parseAsString, parseAsStringLiteral, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const roles = ["member", "admin", "owner"] as const;

export const memberListParams = {
  q: parseAsString.withDefault(""),
  kind: parseAsStringLiteral(["any", "person", "agent"]).withDefault("any"),
  role: parseAsStringLiteral(["any", ...roles]).withDefault("any"),
  status: parseAsStringLiteral(["any", "active", "invited", "suspended"]).withDefault("any"),
  group: parseAsString.withDefault(""),
  page: pageParam,
};

export function memberListInput({ q, kind, role, status, group, page }: inferParserType<typeof memberListParams>) {
  return {
    query: q,
    kind: kind === "any" ? undefined : kind,
    role: role === "any" ? undefined : role,
    status: status === "any" ? undefined : status,
    group_id: group || undefined,
    ...pageInput(page),
  };
}

export function groupMembersInput(groupId: string, { q, page }: { q: string; page: number }) {
  return { group_id: groupId, query: q, ...pageInput(page) };
}
