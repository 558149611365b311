import { loosely } from "../sql/access";
import { sqlLimits } from "../sql/limits";
import { invalidSql, refuseConstruct, takesLocks, tooDeep } from "../sql/refusals";
import type { Token } from "./tokens";

export const wordsOf = (text: string) => new Set(text.trim().split(/\s+/));

// Those that give a statement its shape. Without quotes, none is taken for a name.
const reserved = wordsOf(`
  ALL AND AS ASC BETWEEN BY CASE COLLATE CROSS DELETE DESC DISTINCT DISTINCTROW DIV ELSE EXCEPT EXISTS FETCH FOR FORCE
  FROM GROUP HAVING IGNORE IN INNER INSERT INTERSECT INTO IS JOIN KEY LATERAL LEFT LIKE LIMIT LOCK MOD NATURAL NOT ON
  OR ORDER OUTER OVER PARTITION PROCEDURE REGEXP RETURNING RIGHT RLIKE SELECT SEPARATOR SET STRAIGHT_JOIN TABLE THEN
  UNION UPDATE USE USING VALUES WHEN WHERE WINDOW WITH XOR`);

const afterQuery = wordsOf(") UNION EXCEPT INTERSECT ORDER LIMIT");

/** A place in a statement's tokens. */
export class Cursor {
  at = 0;
  private depth = 0;

  constructor(readonly tokens: Token[]) {}

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.at + ahead, this.tokens.length - 1)] as Token;
  }

  next(): Token {
    if (this.peek().kind === "end") this.fail();
    return this.tokens[this.at++] as Token;
  }

  /** Whether these keywords or symbols come next, in this order. */
  sees(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  take(...keys: string[]): boolean {
    const isNext = this.sees(...keys);
    if (isNext) this.at += keys.length;
    return isNext;
  }

  takeAny(keys: Set<string>): string | undefined {
    return keys.has(this.peek().key) ? this.next().key : undefined;
  }

  expect(...keys: string[]): void {
    if (!this.take(...keys)) this.fail();
  }

  expectAny(keys: Set<string>): void {
    if (!this.takeAny(keys)) this.fail();
  }

  seesName(): boolean {
    const { kind, key } = this.peek();
    return kind === "name" || (kind === "word" && !reserved.has(key));
  }

  name(): string {
    return this.seesName() ? this.nextAsName() : this.fail();
  }

  /** It is sent in back quotes, so the server can't take it for a keyword. */
  nextAsName(): string {
    const token = this.next();
    token.kind = "name";
    if (loosely(token.value) === "_rowid")
      throw refuseConstruct("_rowid", "it stands for another column. Name that one");
    return token.value;
  }

  /** The words that were taken for keywords, though a column could have such a name. */
  doubtfulWords(): string[] {
    return this.tokens
      .filter(({ kind, key }, at) => kind === "word" && !reserved.has(key) && this.tokens[at + 1]?.key !== "(")
      .map(({ value }) => value);
  }

  list<T>(read: () => T): T[] {
    const items = [read()];
    while (this.take(",")) items.push(read());
    return items;
  }

  bracketed<T>(read: () => T): T {
    this.expect("(");
    const inner = read();
    this.expect(")");
    return inner;
  }

  names(): string[] {
    return this.bracketed(() => this.list(() => this.name()));
  }

  nested<T>(read: () => T): T {
    if (++this.depth > sqlLimits.nesting) throw tooDeep();
    const inner = read();
    this.depth--;
    return inner;
  }

  /** `((SELECT 1) UNION (SELECT 2))` starts one, and `((SELECT 1) + 1)` doesn't. */
  seesQuery(ahead = 0): boolean {
    const { key, closedAt = NaN } = this.peek(ahead);
    if (key !== "(") return key === "SELECT" || key === "WITH";
    const after = this.tokens[closedAt + 1];
    return this.seesQuery(ahead + 1) && (after?.kind === "end" || afterQuery.has(after?.key ?? ""));
  }

  fail(): never {
    const { key, kind } = this.peek();
    if (key === "LOCK" || this.sees("FOR", "UPDATE") || this.sees("FOR", "SHARE"))
      throw takesLocks("FOR UPDATE or FOR SHARE");
    if (key === "INTO") throw refuseConstruct("INTO", "it writes to a file or a variable");
    if (/^(FOR|PROCEDURE|TABLE|VALUES)$/.test(key)) throw refuseConstruct(`${key} in this place`, "it is not checked");
    const words = this.tokens.slice(this.at, this.at + 4).map(({ written }) => written);
    const place = kind === "end" ? "at its end" : `near \`${words.join(" ").trim()}\``;
    throw invalidSql(
      `The statement can't be read ${place}. It is not valid MySQL, or uses syntax that is not checked.`,
    );
  }
}
