import { Mutex } from "async-mutex";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { letCallsFinish } from "@/server/platform/pacing";
import type { Tenants } from "../tenancy/tenants";
import type { Skill } from "./access";
import { maxNamedSkills, topicsOf } from "./shelves";

const saveIntervalMs = 30_000;

/** How often agents have loaded each skill. Kept in memory and saved now and then, so that a read costs no write. */
export class UseCounts {
  /** By organization, then by skill. */
  private readonly unsaved = new Map<string, Map<string, number>>();
  private readonly timer = setInterval(() => void this.save(), saveIntervalMs).unref();
  private readonly turn = new Mutex();

  constructor(private readonly tenants: Tenants) {}

  note({ id, organizationId }: Skill): void {
    const counts = this.unsaved.get(organizationId) ?? new Map<string, number>();
    this.unsaved.set(organizationId, counts.set(id, (counts.get(id) ?? 0) + 1));
  }

  of({ id, organizationId, useCount }: Skill): number {
    return useCount + (this.unsaved.get(organizationId)?.get(id) ?? 0);
  }

  stop(): Promise<void> {
    clearInterval(this.timer);
    return this.save();
  }

  /** Never rejects: what is left is saved later. */
  save(): Promise<void> {
    return this.turn
      .runExclusive(async () => {
        for (const [organizationId, counts] of this.unsaved) await this.saveOf(organizationId, counts);
      })
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "Skills' use counts could not be saved"));
  }

  private async saveOf(organizationId: string, counts: Map<string, number>): Promise<void> {
    const due = [...counts];
    while (due.length > 0) {
      const batch = due.splice(0, maxNamedSkills);
      await this.tenants.change(organizationId, topicsOf(batch.map(([id]) => id)), async (rows) => {
        for (const increment of new Set(batch.map(([, count]) => count))) {
          const where = { id: { in: batch.flatMap(([id, count]) => (count === increment ? id : [])) } };
          await rows.skill.updateMany({ where, data: { useCount: { increment } } });
        }
      });
      for (const [id, saved] of batch) {
        const left = (counts.get(id) ?? 0) - saved;
        if (left > 0) counts.set(id, left);
        else counts.delete(id);
      }
      if (due.length > 0) await letCallsFinish(0);
    }
  }
}
