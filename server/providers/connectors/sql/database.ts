import type { Json } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { Access } from "./access";
import type { Catalog, Relation, RelationName } from "./catalog";
import type { Rows } from "./rows";
import type { Statement } from "./statement";
import type { Findings } from "./trace-masks";

export interface ListedRelation extends RelationName {
  kind: Relation["kind"];
  estimatedRows: number | null;
}

export interface Keys {
  /** An expression among an index's columns is left out. */
  indexes: { name: string; columns: string[]; unique: boolean }[];
  foreignKeys: { columns: string[]; table: RelationName; references: string[] }[];
}

export interface RunOptions {
  params: Json[];
  maxRows: number;
  writes: boolean;
}

/** One transaction on a database. */
export interface Session<Parsed extends Statement = Statement> extends Catalog<Parsed> {
  /** Without the system's own. */
  listRelations(): Promise<ListedRelation[]>;
  keysOf(relation: Relation): Promise<Keys>;
  about(): Promise<{ version: string; user: string; isAdmin: boolean }>;
  /** Runs a statement that passed the check, with stand-ins for its masked tables. */
  run(statement: Parsed, findings: Findings, options: RunOptions): Promise<Rows>;
}

export interface Database {
  access: Access;
  warnings: string[];
  pool: {
    transact<T>(writes: boolean, deadline: Deadline, work: (session: Session) => Promise<T>): Promise<T>;
    close(): void;
  };
}
