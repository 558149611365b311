import { once } from "node:events";
import { MessageChannel, Worker } from "node:worker_threads";
import { createBirpc } from "birpc";
import { newToken } from "@/server/platform/crypto/tokens";
import { logger } from "@/server/platform/logger";
import type { DashboardWorkerData } from "./dashboard.worker";
import { pageProxy } from "./page-proxy";
import type { GatewayCalls, GatewaySettings, PageHandler } from "./start-next";

/**
 * Runs Next.js in a thread of its own. In the gateway's thread its rendering would stall calls, and the async hooks
 * and patched globals that it installs would slow every one of them.
 */
export async function startDashboardThread(
  settings: GatewaySettings,
  calls: GatewayCalls,
  onExit: () => void,
): Promise<PageHandler> {
  const { port1, port2: link } = new MessageChannel();
  createBirpc(calls, { post: (data) => port1.postMessage(data), on: (take) => port1.on("message", take) });
  const pass = { header: "x-toolgate-pass", value: newToken("tgd") };
  const callNames = Object.keys(calls) as DashboardWorkerData["callNames"];
  const worker = new Worker(new URL("./dashboard.worker.js", import.meta.url), {
    workerData: { settings, callNames, link, pass } satisfies DashboardWorkerData,
    transferList: [link],
    resourceLimits: { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 512 },
  });
  worker.on("error", (error) => logger.error({ err: error }, "The dashboard failed")).on("exit", onExit);
  const [port] = (await once(worker, "message")) as [number];

  return pageProxy(port, { [pass.header]: pass.value });
}
