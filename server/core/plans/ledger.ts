import type { Database } from "@/server/platform/database/database";
import { newId } from "@/server/platform/ids";
import { countCalls } from "./call-counts";

/** A lease that is this old belongs to a replica that has died. */
export const leaseLapsesAfterMs = 5000;

const transactionLimits = { maxWait: 10_000, timeout: 10_000 };

/**
 * Hears how many calls are counted and how many other replicas hold. Answers how many this replica holds from now on.
 */
type Claim = (used: number, heldElsewhere: number) => number;

/** Where replicas agree on who may spend what is left of a month. */
export interface Ledger {
  /** Other replicas may be spending too, so what this one holds must be renewed. */
  isShared: boolean;
  claim(organizationId: string, month: string, claim: Claim): Promise<void>;
}

export function ledgerOf(database: Database): Ledger {
  // SQLite's data folder has a lock that rules out other replicas.
  return database.kind === "sqlite" ? soleLedger(database) : sharedLedger(database);
}

function soleLedger({ client }: Database): Ledger {
  return {
    isShared: false,
    async claim(organizationId, month, claim) {
      claim((await countCalls(client, [organizationId], month)).get(organizationId) ?? 0, 0);
    },
  };
}

function sharedLedger({ client }: Database): Ledger {
  const replicaId = newId();
  return {
    isShared: true,
    claim: (organizationId, month, claim) =>
      client.$transaction(async (rows) => {
        // The timeout frees the lock of a replica that hangs with it.
        await rows.$executeRaw`SELECT
          set_config('idle_in_transaction_session_timeout', ${String(leaseLapsesAfterMs)}, true),
          pg_advisory_xact_lock(hashtextextended(${`lease ${organizationId}`}, 0))`;
        const leases = await rows.callLease.findMany({ where: { organizationId } });
        const used = (await countCalls(rows, [organizationId], month)).get(organizationId) ?? 0;

        const renewedAt = new Date();
        const lapsedAt = new Date(renewedAt.getTime() - leaseLapsesAfterMs);
        const live = leases.filter((lease) => lease.renewedAt > lapsedAt);
        if (live.length < leases.length)
          await rows.callLease.deleteMany({ where: { organizationId, renewedAt: { lte: lapsedAt } } });
        const others = live.filter((lease) => lease.month === month && lease.replicaId !== replicaId);
        const heldElsewhere = others.reduce((sum, lease) => sum + lease.calls, 0);
        const calls = claim(used, heldElsewhere);

        const own = { organizationId, month, replicaId };
        if (calls === 0) await rows.callLease.deleteMany({ where: own });
        else
          await rows.callLease.upsert({
            where: { organizationId_month_replicaId: own },
            create: { ...own, calls, renewedAt },
            update: { calls, renewedAt },
          });
      }, transactionLimits),
  };
}
