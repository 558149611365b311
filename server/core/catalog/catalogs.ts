import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Service } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { mcpUpstream } from "@/server/providers/mcp/mcp-upstream";
import { openApiUpstream } from "@/server/providers/openapi/openapi-upstream";
import { openCredential, openUrl, secretsOf, targetOf } from "../connections/sealed-access";
import type { Tenants } from "../tenancy/tenants";
import { CatalogTool, type Catalog, type CatalogService, type ServiceKind } from "./catalog";

const upstreams = { mcp: mcpUpstream, openapi: openApiUpstream } satisfies Record<ServiceKind, unknown>;

type LoadedServices = Map<string, Promise<CatalogService>>;

/** Loads each organization's catalog. A service that didn't change keeps its validators, sockets and session. */
export class Catalogs {
  /** By organization, then by a service's id and revision. */
  private readonly loaded = new Map<string, { generation: number; services: LoadedServices }>();
  private lastGeneration = 0;

  constructor(
    private readonly tenants: Tenants,
    private readonly keyring: Keyring,
  ) {}

  of(organizationId: string): Promise<Catalog> {
    return this.tenants.cached(organizationId, "catalog", "catalog", (rows) => this.load(organizationId, rows));
  }

  async close(): Promise<void> {
    await Promise.all([...this.loaded.values()].flatMap(({ services }) => [...services.values()].map(retire)));
  }

  private async load(organizationId: string, rows: ScopedClient): Promise<Catalog> {
    const generation = ++this.lastGeneration;
    const found = await rows.service.findMany();
    const { generation: installed = 0, services: previous } = this.loaded.get(organizationId) ?? {};
    // A later load has overtaken this one, whose rows would bring back old services and retire the live ones.
    if (installed > generation) return this.of(organizationId);
    const current: LoadedServices = new Map();
    for (const row of found) {
      const version = `${row.id} ${row.revision}`;
      const loading = previous?.get(version) ?? this.loadService(rows, row);
      current.set(version, loading);
      loading.catch(() => current.delete(version));
    }
    this.loaded.set(organizationId, { generation, services: current });
    for (const [version, service] of previous ?? []) if (!current.has(version)) void retire(service);

    const services = (await Promise.all(current.values())).sort(byName);
    const tools = services.flatMap((service) => service.tools);
    return {
      services: new Map(services.map((service) => [service.name, service])),
      tools: new Map(tools.map((tool) => [tool.name, tool])),
      toolsById: new Map(tools.map((tool) => [tool.id, tool])),
    };
  }

  private async loadService(rows: ScopedClient, row: Service): Promise<CatalogService> {
    const where = { serviceId: row.id };
    const [tools, connection] = await Promise.all([
      rows.tool.findMany({ where }),
      rows.connection.findFirst({ where }),
    ]);
    const url = openUrl(this.keyring, row);
    const credential = connection ? openCredential(this.keyring, connection, url) : undefined;
    const target = targetOf(url, row.allowPrivateNetwork, credential);
    const kind = row.kind as ServiceKind;
    const service: CatalogService = {
      id: row.id,
      name: row.name,
      displayName: row.displayName,
      kind,
      url,
      enabled: row.enabled,
      defaultAccess: row.defaultAccess as CatalogService["defaultAccess"],
      allowPrivateNetwork: row.allowPrivateNetwork,
      warnings: JSON.parse(row.warnings) as string[],
      createdAt: row.createdAt,
      tools: [],
      connection: connection && credential ? { id: connection.id, type: credential.type } : undefined,
      secrets: secretsOf(target),
      upstream: upstreams[kind](target),
    };
    service.tools = tools.map((tool) => new CatalogTool(tool, service)).sort(byName);
    return service;
  }
}

// Sorted here, since the two databases order text differently.
const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);

async function retire(loading: Promise<CatalogService>): Promise<void> {
  const service = await loading.catch(() => undefined);
  await service?.upstream.close?.();
}
