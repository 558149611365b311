import { Binary, Decimal128, Long, ObjectId, Timestamp } from "mongodb";
import { afterAll, expect, test } from "vitest";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { connectorScene, siteOf } from "@/test/support/connected-system";
import { startScene } from "@/test/support/scene";
import { makeCertificate } from "@/test/support/servers/certificate";
import { startMongodb } from "@/test/support/servers/mongodb";
import { connector } from "./mongodb";

const certificate = await makeCertificate();
const [scene, server] = await Promise.all([startScene(), startMongodb(certificate)]);
afterAll(() => server.stop());

const db = server.root.db("shop");
const [ssn, card] = ["masked-ssn", "masked-card"];
const id = "65f1a2b3c4d5e6f708192a3b";
await db.collection("users").insertMany([
  { n: 1, name: "Ada", ssn, cards: [{ brand: "visa", number: card }] },
  { n: 2, name: "Bo", ssn: "other", cards: [[{ brand: "amex", number: card }]] },
]);
await db
  .collection("users")
  .createIndexes([
    { key: { n: 1, ssn: 1 }, partialFilterExpression: { ssn } },
    { key: { ssn: "text" } },
    { key: { name: 1 } },
  ]);
await db.collection("orders").insertMany(Array.from({ length: 3000 }, (_, n) => ({ n, user: (n % 2) + 1, total: n })));
await db.collection("salaries").insertOne({ user: 1, amount: 1 });
await db.collection("exact").insertOne({
  _id: new ObjectId(id),
  ...{ big: Long.fromString("9007199254740993"), small: Long.fromNumber(5), price: Decimal128.fromString("0.10") },
  ...{
    at: new Date("2026-05-01T12:00:00.123Z"),
    bytes: new Binary(Buffer.from([255, 0])),
    nan: NaN,
    clock: new Timestamp({ t: 1, i: 2 }),
  },
});
await db.collection("spans").insertOne({ tags: { "user.email": { work: "a@example.com" }, region: "eu" } });
await db.createCollection("readings", { timeseries: { timeField: "at" } });
await db.collection("readings").insertOne({ at: new Date(0), ssn });
await db.createCollection("buckets", { viewOn: "orders", pipeline: [{ $unionWith: "system.buckets.readings" }] });
await db.createCollection("renamed", { viewOn: "users", pipeline: [{ $project: { x: "$ssn" } }] });
await db.createCollection("indirect", { viewOn: "orders", pipeline: [{ $unionWith: "renamed" }] });
await db.createCollection("first_orders", { viewOn: "orders", pipeline: [{ $match: { n: { $lt: 2 } } }] });

const { agent, connect, refusalOf } = await connectorScene(scene, "mongodb");
const url = server.urlOf("shop");
const mongodb = await connect({ url });
const tables = ["users", "orders", "renamed", "indirect", "first_orders"];
const limited = await connect({ url, access_policy: { tables, masked_columns: ["users.ssn", "users.cards.number"] } });

test("collections are listed and described", async () => {
  expect((await mongodb.result("list_collections")).collections).toContainEqual({ name: "renamed", type: "view" });
  expect((await limited.result("list_collections")).collections.map(({ name }: { name: string }) => name)).toEqual(
    tables.toSorted(),
  );
  const users = await limited.result("describe_collection", { collection: "users" });
  expect(users).toMatchObject({
    estimated_documents: 2,
    indexes: expect.arrayContaining([{ name: "name_1", key: { name: 1 } }]),
  });
  expect(users.fields).toEqual(
    expect.arrayContaining([
      { name: "n", type: "int" },
      { name: "cards.number", type: "string", masked: true },
    ]),
  );
  expect(JSON.stringify(users)).not.toContain(ssn);
  for (const action of ["describe_collection", "find", "count"])
    expect(await mongodb.error(action, { collection: "order" })).toMatchObject({
      fault: "caller",
      message: expect.stringContaining("`orders`"),
    });
});

