import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { classifyAddress } from "./address-guard";
import { deadlineIn } from "./exchange";
import { OutboundClient } from "./outbound-client";

// Only our own loopback servers are ever dialled. Other addresses are judged by the pure function.

const loopback = async () => [{ address: "127.0.0.1", family: 4 }];

async function serve(handle) {
  const server = await startLocalServer(handle);
  onTestFinished(() => server.stop());
  return server;
}

function send(address, { allowPrivateNetwork = true, ...request } = {}) {
  const url = new URL(address);
  const client = new OutboundClient({ origin: url.origin, allowPrivateNetwork, resolver: loopback });
  const secretHeaders = { authorization: "Bearer secret" };
  return client.send({ url, method: "GET", headers: {}, secretHeaders, deadline: deadlineIn(5), ...request });
}

test.each([
  ["public", ["93.184.216.34", "2606:4700::1", "64:ff9b::5db8:d822"]],
  [
    "private",
    ["127.0.0.1", "::1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "fd12::1", "::ffff:10.0.0.1"],
  ],
  [
    "forbidden",
    ["169.254.0.9", "fe80::1", "::ffff:169.254.0.9", "64:ff9b::a9fe:9", "0.0.0.0", "::", "224.0.0.1", "fd00:ec2::254"],
  ],
])("these addresses are %s", (kind, addresses) => {
  expect(addresses.map(classifyAddress)).toEqual(addresses.map(() => kind));
});

test.each(["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "api.example"])(
  "%s is refused without the mark",
  async (host) => {
    const server = await serve((_seen, response) => response.end());
    await expect(send(`http://${host}:${server.port}/`, { allowPrivateNetwork: false })).rejects.toMatchObject({
      code: "ADDRESS_NOT_ALLOWED",
      details: { reason: "private_network" },
    });
    expect(server.requests).toEqual([]);
  },
);

test("a redirect inside the origin keeps the credential", async () => {
  const server = await serve(({ url }, response) =>
    url === "/old" ? response.writeHead(308, { location: "/new" }).end() : response.end("here"),
  );
  const reply = await send(`http://api.example:${server.port}/old`, { method: "POST", body: "data" });
  expect(reply.body.toString()).toBe("here");
  expect(server.requests[1]).toMatchObject({ url: "/new", body: "data", headers: { authorization: "Bearer secret" } });
});

test("the private mark does not follow a redirect to another origin", async () => {
  const other = await serve((_seen, response) => response.end());
  const server = await serve((_seen, response) => response.writeHead(302, { location: other.origin }).end());
  await expect(send(server.origin)).rejects.toMatchObject({ code: "ADDRESS_NOT_ALLOWED" });
  expect(other.requests).toEqual([]);
});

test("the credential does not follow a redirect to another origin", async () => {
  const other = await serve((_seen, response) => response.end());
  const server = await serve((_seen, response) => response.writeHead(302, { location: other.origin }).end());
  const client = new OutboundClient({ origin: server.origin, allowPrivateNetwork: true });
  // No public server is at hand, so the other origin is let through as if it were one.
  client.otherOrigins = client.ownOrigin;
  const secretHeaders = { authorization: "Bearer secret" };
  await client.send({
    url: new URL(server.origin),
    method: "GET",
    headers: {},
    secretHeaders,
    deadline: deadlineIn(5),
  });
  expect([server, other].map(({ requests }) => requests[0].headers.authorization)).toEqual([
    "Bearer secret",
    undefined,
  ]);
});

test("a write is not turned into a read by a redirect, and a loop ends", async () => {
  const server = await serve((_seen, response) => response.writeHead(301, { location: "/again" }).end());
  await expect(send(server.origin, { method: "POST" })).rejects.toThrow("301 redirect");
  expect(server.requests).toHaveLength(1);
  await expect(send(server.origin)).rejects.toThrow("more than 5 times");
});

test("a reply that trickles meets the deadline", async () => {
  const server = await serve((_seen, response) => response.write("a start"));
  await expect(send(server.origin, { deadline: deadlineIn(0.2) })).rejects.toMatchObject({ code: "UPSTREAM_TIMEOUT" });
});

test("a reply past 50 MB is refused, also when it is compressed", async () => {
  const bomb = gzipSync(Buffer.alloc(51 * 1024 * 1024), { level: 1 });
  const server = await serve(({ url }, response) => {
    if (url === "/declared") return response.writeHead(200, { "content-length": 51 * 1024 * 1024 }).write("x");
    response.writeHead(200, { "content-encoding": "gzip" }).end(url === "/bomb" ? bomb : gzipSync("small"));
  });
  await expect(send(`${server.origin}/declared`)).rejects.toMatchObject({ code: "TOO_LARGE" });
  await expect(send(`${server.origin}/bomb`)).rejects.toMatchObject({ code: "TOO_LARGE" });
  expect((await send(server.origin)).body.toString()).toBe("small");
});
