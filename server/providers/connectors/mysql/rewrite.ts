import { randomUUID } from "node:crypto";
import { applyEdits, standInFor, type Edit } from "../sql/rewrite";
import type { Cte } from "../sql/statement";
import type { Findings } from "../sql/trace-masks";
import type { MysqlStatement } from "./parse";
import { quoteName, quoteText, type Mode, type Token } from "./tokens";

const longestColumnName = 255;

/** The statement with a stand-in for each masked table, and a `LIMIT` of no more than `mostRows`. */
export function rewriteMysql(statement: MysqlStatement, findings: Findings, mode: Mode, mostRows: number): string {
  const { text, tokens, limitAt = NaN } = statement;
  const edits: Edit[] = [];
  const span = (first: number, last: number) => ({
    start: (tokens[first] as Token).start,
    end: (tokens[last] as Token).end,
  });
  const replace = (first: number, last: number, text: string) => edits.push({ ...span(first, last), text });

  const quote = { name: quoteName, text: (value: string) => quoteText(value, mode) };
  for (const read of findings.maskedReads) {
    const { at, table } = read.source;
    replace(at, table.schema === undefined ? at : at + 2, standInFor(read, quote));
  }
  for (const at of new Set(findings.overqualified.map((column) => column.at)))
    replace(at, at + 2, ` ${quoteName((tokens[at + 2] as Token).value)}`);

  // Servers differ on where a CTE hides a table. Under a name that no table has, it can't be taken for one.
  const names = new Map<Cte, string>(findings.shadows.map((cte) => [cte, quoteName(randomUUID())]));
  for (const [{ at }, name] of names) replace(at, at, name);
  for (const { cte, source } of findings.cteReads) {
    const name = names.get(cte);
    if (name) replace(source.at, source.at, source.alias === undefined ? `${name} AS ${quoteName(cte.name)}` : name);
  }

  for (const [first, last] of statement.unnamed) {
    const { start, end } = span(first, last);
    if (edits.some((edit) => edit.start >= start && edit.end <= end))
      edits.push({ start: end, end, text: ` AS ${quoteName(text.slice(start, end).slice(0, longestColumnName))} ` });
  }
  if (Number(tokens[limitAt]?.value) > mostRows) replace(limitAt, limitAt, String(mostRows));
  return applyEdits(edits, (start, end) => text.slice(start, end));
}