test("documents are found, counted and grouped, and a cut is reported", async () => {
  const args = { collection: "orders", filter: { user: 2 }, projection: { _id: 0, n: 1 }, sort: { n: -1 }, skip: 1 };
  expect(await mongodb.answer("find", { ...args, max_rows: 2 })).toMatchObject({
    result: { documents: [{ n: 2997 }, { n: 2995 }] },
    truncation: { reason: "row_cap" },
  });
  expect((await mongodb.answer("find", { ...args, limit: 2 })).truncation).toBeUndefined();
  expect(await mongodb.result("count", { collection: "orders", filter: { total: { $gte: 2990 } } })).toEqual({
    count: 10,
  });
  expect(await mongodb.result("count", { collection: "orders", filter: { total: -1 } })).toEqual({ count: 0 });
  const pipeline = [{ $group: { _id: "$user", orders: { $sum: 1 } } }, { $sort: { _id: 1 } }];
  expect((await mongodb.result("aggregate", { collection: "orders", pipeline })).documents).toEqual([
    { _id: 1, orders: 1500 },
    { _id: 2, orders: 1500 },
  ]);
  expect(await mongodb.error("find", { collection: "orders", filter: { n: { $nope: 1 } } })).toMatchObject({
    fault: "caller",
  });
});

test("values keep their exact form both ways", async () => {
  const document = {
    ...{ _id: { $oid: id }, big: { $numberLong: "9007199254740993" }, small: 5, price: { $numberDecimal: "0.10" } },
    ...{ at: { $date: "2026-05-01T12:00:00.123Z" }, bytes: { $binary: { base64: "/wA=", subType: "00" } } },
    ...{ nan: { $numberDouble: "NaN" }, clock: { $timestamp: { t: 1, i: 2 } } },
  };
  expect((await mongodb.result("find", { collection: "exact", filter: document })).documents).toEqual([document]);
  const countOf = async (digits: string) =>
    (
      await agent.rest(
        `POST /tools/call/${mongodb.name}_count`,
        `{"arguments":{"collection":"exact","filter":{"big":${digits}}}}`,
      )
    ).body.result.count;
  expect([await countOf("9007199254740993"), await countOf("9007199254740992")]).toEqual([1, 0]);
  for (const value of [
    { $oid: "x" },
    { $date: "2026-05-01 12:00" },
    { $numberLong: "9223372036854775808" },
    { $numberDecimal: "x" },
  ])
    expect(await mongodb.error("find", { collection: "exact", filter: { value } })).toMatchObject({
      code: "INVALID_ARGUMENTS",
    });
});

const script = { $function: { body: "function () { return 1 }", args: [], lang: "js" } };
const joinUsers = (more: object) => ({
  $lookup: { from: "users", localField: "user", foreignField: "n", as: "who", ...more },
});
const graph = (from: string) => ({
  $graphLookup: { from, startWith: "$user", connectFromField: "n", connectToField: "n", as: "all" },
});

test.for<[string, object[]]>([
  ["orders", [{ $out: "copy" }]],
  ["orders", [{ $facet: { a: [{ $merge: "copy" }] } }]],
  ["orders", [{ $match: { $where: "true" } }]],
  ["orders", [{ $set: { a: [script] } }]],
  ["orders", [{ $set: { a: { $_internalJsEmit: { this: {}, eval: "function () { emit(1, 6 * 7) }" } } } }]],
  ["orders", [joinUsers({ let: { a: script }, pipeline: [] })]],
  ["orders", [{ $lookup: { from: { db: "admin", coll: "system.users" }, pipeline: [], as: "a" } }]],
  ["orders", [{ $unionWith: { db: "admin", coll: "system.users" } }]],
  ["orders", [{ $planCacheStats: {} }]],
  ["system.views", []],
])("every service refuses %s %j", async ([collection, pipeline]) => {
  expect(await mongodb.error("aggregate", { collection, pipeline })).toMatchObject({ code: "PERMISSION_DENIED" });
});

