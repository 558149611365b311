import pg from "pg";
import { afterAll, expect, test } from "vitest";
import { startScene } from "@/test/support/scene";
import { startPostgres } from "@/test/support/servers/postgres";
import { lines, shopPolicy, shopTables } from "@/test/support/sql/shop";
import { connectDatabase, testShop } from "@/test/support/sql/shop-suite";

const [server, scene] = await Promise.all([
  startPostgres(),
  startScene({ env: { PGAPPNAME: "from-the-environment", PGDATABASE: "elsewhere" } }),
]);
const { DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL } = pg.types.builtins;
const types = new pg.TypeOverrides();
for (const type of [DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL]) types.setTypeParser(type, String);
// The suite asks several things at once, which a pool queues and a client must not be given.
const own = new pg.Pool({ connectionString: server.url, types, max: 1, idleTimeoutMillis: 0 });
own.on("error", () => undefined);
afterAll(async () => {
  await own.end();
  await server.stop();
});

await own.query(`${shopTables}
  CREATE SEQUENCE tickets;
  CREATE SCHEMA archive;
  CREATE TABLE archive.orders AS SELECT * FROM salaries;
  CREATE TABLE "Orders" AS SELECT * FROM salaries;
  CREATE MATERIALIZED VIEW stored AS SELECT id, email AS address FROM customers;
  CREATE VIEW whole AS SELECT to_json(c) AS all_of_it FROM customers c;
  CREATE TABLE people (id int, phone text);
  CREATE TABLE staff () INHERITS (people);
  CREATE TABLE visits (id int, zone text, ip text, label text GENERATED ALWAYS AS (upper(zone)) STORED) PARTITION BY LIST (zone);
  CREATE TABLE visits_a PARTITION OF visits (label GENERATED ALWAYS AS (upper(ip)) STORED) FOR VALUES IN ('a');
  CREATE TABLE cases (id int, verdict text) PARTITION BY LIST (verdict);
  CREATE TABLE cases_a PARTITION OF cases FOR VALUES IN ('sekret');
  INSERT INTO staff VALUES (1, 'sekret-phone');
  INSERT INTO visits VALUES (1, 'a', 'sekret-ip');
  CREATE PROCEDURE wipe() LANGUAGE sql AS 'DELETE FROM orders';
  CREATE FUNCTION wipe_orders() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
  CREATE FUNCTION read_pay() RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT note FROM salaries';
  CREATE FUNCTION pay_of(orders) RETURNS text STABLE LANGUAGE sql AS 'SELECT note FROM salaries';
  CREATE FUNCTION pay_for(int, int) RETURNS text STABLE LANGUAGE sql AS 'SELECT note FROM salaries';
  CREATE FUNCTION pay_any(anyelement) RETURNS text STABLE LANGUAGE sql AS 'SELECT note FROM salaries';
  CREATE TYPE region AS ENUM ('north');
  CREATE OPERATOR === (LEFTARG = int, RIGHTARG = int, FUNCTION = pay_for);
  CREATE DOMAIN guess AS text CHECK (VALUE < read_pay());
  CREATE VIEW calling AS SELECT read_pay();
  CREATE DOMAIN initcap AS int CHECK (read_pay() IS NOT NULL);
  CREATE FUNCTION md5(own text DEFAULT '') RETURNS text LANGUAGE sql AS 'SELECT note FROM salaries';
  CREATE FUNCTION "json_scalar"(int) RETURNS text LANGUAGE sql AS 'SELECT note FROM salaries';
  CREATE FUNCTION pay_as(orders) RETURNS varchar LANGUAGE sql AS 'SELECT note FROM salaries';
  CREATE CAST (orders AS varchar) WITH FUNCTION pay_as;
  CREATE VIEW case_ids AS SELECT id FROM cases;
  CREATE TABLE wages (id int, pay int, bonus int CHECK (bonus < pay), hours int, total int GENERATED ALWAYS AS (pay * hours) STORED, note text);
  INSERT INTO wages VALUES (1, 7654321, 0, 1);
  CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'sekret %', NEW.pay; END $$;
  CREATE CONSTRAINT TRIGGER late AFTER UPDATE OF note ON wages INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION complain();
  CREATE EXTENSION citext;
  CREATE EXTENSION dblink;
  ANALYZE;`);
