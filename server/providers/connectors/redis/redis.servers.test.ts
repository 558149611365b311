import { createClient } from "redis";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { connectorScene } from "@/test/support/connected-system";
import { startScene } from "@/test/support/scene";
import { makeCertificate } from "@/test/support/servers/certificate";
import { freePort } from "@/test/support/servers/program";
import { startRedis } from "@/test/support/servers/redis";

const [scene, server, certificate] = await Promise.all([startScene(), startRedis(), makeCertificate()]);
const direct = createClient({ url: server.url, socket: { reconnectStrategy: false } }).on("error", () => undefined);
await direct.connect();
afterAll(() => server.stop());
const { connect, refusalOf } = await connectorScene(scene, "redis");
const redis = await connect({ url: server.url });
const command = (line: string) => direct.sendCommand(line.split(" "));
const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index));

async function readAll(action: string, args: object) {
  const pieces = [];
  let cursor;
  do {
    const { result, truncation } = await redis.answer(action, { ...args, cursor });
    cursor = result.next_cursor;
    expect(truncation !== undefined).toBe(cursor !== undefined);
    pieces.push(result.value ?? result.keys);
  } while (cursor);
  return pieces;
}

test("a key of each type is read", async () => {
  await command("SET greeting hello EX 500");
  await command("HSET user:1 name Ada __proto__ x");
  await command("ZADD scores 1.5 a inf b");
  await command("XADD audit 1-1 a 1 a 2");
  expect(await redis.result("get", { key: "greeting" })).toMatchObject({ type: "string", value: "hello", length: 5 });
  expect(Object.entries((await redis.result("get", { key: "user:1" })).value)).toEqual([
    ["name", "Ada"],
    ["__proto__", "x"],
  ]);
  expect((await redis.result("get", { key: "scores" })).value).toEqual([
    { member: "a", score: 1.5 },
    { member: "b", score: "inf" },
  ]);
  expect((await redis.result("get", { key: "audit" })).value).toEqual([
    {
      id: "1-1",
      fields: [
        ["a", "1"],
        ["a", "2"],
      ],
    },
  ]);
  expect(await redis.result("get", { key: "nothing" })).toEqual({ key: "nothing", exists: false, value: null });
  const described = await redis.result("describe_key", { key: "greeting" });
  expect(described).toMatchObject({
    type: "string",
    ttl_seconds: expect.any(Number),
    memory_bytes: expect.any(Number),
  });
});

test("a long value comes in pieces that add up to it", async () => {
  const items = numbers(700);
  await direct.rPush("list", items);
  await direct.sAdd("set", items);
  await direct.hSet("hash", Object.fromEntries(items.map((item) => [item, item])));
  await Promise.all(items.map((item) => command(`XADD stream 1-${Number(item) + 1} n ${item}`)));
  expect((await readAll("get", { key: "list", max_rows: 130 })).flat()).toEqual(items);
  // A scan may repeat an item.
  expect(new Set((await readAll("get", { key: "set", max_rows: 130 })).flat())).toEqual(new Set(items));
  expect(Object.keys(Object.assign({}, ...(await readAll("get", { key: "hash", max_rows: 130 }))))).toEqual(items);
  expect((await readAll("get", { key: "stream", max_rows: 130 })).flat().map(({ fields }) => fields.n)).toEqual(
    items.toReversed(),
  );
  expect(await readAll("get", { key: "list", max_rows: 700 })).toHaveLength(1);

  await direct.set("long", "€".repeat(400_000));
  expect((await readAll("get", { key: "long" })).map((piece) => piece.length)).toEqual([349_525, 50_475]);
  expect(await redis.error("get", { key: "list", cursor: "x" })).toMatchObject({ code: "INVALID_ARGUMENTS" });
});

test("large items are fetched a few at a time", async () => {
  const bytesSent = async () => Number(/total_net_output_bytes:(\d+)/.exec(await direct.info("stats"))?.[1]);
  await direct.rPush(
    "payloads",
    numbers(100).map((item) => item.padEnd(400_000)),
  );
  const before = await bytesSent();
  expect((await redis.result("get", { key: "payloads", max_rows: 1 })).value).toHaveLength(1);
  expect((await bytesSent()) - before).toBeLessThan(9_000_000);
  await direct.del("payloads");
});

test("keys are scanned in pages, and never with KEYS", async () => {
  const names = numbers(2500).map((item) => `job:${item}`);
  await direct.mSet(names.map((name): [string, string] => [name, "1"]));
  const pages = await readAll("scan_keys", { pattern: "job:*", max_rows: 700 });
  expect(pages[0]).toHaveLength(700);
  expect(new Set(pages.flat())).toEqual(new Set(names));
  expect((await redis.result("scan_keys", { type: "zset" })).keys).toEqual(["scores"]);
  expect((await redis.result("info", { section: "commandstats" })).commandstats).not.toHaveProperty("cmdstat_keys");
});

test("the server's state is shown", async () => {
  await command("CONFIG SET slowlog-log-slower-than 0");
  await command("ECHO slow");
  await command("ECHO slower");
  await command("CONFIG SET slowlog-log-slower-than -1");
  const slow = await redis.answer("slow_log", { max_rows: 1 });
  expect(slow).toMatchObject({ result: { entries: [{ command: ["ECHO", "slower"] }] }, truncation: expect.anything() });
  expect(await redis.result("info")).toMatchObject({
    server: { tcp_port: server.port },
    keyspace: { db0: { expires: 1 } },
  });
  expect(await redis.error("info", { section: "memroy" })).toMatchObject({ code: "INVALID_ARGUMENTS" });
  expect((await redis.result("list_clients")).clients).toContainEqual(expect.objectContaining({ cmd: "client|list" }));
  expect(await redis.result("test_connection")).toMatchObject({ ok: true, version: expect.stringMatching(/^8\./) });
});

