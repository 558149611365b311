import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { connectorScene, siteOf } from "@/test/support/connected-system";
import { startScene } from "@/test/support/scene";
import { makeCertificate } from "@/test/support/servers/certificate";
import { startKafka, startKafkaFront } from "@/test/support/servers/kafka";
import { freePort } from "@/test/support/servers/program";
import { connector } from "./kafka";

const firstMs = Date.parse("2026-05-01T12:00:00Z");
const setup = `
orders = producer()
for n in range(200):
    orders.produce("orders", value=str(n), partition=n % 2, timestamp=${firstMs} + n * 1000)
    if n % 20 == 19: orders.flush()
orders.produce("large", value="€" * 100000)
orders.flush()
keyed = producer(partitioner="murmur2")
for key in ["a", "customer-17", "Zoë", "0123456789abcdef"]: keyed.produce("keyed", key=key, value="by librdkafka")
keyed.flush()
for codec in ["gzip", "snappy", "lz4"]:
    packed = producer(**{"compression.type": codec})
    packed.produce("packed", value=codec * 500, partition=0)
    packed.flush()
consumer("billing").commit(offsets=[TopicPartition("orders", 0, 40), TopicPartition("orders", 1, 90)], asynchronous=False)
`;
const [scene, server, certificate] = await Promise.all([startScene(), startKafka(setup), makeCertificate()]);
const login = { username: "reader", password: "readers-own-password" };
const front = await startKafkaFront(server.ports, certificate, login);
afterAll(() => Promise.all([server.stop(), front.stop()]));
const { connect, refusalOf } = await connectorScene(scene, "kafka");
const kafka = await connect({ url: server.url });
const secure = { url: `kafkas://localhost:${front.port}`, ca_certificate: certificate.cert };
const fronted = await connect({ ...secure, auth: { type: "basic", ...login } });
const valuesOf = async (args: object) =>
  (await kafka.result("peek_messages", args)).messages.map(({ value }: { value: string }) => value);

test("topics and brokers are listed and described", async () => {
  expect((await kafka.result("list_topics", { search: "ORD" })).topics).toEqual([
    { name: "orders", partitions: 4, replication_factor: 2 },
  ]);
  expect((await kafka.answer("list_topics", { max_rows: 1 })).truncation.reason).toBe("row_cap");
  expect((await kafka.result("describe_topic", { topic: "orders" })).partitions).toMatchObject(
    [100, 100, 0, 0].map((end_offset, partition) => ({ partition, first_offset: 0, end_offset })),
  );
  expect((await fronted.result("describe_topic", { topic: "orders" })).settings).toEqual({
    "retention.ms": "604800000",
    "segment.ms": "60000",
  });
  expect((await kafka.result("list_brokers")).brokers).toHaveLength(2);
  expect(await kafka.result("test_connection")).toMatchObject({ ok: true, warnings: [] });
});

test("a group's lag is worked out", async () => {
  expect((await fronted.result("list_consumer_groups")).groups).toMatchObject([
    { group: "billing" },
    { group: "mailer" },
  ]);
  const args = { group: "billing", topic: "orders" };
  const lagging = await kafka.result("describe_consumer_group", args);
  expect(lagging.total_lag).toBe(70);
  expect(lagging.partitions.slice(0, 2)).toMatchObject([
    { partition: 0, lag: 60, committed_offset: 40 },
    { partition: 1, lag: 10 },
  ]);
  expect(await kafka.result("describe_consumer_group", { group: "billing" })).toMatchObject({ total_lag: 70 });
  const described = await fronted.result("describe_consumer_group", args);
  expect(described).toMatchObject({ state: "Stable", members: [{ client_id: "billing-1" }] });
  expect(described.partitions[0].consumer).toBe("billing-1");
  expect(await kafka.error("describe_consumer_group", { group: "nobody" })).toMatchObject({ fault: "caller" });
});

test("messages are read from either end or from an offset, and no group is touched", async () => {
  expect(await valuesOf({ topic: "orders", max_rows: 3 })).toEqual(["199", "198", "197"]);
  expect(await valuesOf({ topic: "orders", max_rows: 3, from: "earliest" })).toEqual(["0", "1", "2"]);
  expect(await valuesOf({ topic: "orders", partition: 1, offset: 98 })).toEqual(["197", "199"]);
  const since = await fronted.result("peek_messages", { topic: "orders", since: "2026-05-01T12:00:45Z", max_rows: 2 });
  expect(since.messages).toMatchObject([
    { offset: 45, partition: 0 },
    { offset: 45, partition: 1 },
  ]);
  expect((await kafka.answer("peek_messages", { topic: "orders" })).truncation.reason).toBe("row_cap");
  expect((await fronted.answer("peek_messages", { topic: "orders", max_rows: 200 })).truncation).toBeUndefined();
  expect(await valuesOf({ topic: "packed", from: "earliest" })).toEqual(
    ["gzip", "snappy", "lz4"].map((codec) => codec.repeat(500)),
  );
  expect(await kafka.error("peek_messages", { topic: "orders", partition: 1, offset: 101 })).toMatchObject({
    fault: "caller",
  });

  const [cut] = (await kafka.result("peek_messages", { topic: "large", max_rows: 500 })).messages;
  expect(cut).toMatchObject({ value: expect.stringMatching(/^€+$/), value_cut_from_bytes: 300_000 });
  expect(await valuesOf({ topic: "large", max_rows: 1 })).toEqual(["€".repeat(100_000)]);
  const [offsetCommit, joinGroup] = [8, 11];
  expect([...front.requestKeys].filter((key) => key === offsetCommit || key === joinGroup)).toEqual([]);
});

