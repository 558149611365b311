import type { Json } from "@/server/platform/json";
import { loosely } from "../sql/access";
import { invalidSql, refuseConstruct, unknownStatement } from "../sql/refusals";
import { newExpression, newQuery, type Expression, type Query, type Source, type Statement } from "../sql/statement";
import { Cursor, wordsOf } from "./cursor";
import { QueryReader } from "./queries";
import { tokenize, usualMode, type Mode, type Token } from "./tokens";

/** Its places are indexes of `tokens`. */
export interface MysqlStatement extends Statement {
  text: string;
  tokens: Token[];
  /** The count of the outermost `LIMIT`. */
  limitAt?: number;
  /** The columns that the server names after their text, by their first and last token. */
  unnamed: { first: number; last: number; isOutermost: boolean }[];
}

/** Their tables' rows come from other tables, files or servers. */
export const foreignEngines = /^(MRG_MyISAM|MERGE|FEDERATEDX?|CONNECT|SPIDER|SPHINX|OQGRAPH)$/i;

const writeOptions = wordsOf("LOW_PRIORITY HIGH_PRIORITY IGNORE");
const values = wordsOf("VALUES VALUE");
const definitions = wordsOf("CREATE ALTER DROP RENAME TRUNCATE");
const definable = /^(OR REPLACE |UNIQUE |FULLTEXT )?(TABLE|INDEX|VIEW) /;
// They name files and other servers, or a query of a form that is not read here.
const neverDefined = wordsOf("DIRECTORY CONNECTION FILE_NAME TABLESPACE TABLE ROW");
const checkScopes = wordsOf("CASCADED LOCAL");
const neverShown = wordsOf("USER GRANTS SERVER BINLOG RELAYLOG INTO");

function markTargets(source: Source, updated: string[]): void {
  if (source.kind === "table") source.target = { otherAliases: [], isNeverCte: false, updated };
  if (source.kind === "join") for (const side of [source.left, source.right]) markTargets(side, updated);
}

class StatementReader {
  readonly queries: QueryReader;
  kind: Statement["kind"] = "select";
  verb: string;
  private readonly updated: string[] = [];

  constructor(private readonly cursor: Cursor) {
    this.queries = new QueryReader(cursor);
    this.verb = cursor.peek().key;
  }

