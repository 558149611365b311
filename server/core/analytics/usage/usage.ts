import { Mutex } from "async-mutex";
import { markStale, type Span } from "@/server/platform/database/stale-spans";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { logger } from "@/server/platform/logger";
import type { Core } from "../../core";
import type { Caller } from "../../identity/caller";
import { handshakes } from "../error-categories";
import type { Group } from "./group";
import type { InputOf, Job, JobName, OutputOf, Reply } from "./jobs";
import { Packer } from "./packer";
import { UsageThread } from "./usage-thread";

export const readBudgetMs = 10_000;
// While a long history is not yet packed, as after an upgrade, the log is slow but stays readable.
const catchUpBudgetMs = 5 * 60_000;
const logJobs: JobName[] = ["find", "firstLogPage"];
const sweepIntervalMs = 5 * 60_000;
// Whoever asked once is likely to ask again, and then finds the blocks in memory.
const keepWarmMs = 2 * 60_000;

/** Answers questions about the log, in a thread of its own. `docs/analytics.md` tells how. */
export class Usage {
  private core!: Core;
  private thread!: UsageThread;
  private packer!: Packer;
  private timer: NodeJS.Timeout | undefined;
  private sweeping: Promise<void> | undefined;
  private readonly turns = new Map<string, Mutex>();

  start(core: Core): void {
    this.core = core;
    this.thread = new UsageThread(core.database);
    this.packer = new Packer(core, this.thread);
    const sweep = () => void (this.sweeping = this.sweep());
    this.timer = setInterval(sweep, sweepIntervalMs).unref();
    sweep();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await Promise.all([this.packer.stop(), this.sweeping]);
    this.thread.close();
  }

  /** A member's jobs run one at a time, so that nobody can crowd out the others. Their wait counts against the budget. */
  async ask<Name extends JobName>(
    { organization, member }: Caller,
    name: Name,
    input: InputOf<Name>,
    budgetMs = logJobs.includes(name) && this.packer.mayLag(organization.id) ? catchUpBudgetMs : readBudgetMs,
  ) {
    const job = { name, input, organizationId: organization.id, deadlineMs: Date.now() + budgetMs };
    const turn = this.turns.get(member.id) ?? new Mutex();
    this.turns.set(member.id, turn);
    const running = turn
      .runExclusive(() => this.run(job, keepWarmMs))
      .finally(() => turn.isLocked() || this.turns.delete(member.id));
    let timer: NodeJS.Timeout | undefined;
    const outOfTime = new Promise<Reply>((resolve) => (timer = setTimeout(() => resolve({}), budgetMs)));
    const reply = await Promise.race([running, outOfTime]);
    clearTimeout(timer);
    return outputOf<Name>(reply, budgetMs);
  }

  /** A refusal is neither a write nor a failure. */
  async countOutcomes(organizationId: string, start: Date, end: Date) {
    const input = { from: start.getTime(), to: end.getTime(), filter: { conditions: [] }, asOf: Infinity };
    const job = { name: "outcomes", input, organizationId, deadlineMs: Date.now() + readBudgetMs } as const;
    const { effects, refusals } = outputOf<"outcomes">(await this.run(job, 1000));
    const sum = (groups: Group[], of: (group: Group) => number) => groups.reduce((all, group) => all + of(group), 0);
    return {
      calls: sum(effects, ({ count }) => count),
      writes: sum(effects, ({ key, count, refused }) => (key === "write" ? count - refused : 0)),
      failures: sum(effects, ({ failed }) => failed),
      refusals: sum(refusals, ({ key, refused }) => (handshakes.includes(key) ? 0 : refused)),
      refusedWrites: sum(effects, ({ key, refused }) => (key === "write" ? refused : 0)),
      handshakes: sum(refusals, ({ key, refused }) => (handshakes.includes(key) ? refused : 0)),
    };
  }

  /** Each tool's calls that had ended by then. Nobody waits for it, so it may take long. */
  async readLedgers(organizationId: string, asOf: number) {
    const job = { name: "ledgers", input: asOf, organizationId, deadlineMs: Date.now() + catchUpBudgetMs } as const;
    // Other replicas' calls are read every minute, and then find the blocks in memory.
    const keepMs = this.core.database.kind === "sqlite" ? 1000 : keepWarmMs;
    return outputOf<"ledgers">(await this.run(job, keepMs), catchUpBudgetMs);
  }

  /** For after records that started in the span were deleted, or written past the record writer. */
  async recordsChanged(organizationId: string, span: Span): Promise<void> {
    const { database, tenants } = this.core;
    await markStale((sql, values) => database.writeAside(sql, values), organizationId, [span]);
    if (await tenants.rows(organizationId).recordBlock.findFirst({ select: { id: true } }))
      this.packer.pack(organizationId);
  }

  /** Keeps it where every replica can read it. Answers its id. */
  async keepSnapshot(organizationId: string, content: string, expiresMs: number): Promise<string> {
    const id = newId();
    const sql = `INSERT INTO "UsageSnapshot" ("id", "organizationId", "expiresMs", "content") VALUES (?, ?, ?, ?)`;
    await this.core.database.writeAside(sql, [id, organizationId, expiresMs, content]).catch((error: unknown) => {
      throw unavailable(messageOf(error));
    });
    return id;
  }

  private async run(job: Job, keepMs: number): Promise<Reply> {
    const reply = await this.thread.run(job, keepMs);
    if (reply.isWorthPacking) this.packer.pack(job.organizationId);
    return reply;
  }

  private async sweep(): Promise<void> {
    const { database } = this.core;
    try {
      if (await database.client.usageSnapshot.findFirst({ select: { id: true } }))
        await database.writeAside(`DELETE FROM "UsageSnapshot" WHERE "expiresMs" < ?`, [Date.now()]);
      await this.packer.sweep();
    } catch (error) {
      logger.warn({ cause: messageOf(error) }, "The upkeep of analytics failed");
    }
  }
}

function outputOf<Name extends JobName>({ output, failure }: Reply, budgetMs = readBudgetMs): OutputOf<Name> {
  if (failure !== undefined) throw unavailable(failure);
  if (output !== undefined) return output as OutputOf<Name>;
  throw new ToolgateError(
    "READ_LIMIT_EXCEEDED",
    `The period could not be read in ${budgetMs / 1000} seconds, and partial totals would mislead. Narrow the period, or send fewer queries at once.`,
    { budget_seconds: budgetMs / 1000 },
  );
}

function unavailable(cause: string): ToolgateError {
  logger.error({ cause }, "The log could not be read");
  return new ToolgateError(
    "ANALYTICS_UNAVAILABLE",
    "The log can't be read just now; the operator can see why in the server's log. Retry later.",
  );
}
