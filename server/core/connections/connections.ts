import { LRUCache } from "lru-cache";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { CatalogService } from "../catalog/catalog";
import type { Core } from "../core";
import type { SavedConnection } from "./connection-view";
import { revokeEnded } from "./end-connections";
import { LiveConnection } from "./live-connection";

const [maxPersonalLinks, idleLinkMs] = [500, 10 * 60_000];
// Changes come in bursts.
const sweepDelayMs = 200;

/** The live links of the connections in use. A shared one stays open, to hear its server; members' come and go. */
export class Connections {
  private readonly shared = new Map<string, LiveConnection>();
  private readonly personal = new LRUCache<string, LiveConnection>({
    max: maxPersonalLinks,
    ttl: idleLinkMs,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: (live) => this.inBackground(live.close()),
  });
  private readonly underWay = new Set<Promise<unknown>>();
  private sweep: NodeJS.Timeout | undefined;
  private isStopped = false;
  private core!: Core;

  start(core: Core): void {
    this.core = core;
    for (const topic of ["catalog", "connections"] as const)
      core.tenants.onStale(topic, (organizationId, memberId) =>
        this.inBackground(this.closeOutdated(organizationId, memberId)),
      );
    // Members are removed along several roads, all of which change access.
    core.tenants.onStale("access", () => this.sweepSoon());
    this.sweepSoon();
  }

  linkOf(service: CatalogService, saved: SavedConnection): LiveConnection {
    const links = saved.memberId === null ? this.shared : this.personal;
    const known = links.get(saved.id);
    if (known?.service.link === service.link && known.saved.revision === saved.revision) {
      known.service = service;
      known.saved = saved;
      return known;
    }
    if (known) this.close(known);
    const live = new LiveConnection(this.core, service, saved);
    links.set(saved.id, live);
    return live;
  }

  /** For work that no request waits for. Stopping does. */
  inBackground(work: Promise<unknown>): void {
    const watched = work
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "Work on a connection failed"))
      .finally(() => this.underWay.delete(watched));
    this.underWay.add(watched);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.sweep);
    for (const live of this.all) this.close(live);
    await Promise.all(this.underWay);
  }

  private get all(): LiveConnection[] {
    return [...this.shared.values(), ...this.personal.values()];
  }

  private close(live: LiveConnection): void {
    if (this.personal.peek(live.id) === live) this.personal.delete(live.id);
    if (this.shared.get(live.id) !== live) return;
    this.shared.delete(live.id);
    this.inBackground(live.close());
  }

  /** At once and not on the next call, so that what was removed or edited lets go of its upstream. */
  private async closeOutdated(organizationId: string, memberId?: string): Promise<void> {
    const open = this.all.filter(
      ({ saved }) => saved.organizationId === organizationId && (!memberId || saved.memberId === memberId),
    );
    if (open.length === 0) return;
    const { services } = await this.core.catalogs.of(organizationId);
    const found = await this.core.tenants.rows(organizationId).connection.findMany({
      where: { id: { in: open.map(({ id }) => id) } },
      select: { id: true, revision: true },
    });
    const revisions = new Map(found.map(({ id, revision }) => [id, revision]));
    for (const live of open) {
      const { service, saved } = live;
      const current = services.get(service.name);
      if (current?.link !== service.link || revisions.get(live.id) !== saved.revision) this.close(live);
      // Else each idle link would keep alive an earlier state of its service, with all of its tools.
      else if (current.revision > service.revision) live.service = current;
    }
  }

  private sweepSoon(): void {
    if (this.isStopped) return;
    this.sweep ??= setTimeout(() => {
      this.sweep = undefined;
      this.inBackground(revokeEnded(this.core));
    }, sweepDelayMs).unref();
  }
}
