import { stringify } from "csv-stringify/sync";

/** Rows for a spreadsheet, in which a cell that looks like a formula stays text. Only a file's start has a header. */
export function toCsv(rows: object[], columns: readonly string[], isStart = true): string {
  return stringify(rows, {
    columns: [...columns],
    header: isStart,
    // The mark makes a spreadsheet read it as UTF-8.
    bom: isStart,
    escape_formulas: true,
    // Some spreadsheets split at these too, which would start a new cell.
    quoted_match: /[;\t]/,
    cast: {
      boolean: String,
      // Some trim a cell before they look at its start.
      string: (text) => (/^\s+[=+\-@]/.test(text) ? `'${text}` : text),
    },
  });
}
