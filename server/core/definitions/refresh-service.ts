import { ToolgateError } from "@/server/platform/errors";
import { shorten, storableText } from "@/server/platform/text";
import type { CatalogService } from "../catalog/catalog";
import { listTools, wantsCredential } from "../catalog/import-service";
import { isPersonal, listingConnections } from "../connections/listing-connections";
import { changedMeanwhile } from "./pending-changes";
import { currentService, syncService, type Job, type Listing } from "./sync-service";

/** What the service's source says now. */
async function readAgain(job: Job, service: CatalogService, connectionId?: string): Promise<Listing> {
  const { source, upstream, credential } = service.link;
  const connections = await listingConnections(job, service, { id: connectionId });
  if (source.kind === "openapi") {
    const home = await job.core.networks.homeOf(job.organizationId);
    return home.readApiAgain(source, await connections[0]?.().currentCredential());
  }
  for (const [index, open] of connections.entries()) {
    const live = open();
    try {
      return { ...(await live.listTools()), isPartial: isPersonal(live), isSignedIn: true };
    } catch (error) {
      const isItsOwn = error instanceof ToolgateError && error.code.startsWith("AUTH_");
      if (!isItsOwn || index === connections.length - 1) throw error;
    }
  }
  // The service's own link carries the shared credential, which is paused or against its rule.
  if (credential)
    throw new ToolgateError(
      "AUTH_REQUIRED",
      `\`${service.name}\` has no connection that may be used, so its tools can't be read.`,
    );
  const listed = await listTools(upstream, () => service.link.secrets).catch((error: unknown) => {
    if (!service.awaitsAuthorization || !wantsCredential(error)) throw error;
    return { tools: [], warnings: service.warnings };
  });
  const hasConnections =
    (await job.core.tenants
      .rows(job.organizationId)
      .connection.count({ where: { serviceId: service.id, memberId: null } })) > 0;
  return { ...listed, isPartial: hasConnections || service.security?.isRequired };
}

/** Reads a service's tools again, with the best connection or the one given. A failure is noted as its health, and changes nothing else. */
export async function refreshService(job: Job, serviceId: string, connectionId?: string): Promise<number> {
  const rows = job.core.tenants.rows(job.organizationId);
  const asked = await currentService(job, serviceId);
  // It was disabled while this refresh waited, and reading it would start its process again.
  if (!asked.enabled) return 0;
  const listed = await readAgain(job, asked, connectionId).catch(async (error: unknown) => {
    // A conflict is about an edit made meanwhile, and says nothing of the upstream.
    if (error instanceof ToolgateError && error.code !== "CONFLICT") {
      const data = { checkedAt: new Date(), checkError: shorten(storableText(error.message), 4000) };
      await rows.service.updateMany({ where: { id: serviceId }, data });
    }
    throw error;
  });
  const service = await currentService(job, serviceId);
  if (service.link !== asked.link) throw changedMeanwhile();
  return syncService(job, service, listed);
}
