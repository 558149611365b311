import { gzipSync } from "node:zlib";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { Lambda } from "@aws-sdk/client-lambda";
import { S3 } from "@aws-sdk/client-s3";
import { zipSync } from "fflate";
import { afterAll, describe, expect, test } from "vitest";
import { ExactNumber, stringifyJson } from "@/server/platform/json";
import { startScene } from "@/test/support/scene";
import { awsKey, startMinio, startMoto } from "@/test/support/servers/aws";

const [scene, moto, minio] = await Promise.all([startScene(), startMoto(), startMinio()]);
afterAll(() => Promise.all([moto.stop(), minio.stop()]));

const auth = { type: "basic", username: awsKey.id, password: awsKey.secret };
const originOf = ({ port }) => `http://127.0.0.1:${port}`;
const direct = (server) => ({
  ...{ endpoint: originOf(server), region: "eu-west-1", forcePathStyle: true },
  credentials: { accessKeyId: awsKey.id, secretAccessKey: awsKey.secret },
});

/** `read` answers a call's result; `write` confirms first. The group's last test checks that no tool was left out. */
async function connect(kind: string, server) {
  const url = `${originOf(server)}?region=eu-west-1`;
  await scene.created("POST /services", { name: kind, kind, url, auth, allow_private_network: true });
  const succeeded = new Set<string>();
  async function call(action: string, args: object = {}, more: object = {}) {
    const reply = await scene.admin(`POST /tools/call/${kind}_${action}`, stringifyJson({ arguments: args, ...more }));
    if (reply.body.success) succeeded.add(`${kind}_${action}`);
    return reply;
  }
  return {
    call,
    async read(action: string, args: object = {}) {
      const reply = await call(action, args);
      expect(reply.status, reply.text).toBe(200);
      return reply.body.result;
    },
    async write(action: string, args: object) {
      const { body } = await call(action, args);
      expect(body.status).toBe("confirmation_required");
      return call(action, args, { confirm_token: body.error.details.confirm_token });
    },
    async expectEveryToolCalled() {
      expect((await call("test_connection")).body.result).toEqual({ ok: true });
      const { tools } = await scene.created(`GET /services/${kind}/tools`, undefined);
      expect(tools.map(({ name }) => name).sort()).toEqual([...succeeded].sort());
    },
  };
}

describe("S3", async () => {
  const s3 = new S3(direct(minio));
  const { call, read, expectEveryToolCalled } = await connect("s3", minio);
  const [bucket, oddKey, text] = ["reports", "2027/q1 (final)+é?#%.txt", "añ€😀".repeat(5)];
  const packed = gzipSync("line\n".repeat(100));
  await Promise.all([s3.createBucket({ Bucket: bucket }), s3.createBucket({ Bucket: "payroll" })]);
  await s3.putObject({ Bucket: bucket, Key: oddKey, Body: text, ContentType: "text/plain", Metadata: { team: "ops" } });
  await s3.putObject({ Bucket: bucket, Key: "log.gz", Body: packed, ContentEncoding: "gzip" });
  await s3.putObject({ Bucket: bucket, Key: "empty", Body: "" });
  await s3.putObject({ Bucket: "payroll", Key: "pay", Body: "private" });

  test("listings are cut at max_rows, and go on from their cursor", async () => {
    expect((await read("list_buckets")).buckets.map(({ name }) => name)).toEqual(["payroll", bucket]);
    expect((await read("list_objects", { bucket })).objects).toMatchObject([
      { folder: "2027/" },
      { key: "empty" },
      { key: "log.gz" },
    ]);
    const { body } = await call("list_objects", { bucket, recursive: true, max_rows: 2 });
    expect(body.truncation).toMatchObject({ reason: "row_cap", row_count: 2 });
    expect(body.result.objects).toMatchObject([{ key: oddKey }, { key: "empty" }]);
    const rest = await call("list_objects", { bucket, recursive: true, cursor: body.result.next_cursor });
    expect(rest.body.result.objects).toMatchObject([{ key: "log.gz" }]);
    expect(rest.body.truncation).toBeUndefined();
  });

  test("text read in parts joins up, with no character split", async () => {
    expect(await read("describe_object", { bucket, key: oddKey })).toMatchObject({
      size_bytes: 50,
      metadata: { team: "ops" },
    });
    let joined = "";
    for (let offset = 0; offset !== undefined;) {
      const part = await read("get_object", { bucket, key: oddKey, offset, max_bytes: 7 });
      joined += part.text;
      offset = part.next_offset;
    }
    expect(joined).toBe(text);
    expect(await read("get_object", { bucket, key: oddKey, offset: -6 })).toMatchObject({ text: "😀", offset: 46 });
    expect(await read("get_object", { bucket, key: "empty" })).toMatchObject({ text: "", has_more: false });
  });

  test("other bytes come exactly", async () => {
    const { text: reply } = await call("get_object", { bucket, key: "log.gz", max_bytes: 12 });
    expect(reply).toContain(packed.subarray(0, 12).toString("base64"));
  });

  test("a key can't lead into another bucket, and a missing one is the caller's fault", async () => {
    expect((await call("get_object", { bucket, key: "../payroll/pay" })).body.error.code).toBe("INVALID_ARGUMENTS");
    const { error } = (await call("get_object", { bucket, key: "nothing" })).body;
    expect(error).toMatchObject({ fault: "caller", details: { upstream_status: 404 } });
  });

  test("a wrong secret is refused when the service is added, and a right one works from the address", async () => {
    const add = (name, secret) => {
      const url = `http://${awsKey.id}:${secret}@127.0.0.1:${minio.port}`;
      return scene.admin("POST /services", { name, kind: "s3", url, allow_private_network: true });
    };
    expect((await add("wrong", "not-the-secret")).body.error.message).toContain("SignatureDoesNotMatch");
    const added = await add("right", awsKey.secret);
    expect(added.status, added.text).toBe(200);
    expect(added.text).not.toContain("forty-characters");
  });

  test("every tool was called", expectEveryToolCalled);
});

