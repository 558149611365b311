import { scanSync, type ScanToken } from "libpg-query";
import { shorten } from "@/server/platform/text";
import { sqlLimits } from "../sql/limits";
import { invalidSql, refuseConstruct } from "../sql/refusals";

export const tokensOf = (sql: string) =>
  scanSync(sql).tokens.filter(({ tokenName }) => !tokenName.endsWith("_COMMENT"));

/** Only ASCII letters fold, since `ſ` and `ı` have ASCII capitals yet make a word a name. */
export const isWord = (token: ScanToken | undefined, word: string) =>
  token?.text.length === word.length && token.text.replace(/[a-z]/g, (letter) => letter.toUpperCase()) === word;

/** The parse tree repeats the value of `SET (a, b) = …` for each column, so nesting it doubles the tree each time. */
export function requireFewCopies(sql: string): void {
  if (!/\bset\b/i.test(sql)) return;
  const tokens = tokensOf(sql);
  const bracket = (copies: number, mayListColumns: boolean) => ({ around: copies, copies, items: 1, mayListColumns });
  const outer: ReturnType<typeof bracket>[] = [];
  let inner = bracket(1, false);
  let size = 0;
  tokens.forEach(({ text }, index) => {
    if ((size += text.length * inner.copies) > sqlLimits.copiedCharacters)
      throw invalidSql("`SET (…) =` gives too long a value to too many columns. Assign them one by one, or use FROM.");
    if (text === ",") {
      inner.items++;
      inner.copies = inner.around;
    } else if (text === "(" || text === "[") {
      outer.push(inner);
      inner = bracket(inner.copies, isWord(tokens[index - 1], "SET") || isWord(tokens[index - 1], ","));
    } else if (text === ")" || text === "]") {
      const { items, mayListColumns } = inner;
      inner = outer.pop() ?? inner;
      if (mayListColumns && isWord(tokens[index + 1], "=")) inner.copies *= items;
    }
  });
}

const nameBytes = 63;

/** The parser folds and cuts names as a UTF-8 database does. One in another encoding may take them for other names. */
export function requirePortableNames(sql: string, encoding: string): void {
  for (const { text, tokenName } of tokensOf(sql)) {
    const isQuoted = text.startsWith('"');
    const foreign = tokenName === "IDENT" ? text.replace(/\p{ASCII}/gu, "") : "";
    const isCut = foreign !== "" && Buffer.byteLength(isQuoted ? text.slice(1, -1) : text) > nameBytes;
    if (isCut || /^u&"/i.test(text) || (!isQuoted && foreign !== foreign.toLowerCase()))
      throw refuseConstruct(
        `The name \`${shorten(text, 200)}\``,
        `a database in ${encoding} may read it as another. Put it in plain double quotes, within ${nameBytes} bytes`,
      );
  }
}
