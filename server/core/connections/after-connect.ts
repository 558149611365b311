import { messageOf } from "@/server/platform/errors";
import type { CatalogService } from "../catalog/catalog";
import { refreshService } from "../definitions/refresh-service";
import { currentService, unattendedJob } from "../definitions/sync-service";
import type { OperationContext } from "../operations/operation";

/** Reads the tools of a server that was waiting for its first connection. Answers why that failed, if it did. */
export async function syncIfAwaiting(
  { core, caller }: OperationContext,
  service: CatalogService,
  connectionId?: string,
): Promise<string | undefined> {
  if (!service.awaitsAuthorization) return undefined;
  const job = unattendedJob(core, caller.organization.id, "refresh_service");
  const isAwaiting = async () => (await currentService(job, service.id)).awaitsAuthorization;
  try {
    return await core.refresher.inTurn(service.id, async () => {
      if (await isAwaiting()) await refreshService(job, service.id, connectionId);
      return (await isAwaiting()) ? "The server lists no tools to it, so it still awaits authorization." : undefined;
    });
  } catch (error) {
    return `Its tools could not be read yet: ${messageOf(error)}`;
  }
}
