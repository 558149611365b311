import { performance, type EventLoopUtilization } from "node:perf_hooks";
import { Worker } from "node:worker_threads";
import type { DatabaseAddress } from "@/server/platform/database/database";
import { messageOf } from "@/server/platform/errors";
import type { Job, Reply } from "./jobs";

interface Running {
  worker: Worker;
  waiting: Map<number, (reply: Reply) => void>;
}

/** The worker that reads the log. It starts with the first job, and exits when idle, which gives its memory back. */
export class UsageThread {
  private running: Running | undefined;
  private jobCount = 0;
  private keepUntilMs = 0;
  private loopUse: EventLoopUtilization | undefined;
  private wasLoopBusy = false;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly address: DatabaseAddress) {}

  /** Never rejects. The worker and its cache stay for at least `keepMs` afterwards. */
  async run(job: Job, keepMs: number): Promise<Reply> {
    clearTimeout(this.idleTimer);
    const { worker, waiting } = (this.running ??= this.start());
    const id = ++this.jobCount;
    const reply = await new Promise<Reply>((resolve) => {
      waiting.set(id, resolve);
      worker.postMessage([id, { ...job, givesWay: this.isLoopBusy() }]);
    });
    waiting.delete(id);
    this.keepUntilMs = Math.max(this.keepUntilMs, performance.now() + keepMs);
    if (waiting.size === 0 && this.isCurrent(worker)) {
      clearTimeout(this.idleTimer);
      this.idleTimer = setTimeout(() => this.close(), this.keepUntilMs - performance.now()).unref();
    }
    return reply;
  }

  close(): void {
    clearTimeout(this.idleTimer);
    this.running?.worker.postMessage(null);
    this.running = undefined;
  }

  private isCurrent(worker: Worker): boolean {
    return this.running?.worker === worker;
  }

  /** Whether calls have kept the event loop busy since this was last asked. */
  isLoopBusy(): boolean {
    const now = performance.eventLoopUtilization();
    // Counted from the first job, since starting up is busy too.
    const before = (this.loopUse ??= now);
    const { idle, active, utilization } = performance.eventLoopUtilization(now, before);
    if (idle + active > 100) [this.loopUse, this.wasLoopBusy] = [now, utilization > 0.5];
    return this.wasLoopBusy;
  }

  private start(): Running {
    const { kind, location } = this.address;
    const waiting: Running["waiting"] = new Map();
    let failure = "The worker thread stopped.";
    const worker: Worker = new Worker(new URL("./usage.worker.js", import.meta.url), {
      workerData: { kind, location },
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    })
      .on("message", ([id, reply]: [number, Reply]) => waiting.get(id)?.(reply))
      .on("error", (error) => (failure = messageOf(error)))
      .on("exit", () => {
        if (this.isCurrent(worker)) this.running = undefined;
        for (const settle of waiting.values()) settle({ failure });
      });
    return { worker, waiting };
  }
}
