import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { Changing } from "../audit/change";
import type { Catalog, CatalogService } from "../catalog/catalog";
import { subjectsOf, type Caller } from "../identity/caller";
import { loadCallers } from "../identity/load-callers";
import { findGain, type Standing, type ToolFinder } from "./escalation";
import { decideAccess, type GuardedService } from "./tool-access";

// Loads what `findGain` compares, inside the change's own transaction.

export interface Guarded extends Changing {
  /** Read fresh in that transaction. */
  author: Caller;
  catalog: Catalog;
}

/** Runs `write`, and throws if it left a member of these subjects with more than its author has. */
export async function withoutEscalation<T>(
  { rows, author, catalog }: Guarded,
  subjectIds: string[],
  write: () => Promise<T>,
): Promise<T> {
  if (author.member.role === "owner") return write();
  const servicesBefore = await loadServices(rows);
  // Named by id, since the change may take them out of their group, or delete it.
  const before = await loadCallers(rows, membersOf(author, subjectIds));
  const result = await write();

  const ids = [...new Set([...subjectIds, ...before.map(({ member }) => member.id)])];
  const services = await loadServices(rows);
  const earlier = new Map(before.map((caller) => [caller.member.id, { caller, services: servicesBefore }]));
  const wanted = new Set(ids);
  const after = await loadCallers(rows, ids.length > maxListedMembers ? {} : { id: { in: ids } });
  for (const caller of after.filter(({ member }) => wanted.has(member.id))) {
    const ceiling = { caller: author, services: servicesBefore };
    const gain = findGain({
      ceiling,
      before: earlier.get(caller.member.id),
      after: { caller, services },
      findTool: toolFinder(catalog),
    });
    if (!gain) continue;
    const whom = caller.member.id === author.member.id ? "you" : caller.member.name;
    throw escalation(`That would give ${whom} ${gain}, which is more than you have.`);
  }
  return result;
}

/** For handing out a way to act as `holder`: a key or an invitation. */
export async function requireNoMoreRights(
  { rows, author, catalog }: Omit<Guarded, "record">,
  holder: Caller,
): Promise<void> {
  if (author.member.role === "owner") return;
  const services = await loadServices(rows);
  const gain = findGain({
    ceiling: { caller: author, services },
    after: { caller: holder, services },
    findTool: toolFinder(catalog),
  });
  if (gain) throw escalation(`${holder.member.name} has ${gain}, which is more than you have.`);
}

/** Whether a denial or a parameter policy binds the caller anywhere in a service. */
export function isBoundOn(caller: Caller, service: CatalogService): boolean {
  const { key: _key, ...standing } = caller;
  const hasPolicy = (toolId: string) =>
    subjectsOf(caller).some(({ parameterPolicies }) => parameterPolicies.has(toolId));
  return (
    !decideAccess(standing, service).allowed ||
    service.tools.some((tool) => hasPolicy(tool.id) || !decideAccess(standing, service, tool).allowed)
  );
}

export function escalation(problem: string): ToolgateError {
  return new ToolgateError("PERMISSION_DENIED", `${problem} Only an owner can do that.`, { reason: "escalation" });
}

const maxListedMembers = 400;

function membersOf({ organization }: Caller, subjectIds: string[]): Prisma.MemberWhereInput {
  if (subjectIds.includes(organization.id) || subjectIds.length > maxListedMembers) return {};
  return { OR: [{ id: { in: subjectIds } }, { groups: { some: { groupId: { in: subjectIds } } } }] };
}

async function loadServices(rows: ScopedTransaction): Promise<Standing["services"]> {
  const services = await rows.service.findMany({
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
