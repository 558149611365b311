import { mapInTurns } from "@/server/platform/pacing";
import type { CatalogTool } from "../catalog/catalog";
import { noRules } from "../identity/caller";
import { loadCallers } from "../identity/load-callers";
import type { OperationContext } from "../operations/operation";

/** Everyone with their groups, and no rules. To read 10,000 members takes far longer than to judge them. */
function rosterOf({ core, caller }: OperationContext) {
  return core.tenants.cached(caller.organization.id, "access", "roster", async (rows) =>
    (await loadCallers(rows, {}, () => Promise.resolve(new Map()))).map(({ member: loaded, groups }) => {
      const { id, name, kind, role, status, email = null, accountId } = loaded;
      const joined = kind === "agent" || accountId !== undefined;
      return { id, groups, profile: { name, kind, role, status, email, joined } };
    }),
  );
}

/** Every member, with only the rules that speak of those tools, since an organization may have a hundred thousand. */
export async function membersFacing(context: OperationContext, tools: CatalogTool[]) {
  const serviceIds = [...new Set(tools.map(({ service }) => service.id))];
  const found = await context.rows.accessRule.findMany({
    where: { serviceId: { in: serviceIds }, targetId: { in: [...serviceIds, ...tools.map(({ id }) => id)] } },
    select: { subjectId: true, targetId: true, enabled: true },
  });
  const rules = new Map(found.map(({ subjectId }) => [subjectId, new Map<string, boolean>()]));
  for (const { subjectId, targetId, enabled } of found) rules.get(subjectId)?.set(targetId, enabled);
  const rulesOf = (id: string) => rules.get(id) ?? noRules.accessRules;
  const organization = { accessRules: rulesOf(context.caller.organization.id) };
  return mapInTurns(await rosterOf(context), ({ id, profile, groups }) => ({
    organization,
    groups: groups.map((group) => ({ id: group.id, name: group.name, accessRules: rulesOf(group.id) })),
    member: { id, role: profile.role, status: profile.status, accessRules: rulesOf(id) },
    profile,
  }));
}

export type MemberFacing = Awaited<ReturnType<typeof membersFacing>>[number];