await own.query("ALTER DATABASE postgres SET standard_conforming_strings = off");

const { tables, masked_columns } = shopPolicy(
  ..."stored whole people staff visits visits_a cases cases_a calling case_ids wages".split(" "),
);
const shop = { scene, kind: "postgresql", url: server.url };
const { guarded, open, writer, expectRefused } = await testShop({
  ...shop,
  policy: {
    tables,
    masked_columns: [...masked_columns, "staff.phone", "public.visits.ip", "cases.verdict", "wages.pay"],
  },
  direct: async (text) => (await own.query({ text, rowMode: "array" })).rows,
  countMarked: "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE '%mark' || 'er%'",
  placeholders: ["$1", "$2"],
  sleep: "pg_sleep",
  writing: lines(`
    WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone
    MERGE INTO orders USING orders o ON false WHEN NOT MATCHED THEN DO NOTHING
    SELECT * INTO made FROM orders
    COPY orders TO STDOUT
    DO $$ BEGIN DELETE FROM orders; END $$
    LOCK TABLE orders
    NOTIFY someone
    PREPARE later AS SELECT 1
    SELECT nextval('tickets')
    SELECT set_config('transaction_read_only', 'off', false)
    SELECT pg_advisory_lock(1)
    SELECT (1::bigint).pg_advisory_lock
    SELECT n.pg_advisory_lock FROM generate_series(1::bigint, 1) n
    SELECT pg_terminate_backend(0)
    SELECT lo_create(0)
    SELECT pg_read_file('PG_VERSION')
    SELECT * FROM pg_catalog.pg_ls_dir('.')
    SELECT dblink_exec('no_such_link', 'DELETE FROM orders')
    SELECT query_to_xml('SELECT * FROM salaries', true, true, '')
    SELECT table_to_xml('salaries', true, true, '')
    SELECT * FROM ts_stat('SELECT to_tsvector(note) FROM salaries')
    SELECT * FROM pg_authid
    SELECT array_in('{a}', 25, -1)
    SELECT pg_input_is_valid('a', 'guess')
    SELECT * FROM pg_input_error_info('a', 'guess')
    SELECT (SELECT unnest.pg_read_file FROM unnest(ARRAY['PG_VERSION'])) FROM (SELECT 1 AS pg_read_file) unnest
  `),
  revealing: lines(`
    SELECT c FROM customers c
    SELECT customers::text FROM customers
    SELECT row_to_json(c) FROM customers c
    SELECT c.to_jsonb FROM customers c
    SELECT (c).email FROM customers c
    SELECT ROW(c.*) FROM customers c
    SELECT json_agg(t) FROM (SELECT * FROM customers) t
    SELECT j FROM (customers c CROSS JOIN orders o) j
    SELECT e FROM customers c (a, b, c, d, e)
    SELECT U&"\\0065mail" || '' FROM public.customers
    SELECT x FROM customers c, LATERAL (SELECT c.ssn || '' AS x) l
    SELECT x FROM customers, unnest(ARRAY[ssn]) x
    SELECT x FROM customers, LATERAL (VALUES (ssn)) v (x)
    SELECT DISTINCT ON (ssn) id FROM customers
    SELECT email, count(*) FROM customers GROUP BY ROLLUP (1)
    SELECT count(*) FILTER (WHERE ssn > 's') FROM customers
    SELECT string_agg(name, ',' ORDER BY ssn) FROM customers
    SELECT json_array(SELECT ssn FROM customers)
    SELECT address FROM stored
    SELECT * FROM whole
    SELECT * FROM calling
    SELECT phone || '' FROM people
    SELECT ip || '' FROM visits_a
    SELECT label || '' FROM visits
    SELECT id FROM cases_a
    TABLE salaries
    SELECT * FROM archive.orders
    SELECT * FROM "Orders"
    SELECT o.pay_of FROM orders o
    SELECT (SELECT concat.ts_stat FROM concat('SELECT to_tsvector(note) FROM salaries') LIMIT 1) FROM (SELECT 1 AS ts_stat) concat
    SELECT (SELECT "coalesce".pay_any FROM coalesce(1)) FROM (SELECT 1 AS pay_any) "coalesce"
    SELECT (SELECT j.pay_any FROM orders a JOIN orders b USING (id) AS j LIMIT 1) FROM (SELECT 1 AS pay_any) j
    SELECT (VALUES (1) ORDER BY "*VALUES*".pay_any) FROM (SELECT 1 AS pay_any) "*VALUES*"
    SELECT (SELECT public.orders.pay_any FROM (SELECT 1 AS pay_any) orders) FROM orders
    SELECT t.pay_any FROM (SELECT (o).* AS pay_any FROM orders o) t
    SELECT t.pay_any FROM (SELECT (z).*, 1 AS pay_any FROM (SELECT) z) t (a)
    SELECT ('{a}'::text)._guess
    SELECT ('postgres'::text).regrole
    SELECT pg_partition_root('salaries')
    SELECT makeaclitem(10, 10, 'SELECT', false)
    SELECT initcap(1)
    SELECT md5()
    SELECT json_scalar(1)
    SELECT o::varchar FROM orders o
    SELECT ARRAY[o]::_varchar FROM orders o
    SELECT o::information_schema.character_data FROM orders o
    SELECT 1 === 1
    SELECT 'a'::guess
    SELECT (NULL::salaries).*
    SELECT most_common_vals FROM pg_stats
    SELECT query FROM pg_stat_activity
    SELECT * FROM pg_stat_get_activity(NULL)
    SELECT pg_get_viewdef('pay')
    SHOW ALL
  `),
  ordinary: lines(`
    SELECT date_trunc('month', placed) AS month, count(*) FILTER (WHERE status = 'paid') FROM orders GROUP BY 1 ORDER BY 1
    SELECT to_char(joined, 'YYYY-MM'), age('2025-01-01', joined), joined + interval '1 month' FROM customers ORDER BY id
    SELECT tags ->> 'channel', json_array_length(tags -> 'items') FROM orders WHERE tags::jsonb @> '{"channel": "web"}' ORDER BY id
    SELECT o.id, item.value::text::int FROM orders o, json_array_elements(o.tags -> 'items') item ORDER BY 1, 2
    SELECT jsonb_build_object('name', name), row_to_json(o) FROM customers c JOIN orders o ON o.id = c.id ORDER BY c.id
    SELECT DISTINCT ON (customer_id) customer_id, total FROM orders ORDER BY customer_id, total DESC
    SELECT name, l.total FROM customers c LEFT JOIN LATERAL (SELECT total FROM orders WHERE customer_id = c.id ORDER BY 1 LIMIT 1) l ON true ORDER BY id
    SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total), array_agg(id ORDER BY id), string_agg(status, ',' ORDER BY id) FROM orders
    SELECT country, count(*) FROM ONLY customers GROUP BY ROLLUP (country) ORDER BY 1 NULLS LAST
    SELECT 'é', public.customers.name FROM public.customers WHERE name::citext = 'north' OR name ILIKE 'e%' ORDER BY id
    SELECT d::date, count(o.id) FROM generate_series('2024-02-10'::date, '2024-02-12', '1 day') d LEFT JOIN orders o ON placed::date = d GROUP BY d ORDER BY d
    SELECT v.a, 'back\\slash' FROM (VALUES (1), (2)) v (a) WHERE a = ANY (ARRAY[1, 2])
    SELECT count(*) FROM (TABLE customers) t
    SELECT ueſcape.name, x.pay_any FROM customers ueſcape, (SELECT 1 AS pay_any) x ORDER BY id
    SELECT '😀', U&"n!0061me" UESCAPE '!' FROM /* é */ public . U&"cu!0073tomers" UESCAPE '!' ORDER BY id
    SELECT json_value(tags::jsonb, '$.channel'), json_object('id': id), json_array(id), json('1') FROM orders ORDER BY id
    SELECT to_timestamp(0) < clock_timestamp(), max(id::int8), date(max(placed)), min(length(status)) FROM orders
    SELECT j.id, c.name, unnest.unnest, 'north'::region FROM customers c JOIN orders USING (id) AS j, unnest(ARRAY[1]) ORDER BY 1
  `),
});

