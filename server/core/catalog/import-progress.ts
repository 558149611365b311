import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { newId } from "@/server/platform/ids";
import type { Caller } from "../identity/caller";
import { lineField } from "../operations/fields";
import type { Tenants } from "../tenancy/tenants";

export const progressIdField = lineField(100).min(1).describe("Any id of your own, for get_import_progress.");

export const importProgress = z.object({
  stage: z
    .enum(["unknown", "detecting", "fetching", "reading", "storing", "done", "failed"])
    .describe("`unknown` until the import's request has arrived, and again ten minutes after its last step."),
  done: z.int().optional().describe("Operations read, or tools stored."),
  total: z.int().optional(),
});

type Progress = z.output<typeof importProgress>;
export type ReportProgress = (progress: Progress) => void;

const notePrefix = "import ";
const noteIntervalMs = 200;

/** How far each member's imports have come, on any replica. */
export class ImportProgress {
  private readonly latest = new LRUCache<string, Progress>({ max: 1000, ttl: 10 * 60_000 });
  private readonly replicaId = newId();
  /** The imports that other replicas are being told of. */
  private readonly telling = new Set<string>();

  constructor(private readonly tenants: Tenants) {
    tenants.onBroadcast((note) => {
      if (!note.startsWith(notePrefix)) return;
      const [from, key, progress] = JSON.parse(note.slice(notePrefix.length)) as [string, string, Progress];
      if (from !== this.replicaId) this.latest.set(key, progress);
    });
  }

  of({ member }: Caller, id: string): Progress {
    return this.latest.get(`${member.id} ${id}`) ?? { stage: "unknown" };
  }

  async track<T>({ member }: Caller, id: string | undefined, work: (report: ReportProgress) => Promise<T>): Promise<T> {
    const report: ReportProgress = (progress) => {
      if (!id) return;
      const key = `${member.id} ${id}`;
      this.latest.set(key, progress);
      if (!this.telling.has(key)) void this.tellOthers(key);
    };
    try {
      report({ stage: "fetching" });
      const answer = await work(report);
      report({ stage: "done" });
      return answer;
    } catch (error) {
      report({ stage: "failed" });
      throw error;
    }
  }

  /** One note at a time, so that they arrive in order. A note that is lost only leaves a progress bar behind. */
  private async tellOthers(key: string): Promise<void> {
    this.telling.add(key);
    for (let told: Progress | undefined; told !== this.latest.get(key);) {
      told = this.latest.get(key);
      if (told)
        await this.tenants.broadcast(notePrefix + JSON.stringify([this.replicaId, key, told])).catch(() => null);
      await sleep(noteIntervalMs);
    }
    this.telling.delete(key);
  }
}
