import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Service } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { letCallsFinish } from "@/server/platform/pacing";
import type { Networks } from "../networks/networks";
import { indexAhead } from "../search/search-index";
import type { Tenants } from "../tenancy/tenants";
import type { Catalog, CatalogService } from "./catalog";
import { byName, loadLink, loadService, type LoadedLink } from "./load-service";
import { ToolRows } from "./tool-rows";

interface Loaded {
  row: Service;
  link: Promise<LoadedLink>;
  toolRows: ToolRows;
  service: Promise<CatalogService>;
  hasFailed?: boolean;
}

/** Loads each organization's catalog. A service that didn't change keeps its validators, sockets and session. */
export class Catalogs {
  /** By organization, then by a service's id. */
  private readonly loaded = new Map<string, { generation: number; services: Map<string, Loaded>; lineage: object }>();
  private readonly preloaded = new Map<string, Loaded>();
  private readonly closing = new Set<Promise<void>>();
  private lastGeneration = 0;
  private isClosed = false;

  constructor(
    private readonly tenants: Tenants,
    private readonly keyring: Keyring,
    private readonly networks: Pick<Networks, "homeOf">,
    private readonly onListChanged: (organizationId: string, serviceId: string) => void,
  ) {
    // At once and not on the next call, so that a service that was deleted or edited lets go of its upstream.
    tenants.onStale("catalog", (organizationId) => {
      if (this.loaded.has(organizationId) && !this.isClosed) this.of(organizationId).catch(() => undefined);
    });
  }

  of(organizationId: string): Promise<Catalog> {
    return this.tenants.cached(organizationId, "catalog", "catalog", (rows) => this.load(organizationId, rows));
  }

  /** Loads a new service before `publish` shows it, so that no caller waits for that. */
  async preloading(row: Service, publish: () => Promise<void>): Promise<void> {
    const loaded = this.reuseOrLoad(row);
    try {
      const [{ tools }, { lineage }] = await Promise.all([loaded.service, this.of(row.organizationId)]);
      await indexAhead(lineage, tools);
      await letCallsFinish();
      this.preloaded.set(row.id, loaded);
      await publish();
      await this.of(row.organizationId);
    } finally {
      this.preloaded.delete(row.id);
    }
  }

  /** Reads the tools that were written since a service was loaded, so that no caller waits for that once they show. */
  async readAhead(organizationId: string, serviceId: string): Promise<void> {
    await this.loaded.get(organizationId)?.services.get(serviceId)?.toolRows.read();
    await letCallsFinish();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const { services } of this.loaded.values()) for (const { link } of services.values()) this.retire(link);
    await Promise.all(this.closing);
  }

  private async load(organizationId: string, rows: ScopedClient): Promise<Catalog> {
    const generation = ++this.lastGeneration;
    const found = await rows.service.findMany({ where: { isReady: true } });
    const { generation: installed = 0, services: previous, lineage = {} } = this.loaded.get(organizationId) ?? {};
    // A later load has overtaken this one, whose rows would bring back old services and retire the live ones.
    if (installed > generation) return this.of(organizationId);
    const current = new Map(
      found.map((row) => [row.id, this.reuseOrLoad(row, previous?.get(row.id) ?? this.preloaded.get(row.id))]),
    );
    this.loaded.set(organizationId, { generation, services: current, lineage });
    for (const [id, { link }] of previous ?? []) if (current.get(id)?.link !== link) this.retire(link);

    const services = (await Promise.all([...current.values()].map(({ service }) => service))).sort(byName);
    const tools = services.flatMap((service) => service.tools);
    return {
      lineage,
      services: new Map(services.map((service) => [service.name, service])),
      tools: new Map(tools.map((tool) => [tool.name, tool])),
      toolsById: new Map(tools.map((tool) => [tool.id, tool])),
    };
  }

  private reuseOrLoad(row: Service, earlier?: Loaded): Loaded {
    const usable = earlier?.hasFailed ? undefined : earlier;
    if (usable?.row.revision === row.revision) return usable;
    const rows = this.tenants.rows(row.organizationId);
    const events = { onListChanged: () => this.onListChanged(row.organizationId, row.id) };
    const link =
      usable?.row.linkRevision === row.linkRevision
        ? usable.link
        : loadLink(rows, this.keyring, row, events, this.networks.homeOf(row.organizationId));
    const toolRows = earlier?.toolRows ?? new ToolRows(rows, row.id);
    const loaded: Loaded = { row, link, toolRows, service: loadService(row, toolRows, link) };
    loaded.service.catch(() => (loaded.hasFailed = true));
    return loaded;
  }

  private retire(linking: Promise<LoadedLink>): void {
    const closed: Promise<void> = linking
      .then(({ link }) => link.upstream.close?.())
      .catch(() => undefined)
      .finally(() => this.closing.delete(closed));
    this.closing.add(closed);
  }
}
