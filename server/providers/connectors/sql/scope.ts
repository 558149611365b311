import { loosely } from "./access";
import type { Relation } from "./catalog";
import { sqlLimits } from "./limits";
import { invalidSql, maskedUse } from "./refusals";
import type { TableSource } from "./statement";

export interface Mask {
  /** As `table.column`. */
  column: string;
  /** The view that hands it on. Such a column can't even be selected. */
  view?: string;
}

/** One place where a statement reads a table that has masked columns. */
export interface MaskedRead {
  source: TableSource;
  relation: Relation;
  masks: Map<string, Mask>;
  /** The columns that the statement names. */
  used: Set<string>;
  /** Set when its query groups by the table's whole primary key: a place in that `GROUP BY`. */
  groupedAt?: number;
}

export interface Column {
  /** Absent when it isn't certain. */
  name?: string;
  mask?: Mask;
  read?: MaskedRead;
  isInvisible?: boolean;
  /** Its table is written to, so no stand-in hides its values. */
  isExposed?: boolean;
}

/** The columns of a table or a query. */
export class Row {
  readonly mask: Mask | undefined;
  private byName: Map<string, Column[]> | undefined;

  /** Without `isExact` there may be more columns, none of them masked, and in another order. */
  constructor(
    readonly columns: Column[],
    readonly isExact = true,
  ) {
    if (columns.length > sqlLimits.columns) throw invalidSql(`A query has over ${sqlLimits.columns} columns.`);
    this.mask = columns.find(({ mask }) => mask)?.mask;
  }

  static joined(rows: Row[], isExact = true): Row {
    return new Row(
      rows.flatMap(({ columns }) => columns),
      isExact && rows.every((row) => row.isExact),
    );
  }

  /** Every column that the name might mean. */
  like(name: string): Column[] {
    if (!this.byName) {
      this.byName = new Map();
      for (const column of this.columns) {
        if (column.name === undefined) continue;
        const key = loosely(column.name);
        const same = this.byName.get(key);
        if (same) same.push(column);
        else this.byName.set(key, [column]);
      }
    }
    return this.byName.get(loosely(name)) ?? [];
  }

  /** Every column that a position, from 1, might mean. */
  at(position: number): Column[] {
    return this.isExact ? this.columns.slice(position - 1, position) : this.columns;
  }
}

/** Something in a `FROM`, with the names that it goes by. */
export interface Visible {
  aliases: string[];
  row: Row;
  isTarget?: boolean;
}

/** From the innermost query to the outermost. */
export type Scope = Visible[][];

export function requireUnmasked(columns: Column[], place: string): void {
  for (const { mask } of columns)
    if (mask) throw maskedUse(mask.column, mask.view ? `through \`${mask.view}\`` : place);
}

export const goesBy = ({ aliases }: Visible, alias: string) => aliases.some((one) => loosely(one) === loosely(alias));

/**
 * Every column that a name might mean. The search goes outward until one is certain. A table that is written to has no
 * stand-in to hide its values, so it stays a candidate even then.
 */
export function lookUp(scope: Scope, alias: string | undefined, name: string, foldsColumns: boolean) {
  const isSame = (other?: string) => (foldsColumns ? other?.toLowerCase() === name.toLowerCase() : other === name);
  const candidates: Column[] = [];
  let certain: Column | undefined;
  for (const level of scope) {
    const searched = certain ? level.filter(({ isTarget }) => isTarget) : level;
    for (const visible of searched) {
      if (alias !== undefined && !goesBy(visible, alias)) continue;
      const found = visible.row.like(name).filter((column) => foldsColumns || isSame(column.name));
      candidates.push(...found);
      if (alias === undefined || visible.aliases.includes(alias)) certain ??= found.find((one) => isSame(one.name));
    }
  }
  return { candidates, certain };
}
