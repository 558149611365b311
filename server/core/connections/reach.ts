import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { findRefusal, requireAction, requireManageable } from "../access/actions";
import type { Catalog, CatalogService } from "../catalog/catalog";
import { catalogOf, isVisible, requireService, requireVisibleService } from "../catalog/lookup";
import type { Caller, Role } from "../identity/caller";
import { memberNotFound, notRemoved } from "../identity/load-callers";
import type { OperationContext } from "../operations/operation";
import { connectionNotFound, ignoredByRule } from "./auth-errors";
import { mayUseConnection, ruleAllows } from "./connection-access";
import { toSaved, withGrants, type ConnectionView, type SavedConnection } from "./connection-view";

// Which connections a caller may see, make and change.

export const readsConnections = { scope: "admin", action: "connections:Read" } as const;
export const managesConnections = { scope: "admin", action: "connections:Manage" } as const;

/** A key that is limited to some services or tools reaches no other service's connections, whatever its member manages. */
export function keyReaches({ key }: Caller, { name, tools }: CatalogService): boolean {
  if (key?.allowedServices && !key.allowedServices.has(name)) return false;
  return !key?.allowedTools || tools.some((tool) => key.allowedTools?.has(tool.name));
}

export function requireReachableService(catalog: Catalog, caller: Caller, name: string): CatalogService {
  const service = requireService(catalog, caller, name);
  return keyReaches(caller, service) ? service : requireVisibleService(catalog, caller, name);
}

/** The services that the caller may use, and those where they still have an account of their own to remove. */
export async function servicesOf(
  context: OperationContext,
  view: ConnectionView,
  named: string,
): Promise<CatalogService[]> {
  const [{ caller }, catalog] = [context, await catalogOf(context)];
  const isTheirs = (service: CatalogService) =>
    isVisible(caller, service) || (view.own.has(service.id) && keyReaches(caller, service));
  if (!named) return [...catalog.services.values()].filter(isTheirs);
  const service = catalog.services.get(named);
  return [service && isTheirs(service) ? service : requireVisibleService(catalog, caller, named)];
}

export interface Facts {
  rows: ScopedTransaction;
  catalog: Catalog;
  author: Caller;
}

/** One that the caller holds or manages. To anyone else it doesn't exist. */
export async function requireConnection({ rows, catalog, author }: Facts, id: string) {
  const row = await rows.connection.findUnique({ where: { id }, include: withGrants });
  const service = row && [...catalog.services.values()].find((one) => one.id === row.serviceId);
  if (!service || !keyReaches(author, service)) throw connectionNotFound(id);
  const saved = toSaved(row);
  if (!mayUseConnection(author, saved) && findRefusal(author, readsConnections)) throw connectionNotFound(id);
  return { saved, service };
}

/** `forPeople` lets a manager act on another person's too: they may disconnect one, and nothing else. */
export async function requireMayChange({ rows, author }: Facts, memberId: string | null, { forPeople = false } = {}) {
  if (memberId === author.member.id) return;
  requireAction(author, managesConnections.action);
  if (memberId === null) return;
  const member = await rows.member.findUnique({ where: { id: memberId, ...notRemoved } });
  if (!member) throw memberNotFound(memberId);
  requireManageable(author.member, { role: member.role as Role });
  if (member.kind === "person" && !forPeople)
    throw new ToolgateError("PERMISSION_DENIED", "A person's own connections are theirs alone to make and change.", {
      reason: "another_person",
    });
}

/** Whose connection is being made, or which one gets another credential. */
export interface Wanted {
  service: string;
  connection_id?: string;
  shared?: boolean;
  user_id?: string;
  name?: string;
}

export interface Target {
  service: CatalogService;
  /** Null for a shared one. */
  memberId: string | null;
  existing?: SavedConnection;
}

export async function requireTarget(facts: Facts, wanted: Wanted): Promise<Target> {
  const { catalog, author } = facts;
  if (wanted.shared && wanted.user_id)
    throw new ToolgateError("INVALID_ARGUMENTS", "Give `shared` or `user_id`, not both.");
  const existing = wanted.connection_id ? (await requireConnection(facts, wanted.connection_id)).saved : undefined;
  const memberId = existing ? existing.memberId : wanted.shared ? null : (wanted.user_id ?? author.member.id);
  await requireMayChange(facts, memberId);
  const isOwn = memberId === author.member.id;
  const service = (isOwn ? requireVisibleService : requireReachableService)(catalog, author, wanted.service);
  if (existing && existing.serviceId !== service.id) throw connectionNotFound(existing.id, service.name);
  if (!ruleAllows(service.connectionRule, { memberId })) throw ignoredByRule(service);
  return { service, memberId, existing };
}
