import { hasSqlDetails, loadModule, parseSync } from "libpg-query";
import type * as Pg from "libpg-query";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { sqlLimits } from "../sql/limits";
import { invalidSql, refuseConstruct, severalStatements, takesLocks, tooDeep, unknownStatement } from "../sql/refusals";
import {
  newExpression,
  newQuery,
  plainColumn,
  selectAllFrom,
  type Call,
  type ColumnName,
  type Expression,
  type Item,
  type Query,
  type Source,
  type Statement,
  type TableName,
  type TableSource,
} from "../sql/statement";
import { requireFewCopies } from "./tokens";

await loadModule();

/** Its places are offsets in the UTF-8 bytes of `sql`. */
export interface PostgresStatement extends Statement {
  sql: string;
}

/** A node is an object with one key, its type. This shape lets any type be asked for. */
type Node = { [Type in Pg.Node as keyof Type]?: Type[keyof Type] };
type Write = Pg.InsertStmt & Pg.UpdateStmt & Pg.DeleteStmt & Pg.MergeStmt;

const nodes = (list: Pg.Node[] = []) => list as Node[];
const namesOf = (list?: Pg.Node[]) => nodes(list).map((node) => node.String?.sval ?? "");
const typeOf = (node: object) => Object.keys(node)[0] ?? "";
const verbOf = (type: string) =>
  ({ VariableSetStmt: "SET", VariableShowStmt: "SHOW", CreateStmt: "CREATE TABLE", IndexStmt: "CREATE INDEX" })[type] ??
  type
    .replace(/Stmt$/, "")
    .replace(/\B[A-Z]/g, " $&")
    .toUpperCase();

const writes = /^(Insert|Update|Delete|Merge)Stmt$/;
const definitions = /^(Create|AlterTable|Index|View|Truncate|Comment|Drop|Rename)Stmt$/;
const definable = /^OBJECT_(TABLE|COLUMN|INDEX|VIEW|MATVIEW|TABCONSTRAINT)$/;

// Servers before version 17 read some of these as calls, and so may run a user's function of that name.
const newKeywords = new Map([
  ["JsonObjectConstructor", "json_object"],
  ["JsonArrayConstructor", "json_array"],
  ["JsonObjectAgg", "json_objectagg"],
  ["JsonArrayAgg", "json_arrayagg"],
  ["JsonParseExpr", "json"],
  ["JsonScalarExpr", "json_scalar"],
  ["JsonSerializeExpr", "json_serialize"],
  ["JSON_EXISTS_OP", "json_exists"],
  ["JSON_QUERY_OP", "json_query"],
  ["JSON_VALUE_OP", "json_value"],
  ["MergeSupportFunc", "merge_action"],
]);

/** Turns PostgreSQL's own parse tree into what the check reads. */
class Reader {
  readonly tables: TableName[] = [];
  readonly calls: Call[] = [];
  /** The verb of a write, at any depth. */
  write: string | undefined;
  private depth = 0;

  query(node: Node): Query {
    const type = typeOf(node);
    if (node.SelectStmt) return this.select(node.SelectStmt);
    if (!writes.test(type)) throw unknownStatement(verbOf(type));
    this.write ??= verbOf(type);
    return this.change(Object.values(node)[0] as Write, type);
  }

  private select(select: Pg.SelectStmt): Query {
    if (select.intoClause) throw refuseConstruct("SELECT INTO", "it makes a table");
    if (select.lockingClause) throw takesLocks("FOR UPDATE or FOR SHARE");
    if (++this.depth > sqlLimits.nesting) throw tooDeep();
    const { withClause, targetList, fromClause, distinctClause, groupClause, sortClause, ...clauses } = select;
    const { larg, rarg, whereClause, havingClause, ...rest } = clauses;
    const query =
      larg && rarg
        ? selectAllFrom({ kind: "set operation", parts: partsOf(select).map((part) => this.select(part)) })
        : newQuery({
            from: nodes(fromClause).map((source) => this.source(source)),
            items: nodes(targetList).map(({ ResTarget = {} }) => this.item(ResTarget)),
          });
    if (rest.valuesLists) query.from.push({ kind: "function", call: newExpression(), alias: "*VALUES*" });
    if (rest.valuesLists) query.items.push({ value: plainColumn({ qualifier: [], at: -1 }) });
    const distinctOn = nodes(distinctClause).filter(typeOf);
    query.isDistinct = distinctClause !== undefined && distinctOn.length === 0;
    query.groupBy = [...nodes(groupClause).flatMap(keysOf), ...distinctOn].map((key) => this.expression(key));
    if (groupClause && !nodes(groupClause).some((key) => key.GroupingSet) && distinctOn.length === 0)
      query.groupedAt = Number(/"location":(\d+)/.exec(JSON.stringify(groupClause))?.[1]);
    query.orderBy = nodes(sortClause).map(({ SortBy = {} }) => {
      this.call("operator", SortBy.useOp);
      return this.expression(SortBy.node);
    });
    query.clauses = [
      { place: "in a filter", value: this.expression([whereClause, havingClause]) },
      { place: "in an expression", value: this.expression(rest) },
    ];
    this.addCtes(query, withClause);
    this.depth--;
    return query;
  }

