import type { ScanToken } from "libpg-query";
import pg from "pg";
import { applyEdits, standInFor, type Edit } from "../sql/rewrite";
import type { MaskedRead } from "../sql/scope";
import type { Findings } from "../sql/trace-masks";
import { isWord, tokensOf } from "./tokens";

const quote = {
  name: (name: string) => pg.escapeIdentifier(name),
  text: (text: string) => `${pg.escapeLiteral(text)}::pg_catalog.text`,
};

const withoutEquality = /^(json|jsonpath|xml|point|line|lseg|box|path|polygon|circle)(\[\])?$/;

/** A subquery has no primary key, so the columns that depend on the table's key are grouped by as well. */
function dependentColumns({ relation, source, used, masks }: MaskedRead): string {
  return relation.columns
    .filter(({ name, type }) => used.has(name) && (masks.has(name) || !withoutEquality.test(type)))
    .map(({ name }) => ` ${quote.name(source.alias ?? source.table.name)}.${quote.name(name)},`)
    .join("");
}

/** The statement with a stand-in for each masked table. */
export function rewritePostgres(sql: string, { maskedReads, overqualified }: Findings): string {
  if (maskedReads.length === 0) return sql;
  const tokens = tokensOf(sql);
  const indexes = new Map(tokens.map(({ start }, index) => [start, index]));
  const is = (index: number, word: string) => isWord(tokens[index], word);
  const indexAt = (at: number) => indexes.get(at) as number;
  const endOfName = (index: number) => (is(index + 1, "UESCAPE") ? index + 2 : index);
  const edits: Edit[] = [];
  const replace = (first: number, last: number, text: string) =>
    edits.push({ start: (tokens[first] as ScanToken).start, end: (tokens[last] as ScanToken).end, text });

  for (const read of maskedReads) {
    let first = indexAt(read.source.at);
    let last = endOfName(first);
    while (is(last + 1, ".")) last = endOfName(last + 2);
    if (is(last + 1, "*")) last++;
    if (is(first - 1, "(") && is(first - 2, "ONLY")) [first, last] = [first - 1, last + 1];
    const isOnly = is(first - 1, "ONLY");
    if (isOnly) first--;
    const standIn = standInFor(read, quote, isOnly ? "ONLY " : "");
    if (is(first - 1, "TABLE")) replace(first - 1, last, `SELECT * FROM${standIn}`);
    else replace(first, last, standIn);

    const { groupedAt = NaN } = read;
    let by = tokens.findLastIndex(({ start }, at) => start < groupedAt && is(at, "BY") && is(at - 1, "GROUP"));
    if (by < 0) continue;
    if (is(by + 1, "ALL") || is(by + 1, "DISTINCT")) by++;
    const { end } = tokens[by] as ScanToken;
    edits.push({ start: end, end, text: dependentColumns(read) });
  }
  for (const { at, qualifier } of new Set(overqualified)) {
    let dot = indexAt(at) - 1;
    for (let left = qualifier.length - 1; left > 0; left--) dot = endOfName(dot + 1) + 1;
    replace(indexAt(at), dot, " ");
  }
  const bytes = Buffer.from(sql);
  return applyEdits(edits, (start, end) => bytes.toString("utf8", start, end));
}
