import { z } from "zod";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { ExactNumber, type Json } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { toolsFor, type Connector } from "../connector";
import { policyNameOf, type RelationName } from "../sql/catalog";
import { describeInput, descriptions, listingCut, listInput, matchesSearch, readingsOf, sqlField } from "../sql/inputs";
import { sqlLimits } from "../sql/limits";
import { invalidSql, refuse, rejectedLogin, stoppedByServer, unsafeCall } from "../sql/refusals";
import { outputOf } from "../sql/rows";
import { screen } from "./screen";
import { ClickHouseServer } from "./server";

const title = "ClickHouse";
const tool = toolsFor<ClickHouseServer>();
const quote = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;

// Every other table function reads files or other servers, or runs programs.
const harmlessTableFunctions =
  /^(numbers(_mt)?|zeros(_mt)?|values|format|view|null|generate_?series|generaterandom|primes)$/i;
// `hasColumnInTable` can ask another host, and `generateSerialID` writes.
const neverSafe =
  /^(file|catboostEvaluate|modelEvaluate|getClientHTTPHeader|hasColumnInTable|generateSerialID|ai[A-Z]\w*)$/;

async function checkCalls(server: ClickHouseServer, calls: string[], deadline: Deadline): Promise<void> {
  const names = calls.filter((name) => !harmlessTableFunctions.test(name));
  if (names.length === 0) return;
  const named = `WHERE lower(name) IN (${names.map((name) => quote(name.toLowerCase())).join()})`;
  const [tableFunctions, functions] = await Promise.all([
    server.ask<{ name: string }>(`SELECT name FROM system.table_functions ${named}`, deadline),
    // Only newer servers have users' functions, and the column that tells them.
    server.ask<{ name: string; origin?: string }>(`SELECT * FROM system.functions ${named}`, deadline),
  ]);
  const unsafe =
    tableFunctions[0] ?? functions.find(({ name, origin = "System" }) => origin !== "System" || neverSafe.test(name));
  if (unsafe) throw unsafeCall("function", unsafe.name);
}

async function listTables(server: ClickHouseServer, deadline: Deadline) {
  const tables = await server.ask<Omit<RelationName, "isDefault"> & { engine: string; own: number }>(
    `SELECT database AS schema, name, engine, database = currentDatabase() AS own FROM system.tables
    WHERE lower(database) NOT IN ('system', 'information_schema') ORDER BY own DESC, schema, name`,
    deadline,
  );
  return tables.map(({ own, ...table }) => ({
    ...table,
    isDefault: own === 1,
    kind: table.engine.endsWith("View") ? ("view" as const) : ("table" as const),
  }));
}

interface ColumnRow {
  database: string;
  table: string;
  name: string;
  type: string;
}

const statementTool = (action: string, description: string, writes: boolean) =>
  tool({
    action,
    description,
    effect: writes ? "write" : "read",
    input: z.strictObject({
      sql: sqlField,
      params: z.record(z.string().regex(/^\w+$/), z.unknown()).optional().describe("Values for each {name:Type}."),
    }),
    rows: true,
    admit: ({ sql }) => void screen(sql, writes),
    async run(server, args, { maxRows, deadline }) {
      const { text, kind, calls } = screen(args.sql, writes);
      await checkCalls(server, calls, deadline);
      const exact = (value: unknown): unknown =>
        Array.isArray(value) ? value.map(exact) : value instanceof ExactNumber ? value.text : value;
      const params = Object.fromEntries(Object.entries(args.params ?? {}).map(([name, one]) => [name, exact(one)]));
      // As a subquery, the server's own parser takes nothing but a SELECT, and the limit is exact.
      const request =
        kind === "select"
          ? { sql: `SELECT * FROM (${text}) LIMIT ${maxRows + 1}` }
          : { sql: text, writes: kind === "write", mostRows: kind === "write" ? undefined : maxRows + 1 };
      const { rows, ...rest } = await server.run({ ...request, params }, deadline);
      return outputOf({ ...rest, rows: rows.slice(0, maxRows), isCut: rows.length > maxRows });
    },
  });

