import type { Database } from "@/server/platform/database/database";
import { ToolgateError } from "@/server/platform/errors";
import { MinuteLease, minuteMs } from "../rates/minute-lease";
import { sweepTimer, windowsOf, type Windows } from "../rates/windows";
import type { Tenants } from "../tenancy/tenants";
import type { Caller } from "./caller";
import { rateLimitOf } from "./key-minting";

const recallPrefix = "recall ";

/** One budget a key, across interfaces and replicas. A minute starts with its first call. */
export class KeyRateLimiter {
  private readonly windows: Windows;
  private readonly leases = new Map<string, MinuteLease>();
  private readonly isSweepDue = sweepTimer();

  constructor(
    database: Database,
    private readonly tenants: Tenants,
  ) {
    this.windows = windowsOf(database, "key", minuteMs);
    tenants.onBroadcast((note) => {
      if (note.startsWith(recallPrefix)) void this.leases.get(note.slice(recallPrefix.length))?.recall();
    });
  }

  /** Counts a call. Answers 0 if it may go, or else the milliseconds until one may. Most answers are no promise. */
  charge(caller: Caller): number | Promise<number> {
    if (!caller.key) return 0;
    const nowMs = Date.now();
    const lease = this.leases.get(caller.key.id) ?? this.openLease(caller.key.id, nowMs);
    return lease.charge(rateLimitOf(caller), nowMs);
  }

  /** As `charge`, but it refuses. */
  admit(caller: Caller): Promise<void> | undefined {
    const waitMs = this.charge(caller);
    if (waitMs === 0) return undefined;
    return Promise.resolve(waitMs).then((ms) => {
      if (ms > 0) throw rateLimited(rateLimitOf(caller), Math.ceil(ms / 1000));
    });
  }

  /** Leaves what this replica holds to the others. */
  async stop(): Promise<void> {
    for (const lease of this.leases.values()) await lease.recall();
  }

  private openLease(keyId: string, nowMs: number): MinuteLease {
    if (this.isSweepDue(nowMs)) for (const [id, { endsMs }] of this.leases) if (endsMs < nowMs) this.leases.delete(id);
    const lease = new MinuteLease(this.windows, keyId, (id) => this.tenants.broadcast(recallPrefix + id));
    this.leases.set(keyId, lease);
    return lease;
  }
}

function rateLimited(limit: number, seconds: number): ToolgateError {
  return new ToolgateError("RATE_LIMITED", `This key may make ${limit} calls a minute. Retry in ${seconds} seconds.`, {
    limit,
    retry_after_seconds: seconds,
  });
}
