import type { Json } from "@/server/platform/json";
import type { Call, Statement, TableName } from "./statement";

export interface RelationName {
  schema: string;
  name: string;
  /** Its name alone finds it. */
  isDefault: boolean;
}

export interface CatalogColumn {
  name: string;
  type: string;
  isNullable?: boolean;
  isKey?: boolean;
  /** `*` leaves it out. */
  isInvisible?: boolean;
  default?: string | null;
  comment?: string | null;
  /** A generated column's expression. */
  generatedAs?: string | null;
}

export interface Relation extends RelationName {
  /** A `foreign` table's rows come from a place that the catalog doesn't show. */
  kind: "table" | "view" | "materialized view" | "foreign" | "system";
  columns: CatalogColumn[];
  /** A view's query, if this user may see it. */
  definition?: string | null;
  /** The tables that share rows with it, as its partitions, children or parents. */
  relatives?: TableName[];
  /** The expressions that chose which rows this partition holds. */
  partitionKeys?: string[];
  /** The expressions that divide its rows among its own partitions. */
  splitKeys?: string[];
}

/** How far a statement may go beyond the tables' rows. */
export interface Reach {
  /** The policy restricts nothing, so the server's own state may be read. */
  seesServer: boolean;
  writes: boolean;
}

export interface Dialect<Parsed extends Statement = Statement> {
  /** Refuses all but one statement of a known kind. */
  parse(sql: string, params?: Json[]): Parsed;
  /** Whether the server ignores letter case in a column's name. */
  foldsColumns: boolean;
  holdsCredentials: (table: Required<TableName>) => boolean;
}

/** The server's catalog as it is now. Nothing is cached, since a view may change at any time. */
export interface Catalog<Parsed extends Statement = Statement> extends Dialect<Parsed> {
  /** In the order of `names`, each found as the server would. */
  findRelations(names: TableName[]): Promise<(Relation | undefined)[]>;
  /** Refuses the first that is not known to be safe. */
  checkCalls(calls: Call[], reach: Reach): Promise<void>;
  /** The columns that each constraint, unique index or generated column of a table takes together. */
  findTiedColumns(relation: Relation): Promise<string[][]>;
}

/** As policies and listings name it. */
export const policyNameOf = ({ schema, name, isDefault }: RelationName) => (isDefault ? name : `${schema}.${name}`);
