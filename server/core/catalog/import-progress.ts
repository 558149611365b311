import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Caller } from "../identity/caller";
import { lineField } from "../operations/fields";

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

/** How far each member's imports on this replica have come. */
export class ImportProgress {
  private readonly latest = new LRUCache<string, Progress>({ max: 1000, ttl: 10 * 60_000 });

  of({ member }: Caller, id: string): Progress {
    return this.latest.get(`${member.id} ${id}`) ?? { stage: "unknown" };
  }

  async track<T>({ member }: Caller, id: string | undefined, work: (report: ReportProgress) => Promise<T>): Promise<T> {
    const report: ReportProgress = (progress) => {
      if (id) this.latest.set(`${member.id} ${id}`, progress);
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
}