test.for<[string, object[]]>([
  ["salaries", []],
  ["orders", [joinUsers({ from: "salaries" })]],
  ["orders", [{ $facet: { a: [joinUsers({ pipeline: [{ $unionWith: "salaries" }] })] } }]],
  ["orders", [graph("salaries")]],
  ["orders", [graph("users")]],
  ["renamed", []],
  ["indirect", []],
  ["orders", [{ $unionWith: { coll: "indirect" } }]],
  ["users", [{ $project: { a: "$ssn" } }]],
  ["users", [{ $match: { $or: [{ ssn: { $regex: "^m" } }] } }]],
  ["users", [{ $match: { "cards.0.number": card } }]],
  ["users", [{ $match: { cards: { $elemMatch: { number: card } } } }]],
  ["users", [{ $match: { $text: { $search: "masked" } } }]],
  ["users", [{ $sort: { ssn: 1 } }]],
  ["users", [{ $group: { _id: "$$ROOT.cards.number" } }]],
  ["users", [{ $set: { a: { $getField: "ssn" } } }]],
  ["users", [{ $set: { a: { $meta: "indexKey" } } }]],
  ["users", [{ $indexStats: {} }]],
  ["orders", [joinUsers({ foreignField: "cards" })]],
  ["orders", [joinUsers({}), { $match: { "who.ssn": ssn } }]],
])("the policy refuses %s %j", async ([collection, pipeline]) => {
  expect(await limited.error("aggregate", { collection, pipeline })).toMatchObject({ code: "PERMISSION_DENIED" });
});

const wholeDocument = { $objectToArray: "$$ROOT" };

test.for<[string, object[]]>([
  ["users", []],
  ["users", [{ $project: { all: wholeDocument } }]],
  ["users", [{ $match: { $expr: { $in: [ssn, { $map: { input: wholeDocument, in: "$$this.v" } }] } } }]],
  ["users", [{ $match: { cards: { $gt: { brand: "visa" } } } }, { $match: { n: 1 } }]],
  ["users", [{ $match: { "cards.0": { $gt: { brand: "visa" }, $lt: { brand: "visb" } } } }]],
  ["users", [{ $match: { $jsonSchema: { required: ["ssn"] } } }]],
  ["users", [{ $unwind: "$cards" }, { $replaceWith: { card: "$cards" } }]],
  ["users", [{ $facet: { all: [] } }]],
  ["orders", [{ $limit: 1 }, joinUsers({})]],
  ["orders", [{ $limit: 1 }, { $unionWith: "users" }]],
])("a masked field is not there for %s %j", async ([collection, pipeline]) => {
  const shown = async (service: typeof mongodb) =>
    JSON.stringify(await service.result("aggregate", { collection, pipeline }));
  expect(await shown(mongodb)).toContain("masked-");
  const masked = await shown(limited);
  expect(masked).not.toContain("masked-");
  // A filter that could tell its value finds nothing.
  if ("$match" in (pipeline[0] ?? {})) expect(masked).toContain('"documents":[]');
});

test("what is not masked is read as usual, and through its index", async () => {
  const uses = async () =>
    (
      await db
        .collection("users")
        .aggregate([{ $indexStats: {} }, { $match: { name: "name_1" } }])
        .next()
    )?.accesses.ops;
  expect(
    await limited.result("find", { collection: "users", sort: { name: -1 }, projection: { _id: 0, ssn: 0 }, limit: 1 }),
  ).toEqual({
    masked_fields: ["ssn", "cards.number"],
    documents: [{ n: 2, name: "Bo", cards: [[{ brand: "amex" }]] }],
  });
  expect(await limited.result("count", { collection: "users", filter: { name: "Ada" } })).toEqual({ count: 1 });
  expect(await uses()).toBe(2);
  expect((await limited.result("find", { collection: "first_orders" })).documents).toHaveLength(2);
  for (const args of [{ filter: { ssn } }, { sort: { ssn: 1 } }, { projection: { ssn: 1 } }, { collection: "renamed" }])
    expect(await limited.error("find", { collection: "users", ...args })).toMatchObject({ code: "PERMISSION_DENIED" });
});

test("a key with a dot in its name, which the server can't remove by a path, takes no mask of its own", async () => {
  for (const field of ["tags.user.email", "tags.user.email.work"])
    expect((await refusalOf({ url, access_policy: { masked_columns: [`spans.${field}`] } }))?.message).toContain(
      "Mask `spans.tags`",
    );
  const whole = await connect({ url, access_policy: { masked_columns: ["spans.tags"] } });
  expect(JSON.stringify(await whole.result("find", { collection: "spans" }))).not.toContain("example.com");
});

