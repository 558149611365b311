import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { toolsFor, type Connector, type TableOutline } from "../connector";
import { Access } from "./access";
import { policyNameOf, type Dialect, type Relation } from "./catalog";
import { admitStatement, Checker } from "./check-statement";
import type { Database, Session } from "./database";
import {
  describeInput,
  descriptions,
  listingCut,
  listInput,
  matchesSearch,
  paramsField,
  readingsOf,
  sqlField,
} from "./inputs";
import { sqlLimits } from "./limits";
import { outputOf } from "./rows";
import { writeName } from "./statement";

const tool = toolsFor<Database>();

const nothingIfRefused = (error: unknown) => {
  if (!(error instanceof ToolgateError && error.code === "PERMISSION_DENIED")) throw error;
  return undefined;
};

async function listTables(session: Session, access: Access, search?: string) {
  const allowed = (await session.listRelations()).filter((one) => access.allows(one) && matchesSearch(one, search));
  const shown = allowed.slice(0, sqlLimits.listedTables);
  const checker = new Checker(session, access);
  if (access.hasMasks) await checker.load(shown);
  const tables: JsonObject[] = [];
  for (const relation of shown) {
    const masks = access.hasMasks
      ? (await checker.open(relation).catch(nothingIfRefused))?.masks
      : new Map<string, never>();
    if (!masks) continue;
    const { schema, kind, estimatedRows } = relation;
    const masked = masks.size > 0 && { masked_columns: [...masks.keys()] };
    tables.push({ name: policyNameOf(relation), schema, kind, estimated_rows: estimatedRows, ...masked });
  }
  return { result: { tables }, ...(allowed.length > shown.length && { cut: listingCut }) };
}

async function describeTable(session: Session, access: Access, text: string): Promise<JsonObject> {
  const readings = readingsOf(text);
  const found = await session.findRelations(readings);
  const meant = readings.find((_, index) => found[index] && access.allows(found[index]));
  const { relation, masks } = await new Checker(session, access).open(meant ?? { name: text });
  const { indexes, foreignKeys } = await session.keysOf(relation);
  return {
    name: policyNameOf(relation),
    schema: relation.schema,
    kind: relation.kind,
    columns: relation.columns.map(({ name, type, isNullable = true, comment, ...column }) => ({
      ...{ name, type, nullable: isNullable, masked: masks.has(name) },
      ...(masks.get(name)?.view && { selectable: false }),
      ...(column.default && !masks.has(name) && { default: column.default }),
      ...(comment && { comment }),
    })),
    primary_key: relation.columns.filter(({ isKey }) => isKey).map(({ name }) => name),
    indexes,
    foreign_keys: foreignKeys
      .filter(({ table }) => access.allows(table))
      .map(({ columns, table, references }) => ({ columns, table: policyNameOf(table), references })),
  };
}

const outlineOf = (relation: Relation): TableOutline => ({
  name: policyNameOf(relation),
  otherNames: [writeName(relation)],
  kind: relation.kind.endsWith("view") ? "view" : "table",
  columns: relation.columns.map(({ name, type }) => ({ name, type })),
});

interface SqlSystem extends Pick<Connector<Database>, "open" | "explain"> {
  title: string;
  placeholders: string;
  dialect: Dialect;
}

/** The tools of a database whose statements go through the shared check. */
export function sqlConnector({ title, placeholders, dialect, ...own }: SqlSystem): Connector<Database> {
  const statementTool = (action: string, description: string, writes: boolean) =>
    tool({
      action,
      description,
      effect: writes ? "write" : "read",
      input: z.strictObject({ sql: sqlField, params: paramsField(placeholders) }),
      rows: true,
      admit: ({ sql, params = [] }, policy) => admitStatement(dialect.parse(sql, params), new Access(policy), writes),
      run: ({ pool, access }, { sql, params = [] }, { maxRows, deadline }) =>
        pool.transact(writes, deadline, async (session) => {
          const statement = session.parse(sql, params);
          const findings = await new Checker(session, access).check(statement, writes);
          return outputOf(await session.run(statement, findings, { params, maxRows, writes }));
        }),
    });
  const masking = " A masked column can only be selected by its own name, and comes back as [REDACTED:<column>].";
  return {
    ...own,
    close: ({ pool }) => pool.close(),
    async test({ pool, warnings }, deadline) {
      const { version, user, isAdmin } = await pool.transact(false, deadline, (session) => session.about());
      const advice = `${user} is an administrator of the database. A user with only the privileges that agents need is safer.`;
      return { version, connected_as: user, warnings: isAdmin ? [...warnings, advice] : warnings };
    },
    outline: ({ pool }, deadline) =>
      pool.transact(false, deadline, async (session) => {
        const relations = await session.findRelations(await session.listRelations());
        return relations.filter((relation) => relation !== undefined).map(outlineOf);
      }),
    tools: [
      tool({
        action: "list_tables",
        description: descriptions.list(title),
        effect: "read",
        input: listInput,
        run: ({ pool, access }, { search }, { deadline }) =>
          pool.transact(false, deadline, (session) => listTables(session, access, search)),
      }),
      tool({
        action: "describe_table",
        description: descriptions.describe(title),
        effect: "read",
        input: describeInput,
        run: async ({ pool, access }, { table }, { deadline }) => ({
          result: await pool.transact(false, deadline, (session) => describeTable(session, access, table)),
        }),
      }),
      statementTool("query", descriptions.query(title) + masking, false),
      statementTool("execute_statement", descriptions.execute(title), true),
    ],
  };
}
