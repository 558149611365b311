import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { Core } from "../core";
import { checkOrganization } from "./check-organization";
import { mailAlerts } from "./mail-alerts";
import { claimRound, forgetOldAlerts, organizationsToCheck } from "./round";

const tickMs = 30_000;

const logFailure = (error: unknown) => logger.warn({ cause: messageOf(error) }, "Checking for alerts failed");

/** Checks every organization from time to time, apart from the calls. */
export class Alerts {
  private core!: Core;
  private timer: NodeJS.Timeout | undefined;
  private isStopping = false;
  private round: Promise<void> | undefined;
  // In a line of their own, so that a slow mail server holds up no check.
  private mailing = Promise.resolve();
  private readonly awaitingMail = new Set<string>();

  start(core: Core): void {
    this.core = core;
    const tick = () => {
      this.round ??= this.makeRound()
        .catch(logFailure)
        .finally(() => (this.round = undefined));
    };
    this.timer = setInterval(tick, tickMs).unref();
    tick();
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    clearInterval(this.timer);
    await Promise.all([this.round, this.mailing]);
  }

  async check(organizationId: string): Promise<void> {
    await checkOrganization(this.core, organizationId);
    if (this.awaitingMail.has(organizationId)) return;
    this.awaitingMail.add(organizationId);
    this.mailing = this.mailing.then(async () => {
      this.awaitingMail.delete(organizationId);
      if (!this.isStopping) await mailAlerts(this.core, organizationId).catch(logFailure);
    });
  }

  private async makeRound(): Promise<void> {
    const [{ client }, now] = [this.core.database, new Date()];
    if (!(await claimRound(client, now))) return;
    await forgetOldAlerts(client, now);
    for await (const organizationId of organizationsToCheck(client, now)) {
      if (this.isStopping) return;
      await this.check(organizationId).catch(logFailure);
    }
  }
}
