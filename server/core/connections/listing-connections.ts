import type { HeldCredential } from "@/server/providers/credential";
import type { CatalogService } from "../catalog/catalog";
import type { Job } from "../definitions/sync-service";
import { pausesOf } from "../pauses/pauses";
import { needsReconnect, ruleAllows } from "./connection-access";
import { toSaved, withGrants } from "./connection-view";
import type { LiveConnection } from "./live-connection";

const maxTries = 3;

/**
 * The connections with which to read a service's tools, the best first: shared ones, and else, for an MCP server that
 * needs a sign-in, those of the members who connected last. `only` narrows the personal ones to a member's, or all to one.
 */
export async function listingConnections(
  { core, organizationId }: Job,
  service: CatalogService,
  only: { memberId?: string; id?: string } = {},
) {
  const rows = core.tenants.rows(organizationId);
  const pauses = await pausesOf(core.tenants, organizationId);
  const find = async (memberId: string | null | { not: null }) => {
    const found = await rows.connection.findMany({
      where: { id: only.id, serviceId: service.id, memberId, hasLapsed: false },
      include: withGrants,
      orderBy: [{ isServiceAuth: "desc" }, { id: memberId ? "desc" : "asc" }],
      take: 20,
    });
    const allowed = found
      .map(toSaved)
      .filter((saved) => ruleAllows(service.connectionRule, saved) && !pauses.has(saved.id));
    return allowed.sort((a, b) => Number(needsReconnect(a)) - Number(needsReconnect(b)));
  };
  let found = await find(null);
  const needsSignIn =
    service.awaitsAuthorization || service.security?.isRequired || service.connectionRule === "personal";
  if (found.length === 0 && service.kind === "mcp" && needsSignIn) {
    const personal = await find(only.memberId ?? { not: null });
    const where = { id: { in: personal.map(({ memberId }) => memberId ?? "") }, status: "active" };
    const active = await rows.member.findMany({ where, select: { id: true } });
    found = personal.filter(({ memberId }) => active.some(({ id }) => id === memberId));
  }
  return found.slice(0, maxTries).map((saved) => () => core.connections.linkOf(service, saved));
}

export const isPersonal = ({ saved }: LiveConnection) => saved.memberId !== null;

/** For an import at an address of the admin's choosing, where no other member's token may go. */
export async function credentialForImport(job: Job, service: CatalogService, memberId: string) {
  const live = (await listingConnections(job, service, { memberId }))[0]?.();
  // An import can go without: it may be what mends the service.
  const credential: HeldCredential | undefined = await live?.currentCredential().catch(() => undefined);
  return { credential, isPersonal: live !== undefined && isPersonal(live) };
}
