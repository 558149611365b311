import { ToolgateError } from "@/server/platform/errors";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import type { CatalogService } from "../catalog/catalog";
import { catalogOf } from "../catalog/lookup";
import { usableConnections } from "../connections/connection-access";
import { viewOf } from "../connections/connection-view";
import { requireReachableService } from "../connections/reach";
import type { OperationContext } from "../operations/operation";
import type { SystemLink } from "./ask-system";

export async function requireConnector(context: OperationContext, name: string): Promise<CatalogService> {
  const service = requireReachableService(await catalogOf(context), context.caller, name);
  if (isConnectorKind(service.kind)) return service;
  throw new ToolgateError("CONFLICT", `\`${service.name}\` is of the kind "${service.kind}", which is no connector.`);
}

/** The service's own link, or the admin's connection where the service has no credential for everyone. */
export async function adminLinkOf(context: OperationContext, service: CatalogService): Promise<SystemLink> {
  const [saved] = service.connection ? [] : usableConnections(await viewOf(context), context.caller, service);
  if (!saved) return service.link;
  const live = context.core.connections.linkOf(service, saved);
  return {
    upstream: live,
    get secrets() {
      return live.secrets;
    },
  };
}
