import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface SeenRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  bytes: Buffer;
}

export interface LocalServer {
  origin: string;
  port: number;
  requests: SeenRequest[];
  http: Server;
  stop(): Promise<void>;
}

type Handler = (seen: SeenRequest, response: ServerResponse, request: IncomingMessage) => unknown;

/** A server on loopback that remembers what it was sent. */
export async function startLocalServer(handle: Handler, port = 0): Promise<LocalServer> {
  const requests: SeenRequest[] = [];
  const server = createServer(async (request, response) => {
    const { method = "", url = "", headers } = request;
    const bytes = await buffer(request).catch(() => Buffer.alloc(0));
    const seen = { method, url, headers, bytes, body: bytes.toString() };
    requests.push(seen);
    await handle(seen, response, request);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = server.address() as AddressInfo;
  return {
    origin: `http://127.0.0.1:${address.port}`,
    port: address.port,
    requests,
    http: server,
    async stop() {
      server.close().closeAllConnections();
      if (server.listening) await once(server, "close");
    },
  };
}