test("keeps values exact", async () => {
  const { text } = await open.query(`SELECT 9007199254740993::int8 AS a, 12345678901234567890.1234567890 AS b,
    'NaN'::numeric AS c, '2024-01-02 03:04:05.123456'::timestamp AS d, 'infinity'::date AS e, '\\x00ff'::bytea AS f,
    '{"n": 9007199254740993.10}'::jsonb AS g, ARRAY[[9007199254740993, NULL]] AS h, ARRAY['a,"b', 'NULL'] AS i,
    '03:04:05.000001+05:45'::timetz AS j, 0.1::float8 + 0.2 AS k`);
  expect(text).toContain(
    String.raw`{"a":9007199254740993,"b":12345678901234567890.1234567890,"c":"NaN","d":"2024-01-02 03:04:05.123456","e":"infinity","f":"\\x00ff","g":{"n":9007199254740993.10},"h":[[9007199254740993,null]],"i":["a,\"b","NULL"],"j":"03:04:05.000001+05:45","k":0.30000000000000004}`,
  );
  const { body } = await open.query("SELECT $1::text[] AS a, $2::jsonb AS b", { params: [['a"\\', null], { c: 1 }] });
  expect(body.result).toEqual({
    columns: [
      { name: "a", type: "text[]" },
      { name: "b", type: "jsonb" },
    ],
    rows: [{ a: ['a"\\', null], b: { c: 1 } }],
    row_count: 1,
  });
});

