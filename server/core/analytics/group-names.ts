import type { ScopedClient } from "@/server/platform/database/organization-scope";

/** What people call the groups whose keys are ids. A member or key that is gone has no name. */
export async function namesOf(rows: ScopedClient, groupedBy: string, keys: string[]): Promise<Map<string, string>> {
  if (groupedBy !== "member" && groupedBy !== "key") return new Map();
  const query = { where: { id: { in: keys } }, select: { id: true, name: true } };
  const named = await (groupedBy === "member" ? rows.member.findMany(query) : rows.apiKey.findMany(query));
  return new Map(named.map(({ id, name }) => [id, name]));
}
