import { invalidSql, refuseConstruct, severalStatements, unknownStatement } from "../sql/refusals";

export interface ScreenedStatement {
  /** Without its comments and its last semicolon, so the server reads only what was screened. */
  text: string;
  kind: "select" | "inspect" | "write";
  /** The names that may be functions. */
  calls: string[];
}

const quoted = ["'", '"', "`"].map((quote) => String.raw`${quote}(?:[^${quote}\\]|\\.)*${quote}`).join("|");
const comment = /^(--|#|\/[/*])/;
// Anything else, such as a heredoc or a curly quote, is read differently by different versions.
const token = new RegExp(
  String.raw`[ \t-\r]+|(?:--|#|//)[^\n]*|/\*.*?\*/|${quoted}|\w+|(?!/\*)[-+*/%<>=!|.,;:?()[\]{}]`,
  "sy",
);

const kinds: [RegExp, ScreenedStatement["kind"]][] = [
  [/^(SELECT|WITH|\() /, "select"],
  [/^(SHOW(?! (ACCESS|GRANTS|CREATE USER|NAMED))|DESC|DESCRIBE|EXISTS|EXPLAIN) /, "inspect"],
  [/^(INSERT|UPDATE|DELETE|(CREATE|ALTER|DROP|RENAME|TRUNCATE|OPTIMIZE) (TABLE|VIEW|MATERIALIZED)) /, "write"],
];

const formatsOfRows = /^(CSV|TSV|TSKV|TABSEPARATED|CUSTOMSEPARATED|LINEASSTRING|RAW)/;
// Every other engine reads files or other servers, or runs programs.
const harmlessEngines = /^(\w*MergeTree|Memory|(Tiny|Stripe)?Log|Null|Set|Join|Buffer)$/i;
// Before one of these, `engine` or `settings` is a column.
const afterColumn = /^(FROM|AS|IN|IS|NOT|LIKE|AND|OR|GROUP|ORDER|ASC|DESC|LIMIT|SETTINGS|PARTITION|PRIMARY|TTL)$/i;

/** A definition's `ENGINE` stands outside brackets, with or without `=`. */
function checkEngines(keys: string[], tokens: string[]): void {
  let depth = 0;
  keys.forEach((key, at) => {
    depth += Number(key === "(") - Number(key === ")");
    if (key !== "ENGINE" || depth > 0) return;
    const engine = tokens[at + (keys[at + 1] === "=" ? 2 : 1)] ?? "";
    if (/^["`\w{]/.test(engine) && !harmlessEngines.test(engine) && !afterColumn.test(engine))
      throw refuseConstruct(`The engine ${engine}`, "it may reach files or other servers");
  });
}

/** Finds what the server's read-only mode lets through. The grammar is left to the server's own parser. */
export function screen(sql: string, writes: boolean): ScreenedStatement {
  const tokens: string[] = [];
  let [text, depth] = ["", 0];
  for (let at = 0; at < sql.length; at = token.lastIndex) {
    token.lastIndex = at;
    const [found] = token.exec(sql) ?? [];
    if (found === undefined) throw invalidSql(`The statement can't be read near \`${sql.slice(at, at + 20)}\`.`);
    const isComment = comment.test(found);
    if (found !== ";") text += isComment ? " " : found;
    if (isComment || found.trim() === "") continue;
    if (tokens.at(-1) === ";" && found !== ";") throw severalStatements();
    depth += Number(found === "(") - Number(found === ")");
    if (depth < 0) throw invalidSql(`The bracket at character ${at + 1} closes none.`);
    tokens.push(found);
  }
  const keys = tokens.map((one) => one.toUpperCase());
  const kind = kinds.find(([start]) => start.test(`${keys.slice(0, 3).join(" ")} `))?.[1];
  if (!kind)
    throw tokens[0] ? unknownStatement(keys.slice(0, 2).join(" ")) : invalidSql("`sql` must hold a statement.");
  if (kind === "write" && !writes)
    throw refuseConstruct(
      keys[0] ?? "",
      "query only reads. Writes go through execute_statement, if an admin has allowed them",
    );

  if (keys[0] === "CREATE") checkEngines(keys, tokens);

  const calls = new Set<string>();
  keys.forEach((key, at) => {
    const [before, next = "", third = ""] = [keys[at - 1], keys[at + 1], keys[at + 2]];
    if (key === "INTO" && next === "OUTFILE") throw refuseConstruct("INTO OUTFILE", "it writes a file");
    // Its rows are not SQL, so what looks like a comment in them would be dropped.
    if (key === "FORMAT" && keys[0] === "INSERT" && formatsOfRows.test(next) && text !== sql)
      throw refuseConstruct("FORMAT with `;`, `#`, `--` or `//`", "its rows could lose text. Use VALUES");
    if (key === "PARALLEL" && next === "WITH") throw severalStatements();
    if (before === "=" && /^["`]?DISK/.test(key) && next === "(")
      throw refuseConstruct("disk()", "it reaches files or other servers");
    // A setting needs no value on newer servers, and its name may hold a dot.
    const mayBeSetting = before !== "." && /^["`\w]/.test(next) && !afterColumn.test(next);
    if (key === "SETTINGS" && keys[0] !== "CREATE" && (third === "=" || (mayBeSetting && /^[,.]$/.test(third))))
      throw refuseConstruct("SETTINGS", "it could lift the call's limits");
    if (next !== "(" && before !== "APPLY" && !(before === "(" && keys[at - 2] === "APPLY")) return;
    const name = tokens[at] as string;
    if (/^["`].*\\/s.test(name)) throw refuseConstruct("A function's name with a backslash", "it is not checked");
    if (name === "}") throw refuseConstruct("A parameter as a function's name", "it is not checked");
    if (/^["`\w]/.test(name)) calls.add(name.replace(/^["`]|["`]$/g, ""));
  });
  return { text, kind, calls: [...calls] };
}
