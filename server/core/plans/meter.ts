import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { monthOf, type Month } from "@/server/platform/database/months";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { Core } from "../core";
import { Allowance, type Cap, type Reservation } from "./allowance";
import { countCalls, countFormerRecords } from "./call-counts";
import { ledgerOf, type Ledger } from "./ledger";
import { loadTerms } from "./plan-terms";
import type { PlanName } from "./plans";
import { countUnreadable } from "./quota-errors";

/** Holds organizations to their plans' monthly calls. One with no cap never comes here: the record sink counts. */
export class Meter {
  private core!: Core;
  private ledger!: Ledger;
  private firstCount: Promise<void> | undefined;
  private readonly allowances = new Map<string, Allowance>();

  start(core: Core): void {
    this.core = core;
    this.ledger = ledgerOf(core.database);
    this.untilCounted().catch((error: unknown) =>
      logger.warn({ cause: messageOf(error) }, "The calls of earlier records could not be counted yet"),
    );
  }

  async stop(): Promise<void> {
    await Promise.allSettled([this.firstCount, ...[...this.allowances.values()].map((one) => one.close())]);
  }

  /** Takes one of the month's calls, or throws why there is none. */
  reserve(organizationId: string): Reservation | Promise<Reservation> {
    const nowMs = Date.now();
    const month = monthOf(nowMs);
    let allowance = this.allowances.get(organizationId);
    // A clock that is set back can also change the month.
    if (allowance?.month.name !== month.name) {
      void allowance?.close();
      allowance = this.openAllowance(organizationId, month);
      this.allowances.set(organizationId, allowance);
    }
    return allowance.reserve(nowMs);
  }

  /** A month's billable calls, by organization. */
  async usedByEach(organizationIds: string[], month: string): Promise<Map<string, number>> {
    try {
      await this.untilCounted();
      return await countCalls(this.core.database.client, organizationIds, month);
    } catch (cause) {
      throw countUnreadable(cause);
    }
  }

  private openAllowance(id: string, month: Month): Allowance {
    const loadCap = async (rows: ScopedClient): Cap => {
      await this.untilCounted();
      const plan = (await rows.organization.findUniqueOrThrow({ where: { id } })).plan as PlanName;
      return { plan, limit: (await loadTerms(rows))[plan].monthlyCalls ?? Infinity };
    };
    return new Allowance(this.ledger, id, month, () => this.core.tenants.cached(id, "access", "cap", loadCap));
  }

  private untilCounted(): Promise<void> {
    return (this.firstCount ??= countFormerRecords(this.core.database).catch((error: unknown) => {
      this.firstCount = undefined;
      throw error;
    }));
  }
}
