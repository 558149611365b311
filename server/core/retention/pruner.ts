import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { Core } from "../core";
import { pruneClosedReports } from "../feedback/reports/stored-reports";
import { pruneOldSearches } from "../search/tuning/kept-rows";
import { pruneSteps } from "./prune-steps";

const intervalMs = 10 * 60 * 1000;
/** It rests this many times as long as it worked, which leaves calls four fifths of the database's time. */
const restFactor = 4;

/** Keeps each organization's log within its retention. Organizations take turns, so a long backlog delays no other. */
export class Pruner {
  private core!: Core;
  private timer: NodeJS.Timeout | undefined;
  private readonly pending = new Map<string, AsyncGenerator<void>>();
  private draining: Promise<void> | undefined;
  private readonly stopping = new AbortController();

  start(core: Core): void {
    this.core = core;
    this.timer = setInterval(() => void this.pruneAll(), intervalMs).unref();
    void this.pruneAll();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.stopping.abort();
    await this.draining;
  }

  /** Starts over, since a run that is under way may have passed what has now become due. */
  prune(organizationId: string): void {
    this.pending.set(organizationId, pruneSteps(this.core, organizationId));
    this.draining ??= this.drain();
  }

  private async pruneAll(): Promise<void> {
    try {
      const where = { OR: [{ recordDays: { not: null } }, { payloadDays: { not: null } }] };
      const organizations = await this.core.database.client.organization.findMany({ where, select: { id: true } });
      for (const { id } of organizations) if (!this.pending.has(id)) this.prune(id);
      await pruneOldSearches(this.core.database);
      await pruneClosedReports(this.core.database);
    } catch (error) {
      if (!this.stopping.signal.aborted) warn(error);
    }
  }

  private async drain(): Promise<void> {
    const { signal } = this.stopping;
    // A map's iterator also visits what is added meanwhile.
    for (const [organizationId, steps] of this.pending) {
      if (signal.aborted) return;
      this.pending.delete(organizationId);
      const startedMs = performance.now();
      const hasMore = await steps.next().then(({ done }) => !done, warn);
      if (hasMore && !this.pending.has(organizationId)) this.pending.set(organizationId, steps);
      await sleep((performance.now() - startedMs) * restFactor, undefined, { signal }).catch(() => undefined);
    }
    this.draining = undefined;
  }
}

function warn(error: unknown): false {
  logger.warn({ cause: messageOf(error) }, "Old records could not be pruned; this is tried again in ten minutes");
  return false;
}
