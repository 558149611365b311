import { setImmediate as yieldToCalls } from "node:timers/promises";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { Changing } from "../audit/change";
import type { Catalog, CatalogService, CatalogTool } from "../catalog/catalog";
import { rulesOn } from "../consent/rules/binding";
import { findRuleLacking, watchConsentRules } from "../consent/rules/rule-guard";
import type { Caller } from "../identity/caller";
import { loadCallers, loadRules, type RuleFilter } from "../identity/load-callers";
import { decideAction } from "./actions";
import { findConnectionBeyond, watchConnections } from "./connection-gains";
import { focusOn, GainFinder, hasPolicyOn, type Focus, type ToolFinder } from "./escalation";
import type { Standing } from "./outlooks";
import { principalRule, principalsOf } from "./principals";
import { RefusedTargets } from "./refused-targets";
import { requireSubject } from "./subjects";
import { decideAccess, type GuardedService } from "./tool-access";

// Loads what `GainFinder` compares, inside the change's own transaction.

export interface Guarded extends Changing {
  /** Read fresh in that transaction. */
  author: Caller;
  catalog: Catalog;
}

/** What a change could loosen. */
export interface Reach {
  /** Members, groups or the organization. None for a change that only tightens. */
  subjectIds: string[];
  /** Management actions, or the ids of services and tools. Default: anything. */
  only?: "actions" | string[];
}

// A query takes only so many parameters.
const maxListedIds = 400;
const turnMs = 10;

/** Runs `write`, and throws if it left a member within its reach with more than its author has. */
export async function withoutEscalation<T>(guarded: Guarded, reach: Reach, write: () => Promise<T>): Promise<T> {
  const { author } = guarded;
  if (author.member.role === "owner" || reach.subjectIds.length === 0) return write();
  const checks = [await watchForGains(guarded, reach, author)];
  const finders = [
    await watchConnections(guarded.rows, author),
    await watchConsentRules(guarded, membersOf(author, reach.subjectIds), author),
  ];
  // An agent gives nothing at all to those who may be acting through it.
  const principals = { id: { in: await principalsOf(guarded.rows, author) }, role: { not: "owner" } };
  for (const principal of principals.id.in[0] ? await loadCallers(guarded.rows, principals) : []) {
    checks.push(await watchForGains(guarded, { ...reach, subjectIds: [principal.member.id] }, principal));
    const { id } = principal.member;
    finders.push(
      await watchConnections(guarded.rows, principal, id),
      await watchConsentRules(guarded, { id }, principal),
    );
  }
  const result = await write();
  for (const check of checks) await check();
  for (const findGain of finders) {
    const gain = await findGain();
    if (gain) throw escalation(gain);
  }
  return result;
}

/** Reads rights as they are now. The function that it answers reads them again, and throws for a gain. */
async function watchForGains({ rows, author, catalog }: Guarded, { subjectIds, only }: Reach, ceiling: Caller) {
  const [services, findTool] = [await loadServices(rows), toolFinder(catalog)];
  // Whatever key they use, it is the member's rights that count.
  const standing = { caller: { ...ceiling, key: undefined }, services };
  const touched = only === "actions" ? [] : (only ?? services.keys());
  const focus = { actions: !Array.isArray(only), ...focusOn(standing, findTool, touched) };
  if (!focus.actions && focus.serviceIds.size + focus.toolIds.size === 0) return () => Promise.resolve();

  const load = async (where: Prisma.MemberWhereInput) => [
    ...(await loadCallers(rows, where, (ids) => loadRules(rows, ids, filterFor(focus, findTool)))),
    ...(await loadNewcomers(rows, author, subjectIds)),
  ];
  const before = new Map((await load(membersOf(author, subjectIds))).map((caller) => [caller.member.id, caller]));
  return async () => {
    // Named by id, since the change may have taken them out of their group, or deleted it.
    const ids = new Set([...subjectIds, ...before.keys()]);
    const after = await load(ids.size > maxListedIds ? {} : { id: { in: [...ids] } });
    const servicesAfter = await loadServices(rows);
    const finder = new GainFinder(standing, focus, findTool);
    // The author first: a refusal that could name anyone is clearest about them.
    const isAuthor = ({ member }: Caller) => member.id === author.member.id;
    let turnEnd = 0;
    for (const caller of [...after.filter(isAuthor), ...after.filter((one) => !isAuthor(one))]) {
      if (!ids.has(caller.member.id)) continue;
      const earlier = before.get(caller.member.id);
      finder.compare(earlier && { caller: earlier, services }, { caller, services: servicesAfter });
      if (performance.now() < turnEnd) continue;
      await yieldToCalls();
      turnEnd = performance.now() + turnMs;
    }
    RefusedTargets.throwIfAny(
      finder.gains.map((gain) => [gain.targetId, escalation(describeGain(gain, author, ceiling))]),
    );
  };
}

const deferral = (isDeferred: boolean) =>
  isDeferred ? " once an organization-wide limit, or that of a provider's group, ends" : "";

