import { ToolgateError } from "@/server/platform/errors";
import { shorten, storableText } from "@/server/platform/text";
import { readAgain } from "../catalog/import-service";
import { changedMeanwhile } from "./pending-changes";
import { currentService, syncService, type Job } from "./sync-service";

/** Reads a service's tools again. A failure is noted as its health, and changes nothing else. */
export async function refreshService(job: Job, serviceId: string): Promise<number> {
  const { core, organizationId } = job;
  const asked = await currentService(job, serviceId);
  // It was disabled while this refresh waited, and reading it would start its process again.
  if (!asked.enabled) return 0;
  const listed = await readAgain(asked.link).catch(async (error: unknown) => {
    // A conflict is about an edit made meanwhile, and says nothing of the upstream.
    if (error instanceof ToolgateError && error.code !== "CONFLICT") {
      const data = { checkedAt: new Date(), checkError: shorten(storableText(error.message), 4000) };
      await core.tenants.rows(organizationId).service.updateMany({ where: { id: serviceId }, data });
    }
    throw error;
  });
  const service = await currentService(job, serviceId);
  if (service.link !== asked.link) throw changedMeanwhile();
  return syncService(job, service, listed);
}