function explain(error: unknown): Error | undefined {
  const message = messageOf(error);
  const own = error instanceof Error && "code" in error ? String(error.code) : "";
  const code = Number(/^\d+$/.test(own) ? own : /^Code: (\d+)/.exec(message)?.[1]);
  if (/is for clickhouse-client/.test(message))
    return invalidSql("That port is for ClickHouse's native protocol. Give its HTTP port, usually 8123 or 8443.");
  if (Number.isNaN(code)) return undefined;
  const said = `${title} said: ${message.trim()}`;
  if ([192, 193, 194, 195, 516].includes(code)) return rejectedLogin(message);
  if (code === 159) return stoppedByServer(message);
  if ([164, 291, 497].includes(code)) return refuse(said, { errno: code });
  // Too busy, out of memory, or cut off from a replica.
  const isPassing = [202, 209, 210, 241, 242, 252, 319, 394, 999].includes(code);
  return new ToolgateError(isPassing ? "UPSTREAM_ERROR" : "INVALID_ARGUMENTS", said, { errno: code });
}

export const connector: Connector<ClickHouseServer> = {
  open: (site) => new ClickHouseServer(site),
  close: (server) => server.close(),
  explain,
  test: async (server, deadline) => (await server.ask<object>("SELECT version() AS version", deadline))[0] ?? {},
  async outline(server, deadline) {
    const sql = "SELECT database, table, name, type FROM system.columns WHERE database != 'system'";
    const columns = new Map<string, { name: string; type: string }[]>();
    for (const { database, table, ...column } of await server.ask<ColumnRow>(sql, deadline))
      columns.set(`${database}.${table}`, [...(columns.get(`${database}.${table}`) ?? []), column]);
    return (await listTables(server, deadline)).map((table) => ({
      name: policyNameOf(table),
      kind: table.kind,
      columns: columns.get(`${table.schema}.${table.name}`) ?? [],
    }));
  },
  tools: [
    tool({
      action: "list_tables",
      description: descriptions.list(title),
      effect: "read",
      input: listInput,
      async run(server, { search }, { deadline }) {
        const found = (await listTables(server, deadline)).filter((table) => matchesSearch(table, search));
        const tables = found.slice(0, sqlLimits.listedTables).map((table) => ({
          name: policyNameOf(table),
          schema: table.schema,
          kind: table.kind,
          engine: table.engine,
        }));
        return { result: { tables }, ...(found.length > tables.length && { cut: listingCut }) };
      },
    }),
    tool({
      action: "describe_table",
      description: `Show a ${title} table's columns, types and primary key.`,
      effect: "read",
      input: describeInput,
      async run(server, { table }, { deadline }) {
        for (const { schema, name } of readingsOf(table)) {
          const place = `database = ${schema === undefined ? "currentDatabase()" : quote(schema)} AND table = ${quote(name)}`;
          const rows = await server.ask<ColumnRow & Record<string, Json>>(
            `SELECT * FROM system.columns WHERE ${place}`,
            deadline,
          );
          if (!rows[0]) continue;
          const columns = rows.map(({ name, type, default_expression, comment }) => ({
            ...{ name, type, nullable: /^(LowCardinality\()?Nullable/.test(type), masked: false },
            ...(default_expression ? { default: default_expression } : {}),
            ...(comment ? { comment } : {}),
          }));
          const primary_key = rows.filter((row) => row.is_in_primary_key === 1).map((row) => row.name);
          return { result: { name, schema: rows[0].database, columns, primary_key } };
        }
        throw invalidSql(`No table is named \`${table}\`. list_tables shows those that exist.`);
      },
    }),
    statementTool("query", descriptions.query(title), false),
    statementTool("execute_statement", descriptions.execute(title), true),
  ],
};
