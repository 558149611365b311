import { refuseConstruct } from "../sql/refusals";
import { newExpression, type Call, type ColumnName, type Expression, type Query } from "../sql/statement";
import { wordsOf, type Cursor } from "./cursor";

const prefixes = wordsOf("NOT ! - + ~ BINARY");
const operators = wordsOf(`
  + - * / % ^ & | << >> = <=> <> != < <= > >= && || -> ->> AND OR XOR DIV MOD ESCAPE LIKE RLIKE REGEXP BETWEEN IN`);
const negatable = wordsOf("LIKE RLIKE REGEXP BETWEEN IN");
const truths = wordsOf("NULL TRUE FALSE UNKNOWN");
const constants = wordsOf(`
  NULL TRUE FALSE DEFAULT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER LOCALTIME LOCALTIMESTAMP UTC_DATE
  UTC_TIME UTC_TIMESTAMP`);
const quantifiers = wordsOf("ANY ALL SOME");
const caseWords = wordsOf("WHEN THEN ELSE");
const betweenArguments = wordsOf(", DISTINCT ALL FROM FOR BOTH LEADING TRAILING SEPARATOR ASC DESC");
// Only in these does a type follow. In another function, `AS` gives an argument a name and more arguments may come.
const beforeType = new Map([
  ["CAST", wordsOf("AS")],
  ["CONVERT", wordsOf(", USING")],
  ["CHAR", wordsOf("USING")],
  ["JSON_VALUE", wordsOf("RETURNING")],
]);
// In a type, any other word before a bracket might be a call.
const takesBrackets = wordsOf(`
  CHAR CHARACTER NCHAR VARCHAR NVARCHAR BINARY VARBINARY TEXT BLOB ENUM SET DEC DECIMAL NUMERIC FLOAT DOUBLE REAL BIT
  TINYINT SMALLINT MEDIUMINT INT INTEGER BIGINT TIME DATETIME TIMESTAMP YEAR COLUMNS`);
const startsWithUnit = wordsOf("EXTRACT TIMESTAMPADD TIMESTAMPDIFF GET_FORMAT");
const keywordFunctions = wordsOf("LEFT RIGHT MOD INSERT VALUES");
const windowWords = wordsOf(", PARTITION ORDER BY ASC DESC ROWS RANGE BETWEEN AND UNBOUNDED PRECEDING FOLLOWING");
const searchModes = wordsOf("IN NATURAL LANGUAGE BOOLEAN MODE WITH QUERY EXPANSION");
const units = /^(SQL_TSI_)?(MICROSECOND|SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR)(_[A-Z]+)?$/;

/** Reads expressions for the columns, subqueries and calls in them. Precedence changes none of those, so it has none. */
export class ExpressionReader {
  readonly calls: Call[] = [];
  /** Those of every expression so far. */
  readonly columns: ColumnName[] = [];

  constructor(
    private readonly cursor: Cursor,
    private readonly readQuery: () => Query,
  ) {}

  read(): Expression {
    const { tokens, at: start } = this.cursor;
    const expression = newExpression();
    this.into(expression);
    const inner = tokens.slice(start, this.cursor.at).filter(({ key }) => key !== "(" && key !== ")" && key !== "+");
    const [column] = expression.columns;
    if (column && inner.length === column.qualifier.length * 2 + 1) expression.plain = column;
    if (inner.length === 1 && inner[0]?.kind === "number") expression.position = Number(inner[0].value);
    return expression;
  }

  into(expression: Expression): void {
    this.cursor.nested(() => {
      do this.operand(expression);
      while (this.operator());
    });
  }

  /** Takes whatever follows an operand, and answers whether another must come. */
  private operator(): boolean {
    const { cursor } = this;
    for (;;) {
      if (cursor.take("IS", "NOT") || cursor.take("IS")) cursor.expectAny(truths);
      else if (cursor.take("COLLATE")) cursor.next();
      else break;
    }
    if (cursor.sees("NOT") && negatable.has(cursor.peek(1).key)) cursor.next();
    if (cursor.sees("IN") && /^(NATURAL|BOOLEAN)$/.test(cursor.peek(1).key)) return false;
    return cursor.take("SOUNDS", "LIKE") || cursor.take("MEMBER", "OF") || cursor.takeAny(operators) !== undefined;
  }

