import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { startLocalServer } from "@/test/support/local-server";
import { Cancellation } from "./cancellation";
import { deadlineIn } from "./exchange";
import { OutboundClient } from "./outbound-client";

// Only our own loopback servers are ever dialled.

async function serve(handle = (_seen, response) => response.end()) {
  const server = await startLocalServer(handle);
  onTestFinished(() => server.stop());
  return server;
}

function converse(origin, scope = {}, conversation = {}) {
  const client = new OutboundClient({ origin, allowPrivateNetwork: true, ...scope });
  const asked = { secretHeaders: { authorization: "Bearer secret" }, messages: ["Hello"], read: () => true };
  return client.converse({ url: new URL(origin), deadline: deadlineIn(5), ...asked, ...conversation });
}

test.each([
  ["without the mark", { allowPrivateNetwork: false }],
  ["with another origin's mark", { origin: "https://api.example" }],
])("a private address is refused %s", async (_name, scope) => {
  const server = await serve();
  await expect(converse(server.origin, scope)).rejects.toMatchObject({ code: "ADDRESS_NOT_ALLOWED" });
  expect(server.requests).toEqual([]);
});

test("a redirect is the answer, and is not followed", async () => {
  const server = await serve((_seen, response) => response.writeHead(307, { location: "/moved" }).end("Moved"));
  expect(await converse(server.origin)).toMatchObject({ status: 307, body: Buffer.from("Moved") });
  expect(server.requests).toHaveLength(1);
});

test("a server that is down was sent nothing", async () => {
  const server = await serve();
  await server.stop();
  await expect(converse(server.origin)).rejects.toMatchObject({ code: "UPSTREAM_ERROR", details: { sent: false } });
});

test("cancelling during the handshake closes the connection", async () => {
  const server = await serve();
  const signal = new Cancellation();
  const talking = converse(server.origin, {}, { deadline: deadlineIn(5, signal) });
  const [, wire] = await once(server.http, "upgrade");
  signal.abort();
  await expect(talking).rejects.toMatchObject({ code: "CANCELLED", details: { sent: false } });
  await once(wire.resume(), "end");
  wire.destroy();
});

test("cancelling after the question was sent says so, and closes the socket", async () => {
  const server = await serve();
  const signal = new Cancellation();
  const talking = converse(server.origin, {}, { deadline: deadlineIn(5, signal) });
  const [socket] = await once(new WebSocketServer({ server: server.http }), "connection");
  await once(socket, "message");
  const closed = once(socket, "close");
  signal.abort();
  await expect(talking).rejects.toMatchObject({ code: "CANCELLED", details: { sent: true } });
  await closed;
});
