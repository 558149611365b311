import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ToolgateError } from "@/server/platform/errors";
import { ordinaryQueries, revealingQueries, shopPolicy, writingQueries } from "@/test/support/sql/shop";
import { parseMysql } from "../mysql/parse";
import { rewriteMysql } from "../mysql/rewrite";
import { mysqlDialect } from "../mysql/session";
import { tokenize, usualMode } from "../mysql/tokens";
import { rewritePostgres } from "../postgresql/rewrite";
import { postgresDialect } from "../postgresql/session";
import { Access } from "./access";
import type { Dialect, Relation } from "./catalog";
import { Checker } from "./check-statement";
import { outputOf } from "./rows";

const shapes: Record<string, [columns: string, definition?: string]> = {
  customers: ["id name country joined email ssn shout"],
  orders: ["id customer_id total status placed email tags"],
  salaries: ["id note"],
  contacts: ["id contact", "SELECT id, email AS contact FROM customers"],
  nested_contacts: ["id reach", "SELECT id, contact AS reach FROM contacts"],
  lowered: ["id address", "SELECT id, lower(email) FROM customers"],
  picked: ["id", "SELECT id FROM customers WHERE ssn LIKE '%1'"],
  revenue: ["country total n", "SELECT country, sum(total), count(*) FROM customers, orders GROUP BY 1"],
};

function relationOf(name: string): Relation | undefined {
  const [names, definition] = shapes[name] ?? [];
  const columns = names
    ?.split(" ")
    .map((one) => ({ name: one, type: "text", generatedAs: one === "shout" ? "upper(email)" : null }));
  return columns && { schema: "shop", name, isDefault: true, kind: definition ? "view" : "table", columns, definition };
}

async function check(dialect: Dialect, sql: string) {
  const catalog = {
    ...dialect,
    findRelations: (names: { name: string }[]) => Promise.resolve(names.map(({ name }) => relationOf(name))),
    checkCalls: () => Promise.resolve(),
  };
  return new Checker(catalog, new Access(shopPolicy())).check(dialect.parse(sql, []), false);
}

describe.each([
  { title: "PostgreSQL", dialect: postgresDialect },
  { title: "MySQL", dialect: mysqlDialect },
])("$title", ({ dialect }) => {
  // Only a server knows which functions are its own.
  const refused = [...writingQueries, ...revealingQueries].filter((sql) => !/wipe_orders|read_pay/.test(sql));

  test("refuses what would write or reveal", async () => {
    for (const sql of refused)
      await expect(check(dialect, sql), sql).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
  });

  test("takes ordinary queries", async () => {
    for (const sql of ordinaryQueries) await expect(check(dialect, sql), sql).resolves.toBeDefined();
  });

  test("a column is usable at any depth exactly when it is not masked", async () => {
    const wrappers = fc.constantFrom(
      (inner: string) => `SELECT * FROM (${inner}) t`,
      (inner: string) => `SELECT t.* FROM (SELECT 1 AS one) s, (${inner}) t`,
      (inner: string) => `WITH orders AS (${inner}) SELECT * FROM orders`,
      (inner: string) => `SELECT name, ssn FROM (${inner}) customers`,
    );
    const uses = fc.constantFrom(
      "SELECT 1 FROM # WHERE @ > 'a'",
      "SELECT lower(@) FROM #",
      "SELECT @ AS other FROM #",
      "SELECT @ FROM # ORDER BY 1",
      "SELECT (SELECT u.@) FROM #",
      "SELECT 1 FROM orders JOIN # ON status = @",
    );
    const property = fc.asyncProperty(fc.array(wrappers, { maxLength: 5 }), uses, async (layers, use) => {
      const inner = layers.reduce((sql, wrap) => wrap(sql), "SELECT * FROM customers");
      const using = (column: string) => check(dialect, use.replace("@", column).replace("#", `(${inner}) u`));
      await using("name");
      await expect(using("ssn")).rejects.toMatchObject({ details: { column: "customers.ssn" } });
    });
    await fc.assert(property, { seed: 1 });
  });

  test("answers any text with a verdict, never with a fault of its own", async () => {
    const words = [...new Set([...ordinaryQueries, ...refused].flatMap((sql) => sql.split(/ |(?=[(),.])/)))];
    const edits = fc.tuple(
      fc.constantFrom(...ordinaryQueries),
      fc.nat(30),
      fc.array(fc.constantFrom(...words), { maxLength: 3 }),
    );
    const property = fc.asyncProperty(edits, async ([sql, at, added]) => {
      const edited = sql
        .split(" ")
        .toSpliced(at, 1, ...added)
        .join(" ");
      await check(dialect, edited).catch((error: unknown) => expect(error, edited).toBeInstanceOf(ToolgateError));
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test("refuses a statement that is too deep, or whose columns keep doubling", async () => {
    const doubling = Array.from({ length: 40 }, (_, at) => `t${at + 1} AS (SELECT * FROM t${at} a, t${at} b)`);
    for (const sql of [
      `${"SELECT (".repeat(500)}1${")".repeat(500)}`,
      `WITH t0 AS (SELECT 1 AS a), ${doubling.join()} SELECT 1`,
    ])
      await expect(check(dialect, sql)).rejects.toMatchObject({ code: "INVALID_ARGUMENTS" });
  });
});

test("refuses assignments whose copies would swell PostgreSQL's parse tree", () => {
  let value = "1";
  for (let depth = 0; depth < 14; depth++)
    value = `set(1) = 1 AND (WITH x AS (UPDATE t SET b = 1, (a, a) = ${value}) SELECT)`;
  expect(() => postgresDialect.parse(`SELECT ${value}`)).toThrow("too many columns");
  const rows = Array.from({ length: 2000 }, (_, at) => `(a, b) = (${at}, 1)`).join(" OR ");
  expect(postgresDialect.parse(`UPDATE t SET (a, b) = (1, 2) WHERE ${rows}`).kind).toBe("write");
});

test("a masked table's stand-in never selects its masked columns", async () => {
  const sql = "SELECT 'é', shop.customers.email FROM shop.customers";
  for (const rewritten of [
    rewritePostgres(sql, await check(postgresDialect, sql)),
    rewriteMysql(parseMysql(sql), await check(mysqlDialect, sql), usualMode, 10),
  ]) {
    const bare = rewritten.replace(/["`]|::pg_catalog.text/g, "").replace(/\s+/g, " ");
    expect(bare).toContain("'é', customers.email FROM (SELECT id, name, country, joined, '[REDACTED:email]' AS email,");
  }
});

test("a value bound for MySQL stays one string, in either mode", () => {
  const texts = fc.string({ unit: fc.constantFrom("'", "\\", '"', "a", "?", "--", " ", "\0") });
  const property = fc.property(texts, fc.boolean(), (value, backslashEscapes) => {
    const mode = { ansiQuotes: false, backslashEscapes };
    const { text } = tokenize("SELECT ?", [value], mode);
    expect(tokenize(text, [], mode).tokens.map(({ kind }) => kind)).toEqual(["word", "string", "end"]);
  });
  fc.assert(property, { seed: 1 });
});

test("no column is lost to a repeated name", () => {
  const property = fc.property(fc.array(fc.constantFrom("a", "a_2", "a_3", "a_2_2", "__proto__")), (names) => {
    const row = names.map((_, index) => index);
    const { result } = outputOf({ columns: names.map((name) => ({ name, type: "int" })), rows: [row], isCut: false });
    expect(Object.values((result as { rows: object[] }).rows[0] ?? {})).toEqual(row);
  });
  fc.assert(property, { seed: 1 });
});