test("a time series is masked, also against a view of its raw form", async () => {
  const masked = await connect({ url, access_policy: { masked_columns: ["readings.ssn"] } });
  expect(JSON.stringify(await masked.result("find", { collection: "readings" }))).not.toContain(ssn);
  for (const collection of ["buckets", "system.buckets.readings"])
    expect(await masked.error("find", { collection, skip: 3000 })).toMatchObject({ code: "PERMISSION_DENIED" });
});

test("a slow read shows among the operations, and the server ends it at its time limit", async () => {
  const everyOrder = (pipeline: object[]) => ({ $lookup: { from: "orders", let: { n: "$n" }, pipeline, as: "all" } });
  const matching = { $match: { $expr: { $gte: ["$total", { $multiply: ["$$n", 0] }] } } };
  const pipeline = [everyOrder([matching, everyOrder([matching, { $count: "n" }]), { $group: { _id: "$all" } }])];
  const slow = mongodb.error("aggregate", { collection: "orders", pipeline, timeout_seconds: 8 });
  const running = async (service: typeof mongodb) =>
    (await service.result("current_operations")).operations.filter(({ ns }: { ns: string }) => ns === "shop.orders");
  await expect.poll(() => running(mongodb), { timeout: 8000 }).toMatchObject([{ command: expect.anything() }]);
  expect(JSON.stringify(await running(limited))).not.toContain("pipeline");
  expect(await slow).toMatchObject({ code: "UPSTREAM_TIMEOUT" });
  await expect.poll(() => running(mongodb), { timeout: 10_000 }).toEqual([]);
  expect(await mongodb.result("server_status")).toMatchObject({
    repl: { isWritablePrimary: true },
    connections: { current: expect.any(Number) },
  });
});

test("the address is checked, with its account, options and certificate", async () => {
  expect(await mongodb.result("test_connection")).toMatchObject({
    connected_as: "root",
    version: expect.stringMatching(/^8\./),
  });
  expect(await refusalOf({ url: `mongodb://${server.place}/shop` })).toMatchObject({ code: "AUTH_REQUIRED" });
  expect(await refusalOf({ url: url.replace("own-password", "other") })).toMatchObject({ code: "AUTH_EXPIRED" });
  for (const option of [
    `tlsCAFile=${certificate.certFile}`,
    "proxyHost=localhost",
    "authMechanism=MONGODB-X509",
    "tlsInsecure=true",
  ])
    expect(await refusalOf({ url: `${url}&${option}` })).toMatchObject({ code: "INVALID_ARGUMENTS" });
  expect((await refusalOf({ url: `${url}&tls=true` })).message).toContain("ca_certificate");
  await connect({ url: `${url}&tls=true`, ca_certificate: certificate.cert });
  expect(await refusalOf({ url, access_policy: { masked_columns: ["users.snn"] } })).toMatchObject({
    code: "INVALID_ARGUMENTS",
  });
});

test("a member that the replica set names goes through the guard", async () => {
  const address = url.replace("127.0.0.1", "localhost");
  const database = await connector.open(siteOf(address, (host) => host === "127.0.0.1"));
  await expect(connector.test(database, deadlineIn(15))).rejects.toMatchObject({ code: "ADDRESS_NOT_ALLOWED" });
  await connector.close(database);
  expect(await refusalOf({ url: address, allow_private_network: false })).toMatchObject({
    code: "ADDRESS_NOT_ALLOWED",
  });
});

test("a dead server fails the call before its timeout, and a later call recovers", async () => {
  await server.kill();
  expect(await mongodb.error("count", { collection: "users" })).toMatchObject({
    code: "UPSTREAM_ERROR",
    retryable: true,
  });
  await server.start();
  await server.root.db().command({ ping: 1 });
  await expect
    .poll(async () => (await mongodb.run("count", { collection: "users" })).body.result, {
      timeout: 20_000,
      interval: 1000,
    })
    .toEqual({ count: 2 });
});

test("no tool is left uncalled", async () => expect(await mongodb.uncalledTools()).toEqual([]));
