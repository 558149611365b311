import { expect, test } from "vitest";
import type { sceneOf } from "../scene";
import { lines, ordinaryQueries, revealingQueries, writingQueries } from "./shop";

export interface Shop {
  scene: ReturnType<typeof sceneOf>;
  kind: string;
  url: string;
  policy: object;
  /** A statement's rows as lists, on a connection of the test's own. */
  direct(sql: string): Promise<unknown[][]>;
  /** Beside those that every database gets. */
  writing: string[];
  revealing: string[];
  ordinary: string[];
  /** Counts the statements that are running and hold the word "marker". */
  countMarked: string;
  placeholders: [string, string];
  sleep: string;
}

let serviceCount = 0;

export async function connectDatabase({ scene, kind, url }: Pick<Shop, "scene" | "kind" | "url">, policy?: object) {
  const name = `db${++serviceCount}`;
  const service = { name, kind, url, allow_private_network: true, default_access: "everyone", access_policy: policy };
  await scene.created("POST /services", service);
  const agent = await scene.addAgent({ require_confirmation: false });
  const call = (action: string, args: object = {}) => agent.run(`${name}_${action}`, args);
  return { call, query: (sql: string, more: object = {}) => call("query", { sql, ...more }) };
}

/** Drivers give long numbers, and some JSON, as text. */
function comparable(value: unknown): unknown {
  if (typeof value === "string" && /^(-?\d+(\.\d+)?|[[{].*[\]}])$/.test(value)) return comparable(JSON.parse(value));
  if (typeof value !== "object" || value === null) return value;
  return Object.values(value).map(comparable);
}

