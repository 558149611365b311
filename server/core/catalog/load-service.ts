import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Service } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { Credential } from "@/server/providers/credential";
import type { UpstreamEvents } from "@/server/providers/provider";
import { openCredential, openSource } from "../connections/sealed-access";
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
): Promise<LoadedLink> {
  const connection = await rows.connection.findFirst({ where: { serviceId: row.id } });
  const source = openSource(keyring, row);
  const access = { source, allowPrivateNetwork: row.allowPrivateNetwork };
  if (!connection) return { link: openLink(access, events) };
  let credential: Credential;
  try {
    credential = openCredential(keyring, connection, originOf(source));
  } catch {
    // The organization's other services must go on, and an admin must be able to mend this one.
    const problem = `The credential of \`${row.name}\` can't be read. An admin must give it again.`;
    const refuse = () => Promise.reject(new ToolgateError("AUTH_REQUIRED", problem, { sent: false }));
    return { link: { ...access, upstream: { call: refuse, listTools: refuse }, secrets: [] } };
  }
  return {
    link: openLink({ ...access, credential }, events),
    connection: { id: connection.id, type: credential.type },
  };
}

export async function loadService(row: Service, toolRows: ToolRows, linking: Promise<LoadedLink>) {
  const { id, name, displayName, enabled, revision, acceptsChanges } = row;
  const { link, connection } = await linking;
  const service: CatalogService = {
    ...{ id, name, displayName, enabled, revision, acceptsChanges, link, connection },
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