describe("DynamoDB", async () => {
  const { call, read, write, expectEveryToolCalled } = await connect("dynamodb", moto);
  const table = "orders";
  const dynamodb = new DynamoDB(direct(moto));
  await dynamodb.createTable({
    ...{ TableName: table, BillingMode: "PAY_PER_REQUEST" },
    KeySchema: [
      { AttributeName: "shop", KeyType: "HASH" },
      { AttributeName: "id", KeyType: "RANGE" },
    ],
    AttributeDefinitions: [
      { AttributeName: "shop", AttributeType: "S" },
      { AttributeName: "id", AttributeType: "N" },
    ],
  });
  for (const N of ["1", "2", "3"])
    await dynamodb.putItem({ TableName: table, Item: { shop: { S: "north" }, id: { N } } });

  test("tables are listed and described", async () => {
    expect(await read("list_tables")).toEqual({ tables: [{ name: table }] });
    expect((await read("describe_table", { table })).key_schema).toEqual([
      { name: "shop", role: "partition", type: "S" },
      { name: "id", role: "sort", type: "N" },
    ]);
  });

  test("queries and scans are cut at max_rows, and go on from there", async () => {
    const args = { table, key_condition: "shop = :s", values: { ":s": "north" }, descending: true };
    const { body } = await call("query", { ...args, max_rows: 2 });
    expect([body.result.items.map(({ id }) => id), body.truncation.reason]).toEqual([[3, 2], "row_cap"]);
    expect((await read("query", { ...args, start_after: body.result.last_evaluated })).items).toEqual([
      { shop: "north", id: 1 },
    ]);
    expect((await read("scan", { table, filter: "id > :n", values: { ":n": 2 } })).items).toHaveLength(1);
    expect((await call("scan", { table, max_rows: 1001 })).body.error.code).toBe("INVALID_ARGUMENTS");
  });

  test("an item is put, changed and deleted, each once confirmed, and keeps its digits", async () => {
    const key = { shop: "south", id: new ExactNumber("9007199254740993") };
    const item = {
      ...key,
      total: new ExactNumber("0.1234567890123456789012345"),
      tags: { $set: ["a"] },
      raw: { $binary: "AP8=" },
    };
    expect((await write("put_item", { table, item })).body.result).toEqual({ replaced: null });
    expect((await call("get_item", { table, key })).text).toContain(stringifyJson(item));

    const again = await write("put_item", { table, item, condition: "attribute_not_exists(id)" });
    expect(again.body.error).toMatchObject({
      fault: "caller",
      details: { upstream_code: "ConditionalCheckFailedException" },
    });
    const update = { table, key, update: "SET #s = :s", names: { "#s": "status" }, values: { ":s": "paid" } };
    expect((await write("update_item", update)).body.result.item.status).toBe("paid");
    expect((await write("delete_item", { table, key })).body.result.deleted.status).toBe("paid");
    expect(await read("get_item", { table, key })).toEqual({ item: null });
  });

  test("every tool was called", expectEveryToolCalled);
});

