import { Worker } from "node:worker_threads";
import { expect, test, vi } from "vitest";
import { PoolFull, WorkerPool } from "./worker-pool";

const script = `const { parentPort, threadId } = require("node:worker_threads");
parentPort.on("message", (job) => {
  if (job === "exit") process.exit(1);
  if (job === "throw") throw new Error("Broken");
  if (job === "slow") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
  if (job !== "hang") parentPort.postMessage(job.length ?? threadId);
});`;

function poolOf(limits = {}) {
  const started: Worker[] = [];
  const start = () => started[started.push(new Worker(script, { eval: true })) - 1];
  return { started, pool: new WorkerPool(start, { workers: 1, heldBytes: 1e9, jobMs: 60_000, idleMs: 50, ...limits }) };
}

test("workers start when needed, up to their number, and exit when idle", async () => {
  const { pool, started } = poolOf({ workers: 2 });
  expect(started).toEqual([]);
  const threads = await Promise.all([1, 2, 3, 4, 5].map((job) => pool.run(job, [], 1)));
  expect([new Set(threads).size, started.length]).toEqual([2, 2]);
  await vi.waitFor(() => expect(started.map(({ threadId }) => threadId)).toEqual([-1, -1]), 4000);
  expect(threads).not.toContain(await pool.run(1, [], 1));
});

test("a job that meets another waits for its worker, but not for long", async () => {
  const { pool, started } = poolOf({ workers: 2, idleMs: 60_000 });
  await pool.run(1, [], 1);
  await Promise.all([pool.run(1, [], 1), pool.run(2, [], 1)]);
  expect(started).toHaveLength(1);
  const hanging = pool.run("hang", [], 1e7).catch(() => undefined);
  expect([await pool.run("next", [], 1), started.length]).toEqual([4, 2]);
  await Promise.all([hanging, ...started.map((worker) => worker.terminate())]);
});

test("a small job that is late gets no second worker beside it", async () => {
  const { pool, started } = poolOf({ workers: 2 });
  expect(await Promise.all([pool.run("slow", [], 1), pool.run("next", [], 1)])).toEqual([4, 4]);
  expect(started).toHaveLength(1);
});

test("bytes move to the worker with no copy", async () => {
  const bytes = Buffer.alloc(100_000);
  expect([await poolOf().pool.run(bytes, [bytes], bytes.length), bytes.length]).toEqual([100_000, 0]);
});

test.each([
  ["exit", "stopped"],
  ["throw", "Broken"],
])("a worker that dies by %s fails its own job alone", async (job, reason) => {
  const { pool } = poolOf();
  const [dying, next] = [pool.run(job, [], 1), pool.run("next", [], 1)];
  await expect(dying).rejects.toThrow(reason);
  expect(await next).toBe(4);
});

test("a job that takes too long is ended", async () => {
  const { pool, started } = poolOf({ jobMs: 20 });
  await expect(pool.run("hang", [], 1)).rejects.toThrow("took over");
  expect(started[0].threadId).toBe(-1);
});

test("a small job passes a large one that waits, and bytes past the bound are refused", async () => {
  const { pool } = poolOf();
  const done: string[] = [];
  const jobs = Object.entries({ first: 1, large: 9e8, small: 1 }).map(([name, weight]) =>
    pool.run(name, [], weight).then(() => done.push(name)),
  );
  await expect(pool.run("more", [], 2e8)).rejects.toThrow(PoolFull);
  await Promise.all(jobs);
  expect([done, await pool.run("more", [], 2e8)]).toEqual([["first", "small", "large"], 4]);
});
