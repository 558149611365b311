import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { isIP, type Socket } from "node:net";
import { messageOf } from "../errors";
import { destinationOf, type Destination, type Proxy } from "./proxy-settings";

const connectTimeoutMs = 10_000;

const serverNameOf = (host: string) => (isIP(host) ? "" : host);

function refusalOf({ variable, url }: Proxy, place: string, status: number | undefined): Error {
  const problem =
    status === 407
      ? `wants other credentials (HTTP 407). Give its user and password in ${variable}`
      : `answered HTTP ${status} to CONNECT ${place}. Have it allow that, or list the host in NO_PROXY`;
  return new Error(`the proxy ${url.host} ${problem}`);
}

async function openTunnel(proxy: Proxy, place: string, signal: AbortSignal): Promise<Socket> {
  const { host, port, isSecure } = destinationOf(proxy.url);
  const headers = { host: place, ...(proxy.authorization && { "proxy-authorization": proxy.authorization }) };
  // The process's own settings name the proxy, so a data-plane agent's allow list need not.
  const link = { host, port, servername: serverNameOf(host), agent: false, isOwnLink: true };
  const { request } = process.getBuiltinModule(isSecure ? "node:https" : "node:http");
  const asking = request({ ...link, method: "CONNECT", path: place, headers }).on("error", () => undefined);
  const [{ statusCode = 0 }, socket, early] = (await once(asking.end(), "connect", { signal }).catch(
    (error: unknown) => {
      asking.destroy();
      const cause = signal.aborted ? "no answer in time" : messageOf(error);
      throw new Error(`the proxy ${proxy.url.host} of ${proxy.variable} failed (${cause})`);
    },
  )) as [IncomingMessage, Socket, Buffer];
  if (statusCode < 200 || statusCode > 299 || early.length > 0) {
    socket.destroy();
    throw refusalOf(proxy, place, statusCode);
  }
  return socket.setNoDelay().setKeepAlive(true, 60_000);
}

/**
 * A socket to the destination through the proxy, with its TLS handshake done. The proxy is asked for `askFor`, while
 * the certificate must fit the destination's own name.
 */
export async function connectThrough(
  proxy: Proxy,
  { host, port, isSecure }: Destination,
  { askFor = host, ca }: { askFor?: string; ca?: string } = {},
): Promise<Socket> {
  const signal = AbortSignal.timeout(connectTimeoutMs);
  const socket = await openTunnel(proxy, `${isIP(askFor) === 6 ? `[${askFor}]` : askFor}:${port}`, signal);
  if (!isSecure) return socket;
  const secure = process.getBuiltinModule("node:tls").connect({ socket, host, servername: serverNameOf(host), ca });
  try {
    await once(secure, "secureConnect", { signal });
    return secure;
  } catch (error) {
    secure.destroy();
    throw signal.aborted ? new Error(`no TLS handshake came through the proxy ${proxy.url.host} in time`) : error;
  }
}