describe("Lambda", async () => {
  const { call, read, write, expectEveryToolCalled } = await connect("lambda", moto);
  const post = (path, body, headers) => fetch(originOf(moto) + path, { method: "POST", body, headers });
  // It then answers with its payload, and runs no code.
  await post("/moto-api/config", '{"lambda":{"use_docker":false}}', { "content-type": "application/json" });
  const trust = {
    Statement: [{ Effect: "Allow", Principal: { Service: "lambda.amazonaws.com" }, Action: "sts:AssumeRole" }],
  };
  const role = { Action: "CreateRole", RoleName: "runner", AssumeRolePolicyDocument: JSON.stringify(trust) };
  await post("/", new URLSearchParams(role), {
    authorization: "AWS4-HMAC-SHA256 Credential=a/20270101/us-east-1/iam/aws4_request",
  });
  const lambda = new Lambda(direct(moto));
  const function_name = "resize";
  await lambda.createFunction({
    ...{ FunctionName: function_name, Runtime: "nodejs20.x", Handler: "index.run", Publish: true },
    Role: "arn:aws:iam::123456789012:role/runner",
    Code: { ZipFile: zipSync({ "index.js": Buffer.from("") }) },
    Environment: { Variables: { GREETING: "kept-in-the-function" } },
  });
  await lambda.createAlias({ FunctionName: function_name, Name: "live", FunctionVersion: "1" });

  test("a function is described without its environment's values", async () => {
    expect((await read("list_functions")).functions).toMatchObject([{ name: function_name, runtime: "nodejs20.x" }]);
    const described = await call("get_function", { function_name });
    expect(described.body.result).toMatchObject({ handler: "index.run", environment_names: ["GREETING"] });
    expect(described.text).not.toContain("kept-in-the-function");
    expect((await read("list_aliases", { function_name })).aliases).toMatchObject([{ name: "live", version: "1" }]);
    expect(await read("list_event_sources", { function_name })).toEqual({ event_sources: [] });
  });

  test("it is invoked once confirmed, with its payload's digits", async () => {
    const payload = { id: new ExactNumber("9007199254740993") };
    expect((await write("invoke", { function_name, payload })).text).toContain('"payload":{"id":9007199254740993}');
    expect((await write("invoke", { function_name, wait: false })).body.result).toEqual({ queued: true });
  });

  test("every tool was called", expectEveryToolCalled);
});

describe("CloudWatch Logs", async () => {
  const { call, read, expectEveryToolCalled } = await connect("cloudwatch_logs", moto);
  const logs = new CloudWatchLogs(direct(moto));
  const log_group = "/aws/lambda/resize";
  const stream = { logGroupName: log_group, logStreamName: "first" };
  await logs.createLogGroup({ logGroupName: log_group });
  await logs.createLogStream(stream);
  const logEvents = ["ERROR one", "fine", "ERROR two"].map((message, n) => ({
    message,
    timestamp: Date.now() - 60_000 + n * 1000,
  }));
  await logs.putLogEvents({ ...stream, logEvents });

  test("lines are found, a page at a time", async () => {
    expect((await read("list_log_groups", { prefix: "/aws" })).log_groups).toMatchObject([{ name: log_group }]);
    expect((await read("list_log_streams", { log_group })).log_streams).toMatchObject([{ name: "first" }]);
    const args = { log_group, pattern: "ERROR", max_rows: 1 };
    const { result, truncation } = (await call("filter_log_events", args)).body;
    expect([result.events[0].message, truncation.reason]).toEqual(["ERROR one", "row_cap"]);
    const { start, end, next_cursor: cursor } = result;
    expect((await read("filter_log_events", { ...args, start, end, cursor })).events).toMatchObject([
      { message: "ERROR two" },
    ]);
  });

  test("an Insights query is cut at max_rows", async () => {
    const { body } = await call("query", { log_groups: [log_group], query: "fields @message", max_rows: 2 });
    expect([body.result.rows.length, body.truncation.reason]).toEqual([2, "row_cap"]);
    expect(Object.keys(body.result.rows[0])).toEqual(["@message"]);
  });

  test("every tool was called", expectEveryToolCalled);
});
