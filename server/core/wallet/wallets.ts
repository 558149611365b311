import type { CallRecord, Hold as HoldRow } from "@/server/platform/database/generated/sqlite/client";
import type { Closing, Hold } from "@/server/platform/database/spending/moves";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { StripeSettings } from "@/server/platform/stripe-settings";
import { notesOf } from "../analytics/call-notes";
import type { Core } from "../core";
import { StripeAccount } from "./stripe-account";

const sweepIntervalMs = 15_000;
const holdsAtOnce = 200;

/** Holds the Stripe account, and closes the holds that a crash left behind. */
export class Wallets {
  readonly stripe: StripeAccount | undefined;
  private timer: NodeJS.Timeout | undefined;
  private sweeping: Promise<void> | undefined;

  constructor(stripe?: StripeSettings) {
    this.stripe = stripe && new StripeAccount(stripe);
  }

  start(core: Core): void {
    const sweep = (where: Lost) => {
      this.sweeping ??= closeLostHolds(core, where)
        .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "Lost holds could not be closed yet"))
        .finally(() => (this.sweeping = undefined));
    };
    const expired = () => ({ expiresAt: { lt: new Date() } });
    // SQLite's data folder has a lock that rules out other replicas, so no earlier hold has a live call.
    sweep(core.database.kind === "sqlite" ? { createdAt: { lt: new Date() } } : expired());
    this.timer = setInterval(() => sweep(expired()), sweepIntervalMs).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.sweeping;
  }
}

type Lost = { createdAt: { lt: Date } } | { expiresAt: { lt: Date } };

async function closeLostHolds({ database: { client }, records }: Core, where: Lost): Promise<void> {
  for (;;) {
    const holds = await client.hold.findMany({ where, take: holdsAtOnce });
    if (holds.length === 0) return;
    const intents = await client.callRecord.findMany({ where: { id: { in: holds.map((one) => one.executionId) } } });
    const intentOf = ({ executionId }: HoldRow) => intents.find(({ id }) => id === executionId);
    await records.store({ moves: { closings: holds.map((row) => closingOf(row, intentOf(row))) } });
  }
}

/** A write, or a signed payment, leaves only after its intent is stored. Without one, nothing is owed. */
function closingOf(row: HoldRow, intent: CallRecord | undefined): Closing {
  const kind = row.kind as Hold["kind"];
  const hold = { ...row, kind, micros: Number(row.micros), budgetIds: JSON.parse(row.budgetIds) as string[] };
  const mayHaveLeft =
    intent?.status === "unknown" && (kind === "charge" ? intent.effect === "write" : notesOf(intent).payment);
  return { hold, outcome: mayHaveLeft ? "unknown" : "released" };
}
