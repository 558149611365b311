import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { logger } from "../../logger";
import type { RecordRow } from "./record-statements";

/** Writes in a worker thread, so that other calls go on meanwhile. Takes one batch at a time. */
export class RecordThread {
  private worker: Worker | undefined;
  private settle: ((failure: string | null) => void) | undefined;

  constructor(private readonly file: string) {
    this.worker = this.start();
  }

  write(rows: RecordRow[]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.settle = (failure) => (failure === null ? resolve() : reject(new Error(failure)));
      (this.worker ??= this.start()).postMessage(rows);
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
      .on("message", (failure: string | null) => this.settle?.(failure))
      .on("error", (error) => logger.error(error, "The record writer failed"))
      .on("exit", () => {
        this.worker = undefined;
        this.settle?.("The record writer stopped.");
      });
  }
}
