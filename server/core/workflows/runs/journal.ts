import type { WorkflowRun } from "@/server/platform/database/generated/sqlite/client";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { Core } from "../../core";
import { runLimits } from "./limits";
import type { LiveRun } from "./run";
import { leaseEnd, stateColumns, updateRun } from "./run-rows";

/** A read may be repeated, so its result is stored only in passing, for those who watch. */
const showAfterMs = 100;

/** Stores a run's state, in order, and only for as long as this replica holds the run. */
export class Journal {
  /** A write has answered since the last checkpoint. */
  hasUnsavedWrite = false;
  private latest: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private savedMs = performance.now();

  /** `onRefusal` hears that the run was cancelled or taken over, or that it can't be stored. */
  constructor(
    private readonly core: Core,
    private readonly run: LiveRun,
    private readonly onRefusal: () => void,
  ) {}

  /** After a stall, another replica may have the run by now. */
  get mayHaveLapsed(): boolean {
    return performance.now() - this.savedMs > (runLimits.leaseSeconds * 1000) / 2;
  }

  noteChange(): void {
    this.timer ??= setTimeout(() => void this.checkpoint(), showAfterMs);
  }

  /** False if the run must not go on. Never rejects. */
  async checkpoint(): Promise<boolean> {
    this.hasUnsavedWrite = false;
    const isSaved = await this.save("running", { dueAt: leaseEnd() }).catch((error: unknown) => {
      logger.warn({ cause: messageOf(error), runId: this.run.id }, "A workflow run's progress could not be stored");
      return false;
    });
    if (isSaved) this.savedMs = performance.now();
    else this.onRefusal();
    return isSaved;
  }

  /** False if the run's status is not `expected`, or another replica holds it. */
  save(expected: "running" | "cancelled", columns: Partial<WorkflowRun>): Promise<boolean> {
    const { core, run } = this;
    this.close();
    const data = { ...stateColumns(core, run), ...columns };
    const saving = this.latest.then(() => updateRun(core, { id: run.id, holder: run.holder, status: expected }, data));
    this.latest = saving.catch(() => undefined);
    return saving;
  }

  close(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
