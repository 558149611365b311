import {
  newExpression,
  newQuery,
  plainColumn,
  selectAllFrom,
  type Expression,
  type Item,
  type Query,
  type Source,
  type TableName,
  type TableSource,
} from "../sql/statement";
import { wordsOf, type Cursor } from "./cursor";
import { ExpressionReader } from "./expressions";

const selectOptions = wordsOf(`
  ALL DISTINCT DISTINCTROW HIGH_PRIORITY STRAIGHT_JOIN SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT SQL_CACHE
  SQL_NO_CACHE SQL_CALC_FOUND_ROWS`);
const setOperators = wordsOf("UNION EXCEPT INTERSECT");
const setQuantifiers = wordsOf("ALL DISTINCT");
const joinWords = wordsOf("INNER CROSS LEFT RIGHT OUTER");
const joins = wordsOf("JOIN STRAIGHT_JOIN");
const directions = wordsOf("ASC DESC");
const indexHints = wordsOf("USE FORCE IGNORE");
const fetchWords = wordsOf("ROW ROWS FETCH FIRST NEXT ONLY");

/** Reads `SELECT`. Its places are indexes of tokens. */
export class QueryReader {
  readonly tables: TableName[] = [];
  readonly expressions: ExpressionReader;
  /** The columns after each `USING`. A `NATURAL` join may be on any, and has no name here. */
  readonly joinKeys: (string | undefined)[] = [];
  /** Each `LIMIT`'s count. */
  readonly limits = new Map<Query, number>();
  /** The first and last token of each item that the server names after its own text. */
  readonly unnamed = new Map<Item, [number, number]>();

  constructor(private readonly cursor: Cursor) {
    this.expressions = new ExpressionReader(cursor, () => this.query());
  }

  /** `readBody` reads what follows a `WITH`. */
  query(readBody = () => this.setOperation()): Query {
    const { cursor } = this;
    if (!cursor.take("WITH")) return cursor.nested(readBody);
    const isRecursive = cursor.take("RECURSIVE");
    const ctes = cursor.list(() => {
      const [at, name] = [cursor.at, cursor.name()];
      const columnAliases = cursor.sees("(") ? cursor.names() : undefined;
      cursor.expect("AS");
      return { at, name, columnAliases, query: cursor.bracketed(() => this.query()) };
    });
    const body = cursor.nested(readBody);
    const own = body.ctes.length > 0 ? selectAllFrom({ kind: "subquery", query: body, isLateral: false }) : body;
    return Object.assign(own, { ctes, isRecursive });
  }

  setOperation(): Query {
    const { cursor } = this;
    const term = () => (cursor.sees("(") ? cursor.bracketed(() => this.query()) : this.select());
    const first = term();
    const parts = [first];
    while (cursor.takeAny(setOperators)) {
      cursor.takeAny(setQuantifiers);
      parts.push(term());
    }
    return this.orderAndLimit(parts.length > 1 ? selectAllFrom({ kind: "set operation", parts }) : first);
  }

  orderAndLimit(query: Query): Query {
    const { cursor } = this;
    // In `(… LIMIT 9) ORDER BY a`, the inner limit is not the outermost.
    if (cursor.peek().kind !== "end") this.limits.delete(query);
    if (cursor.take("ORDER", "BY")) query.orderBy.push(...this.keys());
    const count = () => (cursor.peek().kind === "number" ? cursor.at++ : cursor.fail());
    if (cursor.take("LIMIT")) {
      const first = count();
      this.limits.set(query, cursor.take(",") ? count() : first);
    }
    if (cursor.take("OFFSET")) count();
    while (cursor.takeAny(fetchWords)) if (cursor.peek().kind === "number") count();
    return query;
  }

  private keys(): Expression[] {
    const keys = this.cursor.list(() => {
      const key = this.expressions.read();
      this.cursor.takeAny(directions);
      return key;
    });
    this.cursor.take("WITH", "ROLLUP");
    return keys;
  }

  filter(query: Query, keyword: string): void {
    if (this.cursor.take(keyword)) query.clauses.push({ place: "in a filter", value: this.expressions.read() });
  }

