import type { DataPolicy } from "../connector";
import type { Relation, RelationName } from "./catalog";
import type { TableName } from "./statement";

/** Makes equal all that a server might take for one name. Only for finding masks, where too many matches are safe. */
export const loosely = (name: string) => name.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase().toLowerCase();

/** Whether the text of an expression might name the column. */
export function mentions(expression: string, column: string): boolean {
  const words = (text: string) =>
    ` ${loosely(text)
      .replace(/[^\p{L}\p{N}_$]+/gu, " ")
      .trim()} `;
  return words(column).trim() === "" || words(expression).includes(words(column));
}

export const maskOf = (column: string) => `[REDACTED:${column}]`;

/** An access policy, ready to be asked about tables and columns. */
export class Access {
  readonly hasMasks: boolean;
  readonly isRestricted: boolean;
  private readonly tables: Set<string> | undefined;
  private readonly masks: Set<string>;
  private readonly masksByTable = new Map<string, string[]>();

  constructor({ tables, masked_columns = [] }: DataPolicy) {
    this.tables = tables && new Set(tables);
    this.masks = new Set(masked_columns.map(loosely));
    for (const mask of masked_columns) {
      const table = mask.slice(0, mask.lastIndexOf("."));
      this.masksByTable.set(table, [...(this.masksByTable.get(table) ?? []), mask]);
    }
    this.hasMasks = this.masks.size > 0;
    this.isRestricted = this.hasMasks || tables !== undefined;
  }

  /** A name without a schema allows only the table that it finds. */
  names({ schema, name, isDefault }: RelationName): boolean {
    const tables = this.tables;
    return tables !== undefined && (tables.has(`${schema}.${name}`) || (isDefault && tables.has(name)));
  }

  get listsTables(): boolean {
    return this.tables !== undefined;
  }

  allows(table: RelationName): boolean {
    return !this.listsTables || this.names(table);
  }

  /** A mask without a schema holds in every schema, so a change of the search path can't lift it. */
  private masksColumn({ schema, name }: TableName, column: string): boolean {
    return [name, `${schema}.${name}`].some((table) => this.masks.has(loosely(`${table}.${column}`)));
  }

  /** A mask on this very table for a column that it lacks, whose values may be there under a new name. */
  lostMask({ schema, name, isDefault, columns }: Relation): string | undefined {
    return [`${schema}.${name}`, ...(isDefault ? [name] : [])]
      .flatMap((table) => this.masksByTable.get(table) ?? [])
      .find((mask) => !columns.some((column) => loosely(mask).endsWith(loosely(`.${column.name}`))));
  }

  /** Those that the policy names for it or for a table that shares its rows, and those generated from them. */
  maskedColumns(relation: Relation): Set<string> {
    const masked = new Set<string>();
    if (!this.hasMasks) return masked;
    const family = [relation, ...(relation.relatives ?? [])];
    for (const { name } of relation.columns)
      if (family.some((table) => this.masksColumn(table, name))) masked.add(name);
    // A set's loop also visits what is added to it, which covers a column generated from a generated one.
    for (const source of masked)
      for (const { name, generatedAs } of relation.columns)
        if (generatedAs && mentions(generatedAs, source)) masked.add(name);
    return masked;
  }
}
