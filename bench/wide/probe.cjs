// Loaded into a gateway by `--require`, to tell what only a process can know of itself: its exact CPU time, and the
// heap of each of its threads. It answers each line on a socket with a line of JSON.
const { createServer } = process.getBuiltinModule("node:net");
const { getHeapStatistics } = process.getBuiltinModule("node:v8");
const { BroadcastChannel, isMainThread, threadId } = process.getBuiltinModule("node:worker_threads");

const reportEveryMs = 2000;
const channel = new BroadcastChannel("heaps");
const heapBytes = () => getHeapStatistics().used_heap_size;

if (isMainThread) {
  /** @type {Map<number, { bytes: number, atMs: number }>} */
  const workers = new Map();
  /** @param {{ data: { threadId: number, bytes: number, atMs: number } }} message */
  const noteWorker = ({ data }) => workers.set(data.threadId, data);
  channel.onmessage = noteWorker;
  const readCpu = () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  };
  const readMemory = () => {
    const alive = [...workers.values()].filter(({ atMs }) => Date.now() - atMs < 2 * reportEveryMs);
    return { rss: process.memoryUsage.rss(), heap: heapBytes(), workerHeaps: alive.map(({ bytes }) => bytes) };
  };
  createServer({ noDelay: true }, (socket) => {
    const answer = (/** @type {Buffer} */ asked) => (String(asked) === "cpu\n" ? readCpu() : readMemory());
    socket.on("data", (asked) => socket.write(`${JSON.stringify(answer(asked))}\n`)).on("error", () => undefined);
  })
    .listen(process.env.BENCH_PROBE_SOCKET)
    .unref();
} else {
  setInterval(() => channel.postMessage({ threadId, bytes: heapBytes(), atMs: Date.now() }), reportEveryMs).unref();
}
channel.unref();
