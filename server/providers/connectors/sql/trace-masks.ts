import { loosely } from "./access";
import { policyNameOf, type Relation } from "./catalog";
import { maskedUse } from "./refusals";
import {
  goesBy,
  lookUp,
  requireUnmasked,
  Row,
  type Column,
  type Mask,
  type MaskedRead,
  type Scope,
  type Visible,
} from "./scope";
import type {
  Call,
  ColumnName,
  Cte,
  Expression,
  Item,
  JoinSource,
  Query,
  Source,
  TableName,
  TableSource,
} from "./statement";

export interface Findings {
  maskedReads: MaskedRead[];
  /** Those that name a masked table with its schema, which its stand-in doesn't have. */
  overqualified: ColumnName[];
  cteReads: { cte: Cte; source: TableSource }[];
  /** The CTEs that have the name of a table. */
  shadows: Cte[];
  attributes: Call[];
}

export interface TraceOptions {
  /** Refuses a table that may not be read. */
  open(source: TableSource): Promise<{ relation: Relation; masks: Map<string, Mask> }>;
  exists(table: TableName): boolean;
  foldsColumns: boolean;
  /** A view may rename a masked column, since the mask follows it there. */
  isView: boolean;
}

interface KnownCte {
  cte: Cte;
  row?: Row;
  /** It was read before its columns were known. */
  isReadEarly?: boolean;
}

interface Context {
  scope: Scope;
  ctes: Map<string, KnownCte>;
}

const within = (context: Context, level: Visible[]): Context => ({ ...context, scope: [level, ...context.scope] });
const rowsOf = (level: Visible[]) => level.map(({ row }) => row);
const wholeRow = "as part of a whole row";

/** Follows masked columns through a query, and refuses every use but handing one on under its own name. */
export class MaskTracer {
  readonly findings: Findings = { maskedReads: [], overqualified: [], cteReads: [], shadows: [], attributes: [] };

  constructor(private readonly options: TraceOptions) {}

  async trace(query: Query, outer: Context = { scope: [], ctes: new Map() }): Promise<Row> {
    const around = await this.traceCtes(query, outer);
    const level: Visible[] = [];
    for (const source of query.from) level.push(...(await this.traceSource(source, around, [...level])));
    const context = within(around, level);

    const parts: Row[] = [];
    for (const item of query.items) parts.push(await this.traceItem(item, context));
    const output = Row.joined(parts, !query.from.some(mergesColumns) || !query.items.some(isStar));
    if (query.isDistinct) requireUnmasked(output.columns, "with DISTINCT");

    // Where a view renames a masked column, its later clauses may use the new name.
    const renamed = new Row(output.columns.filter(({ mask }) => mask && this.options.isView));
    const later = within(around, [...level, { aliases: [], row: renamed }]);
    for (const { place, value } of query.clauses) await this.check(value, later, place);
    for (const key of query.groupBy) await this.checkKey(key, output, later, "for grouping");
    for (const key of query.orderBy) {
      const { name, qualifier } = key.plain ?? {};
      const own = name && !qualifier?.length && this.lookUp([[{ aliases: [], row: output }]], undefined, name);
      if (own && own.certain) requireUnmasked(own.candidates, "for ordering");
      else await this.checkKey(key, output, later, "for ordering");
    }
    this.noteGroupedKeys(query, level);
    // What a query hands on is no longer a table's own column.
    return new Row(
      output.columns.map(({ name, mask }) => ({ name, mask })),
      output.isExact,
    );
  }

  private async traceCtes({ ctes, isRecursive }: Query, outer: Context): Promise<Context> {
    if (ctes.length === 0) return outer;
    const context = { ...outer, ctes: new Map(outer.ctes) };
    const all = ctes.map((cte): KnownCte => ({ cte }));
    if (isRecursive) for (const known of all) context.ctes.set(known.cte.name, known);
    for (const known of all) {
      known.row = rename(await this.trace(known.cte.query, context), known.cte.columnAliases);
      if (known.isReadEarly) requireUnmasked(known.row.columns, "in a recursive query");
      context.ctes.set(known.cte.name, known);
    }
    return context;
  }

