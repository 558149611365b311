import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { letCallsFinish } from "@/server/platform/pacing";
import type { Core } from "../core";

/** After this long, what a write has stored ahead is taken for abandoned. */
export const maxUploadMs = 30 * 60_000;

const sweepIntervalMs = 10 * 60_000;

const deleteSome = (condition: string) => `
  DELETE FROM "SkillChunk" WHERE ("contentId", "position") IN
    (SELECT "contentId", "position" FROM "SkillChunk" WHERE ${condition} LIMIT 32)`;

/** Deletes the chunks that nothing refers to, a few at a time. */
export class Sweeper {
  private readonly timer = setInterval(() => this.sweepDue(), sweepIntervalMs).unref();
  private readonly running = new Set<Promise<void>>();
  private isStopped = false;

  constructor(private readonly core: Core) {
    // SQLite has no other replica, so a write that was under way at the start never will commit.
    this.sweepDue(core.database.kind === "sqlite" ? maxUploadMs - 1 : 0);
  }

  sweepDue(aheadMs = 0): void {
    void this.sweep({ sweepAt: { lte: new Date(Date.now() + aheadMs) } });
  }

  /** Never rejects: what is left is swept later. */
  sweep(where: Prisma.SkillLeftoverWhereInput): Promise<void> {
    const sweeping = this.deleteLeftovers(where)
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "Skills' unused files could not be deleted"))
      .finally(() => this.running.delete(sweeping));
    this.running.add(sweeping);
    return sweeping;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearInterval(this.timer);
    await Promise.all(this.running);
  }

  private async deleteLeftovers(where: Prisma.SkillLeftoverWhereInput): Promise<void> {
    const { database } = this.core;
    for (const { id, skillId, uploadId } of await database.client.skillLeftover.findMany({ where })) {
      // Waits for a commit that is claiming the chunks, and fails one that comes later.
      const { count } = await database.client.skillLeftover.updateMany({
        where: { id },
        data: { sweepAt: new Date(0) },
      });
      if (count === 0) continue;
      const sql = deleteSome(uploadId ? `"skillId" = ? AND "uploadId" = ?` : `"skillId" = ?`);
      while ((await database.writeAside(sql, uploadId ? [skillId, uploadId] : [skillId])) > 0) {
        if (this.isStopped) return;
        await letCallsFinish(0);
      }
      await database.client.skillLeftover.deleteMany({ where: { id } });
    }
  }
}
