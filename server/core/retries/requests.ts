import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "@/server/platform/crypto/tokens";
import type { CallRequest } from "@/server/platform/database/generated/sqlite/client";
import { isStorageFault } from "@/server/platform/database/storage-fault";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { dayMs } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";
import { throwIfCancelled } from "@/server/platform/outbound/exchange";
import type { Core } from "../core";
import type { OperationContext } from "../operations/operation";
import { RequestWriter } from "./request-writer";
import { StoredAnswers } from "./stored-answers";

const oldestHeld = () => new Date(Date.now() - dayMs);
const [heartbeatMs, abandonedAfterMs] = [1000, 5000];
const [firstPollMs, longestPollMs] = [5, 200];
const [storeTries, storeRetryMs] = [600, 500];
const [sweepIntervalMs, rowsInTurn] = [60_000, 200];

const deleteRow = `DELETE FROM "CallRequest" WHERE "id" = ? AND "executionId" = ?`;

/** The row, as the call that holds it last wrote it. */
export type Reservation = CallRequest;

/**
 * Gives each `request_id` to one call. It is reserved before the call asks for consent, so that a repeat which races
 * it with the same token waits for it, and is not refused for a spent token.
 */
export class Requests {
  answers!: StoredAnswers;
  private core!: Core;
  private writer!: RequestWriter;
  /** This replica's reservations: their rows' ids, by execution. */
  private readonly held = new Map<string, string>();
  private timers: NodeJS.Timeout[] = [];

  start(core: Core): void {
    this.core = core;
    this.writer = new RequestWriter(core.database);
    this.answers = new StoredAnswers(core);
    this.timers = [every(heartbeatMs, () => this.beat()), every(sweepIntervalMs, () => this.sweep())];
    this.sweep().catch(warn);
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
    context: OperationContext,
    { requestId, executionId, callDigest }: { requestId: string; executionId: string; callDigest: string },
    requireSame: (earlier: CallRequest) => void,
  ): Promise<{ reservation: Reservation } | { earlier: CallRequest }> {
    const { organization, member } = context.caller;
    const id = digest(`${member.id} ${requestId}`);
    for (;;) {
      const now = new Date();
      const reservation: Reservation = {
        ...{ id, organizationId: organization.id, memberId: member.id, executionId, callDigest, connectionId: null },
        ...{ state: "reserved", createdAt: now, aliveAt: now, sealedAnswer: null, answerBytes: 0 },
      };
      this.held.set(executionId, id);
      let isReserved = false;
      try {
        isReserved = await this.writer.write(reservation);
      } finally {
        if (!isReserved) this.held.delete(executionId);
      }
      if (isReserved) return { reservation };
      const earlier = await this.untilEnded(context, id, requireSame);
      if (earlier) return { earlier };
    }
  }

  /** From here on, no other call runs under the id, whatever becomes of this one. */
  async claim(reservation: Reservation, connectionId: string | null): Promise<void> {
    Object.assign(reservation, { state: "running", connectionId, aliveAt: new Date() });
    if (await this.writer.write(reservation)) return;
    const message =
      "This call stalled, and another with its request_id took its place. Repeat it for that one's answer.";
    throw new ToolgateError("CONFLICT", message, { sent: false }, { retryable: true });
  }

  /** Never rejects: without its answer, the row is in the end taken for abandoned, and a repeat is told so. */
  end(context: OperationContext, reservation: Reservation, answerText: string): Promise<void> {
    let kept: Awaited<ReturnType<StoredAnswers["keep"]>> | undefined;
    return this.letGo(reservation, async () => {
      kept ??= await this.answers.keep(context, reservation, answerText);
      await this.writer.write({ ...reservation, ...kept, state: "ended" });
      await this.answers.count(context, kept.answerBytes);
    });
  }

  /** For a call that sent nothing. Never rejects. */
  release(reservation: Reservation): Promise<void> {
    const { id, executionId } = reservation;
    return this.letGo(reservation, () => this.core.database.writeAside(deleteRow, [id, executionId]));
  }

  /** The row of the call that has the id, once that has ended. Nothing if the id has become free. */
  private async untilEnded(
    { rows, origin }: OperationContext,
    id: string,
    requireSame: (earlier: CallRequest) => void,
  ): Promise<CallRequest | undefined> {
    for (let pollMs = firstPollMs; ; pollMs = Math.min(pollMs * 2, longestPollMs)) {
      const earlier = await rows.callRequest.findUnique({ where: { id } });
      if (!earlier) return undefined;
      const { state, createdAt, executionId } = earlier;
      const unchanged = { id, executionId, state };
      if (createdAt <= oldestHeld() || (state === "reserved" && this.isAbandoned(earlier))) {
        await rows.callRequest.deleteMany({ where: unchanged });
        continue;
      }
      if (state !== "reserved") requireSame(earlier);
      if (state === "ended") return earlier;
      if (state === "running" && this.isAbandoned(earlier)) {
        // If its replica has only stalled, the answer can still be added.
        await rows.callRequest.updateMany({ where: unchanged, data: { state: "ended" } });
        continue;
      }
      await sleep(pollMs);
      throwIfCancelled(origin.signal);
    }
  }

  /** While the database is away it keeps trying, in the background, so that a repeat still gets the truth. */
  private async letGo(reservation: Reservation, write: () => Promise<unknown>, triesLeft = storeTries): Promise<void> {
    const { executionId } = reservation;
    try {
      await write();
    } catch (error) {
      if (triesLeft > 1 && isStorageFault(error))
        return void setTimeout(() => void this.letGo(reservation, write, triesLeft - 1), storeRetryMs).unref();
      logger.error(
        { cause: messageOf(error), logId: executionId },
        "The end of a call with a request_id could not be stored",
      );
    }
    this.held.delete(executionId);
  }

  private isAbandoned({ executionId, aliveAt }: CallRequest): boolean {
    if (this.held.has(executionId)) return false;
    const { database } = this.core;
    // The data folder's lock rules out other replicas.
    if (database.kind === "sqlite") return true;
    // No replica can show that it lives while the database is away.
    return Math.min(Date.now() - aliveAt.getTime(), database.reachableForMs?.() ?? 0) > abandonedAfterMs;
  }

  private async beat(): Promise<void> {
    const { kind, client } = this.core.database;
    if (kind === "sqlite" || this.held.size === 0) return;
    // A row that is locked is being written, and waiting for it could deadlock with its batch.
    await client.$executeRaw`
      UPDATE "CallRequest" SET "aliveAt" = ${new Date()} WHERE "id" IN (
        SELECT "id" FROM "CallRequest"
        WHERE "id" = ANY(${[...this.held.values()]}) AND "executionId" = ANY(${[...this.held.keys()]})
        FOR UPDATE SKIP LOCKED)`;
  }

  private async sweep(): Promise<void> {
    const { callRequest } = this.core.database.client;
    const where = { createdAt: { lte: oldestHeld() } };
    for (;;) {
      const expired = await callRequest.findMany({ where, select: { id: true }, take: rowsInTurn });
      if (expired.length === 0) return;
      await callRequest.deleteMany({ where: { ...where, id: { in: expired.map(({ id }) => id) } } });
      await sleep(10);
    }
  }
}

const warn = (error: unknown) => logger.warn({ cause: messageOf(error) }, "Stored request ids could not be kept up");

function every(intervalMs: number, work: () => Promise<void>): NodeJS.Timeout {
  return setInterval(() => void work().catch(warn), intervalMs).unref();
}