  private change(write: Write, type: string): Query {
    const { withClause, relation = {}, fromClause, usingClause, sourceRelation, returningClause, ...rest } = write;
    const renamed = nodes(returningClause?.options).map((option) => option.ReturningOption?.value ?? "");
    const target = this.table(relation);
    const others = nodes([...(fromClause ?? []), ...(usingClause ?? []), ...(sourceRelation ? [sourceRelation] : [])]);

    const merges = nodes(write.mergeWhenClauses).map((clause) => clause.MergeWhenClause ?? {});
    const conflict = write.onConflictClause;
    const namesIn = (...lists: (Pg.Node[] | undefined)[]) =>
      lists.flatMap(nodes).map((column) => column.ResTarget?.name ?? "");
    const merged = (command: string) => merges.flatMap((one) => (one.commandType === command && one.targetList) || []);
    const updated = namesIn(write.targetList, conflict?.targetList, merged("CMD_UPDATE"));
    const assigned: (string | undefined)[] = [...updated, ...namesIn(write.cols, merged("CMD_INSERT"))];
    target.target = { otherAliases: ["old", "new", "excluded", ...renamed], isNeverCte: true, updated };
    const fillsAll =
      (type === "InsertStmt" && write.selectStmt && !write.cols) || merges.some((one) => one.values && !one.targetList);
    // A conflict's columns are compared, and a constraint's are not known here.
    const compared = nodes(conflict?.infer?.indexElems).flatMap((element) => element.IndexElem?.name ?? []);
    if (fillsAll || conflict?.infer?.conname) assigned.push(undefined);
    const qualifier = [target.alias ?? target.table.name];
    const columns = [...assigned, ...compared].map((name) => ({ qualifier, name, at: -1 }));

    const query = newQuery({
      from: [target, ...others.map((source) => this.source(source))],
      clauses: [
        { place: "in a write", value: { columns, queries: [] } },
        { place: "in a write", value: this.expression(rest) },
        { place: "in RETURNING", value: this.expression(returningClause) },
      ],
      // Its columns, for a query that reads it as a CTE, are not known and not masked.
      items: [{ value: plainColumn({ qualifier: [""], at: -1 }) }],
    });
    this.addCtes(query, withClause);
    return query;
  }

  private addCtes(query: Query, clause: Pg.WithClause = {}): void {
    query.isRecursive = clause.recursive ?? false;
    query.ctes = nodes(clause.ctes).map(({ CommonTableExpr: cte = {} }) => {
      const own = this.query(cte.ctequery as Node);
      own.clauses.push({ place: "in an expression", value: this.expression([cte.search_clause, cte.cycle_clause]) });
      return { name: cte.ctename ?? "", columnAliases: namesOf(cte.aliascolnames), query: own, at: cte.location ?? 0 };
    });
  }

  private item({ name, val }: Pg.ResTarget): Item {
    const value = this.expression(val);
    const isSpread = nodes((val as Node).A_Indirection?.indirection).some((part) => part.A_Star);
    return { value, isSpread, name: name ?? value.plain?.name ?? functionNameOf(val) };
  }

  table({ schemaname, relname = "", alias, location = 0 }: Pg.RangeVar): TableSource {
    const table = { schema: schemaname, name: relname };
    this.tables.push(table);
    return { kind: "table", table, at: location, ...aliasOf(alias) };
  }

