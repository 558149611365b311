import { ToolgateError } from "@/server/platform/errors";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import type { ImportedTools } from "@/server/providers/provider";
import { applyChange, type Changing } from "../audit/change";
import type { CatalogService } from "../catalog/catalog";
import { withDeclarations } from "../catalog/declarations";
import { inChunks, toStoredDefinitions } from "../catalog/stored-definition";
import type { Core } from "../core";
import type { Topic } from "../tenancy/tenants";
import { acceptChanges } from "./accept-changes";
import { harmlessChanges, loadRisks } from "./change-risks";
import { compareTools, type Comparison } from "./compare-tools";
import { changedMeanwhile, loadChanges, reconcile, saveChanges, type Step } from "./pending-changes";

/** Whoever asked for a job on a service's definitions: an admin, or the schedule. */
export interface Job {
  core: Core;
  organizationId: string;
  step: Step;
  /** A step that drops the organization's catalog. */
  publish: Step;
}

/** A job that no person asked for. `operation` names it in the history. */
export function unattendedJob(core: Core, organizationId: string, operation: string): Job {
  const stepOf =
    (topics: Topic[]): Step =>
    (write) =>
      applyChange(core.tenants, { organizationId, operation }, topics, write);
  return { core, organizationId, step: stepOf([]), publish: stepOf(["catalog", "connections"]) };
}

export async function currentService({ core, organizationId }: Job, id: string): Promise<CatalogService> {
  const { services } = await core.catalogs.of(organizationId);
  const service = [...services.values()].find((one) => one.id === id);
  if (!service) throw new ToolgateError("NOT_FOUND", "The service was just deleted.");
  return service;
}

/** Shows agents what `work` accepted, even if it failed halfway: each change that it took stands by itself. */
export async function publishing(job: Job, serviceId: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
    await job.core.catalogs.readAhead(job.organizationId, serviceId);
  } finally {
    await job.core.tenants.change(job.organizationId, ["catalog"], (rows) =>
      rows.service.updateMany({ where: { id: serviceId }, data: { revision: { increment: 1 } } }),
    );
  }
}

export interface Listing extends ImportedTools {
  /** It is one member's view, or nobody's, so it takes no tool away. */
  isPartial?: boolean;
  /** It was read with a credential. */
  isSignedIn?: boolean;
}

/**
 * Sets what an upstream lists now against the approved tools. `alsoWrite` joins the first transaction, so nothing is
 * stored if it fails. Answers how many changes the service accepted by itself.
 */
export async function syncService(
  job: Job,
  service: CatalogService,
  { tools, warnings, isPartial, isSignedIn }: Listing,
  alsoWrite?: (changing: Changing) => Promise<void>,
): Promise<number> {
  const { core, organizationId } = job;
  const { id, acceptsChanges } = service;
  const listed = await toStoredDefinitions(tools);
  const listedKeys = new Set(listed.map(({ sourceKey }) => sourceKey));
  const isCovered = ({ sourceKey }: { sourceKey: string }) => !isPartial || listedKeys.has(sourceKey);
  // A connector's tools are Toolgate's own, and one that its policy has turned off is no news.
  const isOwn = isConnectorKind(service.kind);
  const tenantRows = core.tenants.rows(organizationId);
  const known = listed.some(({ tags }) => tags) ? await withDeclarations(tenantRows, service) : service.tools;
  const imported = known.filter(({ isPromoted, isMissing, stored }) =>
    isOwn && isMissing ? listedKeys.has(stored.sourceKey) : !isPromoted && isCovered(stored),
  );
  const found = await compareTools(imported, listed);
  const waiting = (await loadChanges(tenantRows, id)).filter(isCovered);
  const { fresh, outdatedIds } = await reconcile(waiting, found.differences);

  const touchedIds = [...found.vanishedIds, ...found.returnedIds, ...found.nowWritingIds];
  const isVisible = alsoWrite !== undefined || touchedIds.length > 0 || warnings.join() !== service.warnings.join();
  const revision = service.revision + Number(isVisible);
  await (isVisible ? job.publish : job.step)(async (changing) => {
    const { rows } = changing;
    const data = { revision, warnings: JSON.stringify(warnings), checkedAt: new Date(), checkError: null };
    const { count } = await rows.service.updateMany({ where: { id, revision: service.revision }, data });
    if (count === 0) throw changedMeanwhile();
    await alsoWrite?.(changing);
    for await (const ids of inChunks(outdatedIds)) await rows.toolChange.deleteMany({ where: { id: { in: ids } } });
    await applySafeFindings(changing, service, found);
  });
  await saveChanges(job.step, { id, organizationId, revision, acceptsChanges }, fresh);
  // The first list with a credential is the import that adding it could not make.
  const isFirst = service.awaitsAuthorization && isSignedIn;
  const accepted =
    (acceptsChanges || isFirst || isOwn) && found.differences.length > 0 ? await acceptHarmless(job, id) : 0;
  // A server that lists nothing to strangers does so for a wrong key too, so it waits on.
  if (service.awaitsAuthorization && tools.length > 0) {
    // What it lists with no credential is now known to be only a part.
    const security = isFirst ? JSON.stringify({ isRequired: true, schemes: [] }) : undefined;
    const data = { awaitsAuthorization: false, security, revision: { increment: 1 } };
    await job.publish(({ rows }) => rows.service.updateMany({ where: { id }, data }));
  }
  return accepted;
}

async function applySafeFindings({ rows, record }: Changing, service: CatalogService, found: Comparison) {
  const nameOf = new Map(service.tools.map(({ id, name }) => [id, name]));
  const edits = [
    {
      ids: found.vanishedIds,
      data: { missingSince: new Date() },
      before: { missing: false },
      after: { missing: true },
    },
    { ids: found.returnedIds, data: { missingSince: null }, before: { missing: true }, after: { missing: false } },
    { ids: found.nowWritingIds, data: { effect: "write" }, before: { effect: "read" }, after: { effect: "write" } },
  ];
  for (const { ids, data, before, after } of edits) {
    for await (const chunk of inChunks(ids)) await rows.tool.updateMany({ where: { id: { in: chunk } }, data });
    for (const name of ids.map((id) => nameOf.get(id)))
      record({ type: "tool", targetId: service.id, before: { name, ...before }, after: { name, ...after } });
  }
}

async function acceptHarmless(job: Job, serviceId: string): Promise<number> {
  const rows = job.core.tenants.rows(job.organizationId);
  const service = await currentService(job, serviceId);
  const risks = await loadRisks(rows, service);
  const harmless = harmlessChanges(service, risks, await loadChanges(rows, serviceId));
  if (harmless.length > 0) await publishing(job, serviceId, () => acceptChanges(job.step, service, harmless));
  return harmless.length;
}
