import type { Connection } from "mysql2";
import type { Json } from "@/server/platform/json";
import { mentions, type Access } from "../sql/access";
import type { Dialect, Reach, Relation } from "../sql/catalog";
import type { Keys, ListedRelation, RunOptions, Session } from "../sql/database";
import { unsafeCall } from "../sql/refusals";
import type { Rows } from "../sql/rows";
import type { Call, TableName } from "../sql/statement";
import type { Findings } from "../sql/trace-masks";
import { withoutValues } from "./failures";
import { MysqlLink, type Server } from "./link";
import { foreignEngines, parseMysql, type MysqlStatement } from "./parse";
import { rewriteMysql } from "./rewrite";
import { isSafeCall } from "./safe-calls";
import { quoteName, quoteText, usualMode } from "./tokens";
import { readerOf } from "./values";

const systemSchemas = ["information_schema", "performance_schema", "mysql", "sys"];
const tyingLine = /\b(CHECK|(UNIQUE|PRIMARY|FOREIGN) KEY|GENERATED ALWAYS)\b/;
const credentials = /^(user|global_priv|password_history|servers|slave_master_info|general_log|slow_log)$/i;

export const mysqlDialect: Dialect<MysqlStatement> = {
  parse: (sql, params) => parseMysql(sql, params),
  foldsColumns: true,
  holdsCredentials: ({ schema, name }) => schema.toLowerCase() === "mysql" && credentials.test(name),
};

interface TableRow {
  schema: string;
  name: string;
  type: string;
  engine: string | null;
  estimatedRows?: number | null;
}

interface ColumnRow {
  table: string;
  name: string;
  type: string;
  nullable: string;
  key: string;
  extra: string | null;
  default: string | null;
  comment: string;
  generatedAs: string | null;
}

const tableFields = "table_schema AS `schema`, table_name AS name, table_type AS type, engine AS engine";

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

export class MysqlSession extends MysqlLink implements Session<MysqlStatement> {
  readonly foldsColumns = mysqlDialect.foldsColumns;
  readonly holdsCredentials = mysqlDialect.holdsCredentials;

  constructor(
    connection: Connection,
    server: Server,
    connectAgain: () => Promise<Connection>,
    private readonly access: Access,
  ) {
    super(connection, server, connectAgain);
  }

  /** A view's query comes without `params`, and is always written in the usual mode. */
  parse(sql: string, params?: Json[]): MysqlStatement {
    return parseMysql(sql, params, params ? this.server.mode : usualMode);
  }

  private readonly text = (text: string) => quoteText(text, this.server.mode);
  private readonly fold = (name: string) => (this.server.foldsTables ? name.toLowerCase() : name);
  private readonly isDefault = (schema: string) => this.fold(schema) === this.fold(this.server.database ?? "");

  private listed({ schema, name, type, engine, estimatedRows = null }: TableRow): ListedRelation {
    const kind = type === "VIEW" ? "view" : foreignEngines.test(engine ?? "") ? "foreign" : "table";
    return { schema, name, kind, estimatedRows, isDefault: this.isDefault(schema) };
  }

  /** MariaDB opens every table of the schema unless a single one is asked for with `=`. */
  private where(schema: string, names: string[]): string {
    const list = [...new Set(names)].map((name) => this.text(this.fold(name)));
    const test = list.length === 1 ? `= ${list.join()}` : `IN (${list.join()})`;
    return `WHERE table_schema = ${this.text(this.fold(schema))} AND table_name ${test}`;
  }

  async findRelations(names: TableName[]): Promise<(Relation | undefined)[]> {
    const schemaOf = ({ schema }: TableName) => schema ?? this.server.database ?? "";
    const keyOf = (table: TableName) => JSON.stringify([schemaOf(table), table.name].map(this.fold));
    const found = new Map<string, Relation>();
    // MariaDB looks up only one of two names in a list that differ in letter case alone.
    const batchOf = (table: TableName) => `${table.name === table.name.toLowerCase()} ${schemaOf(table)}`;
    for (const asked of groupBy(names, batchOf).values()) {
      const schema = schemaOf(asked[0] as TableName);
      const relations = systemSchemas.includes(schema.toLowerCase())
        ? asked.map(({ name }): Relation => ({ schema, name, kind: "system", isDefault: false, columns: [] }))
        : await this.relationsIn(
            schema,
            asked.map(({ name }) => name),
          );
      for (const relation of relations) found.set(keyOf(relation), relation);
    }
    return names.map((name) => found.get(keyOf(name)));
  }