  private source(node: Node): Source {
    if (node.RangeVar) return this.table(node.RangeVar);
    if (node.RangeSubselect) {
      const { subquery, lateral = false, alias } = node.RangeSubselect;
      return { kind: "subquery", query: this.query(subquery as Node), isLateral: lateral, ...aliasOf(alias) };
    }
    if (node.RangeTableSample) {
      const { relation, method, ...rest } = node.RangeTableSample;
      const { columns, queries } = this.expression(rest);
      if (columns.length + queries.length > 0 || !/^(system|bernoulli)$/.test(namesOf(method).join()))
        throw refuseConstruct("This TABLESAMPLE", "only SYSTEM and BERNOULLI with constants are checked");
      return { ...this.table((relation as Node).RangeVar ?? {}), modifier: "TABLESAMPLE" };
    }
    if (node.JoinExpr) {
      const { larg, rarg, quals, isNatural, usingClause, join_using_alias, alias } = node.JoinExpr;
      if (++this.depth > sqlLimits.nesting) throw tooDeep();
      const [left, right] = [this.source(larg as Node), this.source(rarg as Node)];
      this.depth--;
      const using = isNatural ? "natural" : usingClause && namesOf(usingClause);
      if (using) this.operators("=");
      const usingAlias = join_using_alias?.aliasname;
      return { kind: "join", left, right, on: this.expression(quals), using, usingAlias, ...aliasOf(alias) };
    }
    const made = node.RangeFunction ?? node.RangeTableFunc ?? node.JsonTable;
    if (!made) throw refuseConstruct(typeOf(node), "it is not checked");
    const { alias = ownNameOf(node), columnAliases } = aliasOf(made.alias);
    if (alias === undefined)
      throw refuseConstruct("This expression in FROM", "its name is not known. Give it an alias");
    return { kind: "function", call: this.expression(made), alias, columnAliases };
  }

  expression(tree: unknown): Expression {
    const expression = newExpression();
    // A long chain of operators is a deep tree, so this keeps its own stack.
    const waiting = [tree];
    while (waiting.length > 0) {
      const next = waiting.pop();
      if (typeof next !== "object" || next === null) continue;
      for (const [key, value] of Object.entries(next)) waiting.push(this.visit(key, value, expression));
    }
    const { ColumnRef, A_Const } = (tree ?? {}) as Node;
    if (ColumnRef) expression.plain = expression.columns[0];
    if (A_Const?.ival) expression.position = A_Const.ival.ival;
    return expression;
  }

  /** Notes what one field of the tree reads or runs, and answers what is left to visit. */
  private visit(key: string, value: unknown, expression: Expression): unknown {
    const node = { [key]: value } as Node;
    if (node.ColumnRef) {
      expression.columns.push(columnOf(node.ColumnRef));
      return undefined;
    }
    if (node.SubLink) {
      const { subselect, subLinkType, operName, testexpr } = node.SubLink;
      expression.queries.push({ query: this.query(subselect as Node), isExistence: subLinkType === "EXISTS_SUBLINK" });
      if (operName) this.call("operator", operName);
      else if (testexpr) this.operators("=");
      return testexpr;
    }
    if (/^[A-Z]\w+Stmt$/.test(key)) {
      expression.queries.push({ query: this.query(node), isExistence: false });
      return undefined;
    }
    if (node.CurrentOfExpr) throw refuseConstruct("CURRENT OF", "no cursor outlives a call");
    // Each column of `SET (a, b) =` comes with a copy of the one value.
    if ((node.MultiAssignRef?.colno ?? 1) > 1) return undefined;
    const keyword = newKeywords.get(node.JsonFuncExpr?.op ?? key);
    if (keyword) this.calls.push({ kind: "function", name: keyword, isKeyword: true });
    else if (node.FuncCall) this.call("function", node.FuncCall.funcname);
    else if (node.A_Expr?.kind?.includes("BETWEEN")) this.operators("<", "<=", ">", ">=");
    else if (node.A_Expr) this.call("operator", node.A_Expr.name);
    else if (node.CaseExpr?.arg) this.operators("=");
    else if (node.SortBy) this.call("operator", node.SortBy.useOp);
    else if (/^typeName$/i.test(key)) this.call("type", (value as Pg.TypeName).names);
    else if (node.A_Indirection)
      for (const name of namesOf(node.A_Indirection.indirection))
        if (name) this.calls.push({ kind: "attribute", name });
    return value;
  }

