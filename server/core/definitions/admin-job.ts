import type { CatalogService } from "../catalog/catalog";
import { catalogOf, requireService } from "../catalog/lookup";
import type { OperationContext } from "../operations/operation";
import { currentService, type Job } from "./sync-service";

export const jobOf = (context: OperationContext): Job => ({
  core: context.core,
  organizationId: context.caller.organization.id,
  step: (write) => context.change([], write),
  publish: (write) => context.change(["catalog", "connections"], write),
});

/** Runs a job in the caller's name, once no other is at work on that service. */
export async function runJob<T>(
  context: OperationContext,
  serviceName: string,
  work: (job: Job, service: CatalogService) => Promise<T>,
): Promise<T> {
  const { core, caller } = context;
  const { id } = requireService(await catalogOf(context), caller, serviceName);
  const job = jobOf(context);
  return core.refresher.inTurn(id, async () => work(job, await currentService(job, id)));
}