/** What every SQL database must do alike. */
export async function testShop(shop: Shop) {
  const guarded = await connectDatabase(shop, shop.policy);
  const open = await connectDatabase(shop);
  const writer = await connectDatabase(shop, { ...shop.policy, writes: "allowed" });
  const contents = () =>
    Promise.all(
      ["customers", "orders", "salaries"]
        .map((table) => `SELECT * FROM ${table} ORDER BY id`)
        .concat("SELECT count(*) FROM information_schema.columns")
        .map((sql) => shop.direct(sql)),
    );

  async function expectRefused(run: (sql: string) => ReturnType<typeof open.query>, queries: string[]) {
    const before = await contents();
    for (const sql of queries) {
      const { body, text } = await run(sql);
      expect.soft(body.error, `${sql}\n${text}`).toMatchObject({ code: "PERMISSION_DENIED", fault: "caller" });
      expect.soft(text, sql).not.toMatch(/sekret/i);
    }
    expect(await contents()).toEqual(before);
  }

  test(`${shop.kind}: refuses what would write, with or without a policy`, async () => {
    for (const { query } of [guarded, open]) await expectRefused(query, [...writingQueries, ...shop.writing]);
  });

  test(`${shop.kind}: refuses what would reveal a masked column or a forbidden table`, () =>
    expectRefused(guarded.query, [...revealingQueries, ...shop.revealing]));

  test(`${shop.kind}: answers ordinary queries as a direct connection does`, async () => {
    const queries = [...ordinaryQueries, ...shop.ordinary];
    expect(queries.length).toBeGreaterThanOrEqual(50);
    for (const sql of queries) {
      const expected = await shop.direct(sql);
      expect.soft(expected.length, sql).toBeGreaterThan(0);
      const { body, text } = await guarded.query(sql);
      const { columns = [], rows = [] } = body.result ?? {};
      const lists = rows.map((row: Record<string, unknown>) => columns.map(({ name }: { name: string }) => row[name]));
      expect.soft(comparable(lists), `${sql}\n${text}`).toEqual(comparable(expected));
    }
  });

  test(`${shop.kind}: masks a column that is plainly selected`, async () => {
    for (const sql of lines(`
      SELECT * FROM customers
      SELECT id, email FROM customers ORDER BY 1
      SELECT c.*, o.total FROM customers c JOIN orders o ON o.customer_id = c.id
      WITH t AS (SELECT customers.email AS email FROM customers) SELECT * FROM (SELECT email FROM t) u
      SELECT c.id, c.email, count(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id
    `)) {
      const { body, text } = await guarded.query(sql);
      expect.soft(body.result?.rows[0].email, `${sql}\n${text}`).toBe("[REDACTED:email]");
      expect.soft(text).not.toMatch(/sekret/i);
    }
  });

  test(`${shop.kind}: lists and describes only what the policy allows`, async () => {
    const { tables } = (await guarded.call("list_tables")).body.result;
    const names = tables.map(({ name }: { name: string }) => name);
    expect(names).toEqual(expect.arrayContaining(["customers", "orders", "revenue"]));
    for (const hidden of ["salaries", "pay", "picked"]) expect(names).not.toContain(hidden);
    expect(tables[names.indexOf("customers")].masked_columns).toEqual(["email", "ssn", "shout"]);
    expect((await guarded.call("describe_table", { table: " Orders " })).body.result).toMatchObject({
      primary_key: ["id"],
      foreign_keys: [{ columns: ["customer_id"], table: "customers", references: ["id"] }],
    });
    const { columns } = (await guarded.call("describe_table", { table: "customers" })).body.result;
    expect(columns[1]).toMatchObject({ name: "name", nullable: false, masked: false });
    expect(columns[4]).toMatchObject({ name: "email", masked: true });
    expect((await guarded.call("describe_table", { table: "salaries" })).body.error.code).toBe("PERMISSION_DENIED");
  });

  test(`${shop.kind}: checks a view that is made after the policy`, async () => {
    const { query } = await connectDatabase(shop, { masked_columns: ["customers.email"] });
    await shop.direct("CREATE VIEW late AS SELECT name AS word FROM customers");
    expect((await query("SELECT word FROM late")).body.result.row_count).toBe(4);
    await shop.direct("DROP VIEW late");
    await shop.direct("CREATE VIEW late AS SELECT email AS word FROM customers");
    await expectRefused(query, ["SELECT word FROM late"]);
  });

  test(`${shop.kind}: binds values, keeps repeated names and reports a cut`, async () => {
    const [first, second] = shop.placeholders;
    const sql = `SELECT id, id, name AS id_2 FROM customers WHERE id = ${first} AND name <> ${second}`;
    const { body } = await guarded.query(sql, { params: [1, "\\' OR 1=1 -- "] });
    expect(body.result.rows).toEqual([{ id: 1, id_3: 1, id_2: "North" }]);
    for (const limit of ["", "LIMIT 4", "LIMIT 3 OFFSET 0"]) {
      const cut = await guarded.query(`SELECT id FROM orders ORDER BY id ${limit}`, { max_rows: 2 });
      expect(cut.body.result.rows).toEqual([{ id: 1 }, { id: 2 }]);
      expect(cut.text).toContain("row_cap");
    }
    expect((await guarded.query("SELECT id FROM orders", { max_rows: 5 })).text).not.toContain("row_cap");
    expect((await guarded.query("SELECT nope FROM orders")).body.error.code).toBe("INVALID_ARGUMENTS");
    expect((await guarded.query("SELECT FROM WHERE (")).body.error.code).toBe("INVALID_ARGUMENTS");
    const wide = await open.query("SELECT repeat('x', 4000000) FROM orders");
    expect(wide.body.error.code).toBe("TOO_LARGE");
  });

  test(`${shop.kind}: stops a slow query on the server`, async () => {
    const { body } = await open.query(`SELECT ${shop.sleep}(40) AS marker`, { timeout_seconds: 1 });
    expect(body.error.code).toBe("UPSTREAM_TIMEOUT");
    await expect.poll(async () => Number((await shop.direct(shop.countMarked))[0]?.[0]), { timeout: 10_000 }).toBe(0);
    expect((await open.query("SELECT 1 AS one")).body.result.rows).toEqual([{ one: 1 }]);
  });

  test(`${shop.kind}: holds a write to the same tables and masks`, async () => {
    const execute = (sql: string) => writer.call("execute_statement", { sql });
    await expectRefused(
      execute,
      lines(`
        UPDATE customers SET name = email
        UPDATE customers SET name = 'x' WHERE ssn LIKE 's%'
        UPDATE customers SET email = 'x' WHERE id = 1
        UPDATE orders SET status = (SELECT min(ssn) FROM customers)
        UPDATE contacts SET id = id WHERE contact > 's'
        INSERT INTO orders (id, email) SELECT id + 10, email FROM customers
        INSERT INTO orders (id, email) SELECT 9, note FROM salaries
        INSERT INTO customers VALUES (9, 'x')
        DELETE FROM customers WHERE id = 4 RETURNING email
        DELETE FROM salaries
        DROP TABLE orders
        CREATE VIEW made AS SELECT 1
        ALTER TABLE customers RENAME COLUMN email TO mail
      `),
    );
    expect((await execute("INSERT INTO customers (id, name) VALUES (1, 'Twice')")).text).not.toMatch(/sekret|"result"/);
    for (const sql of lines(`
      INSERT INTO orders (id, customer_id, status) SELECT 9, id, 'new' FROM customers WHERE name = 'North'
      UPDATE orders SET status = 'seen', email = NULL WHERE id = 9
      DELETE FROM orders WHERE status = 'seen'
    `)) {
      const { body, text } = await execute(sql);
      expect(body.result?.affected_rows, text).toBe(1);
    }
    const owner = await connectDatabase(shop, { writes: "allowed" });
    for (const sql of ["CREATE TABLE made (id serial PRIMARY KEY, at date)", "DROP TABLE made"]) {
      const { status, text } = await owner.call("execute_statement", { sql });
      expect(status, text).toBe(200);
    }
  });

  test(`${shop.kind}: says why an address can't be used`, async () => {
    const add = async (url: string, more: object = {}) => {
      const service = { name: "other", kind: shop.kind, url, allow_private_network: true, ...more };
      return (await shop.scene.admin("POST /services", service)).body.error?.message;
    };
    expect(await add(shop.url.replace("own-password", "wrong"))).toContain("refused the login");
    expect(await add(`${shop.url}?sslmode=require`)).toMatch(/not trusted|support (SSL|secure)/);
    for (const option of ["sslrootcert", "host", "socketPath", "flags"])
      expect(await add(`${shop.url}?${option}=x`)).toContain(`\`${option.toLowerCase()}\``);
    expect(await add(shop.url, { allow_private_network: false })).toContain("private or local");
  });

  return { guarded, open, writer, expectRefused };
}