  private operand(expression: Expression): void {
    const { cursor } = this;
    while (cursor.takeAny(prefixes));
    // Anywhere else, `some(…)` calls a stored function.
    const isQuantified = quantifiers.has(cursor.peek().key) && /^(=|[<>!]=?|<>)$/.test(cursor.peek(-1).key);
    if (cursor.sees("ROW", "(") || (isQuantified && cursor.peek(1).key === "(" && cursor.seesQuery(2))) cursor.next();
    const isExistence = cursor.take("EXISTS");
    const { kind, key, value } = cursor.peek();
    const isCalled = cursor.peek(1).key === "(";
    if (key === "(") {
      cursor.bracketed(() => {
        if (cursor.seesQuery()) expression.queries.push({ query: this.readQuery(), isExistence });
        else cursor.list(() => this.into(expression));
      });
    } else if (kind === "string" || (/^(DATE|TIME|TIMESTAMP|_\w+)$/.test(key) && cursor.peek(1).kind === "string")) {
      // Unless it names a character set, `_pin 'a'` is a column with an alias.
      if (key.startsWith("_")) expression.columns.push({ qualifier: [], name: value, at: cursor.at });
      do cursor.next();
      while (cursor.peek().kind === "string");
    } else if (kind === "number" || (constants.has(key) && !isCalled)) {
      cursor.next();
    } else if (kind === "setting") {
      this.calls.push({ kind: "function", name: cursor.next().value });
    } else if (cursor.sees("NEXT", "VALUE") || cursor.sees("PREVIOUS", "VALUE", "FOR")) {
      throw refuseConstruct(`${key} VALUE FOR`, "it reads or changes a sequence");
    } else if (cursor.take("CASE")) {
      if (!cursor.sees("WHEN")) this.into(expression);
      while (cursor.takeAny(caseWords)) this.into(expression);
      cursor.expect("END");
    } else if (cursor.take("INTERVAL")) {
      this.into(expression);
      if (units.test(cursor.peek().key)) cursor.next();
    } else if (isCalled && kind === "word" && (cursor.seesName() || keywordFunctions.has(key))) {
      cursor.next();
      this.calls.push({ kind: "function", name: value });
      this.call(key, expression);
    } else {
      const column = this.column();
      if (cursor.sees("("))
        throw refuseConstruct(`The function \`${column.name}\``, "a stored function may do anything");
      expression.columns.push(column);
      this.columns.push(column);
    }
  }

  /** A name after its qualifiers, or their `*`. */
  column(): ColumnName {
    const { cursor } = this;
    const [at, qualifier] = [cursor.at, [] as string[]];
    for (;;) {
      if (cursor.take("*")) return { qualifier, at };
      const name = cursor.name();
      if (!cursor.take(".")) return { qualifier, name, at };
      qualifier.push(name);
    }
  }

  private call(key: string, expression: Expression): void {
    const { cursor } = this;
    cursor.expect("(");
    if (startsWithUnit.has(key) && cursor.seesName()) cursor.next();
    if (key === "COUNT") cursor.take("*");
    while (!cursor.take(")")) {
      if (beforeType.get(key)?.has(cursor.peek().key)) this.skipType();
      else if (cursor.take("LIMIT")) {
        this.into(expression);
        cursor.take("OFFSET");
      } else if (!cursor.takeAny(betweenArguments) && !cursor.take("ORDER", "BY") && !cursor.take("AT", "TIME", "ZONE"))
        this.into(expression);
    }
    if (key === "MATCH") {
      cursor.expect("AGAINST", "(");
      this.into(expression);
      while (!cursor.take(")")) cursor.expectAny(searchModes);
    }
    if (cursor.take("WITHIN", "GROUP")) this.window(expression);
    cursor.take("RESPECT", "NULLS");
    if (!cursor.take("OVER")) return;
    if (cursor.sees("(")) this.window(expression);
    else cursor.name();
  }

  /** Words and constants up to a bracket that closes, as in `DECIMAL(10, 2)` or a `JSON_TABLE`'s columns. */
  skipType(): void {
    const { cursor } = this;
    while (!cursor.sees(")")) {
      const { kind, key } = cursor.peek();
      if (key === "SELECT" || key === "TABLE" || kind === "setting") cursor.fail();
      if (key !== "(") cursor.next();
      else if (takesBrackets.has(cursor.peek(-1).key)) cursor.bracketed(() => this.skipType());
      else cursor.fail();
    }
  }

  window(expression: Expression): void {
    const { cursor } = this;
    cursor.expect("(");
    if (cursor.seesName() && !windowWords.has(cursor.peek().key)) cursor.name();
    while (!cursor.take(")")) if (!cursor.take("CURRENT", "ROW") && !cursor.takeAny(windowWords)) this.into(expression);
  }
}
