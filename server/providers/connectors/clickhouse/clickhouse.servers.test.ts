import { afterAll, expect, test } from "vitest";
import { startScene } from "@/test/support/scene";
import { startClickHouse } from "@/test/support/servers/clickhouse";
import { lines } from "@/test/support/sql/shop";
import { connectDatabase } from "@/test/support/sql/shop-suite";

const [server, scene] = await Promise.all([startClickHouse(), startScene()]);
afterAll(() => server.stop());
await server.query(
  "CREATE TABLE events (id UInt64, cost Decimal(18, 4), tags Array(String)) ENGINE = MergeTree ORDER BY id",
);
await server.query("INSERT INTO events VALUES (1, 0.5, []), (18446744073709551615, 12345678901234.5678, ['a'])");
const database = { scene, kind: "clickhouse", url: server.url };
const { call, query } = await connectDatabase(database, { writes: "allowed" });

test("lists, describes and queries, with exact values", async () => {
  expect((await call("list_tables")).body.result.tables).toMatchObject([{ name: "events", kind: "table" }]);
  expect((await call("describe_table", { table: "default.events" })).body.result.primary_key).toEqual(["id"]);
  expect((await query("SELECT * FROM events ORDER BY id DESC; -- the last")).text).toContain(
    `"rows":[{"id":18446744073709551615,"cost":12345678901234.5678,"tags":["a"]},`,
  );
  expect((await query("SHOW TABLES")).body.result.rows).toEqual([{ name: "events" }]);
  expect((await query("SELECT nope FROM events")).body.error.code).toBe("INVALID_ARGUMENTS");
});

test("refuses what would write, or reach past the database", async () => {
  for (const sql of lines(`
    INSERT INTO events (id) VALUES (2)
    DROP TABLE events
    SELECT 1; DROP TABLE events
    SET readonly = 0
    SYSTEM STOP MERGES
    SELECT 1 SETTINGS max_execution_time = 0
    SELECT 1 SETTINGS final, max_execution_time = 0
    SELECT hasColumnInTable('default', 'events', 'id')
    SELECT * APPLY(file) FROM events
    SELECT * FROM events INTO OUTFILE 'made'
    SELECT * FROM file('made', CSV, 'a String')
    SELECT * FROM \`url\` /* */ ('${server.url}', CSV, 'a String')
  `))
    expect.soft((await query(sql)).body.error?.code, sql).toBe("PERMISSION_DENIED");
  expect(await server.query("SELECT count() FROM events")).toBe("2");
  expect((await query("SELECT value FROM system.settings WHERE name = 'readonly'")).body.result.rows).toEqual([
    { value: "1" },
  ]);
});

test("cuts an endless result and stops an endless query, for a read-only user too", async () => {
  const reader = await connectDatabase({ ...database, url: server.url.replace("default:", "reader:") });
  for (const run of [query, reader.query]) {
    const cut = await run("SELECT number FROM system.numbers", { max_rows: 3 });
    expect(cut.body.result?.row_count, cut.text).toBe(3);
    expect(cut.text).toContain("row_cap");
    const slow = await run("SELECT sum(sleep(0.1)) AS marker FROM system.numbers", { timeout_seconds: 1 });
    expect(slow.body.error.code).toBe("UPSTREAM_TIMEOUT");
    const running = "SELECT count() FROM system.processes WHERE query LIKE concat('%mark', 'er%')";
    await expect.poll(() => server.query(running), { timeout: 10_000 }).toBe("0");
  }
});

test("writes through execute_statement", async () => {
  expect((await call("execute_statement", { sql: "INSERT INTO events (id) VALUES (2)" })).status).toBe(200);
  expect(await server.query("SELECT count() FROM events")).toBe("3");
});

test("defines tables, but none that reaches files or other servers", async () => {
  const execute = (sql: string) => call("execute_statement", { sql });
  for (const sql of lines(`
    CREATE TABLE made (a String) ENGINE File(CSV)
    CREATE TABLE made (a String) ENGINE = Distributed(unknown, default, events)
    CREATE TABLE made (a String) ENGINE Kafka
    CREATE TABLE made (a String) ENGINE = MergeTree ORDER BY a SETTINGS disk = disk(type = local, path = 'made/')
    DROP TABLE made PARALLEL WITH CREATE USER made
    INSERT INTO made FORMAT CSV a#b
  `))
    expect.soft((await execute(sql)).body.error?.code, sql).toBe("PERMISSION_DENIED");
  for (const sql of lines(`
    CREATE TABLE cars (engine String) ENGINE = MergeTree() ORDER BY engine SETTINGS index_granularity = 1024
    CREATE TABLE engines ENGINE = Memory AS SELECT engine FROM cars
    DROP TABLE engines
    DROP TABLE cars
  `)) {
    const { status, text } = await execute(sql);
    expect.soft(status, `${sql}\n${text}`).toBe(200);
  }
});

test("refuses a policy that it can't enforce, and a wrong password", async () => {
  const add = async (more: object) => {
    const service = { name: "other", kind: "clickhouse", url: server.url, allow_private_network: true, ...more };
    return (await scene.admin("POST /services", service)).body.error?.message;
  };
  expect(await add({ access_policy: { tables: ["events"] } })).toContain("tables");
  expect(await add({ access_policy: { masked_columns: ["events.id"] } })).toContain("masked_columns");
  expect(await add({ url: server.url.replace("own-password", "wrong") })).toContain("refused the login");
});
