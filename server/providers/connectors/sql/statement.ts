// What a statement reads, in a form that every dialect's parser can give. `at` is a place in the parser's own unit.

export interface TableName {
  schema?: string;
  name: string;
}

export interface ColumnName {
  /** The table or alias, after its schema if it has one. */
  qualifier: string[];
  /** Absent for `*`. */
  name?: string;
  at: number;
}

export interface Expression {
  columns: ColumnName[];
  /** `EXISTS` looks at none of its query's columns. */
  queries: { query: Query; isExistence: boolean }[];
  /** Set when it is one column or `*`, and nothing more. */
  plain?: ColumnName;
  /** Set when it is a whole number, which `ORDER BY` and `GROUP BY` take as a column's position. */
  position?: number;
}

export interface Item {
  value: Expression;
  /** The name of its column, if that is certain. */
  name?: string;
  /** It stands for any number of columns, as `(value).*` does. */
  isSpread?: boolean;
}

interface Aliased {
  alias?: string;
  columnAliases?: string[];
}

export interface TableSource extends Aliased {
  kind: "table";
  table: TableName;
  at: number;
  /** For a table that the statement changes. `otherAliases` also stand for its row. */
  target?: { otherAliases: string[]; isNeverCte: boolean; updated?: string[] };
  /** A clause, such as `TABLESAMPLE`, that only a real table can have. */
  modifier?: string;
}

export interface JoinSource extends Aliased {
  kind: "join";
  left: Source;
  right: Source;
  on?: Expression;
  using?: string[] | "natural";
  /** A name for the columns of `USING` alone. */
  usingAlias?: string;
}

export type Source =
  | TableSource
  | JoinSource
  | (Aliased & { kind: "subquery"; query: Query; isLateral: boolean })
  | (Aliased & { kind: "function"; call: Expression })
  | (Aliased & { kind: "set operation"; parts: Query[] });

export interface Cte {
  name: string;
  columnAliases?: string[];
  query: Query;
  at: number;
}

/** A write is one too: its table is among `from`, and what it assigns and returns is among `clauses`. */
export interface Query {
  ctes: Cte[];
  isRecursive: boolean;
  from: Source[];
  items: Item[];
  isDistinct: boolean;
  groupBy: Expression[];
  /** A place in a `GROUP BY` that has no grouping sets. */
  groupedAt?: number;
  orderBy: Expression[];
  /** `place` ends the sentence "It can't be used …". */
  clauses: { place: string; value: Expression }[];
}

/** Code that the server would run. PostgreSQL reads the attribute `t.f` as `f(t)` when `t` has no such column. */
export interface Call extends TableName {
  kind: "function" | "operator" | "type" | "attribute";
  /** A masked column of the row that an attribute would be given. */
  rowWith?: string;
  /** It is syntax of its own, which only an older server takes for a function. */
  isKeyword?: boolean;
}

export interface Statement {
  /** Its first words, for a message. */
  verb: string;
  /** `inspect` is `EXPLAIN` or `SHOW`, `write` changes rows, and `define` changes a table itself. */
  kind: "select" | "inspect" | "write" | "define";
  query: Query;
  /** Every name in the place of a table, a CTE's too. */
  tables: TableName[];
  calls: Call[];
}

export const newExpression = (): Expression => ({ columns: [], queries: [] });

export function newQuery(parts: Partial<Query> = {}): Query {
  const lists = { ctes: [], from: [], items: [], groupBy: [], orderBy: [], clauses: [] };
  return { isRecursive: false, isDistinct: false, ...lists, ...parts };
}

export const plainColumn = (plain: ColumnName): Expression => ({ columns: [plain], queries: [], plain });

export const selectAllFrom = (source: Source) =>
  newQuery({ from: [source], items: [{ value: plainColumn({ qualifier: [], at: -1 }) }] });

export const writeName = ({ schema, name }: TableName) => (schema === undefined ? name : `${schema}.${name}`);
