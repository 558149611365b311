import { logger } from "@/server/platform/logger";
import { toStoredDefinitions } from "../catalog/stored-definition";
import { openSource } from "../connections/sealed-access";
import type { Core } from "../core";
import { compareTools } from "../definitions/compare-tools";
import { currentService, syncService, unattendedJob } from "../definitions/sync-service";
import { isUnfilled, placeOf } from "../configuration/export/describe-service";
import { isConnector, type ConnectorSource } from "./connector-source";
import { toolsOfConnector } from "./import-connector";

/** Brings every connector's stored tools up to this release. It loads only the kinds that are in use. */
export async function upgradeConnectors(core: Core): Promise<void> {
  const services = await core.database.client.service.findMany({
    where: { isReady: true, builtinDigest: null },
    select: { id: true, organizationId: true, sealedSource: true },
  });
  for (const service of services) {
    try {
      const source = openSource(core.keyring, service);
      if (isConnector(source) && !isUnfilled(placeOf(source))) await upgrade(core, service, source);
    } catch (error) {
      // Another replica may be at it, and one service's trouble must not keep the gateway from all others.
      logger.warn(
        { err: error, serviceId: service.id },
        "A service's tools were not upgraded. The next start tries again.",
      );
    }
  }
}

async function upgrade(
  core: Core,
  { id, organizationId }: { id: string; organizationId: string },
  source: ConnectorSource,
) {
  const tools = await toolsOfConnector(source);
  const rows = await core.tenants.rows(organizationId).tool.findMany({ where: { serviceId: id, missingSince: null } });
  const known = rows.map((row) => ({ id: row.id, stored: row, isMissing: false }));
  const { differences, nowWritingIds } = await compareTools(known, await toStoredDefinitions(tools));
  if (differences.length + nowWritingIds.length === 0) return;
  const job = unattendedJob(core, organizationId, "upgrade_connectors");
  const service = await currentService(job, id);
  await syncService(job, service, { tools, warnings: service.warnings });
}
