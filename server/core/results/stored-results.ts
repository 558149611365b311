import { setImmediate as yieldToOthers } from "node:timers/promises";
import { asBuffer } from "@/server/platform/bytes";
import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Database } from "@/server/platform/database/database";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { messageOf } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";
import type { Caller } from "../identity/caller";
import type { Tenants } from "../tenancy/tenants";
import { ResultWork } from "./result-work";
import type { SealedCopy } from "./sealed-copy";

// What a small copy counts as, which bounds the number of rows.
const minBytes = 64 * 1024;
const sweepIntervalMs = 10 * 60 * 1000;
const piecesDroppedAtOnce = 8;

const insertResult = `INSERT INTO "StoredResult" ("id", "organizationId", "memberId", "createdAt", "bytes", "pieceCount") VALUES (?, ?, ?, ?, ?, ?)`;
const insertPiece = `INSERT INTO "StoredResultPiece" ("resultId", "organizationId", "position", "sealed") VALUES (?, ?, ?, ?)`;
const deletePieces = `DELETE FROM "StoredResultPiece" WHERE "resultId" = ? AND "position" >= ?`;
const deleteResult = `DELETE FROM "StoredResult" WHERE "id" = ?`;

export const oldestReadable = () => new Date(Date.now() - limits.storedResultMs);

/** The whole copies of answers, dropped oldest first. They are written, read and dropped in pieces, to hold nobody up. */
export class StoredResults {
  readonly work: ResultWork;
  private readonly timer = setInterval(() => void this.sweep(), sweepIntervalMs).unref();

  constructor(
    private readonly database: Database,
    private readonly tenants: Tenants,
    keyring: Keyring,
  ) {
    this.work = new ResultWork(keyring);
  }

  async save(caller: Caller, id: string, text: string): Promise<void> {
    await this.saveCopy(caller, await this.work.seal(id, text));
  }

  async load(caller: Caller, id: string): Promise<string | undefined> {
    const copy = await this.loadCopy(caller, id);
    return copy && this.work.open(copy);
  }

  async saveCopy({ organization, member }: Caller, { id, pieces, ...copy }: SealedCopy): Promise<void> {
    const { database } = this;
    const rows = this.tenants.rows(organization.id);
    const bytes = Math.max(minBytes, copy.bytes);
    await this.makeRoom(rows, { memberId: member.id }, limits.storedResultBytesPerMember - bytes);
    await this.makeRoom(rows, {}, limits.storedResultBytesPerOrganization - bytes);
    await database.writeAside(insertResult, [id, organization.id, member.id, new Date(), bytes, pieces.length]);
    for (const [position, piece] of pieces.entries())
      await database.writeAside(insertPiece, [id, organization.id, position, asBuffer(piece).toString("latin1")]);
  }

  /** Answers nothing unless the caller's member stored it and all of it is still there. */
  async loadCopy({ organization, member }: Caller, id: string): Promise<SealedCopy | undefined> {
    const rows = this.tenants.rows(organization.id);
    const stored = await rows.storedResult.findFirst({ where: { id, memberId: member.id } });
    if (!stored) return undefined;
    const pieces: Buffer[] = [];
    for (let position = 0; position < stored.pieceCount; position++) {
      await yieldToOthers();
      const piece = await rows.storedResultPiece.findFirst({ where: { resultId: id, position } });
      if (!piece) return undefined;
      pieces.push(Buffer.from(piece.sealed, "latin1"));
    }
    return { id, bytes: stored.bytes, pieces };
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private async makeRoom(rows: ScopedClient, where: { memberId?: string }, allowedBytes: number): Promise<void> {
    let held = (await rows.storedResult.aggregate({ where, _sum: { bytes: true } }))._sum.bytes ?? 0;
    while (held > allowedBytes) {
      const oldest = await rows.storedResult.findFirst({ where, orderBy: { createdAt: "asc" } });
      if (!oldest) return;
      // Of several saves that drop the same copy, only one gains its room.
      held -= oldest.bytes * (await this.drop(oldest));
    }
  }

  /** Answers 1 if it was still there. */
  private async drop({ id, pieceCount }: { id: string; pieceCount: number }): Promise<number> {
    for (let from = pieceCount - piecesDroppedAtOnce; from > 0; from -= piecesDroppedAtOnce)
      await this.database.writeAside(deletePieces, [id, from]);
    return this.database.writeAside(deleteResult, [id]);
  }

  private async sweep(): Promise<void> {
    try {
      const expired = { where: { createdAt: { lt: oldestReadable() } }, select: { id: true, pieceCount: true } };
      for (const copy of await this.database.client.storedResult.findMany(expired)) await this.drop(copy);
    } catch (error) {
      logger.warn({ cause: messageOf(error) }, "Expired results could not be deleted");
    }
  }
}
