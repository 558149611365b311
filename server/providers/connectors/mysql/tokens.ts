import { ExactNumber, stringifyJson, type Json } from "@/server/platform/json";
import { sqlLimits } from "../sql/limits";
import { invalidSql, refuseConstruct, severalStatements, tooDeep } from "../sql/refusals";

/** The parts of `sql_mode` that change how text is read. */
export interface Mode {
  ansiQuotes: boolean;
  backslashEscapes: boolean;
}

export const usualMode: Mode = { ansiQuotes: false, backslashEscapes: true };

export interface Token {
  /** A `word` may be a keyword, and a `name` can't. The parser makes a `name` of each word that it takes for one. */
  kind: "word" | "name" | "string" | "number" | "setting" | "symbol" | "end";
  written: string;
  /** Without its quotes and escapes. */
  value: string;
  /** A word in upper case, or a symbol. */
  key: string;
  start: number;
  end: number;
  /** For a `(`, the index of its `)`. */
  closedAt?: number;
}

export const quoteName = (name: string) => `\`${name.replaceAll("`", "``")}\``;

export function quoteText(text: string, { backslashEscapes }: Mode): string {
  return `'${(backslashEscapes ? text.replaceAll("\\", "\\\\") : text).replaceAll("'", "''")}'`;
}

function literalOf(value: Json, mode: Mode): [Token["kind"], written: string, value?: string] {
  if (typeof value === "number" || value instanceof ExactNumber) return ["number", String(value)];
  if (value === null || typeof value === "boolean") return ["word", String(value)];
  const text = typeof value === "string" ? value : stringifyJson(value);
  return ["string", quoteText(text, mode), text];
}

const letter = String.raw`[\w$\u0080-\uffff]`;
const patterns = {
  space: /[ \t-\r]+/y,
  comment: /(#|--(?=[\0- \x7f]|$))[^\n]*|\/\*.*?\*\//sy,
  word: new RegExp(`${letter}+`, "y"),
  number: /0x[\da-f]+|0b[01]+|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?/iy,
  // The server ends a number where it can, so to it `1e+1from` holds a keyword.
  unclearWord: new RegExp(String.raw`\$|\d+(?!${letter})|\d+e[+-]?\d`, "iy"),
  bytes: /x'[\da-f]*'|b'[01]*'/iy,
  openingQuote: /n?'|["`]/iy,
  setting: /@@\w+(\.\w+)*/y,
  symbol: /<=>|->>?|<<|>>|<[=>]|[>!]=|&&|\|\||[-+*/%^~&|!<>=(),.;?]/y,
};

/** The place after the quote that closes the one at `start`. */
function endOfQuoted(sql: string, start: number, hasEscapes: boolean): number {
  for (let at = start + 1; at < sql.length; at++) {
    if (hasEscapes && sql[at] === "\\") at++;
    else if (sql[at] === sql[start] && sql[++at] !== sql[start]) return at;
  }
  throw invalidSql(`The quote at character ${start + 1} is never closed.`);
}

const escapes: Record<string, string> = { 0: "\0", b: "\b", n: "\n", r: "\r", t: "\t", Z: "\x1a" };

function unquote(quoted: string, hasEscapes: boolean): string {
  const unescape = (pair: string) =>
    pair.startsWith("\\") || pair.startsWith(quoted.charAt(0)) ? (escapes[pair.charAt(1)] ?? pair.charAt(1)) : pair;
  return quoted.slice(1, -1).replace(hasEscapes ? /\\.|''|""/gs : /''|""|``/g, unescape);
}

/**
 * Splits a statement as the server would, and refuses whatever servers read in different ways. `text` is the statement
 * with `params` in their places and no comment. It only names columns, and is never sent: rewriteMysql writes out the tokens.
 */
export function tokenize(sql: string, params: Json[], mode: Mode): { text: string; tokens: Token[] } {
  const tokens: Token[] = [];
  const opened: Token[] = [];
  let [text, at, paramCount, hasEnded] = ["", 0, 0, false];
  const match = (pattern: RegExp, from = at) => {
    pattern.lastIndex = from;
    return pattern.exec(sql)?.[0];
  };
  const add = (kind: Token["kind"], written: string, value = written) => {
    if (hasEnded) throw severalStatements();
    // Only ASCII letters, since `ſ` and `ı` have ASCII capitals.
    const key = kind === "symbol" ? value : kind === "word" && /^\w+$/.test(value) ? value.toUpperCase() : "";
    const token: Token = { kind, written, value, key, start: text.length, end: text.length + written.length };
    if (key === "(" && opened.push(token) > sqlLimits.nesting) throw tooDeep();
    if (key === ")") Object.assign(opened.pop() ?? {}, { closedAt: tokens.length });
    tokens.push(token);
    text += written;
    return written.length;
  };

  /** Reads what starts at `at`, and answers its length. */
  function read(): number {
    if (match(/\/\*(!|M!|\+)/y)) throw refuseConstruct("An executable comment or a hint", "the server would run it");
    const space = match(patterns.space);
    const skipped = space ?? match(patterns.comment);
    if (skipped) {
      text += space ?? " ";
      return skipped.length;
    }
    const previous = tokens.at(-1)?.end === text.length ? tokens.at(-1) : undefined;
    const word = match(patterns.word);
    // Next to a dot, even a keyword or digits are a name.
    if (word && previous?.key === ".") return add("name", word);
    const bytes = match(patterns.bytes);
    if (bytes) return add("string", bytes);
    const opening = match(patterns.openingQuote);
    if (opening) {
      const isName = opening === "`" || (opening === '"' && mode.ansiQuotes);
      const [start, hasEscapes] = [at + opening.length - 1, !isName && mode.backslashEscapes];
      const end = endOfQuoted(sql, start, hasEscapes);
      return add(isName ? "name" : "string", sql.slice(at, end), unquote(sql.slice(start, end), hasEscapes));
    }
    const first = sql[at];
    const number = first === "." && previous?.kind === "name" ? undefined : match(patterns.number);
    if (number && !match(patterns.word, at + number.length) && !/^0[XB]/.test(number)) return add("number", number);
    if (word && !match(patterns.unclearWord)) {
      const isQualifier = sql[at + word.length] === "." && match(patterns.word, at + word.length + 1);
      return add(isQualifier ? "name" : "word", word);
    }
    const setting = match(patterns.setting);
    if (setting) return add("setting", setting);
    if (first === "@")
      throw refuseConstruct("A variable", "it would outlive the call, in a connection that others share");
    const symbol = number || match(/\/\*/y) ? undefined : match(patterns.symbol);
    if (!symbol) throw invalidSql(`This is not valid MySQL, near \`${sql.slice(at, at + 20)}\`.`);
    if (symbol === ";") hasEnded = true;
    else if (symbol !== "?") add("symbol", symbol);
    else add(...literalOf(params[paramCount++] ?? null, mode));
    return symbol.length;
  }

  while (at < sql.length) at += read();
  if (paramCount !== params.length)
    throw invalidSql(`The statement has ${paramCount} \`?\`, and \`params\` has ${params.length} values.`);
  tokens.push({ kind: "end", written: "", value: "", key: "", start: text.length, end: text.length });
  return { text, tokens };
}