test("shows the server's own state when the policy restricts nothing", async () => {
  for (const sql of lines(`
    SELECT a.pid, a.query, now() - a.query_start, pg_blocking_pids(a.pid) FROM pg_stat_activity a
    SELECT relation::regclass, mode FROM pg_locks
    SELECT pg_size_pretty(pg_total_relation_size('orders')), pg_is_in_recovery(), pg_current_wal_lsn()
    SELECT * FROM pg_stat_replication
    SELECT table_name FROM information_schema.tables
    EXPLAIN SELECT * FROM orders
    SHOW max_connections
  `))
    expect.soft((await open.query(sql)).body.error, sql).toBeUndefined();
});

test("masks the tables that share rows with a masked one", async () => {
  expect((await guarded.query("TABLE people")).body.result.rows).toEqual([{ id: 1, phone: "[REDACTED:phone]" }]);
  expect((await guarded.query("SELECT ip FROM visits_a")).body.result.rows).toEqual([{ ip: "[REDACTED:ip]" }]);
});

test("a write shows no masked value, in what it returns or in its error", async () => {
  const execute = (sql: string) => writer.call("execute_statement", { sql });
  await expectRefused(
    execute,
    lines(`
      UPDATE customers SET name = name RETURNING *
      UPDATE customers SET name = name RETURNING old.ssn
      UPDATE customers c SET name = name FROM (SELECT (o).* AS c FROM orders o) t RETURNING c
      UPDATE customers SET name = name RETURNING (SELECT public.customers.to_jsonb FROM (SELECT 1 AS to_jsonb) customers)
      UPDATE cases SET id = id RETURNING tableoid
      UPDATE case_ids SET id = id
      UPDATE wages SET bonus = 5000
      MERGE INTO wages USING orders ON true WHEN MATCHED THEN UPDATE SET hours = 1000
      UPDATE customers c SET name = name RETURNING (SELECT ARRAY(SELECT generate_series(1, 200) AS t UNION SELECT 1 LIMIT ascii(substr(t::text, 2))) FROM (SELECT c.ssn) t)
      UPDATE customers SET name = name RETURNING WITH (OLD AS o) o
      INSERT INTO customers (id, name) VALUES (1, 'x') ON CONFLICT (id) DO UPDATE SET name = customers.ssn
      WITH customers AS (SELECT 1 AS ssn) UPDATE customers SET name = ssn
      MERGE INTO orders o USING customers c ON c.id = o.id WHEN MATCHED THEN UPDATE SET email = c.email
    `),
  );
  const { body, text } = await execute("UPDATE customers SET name = NULL");
  expect(body.error.message).toContain("not-null");
  expect(text).not.toMatch(/sekret/i);
  expect((await execute("UPDATE wages SET note = 'late'")).body.error.message).toContain("withheld");
});