  private call(kind: Call["kind"], parts?: Pg.Node[]): void {
    const [name, schema] = namesOf(parts).reverse();
    if (name !== undefined) this.calls.push({ kind, schema, name });
  }

  private operators(...names: string[]): void {
    for (const name of names) this.calls.push({ kind: "operator", name });
  }
}

const aliasOf = (alias?: Pg.Alias) => ({ alias: alias?.aliasname, columnAliases: namesOf(alias?.colnames) });

const functionNameOf = (node?: Node) => namesOf(node?.FuncCall?.funcname).at(-1);

/** What a function in `FROM` goes by without an alias. It hides an outer table of that name. */
function ownNameOf({ RangeFunction, JsonTable }: Node): string | undefined {
  if (!RangeFunction) return JsonTable ? "json_table" : "xmltable";
  return functionNameOf(nodes(nodes(RangeFunction.functions)[0]?.List?.items)[0]);
}

function columnOf({ fields, location = 0 }: Pg.ColumnRef): ColumnName {
  return { qualifier: namesOf(fields).slice(0, -1), name: nodes(fields).at(-1)?.String?.sval, at: location };
}

/** A chain of `UNION`s leans left, and is no deeper for being long. */
function partsOf(select: Pg.SelectStmt): Pg.SelectStmt[] {
  const parts: Pg.SelectStmt[] = [];
  const isBare = (part: object) => Object.keys(part).every((key) => /^(op|all|larg|rarg|limitOption)$/.test(key));
  let left = select;
  for (; left.larg && left.rarg && (left === select || isBare(left)); left = left.larg) parts.push(left.rarg);
  return [left, ...parts.reverse()];
}

/** A position counts inside `ROLLUP` and brackets too. */
function keysOf(node: Node): Node[] {
  const inner = node.GroupingSet ? (node.GroupingSet.content ?? []) : node.RowExpr?.args;
  return inner ? nodes(inner).flatMap(keysOf) : [node];
}

function parseOne(sql: string): Node {
  let statements: Pg.RawStmt[];
  try {
    requireFewCopies(sql);
    statements = parseSync(sql).stmts ?? [];
  } catch (error) {
    if (error instanceof ToolgateError) throw error;
    const place = hasSqlDetails(error) ? ` (at character ${(error.sqlDetails?.cursorPosition ?? 0) + 1})` : "";
    throw invalidSql(`This is not valid PostgreSQL: ${messageOf(error)}${place}.`);
  }
  if (statements.length > 1) throw severalStatements();
  if (!statements[0]?.stmt) throw invalidSql("`sql` must hold a statement.");
  return statements[0].stmt;
}

export function parsePostgres(sql: string): PostgresStatement {
  const node = parseOne(sql);
  const type = typeOf(node);
  const reader = new Reader();
  const as = (kind: Statement["kind"], query: Query, verb = verbOf(type)) => {
    return { sql, kind, verb, query, tables: reader.tables, calls: reader.calls };
  };
  if (node.VariableShowStmt) return as("inspect", newQuery());
  if (node.ExplainStmt) {
    if (nodes(node.ExplainStmt.options).some((option) => option.DefElem?.defname === "analyze"))
      throw refuseConstruct("EXPLAIN ANALYZE", "it runs the statement. Leave out ANALYZE");
    const query = reader.query(node.ExplainStmt.query as Node);
    return reader.write ? as("define", query, `EXPLAIN ${reader.write}`) : as("inspect", query);
  }
  if (definitions.test(type)) {
    const body = Object.values(node)[0] as Pg.DropStmt & Pg.RenameStmt & Pg.CommentStmt;
    const object = body.removeType ?? body.renameType ?? body.objtype ?? "OBJECT_TABLE";
    if (!definable.test(object)) throw unknownStatement(`${verbOf(type)} ${object.slice("OBJECT_".length)}`);
    if (/"relpersistence":"t"|"schemaname":"pg_temp/.test(JSON.stringify(body)))
      throw refuseConstruct("A temporary table", "it would outlive the call, in a connection that others share");
    const query = newQuery({ clauses: [{ place: "in a write", value: reader.expression(body) }] });
    // A column's type is not run, and `serial` is no type at all.
    return { ...as("define", query), calls: reader.calls.filter(({ kind }) => kind !== "type") };
  }
  const query = reader.query(node);
  return reader.write ? as("write", query, reader.write) : as("select", query);
}
