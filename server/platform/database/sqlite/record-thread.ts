import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { logger } from "../../logger";
import type { Batch } from "./record-statements";

/** A batch of records, or one statement. */
export type Write = Batch | { sql: string; values: (string | number | Uint8Array | null)[] };

/** Writes in a worker thread, so that other calls go on meanwhile. */
export class RecordThread {
  private worker: Worker | undefined;
  private readonly waiting: ((outcome: number | string) => void)[] = [];

  constructor(private readonly file: string) {
    this.worker = this.start();
  }

  /** Answers how many rows it changed. */
  write(write: Write): Promise<number> {
    return new Promise((resolve, reject) => {
      this.waiting.push((outcome) => (typeof outcome === "number" ? resolve(outcome) : reject(new Error(outcome))));
      (this.worker ??= this.start()).postMessage(write);
    });
  }

  async close(): Promise<void> {
    if (!this.worker) return;
    this.worker.postMessage(null);
    await once(this.worker, "exit");
  }

  private start(): Worker {
    return new Worker(new URL("./record-thread.worker.js", import.meta.url), {
      workerData: this.file,
      // Nothing lives long in there, so a small nursery saves memory at no cost.
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    })
      .on("message", (outcome: number | string) => this.waiting.shift()?.(outcome))
      .on("error", (error) => logger.error({ err: error }, "The record writer failed"))
      .on("exit", () => {
        this.worker = undefined;
        for (const settle of this.waiting.splice(0)) settle("The record writer stopped.");
      });
  }
}
