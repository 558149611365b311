import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { Tenants } from "../tenancy/tenants";
import { inChunks, pageSize } from "./stored-definition";

/** To everyone it is gone, with its rules and its connections. Answers whether it was there. */
export async function hideService(rows: ScopedTransaction, serviceId: string): Promise<boolean> {
  const data = { isReady: false, refreshDueAt: null, revision: { increment: 1 } };
  const { count } = await rows.service.updateMany({ where: { id: serviceId, isReady: true }, data });
  await rows.accessRule.deleteMany({ where: { serviceId } });
  await rows.parameterPolicy.deleteMany({ where: { tool: { serviceId } } });
  await rows.connection.deleteMany({ where: { serviceId } });
  await rows.oauthApp.deleteMany({ where: { serviceId } });
  await rows.paidService.deleteMany({ where: { serviceId } });
  return count > 0;
}

/** Deletes a hidden service a few tools at a time, since one transaction would hold up every call's record. */
export async function purgeService(tenants: Tenants, organizationId: string, serviceId: string): Promise<void> {
  const rows = tenants.rows(organizationId);
  const ofService = { where: { serviceId, service: { isReady: false } }, select: { id: true } };
  for await (const chunk of inChunks(await rows.toolChange.findMany(ofService), undefined, pageSize))
    await tenants.change(organizationId, [], (rows) => rows.toolChange.deleteMany(among(chunk)));
  for await (const chunk of inChunks(await rows.tool.findMany(ofService), undefined, pageSize))
    await tenants.change(organizationId, [], (rows) => rows.tool.deleteMany(among(chunk)));
  await rows.service.deleteMany({ where: { id: serviceId, isReady: false } });
}

const among = (found: { id: string }[]) => ({ where: { id: { in: found.map(({ id }) => id) } } });
