import { maskOf } from "./access";
import type { MaskedRead } from "./scope";

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** `slice` gives the original text between two places, or from one to its end. */
export function applyEdits(edits: Edit[], slice: (start: number, end?: number) => string): string {
  let text = "";
  let at = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    text += slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return text + slice(at);
}

export interface Quoting {
  name(name: string): string;
  text(text: string): string;
}

/** A subquery in a table's place that never selects its masked values, so a gap in the check can't reveal them. */
export function standInFor({ relation, masks, source, used }: MaskedRead, quote: Quoting, prefix = ""): string {
  const needed = relation.columns.filter(({ name, isInvisible }) => !isInvisible || used.has(name));
  const columns = needed.map(({ name }) =>
    masks.has(name) ? `${quote.text(maskOf(name))} AS ${quote.name(name)}` : quote.name(name),
  );
  const table = `${prefix}${quote.name(relation.schema)}.${quote.name(relation.name)}`;
  const alias = source.alias === undefined ? ` AS ${quote.name(source.table.name)}` : "";
  return ` (SELECT ${columns.join(", ")} FROM ${table})${alias} `;
}
