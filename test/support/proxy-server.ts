import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect, type AddressInfo, type Server, type Socket } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { afterAll } from "vitest";
import type { Certificate } from "./servers/certificate";

export const withoutDns = { NODE_OPTIONS: `--import ${new URL("no-dns.js", import.meta.url).href}` };

async function listen(server: Server): Promise<number> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket));
  afterAll(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

function join(client: Socket, port: number): void {
  const server = connect(port, "127.0.0.1");
  for (const socket of [client, server])
    socket.on("error", () => undefined).on("close", () => [client, server].forEach((one) => one.destroy()));
  client.pipe(server).pipe(client);
}

/** Answers a port that serves a local one over TLS. */
export const startTlsFront = ({ key, cert }: Certificate, port: number) =>
  listen(createTlsServer({ key, cert }, (client) => join(client, port)));

/** A proxy that wants a password, and knows only its `routes`: from `host:port` to a port on loopback. */
export async function startProxy(routes: Record<string, number>, certificate?: Certificate) {
  const password = "p@ss/word";
  const asked: string[] = [];
  const server = certificate ? createSecureServer({ key: certificate.key, cert: certificate.cert }) : createServer();
  server.on("connect", ({ url = "", headers }, client: Socket) => {
    asked.push(url);
    const port = routes[url];
    const isKnown = headers["proxy-authorization"] === `Basic ${btoa(`me:${password}`)}`;
    if (!isKnown || !port) return void client.end(`HTTP/1.1 ${isKnown ? 403 : 407} No\r\n\r\n`);
    client.write("HTTP/1.1 200 Connected\r\n\r\n");
    join(client, port);
  });
  const host = `127.0.0.1:${await listen(server)}`;
  return { asked, host, url: `${certificate ? "https" : "http"}://me:${encodeURIComponent(password)}@${host}` };
}