  private select(): Query {
    const { cursor } = this;
    cursor.expect("SELECT");
    const query = newQuery();
    for (let option; (option = cursor.takeAny(selectOptions));) query.isDistinct ||= option.startsWith("DISTINCT");
    query.items = cursor.list(() => this.item());
    if (cursor.take("FROM") && !cursor.take("DUAL")) query.from = this.sources();
    this.filter(query, "WHERE");
    if (cursor.take("GROUP", "BY")) query.groupBy = this.keys();
    this.filter(query, "HAVING");
    if (cursor.take("WINDOW")) {
      const value = newExpression();
      query.clauses.push({ place: "in a window", value });
      cursor.list(() => {
        cursor.name();
        cursor.expect("AS");
        this.expressions.window(value);
      });
    }
    return query;
  }

  item(): Item {
    const { cursor, expressions } = this;
    if (cursor.sees("*")) return { value: plainColumn(expressions.column()) };
    const [first, value] = [cursor.at, expressions.read()];
    const last = cursor.at - 1;
    const hasAs = cursor.take("AS");
    const alias = cursor.peek().kind === "string" ? cursor.nextAsName() : this.alias(hasAs);
    const item = { value, name: alias ?? value.plain?.name };
    if (alias === undefined && !value.plain) this.unnamed.set(item, [first, last]);
    return item;
  }

  private alias(hasAs = this.cursor.take("AS")): string | undefined {
    const { cursor } = this;
    const isOffset = cursor.sees("OFFSET") && cursor.peek(1).kind === "number";
    return hasAs || (cursor.seesName() && !isOffset) ? cursor.name() : undefined;
  }

  sources(): Source[] {
    return this.cursor.list(() => this.joined());
  }

  private joined(): Source {
    const { cursor } = this;
    let left = this.source();
    for (;;) {
      const start = cursor.at;
      const isNatural = cursor.take("NATURAL");
      while (cursor.takeAny(joinWords));
      if (!cursor.takeAny(joins)) return cursor.at === start ? left : cursor.fail();
      const right = this.source();
      const on = cursor.take("ON") ? this.expressions.read() : undefined;
      const using = isNatural ? "natural" : !on && cursor.take("USING") ? cursor.names() : undefined;
      this.joinKeys.push(...(using === "natural" ? [undefined] : (using ?? [])));
      left = { kind: "join", left, right, on, using };
    }
  }

  private source(): Source {
    const { cursor } = this;
    const isLateral = cursor.peek(1).key === "(" && cursor.take("LATERAL");
    if (cursor.sees("(") && cursor.seesQuery(1)) {
      const query = cursor.bracketed(() => this.query());
      const alias = this.alias();
      return {
        kind: "subquery",
        query,
        isLateral,
        alias,
        columnAliases: cursor.sees("(") ? cursor.names() : undefined,
      };
    }
    if (cursor.sees("("))
      return cursor.bracketed(() => this.sources()).reduce((left, right) => ({ kind: "join", left, right }));
    if (cursor.take("JSON_TABLE", "(")) {
      const call = this.expressions.read();
      // What follows is skipped, so the expression must have been read to its end.
      cursor.expect(",");
      if (cursor.next().kind !== "string" || !cursor.sees("COLUMNS")) cursor.fail();
      this.expressions.skipType();
      cursor.expect(")");
      return { kind: "function", call, alias: this.alias() };
    }
    const source = this.table();
    source.alias = this.alias();
    while (cursor.takeAny(indexHints)) {
      source.modifier = "an index hint";
      while (!cursor.sees("(") && cursor.peek().kind === "word") cursor.next();
      cursor.names();
    }
    return source;
  }

  table(): TableSource {
    const { cursor } = this;
    const [at, first] = [cursor.at, cursor.name()];
    const table = cursor.take(".") ? { schema: first, name: cursor.name() } : { name: first };
    this.tables.push(table);
    const partitions = cursor.take("PARTITION") ? cursor.names() : undefined;
    return { kind: "table", table, at, modifier: partitions && "PARTITION" };
  }
}
