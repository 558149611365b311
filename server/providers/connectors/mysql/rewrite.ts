import { randomUUID } from "node:crypto";
import { standInFor } from "../sql/rewrite";
import type { Cte } from "../sql/statement";
import type { Findings } from "../sql/trace-masks";
import type { MysqlStatement } from "./parse";
import { quoteName, quoteText, type Mode, type Token } from "./tokens";

const longestName = { inResult: 255, inSubquery: 64 };
const neverInName = /[\0\p{Surrogate}\u{10000}-\u{10ffff}]/gu;

/** Only these pairs have no space between them, so no two tokens can merge into a comment or a third. */
function touches(left: Token, right: Token, isDefinition: boolean): boolean {
  if (left.key === "(" || right.key === ")" || right.key === ",") return true;
  // `count (` is not the built-in function. In a definition, whose names go unquoted, it may be a table.
  if (right.key === "(") return left.kind === "word" && (!isDefinition || left.end === right.start);
  return (right.key === "." && left.kind === "name") || (left.key === "." && right.kind === "name");
}

/**
 * What the server gets: the tokens that were checked, set apart and with every name in back quotes, a stand-in for each
 * masked table, and a `LIMIT` of no more than `mostRows`.
 */
export function rewriteMysql(statement: MysqlStatement, findings: Findings, mode: Mode, mostRows: number): string {
  const { text, tokens, limitAt = NaN } = statement;
  const tokenAt = (at: number) => tokens[at] as Token;
  const parts = tokens.map(({ kind, value, written }) => (kind === "name" ? quoteName(value) : written));

  const quote = { name: quoteName, text: (value: string) => quoteText(value, mode) };
  for (const read of findings.maskedReads) {
    const { at, table } = read.source;
    if (table.schema !== undefined) parts.fill("", at, at + 3);
    parts[at] = standInFor(read, quote);
  }
  for (const { at } of findings.overqualified) parts.fill("", at, at + 2);

  // Servers differ on where a CTE hides a table. Under a name that no table has, it can't be taken for one.
  const names = new Map<Cte, string>(findings.shadows.map((cte) => [cte, quoteName(randomUUID())]));
  for (const [{ at }, name] of names) parts[at] = name;
  for (const { cte, source } of findings.cteReads) {
    const name = names.get(cte);
    if (name) parts[source.at] = source.alias === undefined ? `${name} AS ${quoteName(cte.name)}` : name;
  }

  // The server would name these after the new text.
  for (const { first, last, isOutermost } of statement.unnamed) {
    const name = text.slice(tokenAt(first).start, tokenAt(last).end).slice(0, longestName.inResult);
    if (first < last && (isOutermost || name.length <= longestName.inSubquery))
      parts[last] = `${parts[last] as string} AS ${quoteName(name.replace(neverInName, "?"))}`;
  }
  if (Number(tokens[limitAt]?.value) > mostRows) parts[limitAt] = String(mostRows);
  return parts
    .map((part, at) =>
      at === 0 || touches(tokenAt(at - 1), tokenAt(at), statement.kind === "define") ? part : ` ${part}`,
    )
    .join("")
    .trimEnd();
}