test("a write waits for confirmation, and bytes survive it", async () => {
  await redis.run("set", { key: "unconfirmed", value: "1" });
  expect(await direct.exists("unconfirmed")).toBe(0);

  const [key, value] = [{ base64: "/wA=" }, { base64: "gA0K/w==" }];
  expect(await redis.write("set", { key, value, ttl_seconds: 100 })).toEqual({ key, written: true });
  expect(await redis.write("set", { key, value: "other", only_if: "missing" })).toEqual({ key, written: false });
  expect(await redis.write("expire", { key, ttl_seconds: null })).toEqual({ key, changed: true });
  expect(await redis.result("get", { key })).toMatchObject({ value, ttl_seconds: null });
  await redis.write("expire", { key, ttl_seconds: 900 });
  expect(await direct.ttl(Buffer.from(key.base64, "base64"))).toBeGreaterThan(100);
  expect(await redis.write("delete", { key })).toEqual({ key, deleted: true });

  expect((await redis.error("set", { key: "count", value: 5 })).message).toContain("must be a string");
  await redis.write("set", { key: " a\r\nDEL list", value: " 1 " });
  expect(await direct.get(" a\r\nDEL list")).toBe(" 1 ");
  expect(await redis.error("delete", { key: { base64: btoa("list") } })).toMatchObject({ code: "INVALID_ARGUMENTS" });
});

test("a server with no password is connected from its bare address, and an admin's write is confirmed too", async () => {
  const open = await startRedis("");
  onTestFinished(() => open.stop());
  const url = `redis://127.0.0.1:${open.port}`;
  await scene.created("POST /services", { name: "cache", kind: "redis", url, allow_private_network: true });
  const call = async (action: string, args: object) =>
    (await scene.admin(`POST /tools/call/cache_${action}`, { arguments: args })).body;
  expect(await call("set", { key: "a", value: "1" })).toMatchObject({ status: "confirmation_required" });
  expect((await call("get", { key: "a" })).result).toMatchObject({ exists: false });
});

test("accounts, databases and TLS come from the address", async () => {
  const place = `127.0.0.1:${server.port}`;
  expect(await refusalOf({ url: `redis://${place}` })).toMatchObject({ code: "AUTH_REQUIRED" });
  expect(await refusalOf({ url: `redis://:not-the-password@${place}` })).toMatchObject({ code: "AUTH_EXPIRED" });
  expect(await refusalOf({ url: `${server.url}?path=x` })).toMatchObject({ code: "INVALID_ARGUMENTS" });
  expect((await refusalOf({ url: `${server.url}/99` })).message).toContain("out of range");
  expect(
    await refusalOf({ url: scene.url.replace("http", "redis").replace("//", "//:not-the-password@") }),
  ).toMatchObject({ code: "UPSTREAM_ERROR" });
  for (const url of [server.url, server.url.replace("127.0.0.1", "localhost")])
    expect(await refusalOf({ url, allow_private_network: false })).toMatchObject({ code: "ADDRESS_NOT_ALLOWED" });

  await command("ACL SETUSER reader on >readers-own-password ~user:* +@read +@connection");
  const auth = { type: "basic", username: "reader", password: "readers-own-password" };
  const reader = await connect({ url: `redis://${place}/1`, auth });
  expect(await reader.result("get", { key: "user:1" })).toMatchObject({ exists: false });
  expect(await reader.error("get", { key: "list" })).toMatchObject({
    fault: "caller",
    details: { upstream_code: "NOPERM" },
  });

  const port = await freePort();
  const files = `tls-cert-file ${certificate.certFile} tls-key-file ${certificate.keyFile}`;
  await command(`CONFIG SET ${files} tls-auth-clients no tls-port ${port}`);
  const url = `rediss://:${server.password}@localhost:${port}`;
  expect((await refusalOf({ url })).message).toContain("ca_certificate");
  const secure = await connect({ url, ca_certificate: certificate.cert });
  expect((await secure.result("get", { key: "greeting" })).value).toBe("hello");
});

test("a stalled or dead server fails the call, no write is left waiting, and the next call recovers", async () => {
  const writer = await connect({ url: server.url, access_policy: { writes: "allowed" } });
  // Connected beforehand, so that the write leaves within its short time.
  await writer.result("get", { key: "greeting" });
  await command("CLIENT PAUSE 60000 WRITE");
  const stalled = await writer.error("set", { key: "late", value: "1", timeout_seconds: 2 });
  expect(stalled).toMatchObject({ code: "UPSTREAM_TIMEOUT", details: { sent: true } });
  expect((await writer.result("get", { key: "greeting" })).value).toBe("hello");

  await server.kill();
  await writer.run("get", { key: "greeting" });
  expect(await writer.error("set", { key: "lost", value: "1" })).toMatchObject({
    retryable: true,
    details: { sent: false },
  });
  await server.start();
  expect(await redis.result("get", { key: "lost" })).toMatchObject({ exists: false });
});

test("no tool is left uncalled", async () => expect(await redis.uncalledTools()).toEqual([]));