  private async relationsIn(schema: string, names: string[]): Promise<Relation[]> {
    const where = this.where(schema, names);
    const tables = await this.ask<TableRow>(`SELECT ${tableFields} FROM information_schema.tables ${where}`);
    const columns = await this.ask<ColumnRow>(
      `SELECT table_name AS \`table\`, column_name AS name, column_type AS type, is_nullable AS nullable,
        column_key AS \`key\`, extra AS extra, column_default AS \`default\`, column_comment AS comment,
        generation_expression AS generatedAs
      FROM information_schema.columns ${where} ORDER BY ordinal_position`,
    );
    const views = tables.some(({ type }) => type === "VIEW")
      ? await this.ask<{ name: string; definition: string }>(
          `SELECT table_name AS name, view_definition AS definition FROM information_schema.views ${where}`,
        )
      : [];
    const definitions = new Map(views.map(({ name, definition }) => [name, definition]));
    const byTable = groupBy(columns, ({ table }) => table);
    return tables.map((table) => ({
      ...this.listed(table),
      definition: definitions.get(table.name),
      columns: (byTable.get(table.name) ?? []).map(({ nullable, key, extra, ...column }) => ({
        ...column,
        isNullable: nullable === "YES",
        isKey: key === "PRI",
        isInvisible: extra?.includes("INVISIBLE"),
      })),
    }));
  }

  async checkCalls(calls: Call[], reach: Reach): Promise<void> {
    const names = calls.filter(({ kind }) => kind === "function").map(({ name }) => name);
    const unsafe = names.find((name) => !isSafeCall(name, reach));
    if (unsafe !== undefined) throw unsafeCall(unsafe.startsWith("@@") ? "setting" : "function", unsafe);
    if (names.length === 0) return;
    // A stored function is called instead where this server lacks the built-in one.
    const [stored] = await this.ask<{ name: string }>(
      `SELECT routine_name AS name FROM information_schema.routines WHERE routine_schema = DATABASE()
        AND routine_type = 'FUNCTION' AND routine_name IN (${names.map(this.text).join()})`,
    );
    if (stored) throw unsafeCall("stored function", stored.name);
  }

  /** From the table's definition, which has a line for each column and constraint on every version of both servers. */
  async findTiedColumns({ schema, name, columns }: Relation): Promise<string[][]> {
    const [shown] = await this.ask<Record<string, string>>(`SHOW CREATE TABLE ${quoteName(schema)}.${quoteName(name)}`);
    const ties = (shown?.["Create Table"] ?? "").split("\n").filter((line) => tyingLine.test(line));
    return ties.map((line) => columns.map((column) => column.name).filter((column) => mentions(line, column)));
  }

  async listRelations(): Promise<ListedRelation[]> {
    const tables = await this.ask<TableRow>(
      `SELECT ${tableFields}, table_rows AS estimatedRows FROM information_schema.tables
      WHERE table_schema NOT IN (${systemSchemas.map(this.text).join()}) ORDER BY table_schema <=> DATABASE() DESC, 1, 2`,
    );
    return tables.map((table) => this.listed(table));
  }

  async keysOf({ schema, name }: Relation): Promise<Keys> {
    const where = this.where(schema, [name]);
    const indexed = await this.ask<{ name: string; own: string | null; repeats: number }>(
      `SELECT index_name AS name, column_name AS own, non_unique AS repeats
      FROM information_schema.statistics ${where} ORDER BY 1, seq_in_index`,
    );
    const linked = await this.ask<{ link: string; own: string; schema: string; name: string; other: string }>(
      `SELECT constraint_name AS link, column_name AS own, referenced_table_schema AS \`schema\`,
        referenced_table_name AS name, referenced_column_name AS other
      FROM information_schema.key_column_usage ${where} AND referenced_table_name IS NOT NULL ORDER BY 1, ordinal_position`,
    );
    return {
      indexes: [...groupBy(indexed, (row) => row.name)].map(([name, rows]) => ({
        name,
        columns: rows.flatMap(({ own }) => own ?? []),
        unique: rows.every(({ repeats }) => repeats === 0),
      })),
      foreignKeys: [...groupBy(linked, (row) => row.link).values()].map((rows) => {
        const { schema, name } = rows[0] as (typeof rows)[0];
        const table = { schema, name, isDefault: this.isDefault(schema) };
        return { columns: rows.map(({ own }) => own), table, references: rows.map(({ other }) => other) };
      }),
    };
  }

  async about() {
    const grants = (await this.ask<object>("SHOW GRANTS")).flatMap((row) => Object.values(row) as string[]);
    const isAdmin = grants.some((grant) => /\b(ALL PRIVILEGES|SUPER|FILE)\b.* ON \*\.\*/.test(grant));
    return { version: this.server.version, user: this.server.user, isAdmin };
  }

  async run(statement: MysqlStatement, findings: Findings, { maxRows, writes }: RunOptions): Promise<Rows> {
    const { isRestricted } = this.access;
    const needed = isRestricted ? findings : { ...findings, shadows: [] };
    const sql = rewriteMysql(statement, needed, this.server.mode, maxRows + 1);
    const changes = statement.kind === "write" || statement.kind === "define";
    const { fields, rows, isCut, affectedRows } = await this.exchange(sql, maxRows, changes).catch((error: unknown) => {
      throw changes && isRestricted ? withoutValues(error) : error;
    });
    const readers = fields.map((field) => ({ name: field.name, ...readerOf(field) }));
    return {
      columns: readers.map(({ name, type }) => ({ name, type })),
      rows: rows.map((row) => readers.map(({ decode }, index) => (row[index] ? decode(row[index]) : null))),
      isCut,
      affectedRows: writes ? (changes ? affectedRows : 0) : undefined,
    };
  }
}
