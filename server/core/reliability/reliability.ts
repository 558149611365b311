import { setTimeout as sleep } from "node:timers/promises";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { mapInTurns } from "@/server/platform/pacing";
import { endOf } from "../analytics/usage/as-of";
import type { Core } from "../core";
import { isToolCall, Ledger, outcomeOf, type Outcome } from "./ledger";
import { Ledgers } from "./ledgers";

/** Only PostgreSQL has other replicas. Without them, a reading only lets old calls drop out. */
const rereadAfterMs = { postgresql: 60_000, sqlite: 60 * 60_000 };
/** The log is read again only for an organization that has asked within this many of those intervals. */
const intervalsKeptFresh = 30;
/** How long the first callers wait for the log, all of them together. After that they get what is known. */
const firstWaitsMs = { briefly: 1000, patiently: 5000 };
type Wait = keyof typeof firstWaitsMs;
/** A record's end is reckoned from two clocks, and can be a little ahead of the time. */
const clockMarginMs = 2;

interface Tracked {
  ledgers: Ledgers;
  askedAtMs: number;
  /** Set while the ledgers are kept fresh. Each resolves once they need not be waited for. */
  ready?: Record<Wait, Promise<void>>;
  /** While the log is being read: the calls that end too late to be in that reading. */
  meanwhile?: { asOf: number; calls: [CallRecord, Outcome][] };
  timer?: NodeJS.Timeout;
}

/** How each tool has fared lately: the log as it was last read, and this process's calls since. */
export class Reliability {
  private core!: Core;
  private readonly organizations = new Map<string, Tracked>();
  private isStopped = false;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.isStopped = true;
    for (const { timer } of this.organizations.values()) clearTimeout(timer);
  }

  /** For each record, as its call ends. */
  note(record: CallRecord): void {
    const outcome = isToolCall(record) && outcomeOf(record);
    if (!outcome) return;
    const { ledgers, meanwhile } = this.tracked(record.organizationId);
    ledgers.add(record, outcome);
    if (meanwhile && endOf(record) > meanwhile.asOf) meanwhile.calls.push([record, outcome]);
  }

  async of(organizationId: string, wait: Wait = "briefly"): Promise<Ledgers> {
    const tracked = this.tracked(organizationId);
    tracked.askedAtMs = Date.now();
    if (!tracked.ready) {
      const reading = this.keepFresh(organizationId, tracked);
      const atMost = (ms: number) => Promise.race([reading, sleep(ms, undefined, { ref: false })]);
      tracked.ready = { briefly: atMost(firstWaitsMs.briefly), patiently: atMost(firstWaitsMs.patiently) };
    }
    await tracked.ready[wait];
    return tracked.ledgers;
  }

  private tracked(organizationId: string): Tracked {
    let tracked = this.organizations.get(organizationId);
    if (!tracked) this.organizations.set(organizationId, (tracked = { ledgers: new Ledgers(), askedAtMs: 0 }));
    return tracked;
  }

  private async keepFresh(organizationId: string, tracked: Tracked): Promise<void> {
    const intervalMs = rereadAfterMs[this.core.database.kind];
    let waitMs = intervalMs;
    try {
      await this.read(organizationId, tracked);
    } catch (error) {
      waitMs = rereadAfterMs.postgresql;
      if (!this.isStopped) logger.warn({ cause: messageOf(error) }, "Tools' reliability could not be read");
    }
    tracked.meanwhile = undefined;
    if (this.isStopped) return;
    tracked.timer = setTimeout(() => {
      if (Date.now() - tracked.askedAtMs < intervalsKeptFresh * intervalMs)
        void this.keepFresh(organizationId, tracked);
      else tracked.ready = undefined;
    }, waitMs).unref();
  }

  /** Each call is counted once: by the log if it ended by `asOf`, and else from memory. */
  private async read(organizationId: string, tracked: Tracked): Promise<void> {
    const { records, usage } = this.core;
    const asOf = Date.now() + clockMarginMs;
    const calls: [CallRecord, Outcome][] = [];
    tracked.meanwhile = { asOf, calls };
    await sleep(clockMarginMs * 2);
    await records.catchUp();
    if (this.isStopped) return;
    const ledgers = new Ledgers(asOf);
    await mapInTurns(await usage.readLedgers(organizationId, asOf), ([toolName, text]) =>
      ledgers.put(toolName, Ledger.parse(text)),
    );
    for (const call of calls) ledgers.add(...call);
    tracked.ledgers = ledgers;
  }
}
