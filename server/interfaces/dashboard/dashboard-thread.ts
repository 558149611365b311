import { once } from "node:events";
import { Agent, request as httpRequest, type IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import { MessageChannel, Worker } from "node:worker_threads";
import { createBirpc } from "birpc";
import { newToken } from "@/server/platform/crypto/tokens";
import { logger } from "@/server/platform/logger";
import type { DashboardWorkerData } from "./dashboard.worker";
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
    resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 512 },
  });
  worker.on("error", (error) => logger.error({ err: error }, "The dashboard failed")).on("exit", onExit);
  const [port] = (await once(worker, "message")) as [number];

  const agent = new Agent({ keepAlive: true });
  return async (request, response) => {
    const headers = { ...request.headers, [pass.header]: pass.value };
    const onward = httpRequest({ host: "127.0.0.1", port, agent, method: request.method, path: request.url, headers });
    const [reply] = (await once(request.pipe(onward), "response")) as [IncomingMessage];
    // A browser that has moved on is no fault.
    await pipeline(reply, response.writeHead(reply.statusCode ?? 500, reply.headers)).catch(() => undefined);
  };
}