function describeGain(
  { member, right, limit, isDeferred }: GainFinder["gains"][number],
  author: Caller,
  ceiling: Caller,
): string {
  if (ceiling !== author) return `That would give ${member.name} ${right}${deferral(isDeferred)}, and ${principalRule}`;
  return member.id === author.member.id
    ? `That would give you ${right}${deferral(isDeferred)}: ${limit}. You can't lift your own limits, even those that you set.`
    : `That would give ${member.name} ${right}${deferral(isDeferred)}, which is more than you have.`;
}

/** For handing out a way to act as `holder`: a key or an invitation. */
export async function requireNoMoreRights(
  { rows, author, catalog }: Omit<Guarded, "record">,
  holder: Caller,
): Promise<void> {
  if (author.member.role === "owner") return;
  const lacking = await findRuleLacking({ rows, author, catalog }, holder);
  if (lacking) throw escalation(lacking);
  const [services, findTool] = [await loadServices(rows), toolFinder(catalog)];
  const ceiling = { caller: { ...author, key: undefined }, services };
  const finder = new GainFinder(ceiling, { actions: true, ...focusOn(ceiling, findTool, services.keys()) }, findTool);
  finder.compare(undefined, { caller: holder, services });
  const [gain] = finder.gains;
  const right = gain ? gain.right + deferral(gain.isDeferred) : await findConnectionBeyond(rows, author, holder);
  if (right) throw escalation(`${holder.member.name} has ${right}, which is more than you have.`);
}

/** Whether a denial or a parameter policy binds the caller anywhere in a service. */
export function isBoundOn(caller: Caller, service: CatalogService): boolean {
  const isDenied = !decideAccess({ ...caller, key: undefined }, service).allowed;
  return isDenied || service.tools.some((tool) => isBoundOnTool(caller, tool));
}

export function isBoundOnTool(caller: Caller, tool: CatalogTool): boolean {
  // The same tool without its settings would be a read, and escape the confirmation.
  const isMadeToConfirm =
    caller.organization.forceConfirmation && tool.effect === "write" && tool.stored.effect === "read";
  const isDenied = !decideAccess({ ...caller, key: undefined }, tool.service, tool).allowed;
  const needsConsent =
    tool.settings.require_confirmation === true ||
    rulesOn(caller, { id: tool.id, service: tool.service, effect: "write" }).length > 0;
  // Else whoever can add a service but not set its prices could add it again, for free.
  const isCharged =
    tool.settings.price_per_call_cents !== undefined && !decideAction(caller, "spending:Manage").allowed;
  return isDenied || isMadeToConfirm || needsConsent || isCharged || hasPolicyOn(caller, tool.id);
}

export function escalation(problem: string): ToolgateError {
  return new ToolgateError("PERMISSION_DENIED", `${problem} Only an owner can do that.`, { reason: "escalation" });
}

function membersOf({ organization }: Caller, subjectIds: string[]): Prisma.MemberWhereInput {
  if (subjectIds.includes(organization.id) || subjectIds.length > maxListedIds) return {};
  return { OR: [{ id: { in: subjectIds } }, { groups: { some: { groupId: { in: subjectIds } } } }] };
}

/** A provider fills its groups when nobody is there to check against, so each is compared for a plain member too. */
async function loadNewcomers(rows: ScopedTransaction, author: Caller, subjectIds: string[]): Promise<Caller[]> {
  const groups = await rows.group.findMany({
    where: { OR: [{ ssoGroup: { not: null } }, { scimAttributes: { not: null } }] },
    select: { id: true, name: true },
  });
  const newcomers: Caller[] = [];
  for (const { id, name } of groups.filter((group) => subjectIds.includes(group.id))) {
    const { caller } = await requireSubject(rows, author, id);
    newcomers.push({ ...caller, member: { ...caller.member, id, name: `whoever joins "${name}"` } });
  }
  return newcomers;
}

function filterFor({ serviceIds, toolIds }: Focus, findTool: ToolFinder): RuleFilter | undefined {
  const tools = [...toolIds].map(findTool).filter(({ serviceId }) => !serviceIds.has(serviceId));
  const theirServiceIds = new Set(tools.map(({ serviceId }) => serviceId));
  const filters = [
    { serviceIds: [...serviceIds], targetIds: [...theirServiceIds, ...tools.map(({ id }) => id)] },
    { serviceIds: [...serviceIds, ...theirServiceIds], targetIds: [] },
  ];
  return filters.find((filter) => filter.serviceIds.length + filter.targetIds.length <= maxListedIds);
}

async function loadServices(rows: ScopedTransaction): Promise<Standing["services"]> {
  const services = await rows.service.findMany({
    where: { isReady: true },
    select: { id: true, name: true, enabled: true, defaultAccess: true },
  });
  return new Map(services.map((service) => [service.id, service as GuardedService]));
}

function toolFinder(catalog: Catalog): ToolFinder {
  return (id) => {
    const tool = catalog.toolsById.get(id);
    if (!tool)
      throw new ToolgateError("CONFLICT", "The services changed meanwhile. Try again.", {}, { retryable: true });
    return { id, name: tool.name, serviceId: tool.service.id };
  };
}