test("a message is produced once, byte for byte, to the partition that other producers choose", async () => {
  for (const { key, partition } of (await kafka.result("peek_messages", { topic: "keyed" })).messages)
    expect(await kafka.write("produce_message", { topic: "keyed", key, value: null })).toMatchObject({ partition });
  expect((await valuesOf({ topic: "keyed" })).filter((value: unknown) => value === null)).toHaveLength(4);

  const message = { key: { base64: "/wA=" }, value: { base64: "gA0K/w==" }, headers: { trace: "t-1" } };
  expect(await kafka.write("produce_message", { topic: "orders", partition: 3, ...message })).toEqual({
    topic: "orders",
    partition: 3,
    offset: 0,
  });
  expect((await kafka.result("peek_messages", { topic: "orders", partition: 3 })).messages).toMatchObject([message]);

  const empty = { key: "", value: "", headers: { trace: "" } };
  await kafka.write("produce_message", { topic: "orders", partition: 2, ...empty });
  expect((await kafka.result("peek_messages", { topic: "orders", partition: 2 })).messages).toMatchObject([empty]);
});

test("no topic is created by naming it", async () => {
  const writer = await connect({ url: server.url, access_policy: { writes: "allowed" } });
  for (const [action, args] of Object.entries({
    describe_topic: {},
    peek_messages: {},
    produce_message: { value: "1" },
  }))
    expect(await writer.error(action, { topic: "typo", ...args })).toMatchObject({
      fault: "caller",
      details: { sent: false },
    });
  expect((await kafka.result("list_topics", { search: "typo" })).topics).toEqual([]);
});

test("a wrong password, mechanism or certificate is told apart", async () => {
  const auth = { type: "basic", ...login };
  expect(await refusalOf({ ...secure, auth: { ...auth, password: "another-password" } })).toMatchObject({
    code: "AUTH_EXPIRED",
  });
  expect((await refusalOf({ ...secure, url: `${secure.url}?mechanism=scram-sha-512`, auth })).message).toContain(
    "mechanism=",
  );
  expect((await refusalOf({ url: secure.url, auth })).message).toContain("ca_certificate");
  expect((await refusalOf(secure)).message).toContain("user name and password");
});

test("the guard is asked about each broker, by its name and by its addresses", async () => {
  const [seed, other] = server.ports;
  const testWith = async (host: string, refuses: (host: string, port: number) => boolean) =>
    connector.test(await connector.open(siteOf(`kafka://${host}:${seed}`, refuses)), deadlineIn(15));
  expect((await testWith("127.0.0.1", (_host, port) => port === other)).warnings).toEqual([
    expect.stringContaining(`:${other}`),
  ]);
  await expect(testWith("localhost", (host) => host !== "localhost")).rejects.toMatchObject({
    code: "ADDRESS_NOT_ALLOWED",
  });
  const url = `kafka://localhost:${seed}`;
  expect(await refusalOf({ url, allow_private_network: false })).toMatchObject({ code: "ADDRESS_NOT_ALLOWED" });
});

test.for<[string, (socket: Socket) => unknown, string]>([
  ["says nothing", () => undefined, "UPSTREAM_TIMEOUT"],
  ["answers with too few bytes", (socket) => socket.write(Buffer.from([0, 0, 0, 1, 0])), "UPSTREAM_ERROR"],
])("a server that %s fails the call alone", async ([, serve, code]) => {
  const odd = createServer((socket) => socket.on("error", () => undefined).once("data", () => serve(socket)));
  await once(odd.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void odd.close());
  const settings = await connector.open(
    siteOf(`kafka://127.0.0.1:${(odd.address() as AddressInfo).port}`, () => false),
  );
  await expect(connector.test(settings, deadlineIn(code === "UPSTREAM_TIMEOUT" ? 0.3 : 15))).rejects.toMatchObject({
    code,
  });
});

test("a dead broker in the address is passed over, and a dead cluster fails at once", async () => {
  const partly = await connect({
    url: server.url.replace("//", `//127.0.0.1:${await freePort()},`),
    access_policy: { writes: "allowed" },
  });
  await server.kill();
  expect(await partly.error("produce_message", { topic: "orders", value: "1" })).toMatchObject({
    code: "UPSTREAM_ERROR",
    retryable: true,
    details: { sent: false },
  });
});

test("no tool is left uncalled", async () => expect(await kafka.uncalledTools()).toEqual([]));
