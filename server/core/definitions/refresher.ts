import { Mutex } from "async-mutex";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { nextRefreshAt } from "../catalog/service-source";
import { followMetadata } from "../connections/discover-app";
import type { Core } from "../core";
import { refreshService } from "./refresh-service";
import { currentService, unattendedJob } from "./sync-service";

const scheduleCheckMs = 30_000;
// Announcements come in bursts, and a server that never stops sending them must not keep the gateway busy.
const [announcementDelayMs, announcementPauseMs] = [200, 5000];

/** Refreshes services when they are due or announce a change, and lets the jobs on one service take turns. */
export class Refresher {
  private readonly turns = new Map<string, Mutex>();
  private readonly announced = new Map<string, { isAgain: boolean }>();
  private timer: NodeJS.Timeout | undefined;
  private core: Core | undefined;

  start(core: Core): void {
    this.core = core;
    const check = () => void this.refreshDue(core).catch((error: unknown) => report(error));
    this.timer = setInterval(check, scheduleCheckMs).unref();
    check();
  }

  stop(): void {
    clearInterval(this.timer);
    this.core = undefined;
  }

  async inTurn<T>(serviceId: string, work: () => Promise<T>): Promise<T> {
    const turn = this.turns.get(serviceId) ?? new Mutex();
    this.turns.set(serviceId, turn);
    try {
      return await turn.runExclusive(work);
    } finally {
      if (!turn.isLocked()) this.turns.delete(serviceId);
    }
  }

  onListChanged(organizationId: string, serviceId: string): void {
    const underWay = this.announced.get(serviceId);
    if (underWay) return void (underWay.isAgain = true);
    const announcement = { isAgain: false };
    this.announced.set(serviceId, announcement);
    const resume = () => {
      this.announced.delete(serviceId);
      if (announcement.isAgain) this.onListChanged(organizationId, serviceId);
    };
    setTimeout(() => {
      announcement.isAgain = false;
      void this.refresh(organizationId, serviceId).then(() => setTimeout(resume, announcementPauseMs).unref());
    }, announcementDelayMs).unref();
  }

  private async refreshDue({ database: { client } }: Core): Promise<void> {
    const due = await client.service.findMany({
      where: { enabled: true, refreshDueAt: { lte: new Date() } },
      select: { id: true, organizationId: true, refreshMinutes: true, refreshDueAt: true },
      orderBy: { refreshDueAt: "asc" },
      // The rest wait for the next check, which spreads the work after a long stop.
      take: 20,
    });
    for (const { id, organizationId, refreshMinutes, refreshDueAt } of due) {
      // Of several replicas, only one moves the date.
      const data = { refreshDueAt: nextRefreshAt(refreshMinutes) };
      const { count } = await client.service.updateMany({ where: { id, refreshDueAt }, data });
      if (count > 0) void this.refresh(organizationId, id);
    }
  }

  private async refresh(organizationId: string, serviceId: string): Promise<void> {
    const { core } = this;
    if (!core) return;
    const job = unattendedJob(core, organizationId, "refresh_service");
    await this.inTurn(serviceId, async () => {
      const service = await currentService(job, serviceId);
      if (service.enabled) await followMetadata(job, service);
      await refreshService(job, serviceId);
    }).catch((error: unknown) => {
      if (this.core) report(error, serviceId);
    });
  }
}

function report(error: unknown, serviceId?: string): void {
  logger.warn({ cause: messageOf(error), serviceId }, "A service's refresh failed");
}
