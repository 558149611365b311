import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parentPort, workerData, type MessagePort } from "node:worker_threads";
import { createBirpc } from "birpc";
import { isSameSecret } from "@/server/platform/crypto/tokens";
import { startNext, type GatewayCalls, type GatewaySettings } from "./start-next";

export interface DashboardWorkerData {
  settings: GatewaySettings;
  /** The names of the calls that `link` answers. */
  callNames: (keyof GatewayCalls)[];
  link: MessagePort;
  /** Other programs on the machine can reach a loopback port, so the gateway proves itself with this header. */
  pass: { header: string; value: string };
}

const { settings, callNames, link, pass } = workerData as DashboardWorkerData;
const remote = createBirpc<GatewayCalls>(
  {},
  { post: (data) => link.postMessage(data), on: (take) => link.on("message", take) },
);
const calls = Object.fromEntries(callNames.map((name) => [name, remote[name]])) as unknown as GatewayCalls;
const servePage = await startNext({ ...settings, ...calls }, false);

const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
  if (isSameSecret(String(request.headers[pass.header]), pass.value)) void servePage(request, response);
  else response.writeHead(403).end();
});
await once(server.listen(0, "127.0.0.1"), "listening");
parentPort?.postMessage((server.address() as AddressInfo).port);
