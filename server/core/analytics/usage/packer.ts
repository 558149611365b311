import { setImmediate as yieldToOthers, setTimeout as sleep } from "node:timers/promises";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { lateAfterMs } from "@/server/platform/database/stale-spans";
import { messageOf } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { logger } from "@/server/platform/logger";
import { letCallsFinish } from "@/server/platform/pacing";
import type { Core } from "../../core";
import type { Packed } from "./pack";
import type { UsageThread } from "./usage-thread";

// The rest is room for the difference between replicas' clocks.
const packAfterMs = lateAfterMs + 2000;
// With no query to ask for it, packing waits until this many records would slow the first one down by a second.
const maxUnpackedRecords = 250_000;
const maxStaleSpans = 5000;
// While calls are busy, packing rests twice as long as it worked, up to this.
const maxRestMs = 500;
const idsInStatement = 500;

/** Keeps organizations' blocks up to date, one block at a time. Answers are right with or without it. */
export class Packer {
  private readonly wanted = new Set<string>();
  private lagging: Set<string> | undefined;
  private working: Promise<void> | undefined;
  private isStopped = false;

  constructor(
    private readonly core: Core,
    private readonly thread: UsageThread,
  ) {}

  pack(organizationId: string): void {
    if (this.isStopped) return;
    this.wanted.add(organizationId);
    this.working ??= this.work();
  }

  /** Packs for the organizations that are far behind. The others never start the worker. */
  async sweep(): Promise<void> {
    const lagging = new Set<string>();
    for (const { id } of await this.core.database.client.organization.findMany({ select: { id: true } })) {
      await yieldToOthers();
      if (this.isStopped) return;
      if (!(await this.isBehind(id))) continue;
      lagging.add(id);
      this.pack(id);
    }
    this.lagging = lagging;
  }

  /** Whether the last sweep found the organization far behind, or none has ended yet. */
  mayLag(organizationId: string): boolean {
    return this.lagging?.has(organizationId) ?? true;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.working;
  }

  private async isBehind(organizationId: string): Promise<boolean> {
    const { recordBlock, staleSpan, callRecord } = this.core.tenants.rows(organizationId);
    const select = { id: true };
    const { toMs } = (await recordBlock.aggregate({ _max: { toMs: true } }))._max;
    // The clock was set back while no gateway ran.
    if ((toMs ?? 0) > Date.now()) await recordBlock.deleteMany({ where: { toMs: { gt: Date.now() - lateAfterMs } } });
    const unpacked = { startedAt: { gte: new Date(toMs ?? 0) } };
    const sign =
      (await recordBlock.findFirst({ where: { recheckMs: { lte: Date.now() } }, select })) ??
      (await staleSpan.findFirst({ orderBy: { fromMs: "asc" }, skip: maxStaleSpans, select })) ??
      (await callRecord.findFirst({
        where: unpacked,
        orderBy: { startedAt: "asc" },
        skip: maxUnpackedRecords,
        select,
      }));
    return sign !== null;
  }

  /** Organizations take turns, so one's long history keeps no other waiting. */
  private async work(): Promise<void> {
    const goals = new Map<string, number>();
    do {
      for (const organizationId of this.wanted) goals.set(organizationId, Date.now() - packAfterMs);
      this.wanted.clear();
      for (const [organizationId, until] of goals) {
        const hasMore = await this.step(organizationId, until).catch((error: unknown) =>
          logger.warn({ cause: messageOf(error) }, "Records could not be packed for analytics"),
        );
        if (!hasMore) goals.delete(organizationId);
      }
    } while (goals.size + this.wanted.size > 0 && !this.isStopped);
    this.working = undefined;
  }

  private async step(organizationId: string, until: number): Promise<boolean> {
    if (this.isStopped) return false;
    const job = { name: "pack", input: until, organizationId, deadlineMs: Infinity } as const;
    const startedMs = performance.now();
    const { output, failure } = await this.thread.run(job, maxRestMs * 2);
    if (failure !== undefined) throw new Error(failure);
    if (!output) return false;
    // SQLite has one writer and no queue for it.
    await this.core.records.catchUp();
    const isStored = await this.core.tenants
      .rows(organizationId)
      .$transaction((rows) => storeBlock(rows, organizationId, output as Packed), { maxWait: 30_000, timeout: 60_000 });
    const restMs = Math.min((performance.now() - startedMs) * 2, maxRestMs);
    await (this.thread.isLoopBusy() ? sleep(restMs) : letCallsFinish(0));
    return isStored;
  }
}

/** False if another replica came first, which is then left to go on, or if the clock was set back meanwhile. */
async function storeBlock(rows: ScopedTransaction, organizationId: string, packed: Packed): Promise<boolean> {
  const { block, replacedIds, staleIds } = packed;
  // Changes nothing, but makes replicas take turns.
  await rows.organization.update({ where: { id: organizationId }, data: { revision: { increment: 0 } } });
  if (block.toMs > Date.now() - lateAfterMs) return false;
  const where = { fromMs: { lt: block.toMs }, toMs: { gt: block.fromMs } };
  const present = await rows.recordBlock.findMany({ where, orderBy: { fromMs: "asc" }, select: { id: true } });
  if (present.map(({ id }) => id).join() !== replacedIds.join()) return false;
  await rows.recordBlock.deleteMany({ where });
  await rows.recordBlock.createMany({ data: { id: newId(), organizationId, ...block } });
  for (let start = 0; start < staleIds.length; start += idsInStatement) {
    const id = { in: staleIds.slice(start, start + idsInStatement) };
    await rows.staleSpan.deleteMany({ where: { id, toMs: { lte: block.toMs } } });
    await rows.staleSpan.updateMany({ where: { id }, data: { fromMs: block.toMs } });
  }
  return true;
}
