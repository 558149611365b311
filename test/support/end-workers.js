// Loaded into a gateway with --import. SIGUSR2 ends each of its worker threads, as running out of memory would.
import { isMainThread } from "node:worker_threads";

if (isMainThread) {
  const workers = new Set();
  process.on("worker", (worker) => workers.add(worker.on("exit", () => workers.delete(worker))));
  process.on("SIGUSR2", async () => {
    const ended = await Promise.all([...workers].map((worker) => worker.terminate()));
    console.log(`Ended ${ended.length} workers`);
  });
}
