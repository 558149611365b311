import { EventEmitter, once } from "node:events";
import type { Worker } from "node:worker_threads";
import { Semaphore } from "async-mutex";
import { handOver } from "./bytes";

export interface PoolLimits {
  workers: number;
  /** Of the jobs that wait or run. */
  heldBytes: number;
  jobMs: number;
  /** A worker with nothing to do for this long exits, which gives its memory back. */
  idleMs: number;
}

export class PoolFull extends Error {}

// About a worker's pace. A job queues as if it had come when it could be done, so small ones pass and none starves.
const bytesPerMs = 20_000;
// Two jobs that meet by chance aren't worth another thread, which takes about this long to start, and 20 MB.
const waitForBusyMs = 250;
// Work that is known to take less is only late for want of a core, which another thread would lack too.
const waitForStarvedMs = 2000;
// While one worker rests, a second is spare.
const spareIdleMs = 3000;

/** Threads that are started when needed. Each takes one job at a time, and answers it with one message. */
export class WorkerPool<Job, Reply> {
  private readonly turns: Semaphore;
  private readonly idle: { worker: Worker; timer: NodeJS.Timeout }[] = [];
  private readonly events = new EventEmitter().setMaxListeners(0);
  private heldBytes = 0;
  private jobCount = 0;
  private busyCount = 0;

  constructor(
    private readonly start: () => Worker,
    private readonly limits: PoolLimits,
  ) {
    this.turns = new Semaphore(limits.workers);
  }

  /** `weight` is the job's size in bytes. Large `bytes` move to the worker, and can't be read here afterwards. */
  async run(job: Job, bytes: Uint8Array[], weight: number): Promise<Reply> {
    if (this.heldBytes + weight > this.limits.heldBytes) throw new PoolFull();
    this.heldBytes += weight;
    this.jobCount++;
    try {
      const priority = -(performance.now() + weight / bytesPerMs);
      return await this.turns.runExclusive(() => this.runNow(job, bytes), 1, priority);
    } finally {
      this.heldBytes -= weight;
      this.jobCount--;
    }
  }

  private async runNow(job: Job, bytes: Uint8Array[]): Promise<Reply> {
    if (this.idle.length === 0 && this.busyCount === 1 && this.jobCount === 2) {
      const isLight = this.heldBytes > 0 && this.heldBytes < waitForBusyMs * bytesPerMs;
      const signal = AbortSignal.timeout(isLight ? waitForStarvedMs : waitForBusyMs);
      await once(this.events, "done", { signal }).catch(() => undefined);
    }
    const worker = this.take();
    this.busyCount++;
    const ending = new AbortController();
    const end = (why: string) => ending.abort(new Error(`The worker thread ${why}.`));
    const onExit = () => end("stopped");
    const timer = setTimeout(end, this.limits.jobMs, `took over ${this.limits.jobMs / 1000} seconds`);
    try {
      worker.once("exit", onExit).postMessage(job, bytes.flatMap(handOver));
      const [reply] = (await once(worker, "message", { signal: ending.signal })) as [Reply];
      this.rest(worker);
      return reply;
    } catch (error) {
      const cause = error instanceof Error && error.name === "AbortError" ? error.cause : error;
      await worker.terminate();
      throw cause;
    } finally {
      clearTimeout(timer);
      worker.off("exit", onExit);
      this.busyCount--;
      this.events.emit("done");
    }
  }

  /** The one that worked last, so that the others can go. */
  private take(): Worker {
    const resting = this.idle.pop();
    clearTimeout(resting?.timer);
    if (resting) return resting.worker;
    const worker = this.start();
    // A job's own listener reports an error. One with no job only ends the worker.
    worker.on("error", () => undefined).on("exit", () => this.forget(worker));
    return worker;
  }

  private rest(worker: Worker): void {
    const spare = this.idle.at(-1);
    clearTimeout(spare?.timer);
    if (spare) spare.timer = this.retireIn(Math.min(spareIdleMs, this.limits.idleMs), spare.worker);
    worker.unref();
    this.idle.push({ worker, timer: this.retireIn(this.limits.idleMs, worker) });
  }

  private retireIn(ms: number, worker: Worker): NodeJS.Timeout {
    return setTimeout(() => {
      this.forget(worker);
      void worker.terminate();
    }, ms).unref();
  }

  private forget(worker: Worker): void {
    const index = this.idle.findIndex((resting) => resting.worker === worker);
    if (index >= 0) clearTimeout(this.idle.splice(index, 1)[0]?.timer);
  }
}
