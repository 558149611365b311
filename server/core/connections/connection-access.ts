import { providerOf } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import type { Member } from "../identity/caller";
import type { ConnectionView, SavedConnection } from "./connection-view";
import type { ConnectionRule } from "./shapes";

// Who may call with which connection. Calls, search, listings and the check against escalation all ask here.

interface Holder {
  member: Pick<Member, "id" | "role">;
  groups: readonly { id: string }[];
}

type Held = Pick<SavedConnection, "memberId" | "audience" | "grantedIds">;

export function mayUseConnection({ member, groups }: Holder, { memberId, audience, grantedIds }: Held): boolean {
  if (memberId !== null) return memberId === member.id;
  if (audience === "everyone" || (audience === "admins" && member.role !== "member")) return true;
  return grantedIds.has(member.id) || groups.some(({ id }) => grantedIds.has(id));
}

export function ruleAllows(rule: ConnectionRule, { memberId }: Pick<Held, "memberId">): boolean {
  return rule !== (memberId === null ? "personal" : "shared");
}

const none: readonly SavedConnection[] = [];

/** The caller's own and those shared with them, whatever the service's rule. */
export function connectionsOf(
  view: ConnectionView,
  caller: Holder,
  { id }: CatalogService,
): readonly SavedConnection[] {
  const [own, shared] = [view.own.get(id) ?? none, view.shared.get(id)];
  return shared ? [...own, ...shared.filter((one) => mayUseConnection(caller, one))] : own;
}

export function usableConnections(view: ConnectionView, caller: Holder, service: CatalogService) {
  const [held, rule] = [connectionsOf(view, caller, service), service.connectionRule];
  return rule === "either" ? held : held.filter((one) => ruleAllows(rule, one));
}

/** Whether a call with no connection is refused here. Else it is sent, and the upstream decides. */
export function requiresConnection(
  view: ConnectionView,
  { id, link, connectionRule, security }: CatalogService,
): boolean {
  if (connectionRule !== "either" || link.credential || view.shared.has(id) || view.apps.has(id)) return true;
  // A document may ask for a credential that its server does without.
  return link.source.kind === "mcp" ? security?.isRequired === true : providerOf(link.source)?.auth !== undefined;
}

export const expectsConnection = (view: ConnectionView, service: CatalogService) =>
  requiresConnection(view, service) || (service.security?.isRequired === true && service.link.secrets.length === 0);

export const needsReconnect = ({ hasLapsed, status }: Pick<SavedConnection, "hasLapsed" | "status">) =>
  hasLapsed || status === "reauth_required";

export const nameOf = ({ name, connectedAs, memberId }: Pick<SavedConnection, "name" | "connectedAs" | "memberId">) =>
  name || (connectedAs ?? (memberId === null ? "Shared" : "Personal"));
