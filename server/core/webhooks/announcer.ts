import { setMaxListeners } from "node:events";
import type { Webhook, WebhookDelivery } from "@/server/platform/database/generated/sqlite/client";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { forgetOldApprovals } from "../consent/approvals/forget-old-approvals";
import { minutesFromNow } from "../consent/limits";
import type { Core } from "../core";
import { webhookLimits } from "./limits";
import { sendMessage } from "./send";

const checkMs = 30_000;
const maxSending = 50;
// If its replica dies in mid-attempt, a message is due again after this.
const claimMinutes = 1;

/** Sends the queued webhook messages, apart from the calls that caused them, and clears out old approvals. */
export class Announcer {
  private core!: Core;
  private timer: NodeJS.Timeout | undefined;
  private readonly stopping = new AbortController();
  private readonly jobs = new Set<Promise<void>>();
  private readonly sending = new Set<string>();

  start(core: Core): void {
    this.core = core;
    setMaxListeners(maxSending, this.stopping.signal);
    const check = () => {
      this.wake();
      this.run(() => forgetOldApprovals(core.database.client));
    };
    this.timer = setInterval(check, checkMs).unref();
    check();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.stopping.abort();
    await Promise.all(this.jobs);
  }

  /** Sends what is due, without waiting for the next check. */
  wake(): void {
    this.run(async () => {
      const due = await this.core.database.client.webhookDelivery.findMany({
        where: { dueAt: { lte: new Date() } },
        include: { webhook: true },
        orderBy: { dueAt: "asc" },
        take: maxSending,
      });
      for (const delivery of due) {
        if (this.sending.size >= maxSending || this.sending.has(delivery.id)) continue;
        this.sending.add(delivery.id);
        this.run(async () => {
          await this.deliver(delivery).finally(() => this.sending.delete(delivery.id));
          if (due.length === maxSending || this.sending.size === maxSending - 1) this.wake();
        });
      }
    });
  }

  private run(work: () => Promise<void>): void {
    if (this.stopping.signal.aborted) return;
    const job = work()
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "Sending to webhooks failed"))
      .finally(() => this.jobs.delete(job));
    this.jobs.add(job);
  }

  private async deliver({ webhook, ...delivery }: WebhookDelivery & { webhook: Webhook }): Promise<void> {
    const { id, attempts, dueAt } = delivery;
    const deliveries = this.core.tenants.rows(delivery.organizationId).webhookDelivery;
    // Of several replicas, only one moves the date.
    const claim = { attempts: attempts + 1, dueAt: minutesFromNow(claimMinutes) };
    if ((await deliveries.updateMany({ where: { id, attempts, dueAt }, data: claim })).count === 0) return;

    const failure = await sendMessage(this.core, webhook, delivery, this.stopping.signal);
    const waitSeconds = webhookLimits.retrySeconds.at(attempts);
    if (failure === null || waitSeconds === undefined) {
      await deliveries.deleteMany({ where: { id } });
      return;
    }
    await deliveries.updateMany({ where: { id }, data: { dueAt: minutesFromNow(waitSeconds / 60) } });
    // A timer may fire a moment early.
    if (waitSeconds * 1000 < checkMs) setTimeout(() => this.wake(), waitSeconds * 1000 + 50).unref();
  }
}
