import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { WebSocket } from "ws";
import { linkPath, protocolVersion, versionHeader } from "@/server/core/networks/protocol";
import { maxFrameBytes } from "@/server/core/networks/wire";
import { memberOf } from "@/server/platform/json";
import { destinationOf, processProxySettings, proxyFor } from "@/server/platform/outbound/proxy-settings";
import { connectThrough } from "@/server/platform/outbound/tunnel";
import { version } from "@/server/platform/version";
import { readPayload } from "@/server/providers/payload";

const handshakeTimeout = 10_000;

/** The gateway itself has said no, and would again. */
export class Refusal extends Error {}

async function failureOf(response: IncomingMessage): Promise<Error> {
  const { statusCode } = response;
  const isJson = response.headers["content-type"]?.includes("json");
  const said = isJson && memberOf(memberOf(readPayload(await text(response)), "error"), "message");
  if (typeof said === "string") return statusCode === 401 || statusCode === 409 ? new Refusal(said) : new Error(said);
  return new Error(
    `It answered HTTP ${statusCode}. Check the address, and that any proxy before it passes WebSockets on.`,
  );
}

/** `onOpen` runs before any message can arrive. */
export async function dialGateway<T>(gateway: URL, token: string, onOpen: (socket: WebSocket) => T): Promise<T> {
  const headers = { authorization: `Bearer ${token}`, [versionHeader]: `${protocolVersion} ${version}` };
  const options = { headers, handshakeTimeout, maxPayload: maxFrameBytes, perMessageDeflate: false, isOwnLink: true };
  const destination = destinationOf(gateway);
  const proxy = proxyFor(processProxySettings(), destination);
  const tunnel = proxy && (await connectThrough(proxy, destination));
  const route = tunnel && { createConnection: () => tunnel };
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(new URL(linkPath, gateway.origin.replace(/^http/, "ws")), { ...options, ...route });
    socket.on("error", reject).once("open", () => resolve(onOpen(socket)));
    socket.once("unexpected-response", (_request, response) => {
      void failureOf(response)
        .then(reject, reject)
        .finally(() => socket.terminate());
    });
  });
}
