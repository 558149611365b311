import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { letCallsFinish } from "@/server/platform/pacing";
import type { Core } from "../../core";
import { fire } from "./fire";

// It sleeps until the next firing, but no longer than this, since the machine's clock may be set.
const longestSleepMs = 15_000;
// What is still due after a round has failed in it, and must not be retried in a tight loop.
const retryMs = 2000;

const logFailure = (error: unknown) => logger.warn({ cause: messageOf(error) }, "Firing a schedule failed");

/** One of each organization's in turn, so that one with thousands holds up no other. */
function inTurns<T extends { organizationId: string }>(due: T[]): T[] {
  const counts = new Map<string, number>();
  const placed = due.map((one) => {
    const turn = counts.get(one.organizationId) ?? 0;
    counts.set(one.organizationId, turn + 1);
    return { one, turn };
  });
  return placed.sort((a, b) => a.turn - b.turn).map(({ one }) => one);
}

/** Fires the schedules that are due. Every replica runs one. */
export class Scheduler {
  private core!: Core;
  private timer: NodeJS.Timeout | undefined;
  private round: Promise<void> | undefined;
  private isStale = false;
  private isStopping = false;

  start(core: Core): void {
    this.core = core;
    core.tenants.onStale("workflows", () => this.wake());
    this.wake();
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    clearTimeout(this.timer);
    await this.round;
  }

  private wake(): void {
    this.isStale = true;
    if (this.round || this.isStopping) return;
    this.isStale = false;
    clearTimeout(this.timer);
    this.round = this.fireDue()
      .catch((error: unknown) => (logFailure(error), longestSleepMs))
      .then((sleepMs) => {
        this.round = undefined;
        this.timer = setTimeout(() => this.wake(), this.isStale ? 0 : sleepMs).unref();
      });
  }

  /** Answers how long to sleep. */
  private async fireDue(): Promise<number> {
    const { workflowSchedule } = this.core.database.client;
    const firstSlot = async () => (await workflowSchedule.aggregate({ _min: { nextRunAt: true } }))._min.nextRunAt;
    const now = new Date();
    let first = await firstSlot();
    if (first && first <= now) {
      const due = await workflowSchedule.findMany({
        where: { nextRunAt: { lte: now } },
        select: { workflowId: true, organizationId: true },
        orderBy: { nextRunAt: "asc" },
      });
      for (const { workflowId } of inTurns(due)) {
        if (this.isStopping) break;
        const startedAt = performance.now();
        await fire(this.core, workflowId).catch(logFailure);
        await letCallsFinish(performance.now() - startedAt);
      }
      first = await firstSlot();
    }
    if (first && first <= now) return retryMs;
    return Math.min((first?.getTime() ?? Infinity) - Date.now(), longestSleepMs);
  }
}