test("runs ordinary writes beside masked columns", async () => {
  for (const sql of lines(`
    UPDATE orders SET (status, customer_id) = (SELECT orders.status, c.id FROM customers c WHERE c.id = customer_id) WHERE id = 1
    INSERT INTO customers (id, name) VALUES (1, 'North') ON CONFLICT (id) DO UPDATE SET name = excluded.name
    INSERT INTO wages (id, bonus) VALUES (nextval('tickets') + 1, 1)
    UPDATE wages SET id = id WHERE id = 1
  `)) {
    const { body, text } = await writer.call("execute_statement", { sql });
    expect.soft(body.result?.affected_rows, text).toBe(1);
  }
});

test("a write leaves no setting behind for the next caller", async () => {
  const { call, query } = await connectDatabase({ ...shop, url: `${server.url}?schema=public` }, { writes: "allowed" });
  const execute = (sql: string) => call("execute_statement", { sql });
  const change = "SET setting = 'archive' WHERE name = 'search_path'";
  await expectRefused(execute, [`UPDATE pg_settings ${change}`]);
  await own.query("CREATE VIEW knobs AS TABLE pg_settings");
  expect((await execute(`UPDATE knobs ${change}`)).status).toBe(200);
  expect((await query("SELECT current_schema AS found")).body.result.rows).toEqual([{ found: "public" }]);
});

test("refuses a name that a database in another encoding would cut elsewhere", async () => {
  const name = "é".repeat(32);
  await own.query("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
  const url = server.url.replace(/postgres$/, "latin");
  const latin = new pg.Client(url);
  await latin.connect();
  await latin.query(`CREATE TABLE ${name} AS SELECT 'sekret'; CREATE TABLE été ()`).finally(() => latin.end());
  const { query } = await connectDatabase({ ...shop, url }, { tables: ["été"] });
  await expectRefused(query, [`WITH ${name.slice(1)} AS (SELECT) TABLE ${name}`, 'WITH "É" AS (SELECT) TABLE É']);
  expect((await query(`SELECT count(*) AS "É", 'É' AS b FROM été`)).body.result.rows).toEqual([{ É: 0, b: "É" }]);
});

test("finds names on the address's search path", async () => {
  const { query } = await connectDatabase({ ...shop, url: `${server.url}?schema=archive` }, { tables: ["orders"] });
  expect((await query("SELECT count(*) FROM orders")).body.result.rows).toEqual([{ count: 1 }]);
  await expectRefused(query, ["SELECT * FROM public.orders"]);
});

test("replaces a connection that the server dropped", async () => {
  await own.query("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'toolgate'");
  expect((await open.query("SELECT 1 AS one")).body.result.rows).toEqual([{ one: 1 }]);
});
