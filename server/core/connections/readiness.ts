import { aiPageOf, isAiService } from "../ai/ai-service";
import type { CatalogService } from "../catalog/catalog";
import type { OperationContext } from "../operations/operation";
import { expectsConnection, needsReconnect, usableConnections } from "./connection-access";
import type { ConnectionView } from "./connection-view";

export interface Readiness {
  readiness: "ready" | "needs_credential" | "unavailable";
  unavailable_reason?: "agent_offline";
  configuration_url?: string;
  connected_as?: string;
  connection_count?: number;
}

/** The page on which a person connects the service, or reconnects one account. */
export function connectUrl(publicUrl: string, service: string, connection?: string, scopes?: string[]): string {
  const query = { service, ...(connection && { connection }), ...(scopes?.[0] && { scopes: scopes.join(" ") }) };
  return `${publicUrl}/connections?${new URLSearchParams(query).toString()}`;
}

export function readinessOf(
  { core, caller }: OperationContext,
  view: ConnectionView,
  service: CatalogService,
): Readiness {
  const { source, home } = service.link;
  if (!service.enabled) return { readiness: "unavailable" };
  if (source.networkAgent && !home?.isUp(source.networkAgent))
    return { readiness: "unavailable", unavailable_reason: "agent_offline" };
  if (isAiService(service))
    return view.hasModel
      ? { readiness: "ready" }
      : { readiness: "needs_credential", configuration_url: aiPageOf(core) };
  const usable = usableConnections(view, caller, service);
  const [first] = usable;
  const isLacking = first
    ? usable.every(needsReconnect)
    : service.awaitsAuthorization || expectsConnection(view, service);
  if (isLacking)
    return { readiness: "needs_credential", configuration_url: connectUrl(core.publicUrl, service.name, first?.id) };
  if (usable.length > 1) return { readiness: "ready", connection_count: usable.length };
  return { readiness: "ready", connected_as: first?.connectedAs ?? undefined };
}

export function awaitingNotice(publicUrl: string, { name }: Pick<CatalogService, "name">): string {
  return `\`${name}\` awaits authorization, and lists its tools once someone connects it: ${connectUrl(publicUrl, name)}`;
}
