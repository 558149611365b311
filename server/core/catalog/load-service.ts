import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Service } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { loadConnector } from "@/server/providers/connectors/load-connector";
import type { Security } from "@/server/providers/credential";
import type { UpstreamEvents } from "@/server/providers/provider";
import { openCredential, openSource } from "../connections/sealed-access";
import { isConnector } from "../connectors/connector-source";
import type { Home } from "../networks/home";
import { CatalogTool, type CatalogService } from "./catalog";
import { openLink } from "./service-link";
import { originOf } from "./service-source";
import type { ToolRows } from "./tool-rows";

export type LoadedLink = Pick<CatalogService, "link" | "connection">;

export async function loadLink(
  rows: ScopedClient,
  keyring: Keyring,
  row: Service,
  events: UpstreamEvents,
  findingHome: Promise<Home>,
): Promise<LoadedLink> {
  const home = await findingHome;
  const connection = await rows.connection.findFirst({ where: { serviceId: row.id, isServiceAuth: true } });
  const source = openSource(keyring, row);
  // So that its arguments can be judged before anyone is asked to confirm them. If it fails, its calls say why.
  if (isConnector(source)) await loadConnector(source.kind).catch(() => undefined);
  const credential = connection ? openCredential(keyring, connection, originOf(source)) : undefined;
  return {
    link: openLink({ source, credential, allowPrivateNetwork: row.allowPrivateNetwork, home }, events),
    connection: connection && credential ? { id: connection.id, type: credential.type } : undefined,
  };
}

export async function loadService(row: Service, toolRows: ToolRows, linking: Promise<LoadedLink>) {
  const { id, name, displayName, enabled, revision, acceptsChanges, awaitsAuthorization } = row;
  const { link, connection } = await linking;
  const service: CatalogService = {
    ...{ id, name, displayName, enabled, revision, acceptsChanges, awaitsAuthorization, link, connection },
    description: row.description ?? undefined,
    connectionRule: row.connectionRule as CatalogService["connectionRule"],
    security: row.security ? (JSON.parse(row.security) as Security) : undefined,
    kind: link.source.kind,
    defaultAccess: row.defaultAccess as CatalogService["defaultAccess"],
    warnings: JSON.parse(row.warnings) as string[],
    tools: [],
  };
  const tools = await toolRows.read();
  service.tools = tools.map((tool) => new CatalogTool(tool, service)).sort(byName);
  return service;
}

// Sorted here, since the two databases order text differently.
export const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);
