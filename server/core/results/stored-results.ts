import { promisify } from "node:util";
import { deflate, inflate } from "node:zlib";
import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Client } from "@/server/platform/database/database";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { messageOf } from "@/server/platform/errors";
import { limits, megabyte } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";
import { wholeCharacterAt } from "@/server/platform/text";
import type { Caller } from "../identity/caller";
import type { Tenants } from "../tenancy/tenants";

const [compress, decompress] = [promisify(deflate), promisify(inflate)];
// Each piece is written on its own, so other callers get their turn in between.
const pieceCharacters = megabyte / 2;
// What a small copy counts as, which bounds the number of rows.
const minBytes = 64 * 1024;
const sweepIntervalMs = 10 * 60 * 1000;

export const oldestReadable = () => new Date(Date.now() - limits.storedResultMs);

/** The whole copies of answers that were cut or projected: compressed, sealed, and dropped oldest first. */
export class StoredResults {
  private readonly timer = setInterval(() => void this.sweep(), sweepIntervalMs).unref();

  constructor(
    private readonly client: Client,
    private readonly tenants: Tenants,
    private readonly keyring: Keyring,
  ) {}

  async save({ organization, member }: Caller, id: string, text: string): Promise<void> {
    const organizationId = organization.id;
    const rows = this.tenants.rows(organizationId);
    const bytes = Math.max(minBytes, Buffer.byteLength(text));
    await makeRoom(rows, { memberId: member.id }, limits.storedResultBytesPerMember - bytes);
    await makeRoom(rows, {}, limits.storedResultBytesPerOrganization - bytes);
    const pieces = split(text);
    await rows.storedResult.create({
      data: { id, organizationId, memberId: member.id, bytes, pieceCount: pieces.length },
    });
    for (const [position, piece] of pieces.entries()) {
      const packed = await compress(piece, { level: 1 });
      const sealed = this.keyring.seal(packed.toString("base64"), bindingOf(id, position));
      await rows.storedResultPiece.createMany({ data: { resultId: id, organizationId, position, sealed } });
    }
  }

  /** Answers nothing unless the caller's member stored it and all of it is still there. */
  async load({ organization, member }: Caller, id: string): Promise<string | undefined> {
    const rows = this.tenants.rows(organization.id);
    const stored = await rows.storedResult.findFirst({ where: { id, memberId: member.id } });
    if (!stored) return undefined;
    let text = "";
    for (let position = 0; position < stored.pieceCount; position++) {
      const piece = await rows.storedResultPiece.findFirst({ where: { resultId: id, position } });
      if (!piece) return undefined;
      const packed = Buffer.from(this.keyring.open(piece.sealed, bindingOf(id, position)), "base64");
      text += (await decompress(packed)).toString();
    }
    return text;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private async sweep(): Promise<void> {
    const { storedResult } = this.client;
    try {
      for (const { id } of await storedResult.findMany({ where: { createdAt: { lt: oldestReadable() } } })) {
        await storedResult.deleteMany({ where: { id } });
        await new Promise(setImmediate);
      }
    } catch (error) {
      logger.warn({ cause: messageOf(error) }, "Expired results could not be deleted");
    }
  }
}

const bindingOf = (id: string, position: number) => `result ${id} ${position}`;

function split(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = wholeCharacterAt(text, start + pieceCharacters);
    pieces.push(text.slice(start, end));
  }
  return pieces;
}

async function makeRoom(rows: ScopedClient, where: { memberId?: string }, allowedBytes: number): Promise<void> {
  let held = (await rows.storedResult.aggregate({ where, _sum: { bytes: true } }))._sum.bytes ?? 0;
  while (held > allowedBytes) {
    const oldest = await rows.storedResult.findFirst({ where, orderBy: { createdAt: "asc" } });
    if (!oldest) return;
    // Of several saves that drop the same copy, only one gains its room.
    held -= oldest.bytes * (await rows.storedResult.deleteMany({ where: { id: oldest.id } })).count;
    await new Promise(setImmediate);
  }
}
