import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "@/server/platform/crypto/tokens";
import { isUniqueViolation } from "@/server/platform/database/database";
import type { CallRequest } from "@/server/platform/database/generated/sqlite/client";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { dayMs } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";
import { throwIfCancelled } from "@/server/platform/outbound/exchange";
import type { Core } from "../core";
import type { OperationContext } from "../operations/operation";
import { StoredAnswers } from "./stored-answers";

export const requestLifetimeMs = dayMs;
const [heartbeatMs, abandonedAfterMs] = [1000, 5000];
const [firstPollMs, longestPollMs] = [5, 200];
const [sweepIntervalMs, rowsInTurn] = [60_000, 200];

/** Names the row for as long as one call holds it. */
export type Reservation = Pick<CallRequest, "id" | "executionId">;

/**
 * Gives each `request_id` to one call. It is reserved before the call asks for consent, so that a repeat which races
 * it with the same token waits for it, and is not refused for a spent token.
 */
export class Requests {
  answers!: StoredAnswers;
  private core!: Core;
  /** This replica's reservations: their rows' ids, by execution. */
  private readonly held = new Map<string, string>();
  private timers: NodeJS.Timeout[] = [];

  start(core: Core): void {
    this.core = core;
    this.answers = new StoredAnswers(core);
    this.timers = [every(heartbeatMs, () => this.beat()), every(sweepIntervalMs, () => this.sweep())];
  }

  stop(): Promise<void> {
    for (const timer of this.timers) clearInterval(timer);
    return Promise.resolve();
  }

  /**
   * Reserves the id, or else waits for the call that has it to end. `requireSame` throws for an earlier call that is
   * not this one. A reservation must be given to `end` or `release`.
   */
  async reserve(
    { caller, rows, origin }: OperationContext,
    { requestId, executionId, callDigest }: { requestId: string; executionId: string; callDigest: string },
    requireSame: (earlier: CallRequest) => void,
  ): Promise<{ reservation: Reservation } | { earlier: CallRequest }> {
    const owner = { organizationId: caller.organization.id, memberId: caller.member.id };
    const id = digest(`${owner.memberId} ${requestId}`);
    for (let pollMs = firstPollMs; ; pollMs = Math.min(pollMs * 2, longestPollMs)) {
      const earlier = await rows.callRequest.findUnique({ where: { id } });
      if (!earlier) {
        const now = new Date();
        const data = { id, ...owner, executionId, callDigest, state: "reserved", createdAt: now, aliveAt: now };
        this.held.set(executionId, id);
        try {
          await rows.callRequest.createMany({ data });
          return { reservation: { id, executionId } };
        } catch (error) {
          this.held.delete(executionId);
          if (isUniqueViolation(error)) continue;
          throw error;
        }
      }
      const { state, createdAt } = earlier;
      const unchanged = { id, executionId: earlier.executionId, state };
      if (createdAt.getTime() <= Date.now() - requestLifetimeMs || (state === "reserved" && this.isAbandoned(earlier))) {
        await rows.callRequest.deleteMany({ where: unchanged });
        continue;
      }
      if (state !== "reserved") requireSame(earlier);
      if (state === "ended") return { earlier };
      if (state === "running" && this.isAbandoned(earlier)) {
        // If its replica has only stalled, the answer can still be added.
        await rows.callRequest.updateMany({ where: unchanged, data: { state: "ended" } });
        continue;
      }
      await sleep(pollMs);
      throwIfCancelled(origin.signal);
    }
  }

  /** From here on, no other call runs under the id, whatever becomes of this one. */
  async claim({ rows }: OperationContext, reservation: Reservation, connectionId: string | null): Promise<void> {
    const data = { state: "running", connectionId, aliveAt: new Date() };
    if ((await rows.callRequest.updateMany({ where: reservation, data })).count === 1) return;
    const message = "This call stalled, and another with its request_id took its place. Repeat it for that one's answer.";
    throw new ToolgateError("CONFLICT", message, { sent: false }, { retryable: true });
  }

  /** Never rejects: without its answer, the row is soon taken for abandoned, and a repeat is told so. */
  end(context: OperationContext, reservation: Reservation, answerText: string): Promise<void> {
    return this.letGo(reservation, () => this.answers.save(context, reservation, answerText));
  }

  /** For a call that sent nothing. Never rejects. */
  release({ rows }: OperationContext, reservation: Reservation): Promise<void> {
    return this.letGo(reservation, () => rows.callRequest.deleteMany({ where: reservation }));
  }

  private async letGo({ executionId }: Reservation, write: () => Promise<unknown>): Promise<void> {
    try {
      await write();
    } catch (error) {
      logger.error({ cause: messageOf(error), executionId }, "The end of a call with a request_id could not be stored");
    }
    this.held.delete(executionId);
  }

  private isAbandoned({ executionId, aliveAt }: CallRequest): boolean {
    if (this.held.has(executionId)) return false;
    // The data folder's lock rules out other replicas.
    return this.core.database.kind === "sqlite" || aliveAt.getTime() < Date.now() - abandonedAfterMs;
  }

  private async beat(): Promise<void> {
    const { kind, client } = this.core.database;
    if (kind === "sqlite" || this.held.size === 0) return;
    const where = { id: { in: [...this.held.values()] }, executionId: { in: [...this.held.keys()] } };
    await client.callRequest.updateMany({ where, data: { aliveAt: new Date() } });
  }

  private async sweep(): Promise<void> {
    const { callRequest } = this.core.database.client;
    const where = { createdAt: { lte: new Date(Date.now() - requestLifetimeMs) } };
    for (;;) {
      const expired = await callRequest.findMany({ where, select: { id: true }, take: rowsInTurn });
      if (expired.length === 0) return;
      await callRequest.deleteMany({ where: { ...where, id: { in: expired.map(({ id }) => id) } } });
      await sleep(10);
    }
  }
}

function every(intervalMs: number, work: () => Promise<void>): NodeJS.Timeout {
  const warn = (error: unknown) => logger.warn({ cause: messageOf(error) }, "Stored request ids could not be kept up");
  return setInterval(() => void work().catch(warn), intervalMs).unref();
}