  read(): Query {
    const { cursor, verb } = this;
    if (definitions.has(verb)) return this.definition();
    if (/^(SHOW|EXPLAIN|DESC|DESCRIBE)$/.test(verb)) return this.inspection();
    if (/^(SELECT|WITH|\(|INSERT|REPLACE|UPDATE|DELETE)$/.test(verb)) return this.readsOrWrites();
    throw cursor.peek().kind === "end"
      ? invalidSql("`sql` must hold a statement.")
      : unknownStatement(cursor.peek().value);
  }

  private readsOrWrites(): Query {
    const { cursor, queries } = this;
    return queries.query(() => {
      const { key } = cursor.peek();
      if (!/^(INSERT|REPLACE|UPDATE|DELETE)$/.test(key)) return queries.setOperation();
      [this.kind, this.verb] = ["write", cursor.next().key];
      while (cursor.takeAny(writeOptions) || (key === "DELETE" && cursor.take("QUICK")));
      const query = key === "UPDATE" ? this.update() : key === "DELETE" ? this.delete() : this.insert();
      for (const source of query.from) markTargets(source, this.updated);
      queries.filter(query, "WHERE");
      queries.orderAndLimit(query);
      if (cursor.take("RETURNING"))
        for (const { value } of cursor.list(() => queries.item())) query.clauses.push({ place: "in RETURNING", value });
      query.clauses.push({ place: "in a write", value: this.possibleColumns() });
      return query;
    });
  }

  /**
   * A table that is written to has no stand-in to make up for a misreading. So whatever might name one of its columns
   * is held against it, in whichever scope it stands.
   */
  private possibleColumns(): Expression {
    const { cursor, queries } = this;
    const others = [...cursor.doubtfulWords(), ...queries.joinKeys].map((name) => ({ qualifier: [], name }));
    return {
      columns: [...queries.expressions.columns, ...others].map((column) => ({ ...column, at: -1 })),
      queries: [],
    };
  }

  /** An assignment reads as a comparison, which names the same columns. */
  private assignments(value: Expression): void {
    this.cursor.list(() => this.queries.expressions.into(value));
  }

  /** Assignments to rows that exist. */
  private updates() {
    const [{ cursor, queries }, value] = [this, newExpression()];
    cursor.list(() => {
      let ahead = 0;
      while (cursor.peek(ahead + 1).key === ".") ahead += 2;
      this.updated.push(cursor.peek(ahead).value);
      queries.expressions.into(value);
    });
    return { place: "in a write", value };
  }

  private update(): Query {
    const from = this.queries.sources();
    this.cursor.expect("SET");
    return newQuery({ from, clauses: [this.updates()] });
  }

  private delete(): Query {
    const { cursor, queries } = this;
    // These are aliases of the tables that follow.
    if (!cursor.sees("FROM")) cursor.list(() => queries.expressions.column());
    cursor.expect("FROM");
    return newQuery({ from: queries.sources() });
  }

  private insert(): Query {
    const { cursor, queries } = this;
    cursor.take("INTO");
    const target = queries.table();
    const value = newExpression();
    const qualifier = [target.table.name];
    let source: Query | undefined;
    if (cursor.take("SET")) this.assignments(value);
    else {
      const names = cursor.sees("(") && !cursor.seesQuery(1) ? cursor.names() : [undefined];
      value.columns.push(...names.map((name) => ({ qualifier, name, at: -1 })));
      if (cursor.takeAny(values)) this.assignments(value);
      else value.queries.push({ query: (source = queries.query()), isExistence: false });
    }
    if (cursor.take("AS")) cursor.name();
    const query = newQuery({ from: [target], clauses: [{ place: "in a write", value }] });
    if (cursor.take("ON", "DUPLICATE", "KEY", "UPDATE")) {
      const update = this.updates();
      query.clauses.push(update);
      // It can name the tables of the query too.
      source?.clauses.push({ ...update, value: { ...update.value, queries: [] } });
    }
    return query;
  }

  private inspection(): Query {
    const { cursor, queries } = this;
    this.kind = "inspect";
    if (cursor.next().key !== "SHOW") {
      if (cursor.take("FORMAT", "=")) cursor.next();
      if (cursor.sees("ANALYZE")) throw refuseConstruct("EXPLAIN ANALYZE", "it runs the statement. Leave out ANALYZE");
      return cursor.seesName() && !cursor.sees("REPLACE")
        ? newQuery({ from: [queries.table()] })
        : this.readsOrWrites();
    }
    const query = newQuery();
    while (cursor.peek().kind !== "end" && !cursor.sees("WHERE") && !cursor.sees("(")) {
      const { key } = cursor.next();
      if (neverShown.has(key)) throw refuseConstruct(`SHOW with ${key}`, "it can show credentials");
    }
    queries.filter(query, "WHERE");
    return query;
  }

  /** Only run under a policy that restricts nothing, so it is enough to find the query in it. */
  private definition(): Query {
    const { cursor, queries, verb } = this;
    this.kind = "define";
    cursor.next();
    const object = definable.exec([0, 1, 2].map((ahead) => `${cursor.peek(ahead).key} `).join(""));
    if (!object && verb !== "TRUNCATE") throw unknownStatement(`${verb} ${cursor.peek().value}`);
    cursor.at += object?.[0].trim().split(" ").length ?? 0;
    const value = newExpression();
    while (cursor.peek().kind !== "end" && !cursor.seesQuery()) {
      if (neverDefined.has(cursor.peek().key) || cursor.sees("VALUES", "("))
        throw refuseConstruct(`${verb} with ${cursor.peek().key}`, "it is not checked");
      if (cursor.next().key !== "ENGINE") continue;
      const engine = cursor.peek(cursor.sees("=") ? 1 : 0).value;
      if (foreignEngines.test(loosely(engine).trim()))
        throw refuseConstruct(`The engine ${engine}`, "it reads other tables, files or servers");
    }
    // Nothing may be skipped after the query, since the server might read it as more of the query.
    if (cursor.seesQuery()) value.queries.push({ query: queries.query(), isExistence: false });
    if (cursor.take("WITH")) {
      cursor.takeAny(checkScopes);
      cursor.expect("CHECK", "OPTION");
    }
    return newQuery({ clauses: [{ place: "in a write", value }] });
  }
}

/**
 * A parser of our own, for the statements that are run. What it doesn't know, it refuses. The libraries on npm take
 * `1--1` for a comment, refuse common syntax, and don't tell where a table's name stands.
 */
export function parseMysql(sql: string, params: Json[] = [], mode: Mode = usualMode): MysqlStatement {
  const { text, tokens } = tokenize(sql, params, mode);
  const cursor = new Cursor(tokens);
  const reader = new StatementReader(cursor);
  const query = reader.read();
  if (cursor.peek().kind !== "end") cursor.fail();
  const { kind, verb, queries } = reader;
  const namesOwnSchema = ({ value }: Token, at: number) => tokens[at + 1]?.key === "." && loosely(value) === "mysql";
  if ((kind === "write" || kind === "define") && tokens.some(namesOwnSchema))
    throw refuseConstruct(`${verb} with the schema \`mysql\``, "it holds credentials and grants");
  const outermost = new Set(query.items);
  return {
    ...{ kind, verb, query, text, tokens, tables: queries.tables, calls: queries.expressions.calls },
    limitAt: kind === "select" ? queries.limits.get(query) : undefined,
    unnamed: [...queries.unnamed].map(([item, [first, last]]) => ({ first, last, isOutermost: outermost.has(item) })),
  };
}