  /** `earlier` is what a lateral source can see of its own `FROM`. */
  private async traceSource(source: Source, context: Context, earlier: Visible[]): Promise<Visible[]> {
    const as = (row: Row, alias = source.alias): Visible => ({
      aliases: alias === undefined ? [] : [alias],
      row: rename(row, source.columnAliases),
    });
    switch (source.kind) {
      case "table": {
        const { aliases, row } = as(await this.traceTable(source, context), source.alias ?? source.table.name);
        return [{ aliases: [...aliases, ...(source.target?.otherAliases ?? [])], row, isTarget: !!source.target }];
      }
      case "subquery":
        return [as(await this.trace(source.query, source.isLateral ? within(context, earlier) : context))];
      case "function":
        await this.check(source.call, within(context, earlier), "in an expression");
        return [as(new Row([], false))];
      case "set operation": {
        const rows: Row[] = [];
        for (const part of source.parts) rows.push(await this.trace(part, context));
        for (const { columns } of rows) requireUnmasked(columns, "in a UNION, INTERSECT or EXCEPT");
        return [as(rows[0] ?? new Row([]))];
      }
      case "join": {
        const sides = await this.traceJoin(source, context, earlier);
        return source.alias === undefined ? sides : [as(Row.joined(rowsOf(sides), !mergesColumns(source)))];
      }
    }
  }

  private async traceTable(source: TableSource, { ctes }: Context): Promise<Row> {
    const known = source.table.schema === undefined && !source.target?.isNeverCte && ctes.get(source.table.name);
    if (known) {
      this.findings.cteReads.push({ cte: known.cte, source });
      if (this.options.exists(source.table)) this.findings.shadows.push(known.cte);
      known.isReadEarly ||= !known.row;
      return known.row ?? rename(new Row([], false), known.cte.columnAliases);
    }
    const { relation, masks } = await this.options.open(source);
    const [mask] = masks.values();
    if (mask && source.modifier)
      throw maskedUse(mask.column, `with ${source.modifier} on \`${policyNameOf(relation)}\``);
    const read = mask && !source.target ? { source, relation, masks, used: new Set<string>() } : undefined;
    if (read) this.findings.maskedReads.push(read);
    const columns = relation.columns.map(({ name, isInvisible }) => ({
      name,
      mask: masks.get(name),
      read,
      isInvisible,
      isExposed: !!source.target,
    }));
    return new Row(columns, columns.length > 0);
  }

  private async traceJoin(join: JoinSource, context: Context, earlier: Visible[]): Promise<Visible[]> {
    const left = await this.traceSource(join.left, context, earlier);
    const right = await this.traceSource(join.right, context, [...earlier, ...left]);
    const sides = [...left, ...right];
    if (join.on) await this.check(join.on, within(context, sides), "in a join");
    if (join.using === "natural") {
      const requireUnshared = (own: Visible[], others: Visible[]) => {
        const other = Row.joined(rowsOf(others));
        const isUnknown = !other.isExact || other.columns.some(({ name }) => name === undefined);
        const isShared = ({ name = "" }: Column) => isUnknown || other.like(name).length > 0;
        requireUnmasked(Row.joined(rowsOf(own)).columns.filter(isShared), "in a NATURAL join");
      };
      requireUnshared(left, right);
      requireUnshared(right, left);
    } else {
      for (const name of join.using ?? [])
        requireUnmasked(this.lookUp([sides], undefined, name).candidates, "in a join");
    }
    return join.usingAlias === undefined ? sides : [...sides, { aliases: [join.usingAlias], row: new Row([], false) }];
  }

  private async traceItem({ value, name, isSpread }: Item, context: Context): Promise<Row> {
    if (!value.plain) {
      await this.check(value, context, "in an expression");
      return isSpread ? new Row([], false) : new Row([{ name }]);
    }
    const found = this.resolve(value.plain, context.scope);
    const { isView } = this.options;
    const fromViews = found.columns.filter(({ mask }) => mask?.view);
    if (!isView) requireUnmasked(fromViews, "");
    const exposed = found.columns.filter(({ isExposed }) => isExposed);
    requireUnmasked(exposed, "in a write");
    if (value.plain.name === undefined) return found;
    if (!isView && loosely(name ?? "") !== loosely(value.plain.name)) requireUnmasked(found.columns, "under an alias");
    return new Row([{ name, mask: found.mask }]);
  }

  private lookUp(scope: Scope, alias: string | undefined, name: string) {
    return lookUp(scope, alias, name, this.options.foldsColumns);
  }

