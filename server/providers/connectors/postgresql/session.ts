import pg from "pg";
import type { Access } from "../sql/access";
import type { CatalogColumn, Dialect, Reach, Relation } from "../sql/catalog";
import type { Keys, ListedRelation, RunOptions, Session } from "../sql/database";
import type { Rows } from "../sql/rows";
import type { Call, TableName } from "../sql/statement";
import type { Findings } from "../sql/trace-masks";
import type { Site } from "../connector";
import * as queries from "./catalog-queries";
import { withoutValues } from "./failures";
import { PostgresLink } from "./link";
import { parsePostgres, type PostgresStatement } from "./parse";
import { rewritePostgres } from "./rewrite";
import { requireSafeCall, type Candidate } from "./safe-calls";
import { requirePortableNames } from "./tokens";
import { decoderOf, encodeParam } from "./values";

const credentials =
  /^(_?pg_(authid|shadow|user_mappings?|subscription|hba_file_rules|file_settings)|user_mapping_options)$/;

export const postgresDialect: Dialect<PostgresStatement> = {
  parse: parsePostgres,
  foldsColumns: false,
  holdsCredentials: ({ schema, name }) => /^(pg_catalog|information_schema)$/.test(schema) && credentials.test(name),
};

const quoteName = ({ schema, name }: TableName) =>
  (schema === undefined ? [name] : [schema, name]).map((part) => pg.escapeIdentifier(part)).join(".");

type RelationRow = Omit<Relation, "columns"> & {
  place: number;
  oid: number;
  hasRelatives: boolean;
  columns: (CatalogColumn & { isGenerated: boolean; expression: string | null })[] | null;
};

type RelativeRow = TableName & {
  root: number;
  isAbove: boolean;
  partitionKey: string | null;
  generated: [column: string, expression: string][] | null;
};

interface TypeRow {
  oid: number;
  name: string;
  element: number | null;
}

export class PostgresSession extends PostgresLink implements Session<PostgresStatement> {
  readonly foldsColumns = postgresDialect.foldsColumns;
  readonly holdsCredentials = postgresDialect.holdsCredentials;
  private readonly types = new Map<number, TypeRow>();

  constructor(
    client: pg.Client,
    site: Site,
    private readonly access: Access,
  ) {
    super(client, site);
  }

  parse(sql: string): PostgresStatement {
    const statement = parsePostgres(sql);
    if (this.encoding !== "UTF8") requirePortableNames(sql, this.encoding);
    return statement;
  }

  /** Deferred triggers run at the commit, and their errors may quote rows too. */
  override end(how: string): Promise<void> {
    return super.end(how).catch((error: unknown) => {
      throw this.access.isRestricted ? withoutValues(error) : error;
    });
  }

  async findRelations(names: TableName[]): Promise<(Relation | undefined)[]> {
    const rows = await this.ask<RelationRow>(queries.relationsQuery, [names.map(quoteName)]);
    const related = this.access.hasMasks ? rows.filter((row) => row.hasRelatives).map(({ oid }) => oid) : [];
    const relatives = related.length === 0 ? [] : await this.ask<RelativeRow>(queries.relativesQuery, [related]);
    const found = names.map((): Relation | undefined => undefined);
    for (const { place, oid, columns, hasRelatives, ...relation } of rows) {
      const own = hasRelatives ? relatives.filter(({ root }) => root === oid) : [];
      // A partition or child may generate a column in a way of its own.
      const generated = own.flatMap((relative) => relative.generated ?? []);
      const waysOf = (column: string) => new Set(generated.filter(([name]) => name === column).map(([, way]) => way));
      found[place - 1] = {
        ...relation,
        columns: (columns ?? []).map(({ isGenerated, expression, ...column }) => ({
          ...column,
          default: isGenerated ? null : expression,
          generatedAs: [isGenerated ? expression : "", ...waysOf(column.name)].join(" ").trim(),
        })),
        relatives: own,
        partitionKeys: own.flatMap(({ isAbove, partitionKey }) => (isAbove ? (partitionKey ?? []) : [])),
        splitKeys: own.flatMap(({ isAbove, partitionKey }) => (isAbove ? [] : (partitionKey ?? []))),
      };
    }
    return found;
  }

  async checkCalls(calls: Call[], reach: Reach): Promise<void> {
    const asked = (["kind", "schema", "name"] as const).map((field) => calls.map((call) => call[field]));
    const found = await this.ask<Candidate & { place: number }>(queries.candidatesQuery, asked);
    const candidates = calls.map((): Candidate[] => []);
    for (const candidate of found) candidates[candidate.place - 1]?.push(candidate);
    calls.forEach((call, index) => requireSafeCall(call, candidates[index] ?? [], reach));
  }

  async findTiedColumns(relation: Relation): Promise<string[][]> {
    const rows = await this.ask<{ columns: string[] }>(queries.tiedColumnsQuery, [quoteName(relation)]);
    return rows.map(({ columns }) => columns);
  }

  listRelations(): Promise<ListedRelation[]> {
    return this.ask(queries.listQuery);
  }

  async keysOf(relation: Relation): Promise<Keys> {
    return {
      indexes: await this.ask(queries.indexesQuery, [quoteName(relation)]),
      foreignKeys: await this.ask(queries.foreignKeysQuery, [quoteName(relation)]),
    };
  }

  async about() {
    return (await this.ask(queries.aboutQuery))[0] as Awaited<ReturnType<Session["about"]>>;
  }

  async run({ sql }: PostgresStatement, findings: Findings, { params, maxRows, writes }: RunOptions): Promise<Rows> {
    // A write tells how many rows it changed only once all that it returns is fetched.
    const running = this.exchange(
      rewritePostgres(sql, findings),
      params.map(encodeParam),
      maxRows,
      writes ? 0 : maxRows + 1,
    );
    const {
      fields,
      rows,
      isCut,
      tag = "",
    } = await running.catch((error: unknown) => {
      throw writes && this.access.isRestricted ? withoutValues(error) : error;
    });
    const unknown = fields.map((field) => field.dataTypeID).filter((oid) => !this.types.has(oid));
    if (unknown.length > 0)
      for (const type of await this.ask<TypeRow>(queries.typesQuery, [unknown])) this.types.set(type.oid, type);
    const decoders = fields.map(({ dataTypeID }) => decoderOf(dataTypeID, this.types.get(dataTypeID)?.element));
    return {
      columns: fields.map(({ name, dataTypeID }) => ({ name, type: this.types.get(dataTypeID)?.name ?? "unknown" })),
      rows: rows.map((row) => decoders.map((decode, index) => (row[index] == null ? null : decode(row[index])))),
      isCut,
      affectedRows: writes ? Number(/^(?!SELECT).* (\d+)$/.exec(tag)?.[1] ?? 0) : undefined,
    };
  }
}
