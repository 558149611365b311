import { createHash } from "node:crypto";
import { joinInTurns, asBuffer } from "@/server/platform/bytes";
import type { SkillChunk } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { megabyte } from "@/server/platform/limits";
import { letCallsFinish, mapInTurns } from "@/server/platform/pacing";
import type { OperationContext } from "../operations/operation";
import { skillNotFound } from "./access";
import { skillLimits } from "./limits";
import { isText } from "./format/text";
import { maxUploadMs } from "./sweeper";
import type { Content, Tree } from "./tree";

// Stored chunks are found by this size, so it can't change.
const chunkBytes = 256 * 1024;
const chunksPerStatement = 100;

/** Where a skill's chunks are. */
export interface ContentSource {
  rows: ScopedTransaction;
  skill: { id: string };
}

/** The chunks that hold the bytes from `start` up to `end`, cut to those. */
export async function* streamContent(
  { rows, skill }: ContentSource,
  { id: contentId, size }: Content,
  start = 0,
  end = size,
): AsyncGenerator<Buffer> {
  for (let position = Math.floor(start / chunkBytes); position * chunkBytes < end; position++) {
    const offset = position * chunkBytes;
    // SQLite answers without leaving the event loop.
    if (offset > start) await letCallsFinish(0);
    const chunk = await rows.skillChunk.findUnique({
      where: { contentId_position: { contentId, position } },
      select: { bytes: true },
    });
    if (!chunk) throw skillNotFound(skill.id);
    yield asBuffer(chunk.bytes).subarray(Math.max(0, start - offset), end - offset);
  }
}

export async function readContent(
  source: ContentSource,
  content: Content,
  start = 0,
  end = content.size,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of streamContent(source, content, start, end)) chunks.push(chunk);
  return joinInTurns(chunks, end - start);
}

/** Each file with its bytes, in order. Small ones share a query, and other callers get their turns between queries. */
export async function* readFiles<File extends { content: Content }>(
  source: ContentSource,
  files: readonly File[],
): AsyncGenerator<[File, Buffer]> {
  for (let next = 0; next < files.length;) {
    if (next > 0) await letCallsFinish(0);
    let room = chunkBytes;
    const batch = files.slice(next, next + chunksPerStatement).filter(({ content }) => (room -= content.size) >= 0);
    if (batch.length === 0) {
      const large = files[next++] as File;
      yield [large, await readContent(source, large.content)];
      continue;
    }
    next += batch.length;
    const chunks = await source.rows.skillChunk.findMany({
      where: { contentId: { in: batch.map(({ content }) => content.id) } },
      select: { contentId: true, bytes: true },
    });
    const found = new Map(chunks.map(({ contentId, bytes }) => [contentId, asBuffer(bytes)]));
    for (const file of batch) {
      const bytes = file.content.size === 0 ? Buffer.alloc(0) : found.get(file.content.id);
      if (!bytes) throw skillNotFound(source.skill.id);
      yield [file, bytes];
    }
  }
}

/**
 * The new contents of one change to a skill. A small change commits with its contents. A large one writes them ahead in
 * short transactions, marked as leftovers until it commits, so that a failure or a crash leaves nothing for good.
 */
export class Staging {
  private readonly id = newId();
  private readonly added = new Map<string, Content>();
  private readonly waiting: SkillChunk[] = [];
  private waitingBytes = 0;
  private hasWrittenAhead = false;

  constructor(
    private readonly context: OperationContext,
    readonly skillId: string,
    /** What this holds is not stored again. */
    private readonly current?: Tree,
  ) {}

  async add(path: string, bytes: Uint8Array): Promise<Content> {
    if (bytes.length > skillLimits.fileBytes) {
      const message = `\`${path}\` is over ${skillLimits.fileBytes / megabyte} MB, the most for one file. Leave it out, or split it.`;
      throw new ToolgateError("TOO_LARGE", message, { path, limit: skillLimits.fileBytes });
    }
    const pieces = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, position) =>
      bytes.subarray(position * chunkBytes, (position + 1) * chunkBytes),
    );
    const hash = createHash("sha256");
    await mapInTurns(pieces, (piece) => hash.update(piece));
    const digest = hash.digest("hex");
    const known = this.added.get(digest) ?? this.current?.files.find((file) => file.content.digest === digest)?.content;
    if (known) return known;

    const content = { id: newId(), digest, size: bytes.length, isText: isText(bytes) };
    this.added.set(digest, content);
    for (const [position, piece] of pieces.entries()) {
      if (this.waitingBytes + piece.length > chunkBytes || this.waiting.length === chunksPerStatement)
        await this.writeAhead();
      // A copy, since a view would take its whole file along to the writer's thread.
      this.waiting.push({ ...this.names, contentId: content.id, position, bytes: new Uint8Array(piece) });
      this.waitingBytes += piece.length;
    }
    return content;
  }

  get addedBytes(): number {
    return [...this.added.values()].reduce((sum, { size }) => sum + size, 0);
  }

  private get names() {
    return { organizationId: this.context.caller.organization.id, skillId: this.skillId, uploadId: this.id };
  }

  /** For a change to several skills: writes ahead what would make their one commit large. */
  static async lighten(stagings: Staging[]): Promise<void> {
    const bytes = stagings.reduce((sum, { waitingBytes }) => sum + waitingBytes, 0);
    const count = stagings.reduce((sum, { waiting }) => sum + waiting.length, 0);
    if (bytes > chunkBytes || count > chunksPerStatement) await stagings.at(-1)?.writeAhead();
  }

  private async writeAhead(): Promise<void> {
    const { rows, core } = this.context;
    await core.records.catchUp();
    const startedAt = performance.now();
    if (!this.hasWrittenAhead) {
      this.hasWrittenAhead = true;
      await rows.skillLeftover.create({
        data: { id: this.id, ...this.names, sweepAt: new Date(Date.now() + maxUploadMs) },
      });
    }
    const chunks = this.takeWaiting();
    if (chunks.length > 0) {
      const sql = `INSERT INTO "SkillChunk" ("organizationId", "skillId", "uploadId", "contentId", "position", "bytes")
        VALUES ${chunks.map(() => "(?, ?, ?, ?, ?, ?)").join()}`;
      const values = chunks.flatMap((chunk) => [
        ...[chunk.organizationId, chunk.skillId, chunk.uploadId],
        ...[chunk.contentId, chunk.position, chunk.bytes],
      ]);
      await core.database.writeAside(sql, values);
    }
    await letCallsFinish(performance.now() - startedAt);
  }

  private takeWaiting(): SkillChunk[] {
    this.waitingBytes = 0;
    return this.waiting.splice(0);
  }

  /** In the transaction that refers to the contents. */
  static async commit(rows: ScopedTransaction, stagings: Staging[]): Promise<void> {
    const data = stagings.flatMap((staging) => staging.takeWaiting());
    if (data.length > 0) await rows.skillChunk.createMany({ data });
    const ids = stagings.filter(({ hasWrittenAhead }) => hasWrittenAhead).map(({ id }) => id);
    if (ids.length === 0) return;
    const { count } = await rows.skillLeftover.deleteMany({ where: { id: { in: ids }, sweepAt: { gt: new Date() } } });
    if (count < ids.length) throw new ToolgateError("OVERLOADED", "Storing the files took too long. Send them again.");
  }

  /** Removes what was written ahead, unless it has committed. */
  async close(): Promise<void> {
    if (this.hasWrittenAhead) await this.context.core.skills.sweeper.sweep({ id: this.id });
  }
}