  /** The columns that a name or `*` might stand for. */
  private resolve(reference: ColumnName, scope: Scope): Row {
    const { qualifier, name } = reference;
    const alias = qualifier.at(-1);
    const named = (one: string) => scope.flat().filter((visible) => goesBy(visible, one));
    let found: Row;
    if (name === undefined) {
      const rows = rowsOf(alias === undefined ? (scope[0] ?? []) : named(alias));
      const { columns, isExact } = Row.joined(rows, alias === undefined || rows.length === 1);
      found = new Row(
        columns.filter(({ isInvisible }) => !isInvisible),
        isExact,
      );
      // Of several tables with this alias only one is meant, so none of their names is certain.
      if (alias !== undefined && rows.length > 1)
        found = new Row(
          found.columns.filter(({ mask }) => mask),
          false,
        );
    } else {
      const { candidates, certain } = this.lookUp(scope, alias, name);
      found = new Row(candidates);
      const lacksColumn = ({ row }: Visible) => !this.lookUp([[{ aliases: [], row }]], undefined, name).certain;
      if (alias === undefined) {
        const mayBeRow = (visible: Visible) => !certain || (visible.isTarget && lacksColumn(visible));
        for (const { row } of named(name).filter(mayBeRow)) requireUnmasked(row.columns, wholeRow);
      } else {
        // It is surely no attribute only if every table of that name has the column, whichever the server picks.
        const lacking = named(alias).filter(lacksColumn);
        if (!certain || lacking.length > 0) {
          const rowWith = lacking.find(({ row }) => row.mask)?.row.mask?.column;
          this.findings.attributes.push({ kind: "attribute", name, rowWith });
        }
      }
    }
    for (const column of found.columns) column.read?.used.add(column.name ?? "");
    if (qualifier.length > 1 && found.columns.some(({ read }) => read)) this.findings.overqualified.push(reference);
    return found;
  }

  private async check({ columns, queries }: Expression, context: Context, place: string): Promise<void> {
    for (const column of columns) {
      const isRow = column.name === undefined && column.at >= 0;
      requireUnmasked(this.resolve(column, context.scope).columns, isRow ? wholeRow : place);
    }
    for (const { query, isExistence } of queries) {
      const row = await this.trace(query, context);
      if (!isExistence) requireUnmasked(row.columns, place);
    }
  }

  private async checkKey(key: Expression, output: Row, context: Context, place: string): Promise<void> {
    if (key.position !== undefined) requireUnmasked(output.at(key.position), place);
    await this.check(key, context, place);
  }

  private noteGroupedKeys({ groupBy, groupedAt, items }: Query, level: Visible[]): void {
    const grouped = groupBy.flatMap(({ plain, position = 0 }) => {
      const item = plain
        ? items.find(({ name }) => name === plain.name && !plain.qualifier.length)
        : items[position - 1];
      const find = (key?: ColumnName) => key?.name && this.lookUp([level], key.qualifier.at(-1), key.name).certain;
      return find(plain) || (!items.some(isStar) && find(item?.value.plain)) || [];
    });
    for (const read of new Set(grouped.map((column) => column.read))) {
      const keys = read?.relation.columns.filter(({ isKey }) => isKey) ?? [];
      const isGrouped = (key: string) => grouped.some((column) => column.read === read && column.name === key);
      if (read && keys.length > 0 && keys.every(({ name }) => isGrouped(name))) read.groupedAt = groupedAt;
    }
  }
}

const isStar = ({ value: { plain } }: Item) => plain !== undefined && plain.name === undefined;

/** `USING` and `NATURAL` move and merge the columns of `*`. */
const mergesColumns = (source: Source): boolean =>
  source.kind === "join" && (source.using !== undefined || mergesColumns(source.left) || mergesColumns(source.right));

function rename(row: Row, aliases: string[] = []): Row {
  if (aliases.length === 0) return row;
  requireUnmasked(
    row.columns.filter(({ name }, index) => !row.isExact || (index < aliases.length && aliases[index] !== name)),
    "under an alias",
  );
  if (!row.isExact)
    return new Row(
      aliases.map((name) => ({ name })),
      false,
    );
  return new Row(row.columns.map(({ name, mask }, index) => ({ name: aliases[index] ?? name, mask })));
}
