import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { invalidArguments, type Issue } from "@/server/platform/invalid-arguments";
import { nearestNames, shorten } from "@/server/platform/text";
import type { DataPolicy, TableOutline } from "./connector";
import { connectorLimits } from "./limits";
import { connectorKinds, type ConnectorKind } from "./kinds";

const name = z.string().trim().min(1).max(500);
const names = (item: z.ZodString) => z.array(item).max(connectorLimits.policyNames);

export const dataPolicyFields = {
  tables: names(name).describe("For a database: the only tables and views that can be read."),
  masked_columns: names(name.regex(/^.+\..+$/s, "must be table.column")).describe("For a database, as table.column."),
  max_rows: z.int().min(1).max(connectorLimits.policyRows).describe("For a connector: the most rows of one call."),
  writes: z
    .enum(["consent", "allowed"])
    .describe("For a connector: whether each write needs a confirmation. A database with neither takes no writes."),
};

/** Null takes a setting away. */
export type DataPolicyEdits = { [Field in keyof DataPolicy]?: DataPolicy[Field] | null };

export const policyFieldsOf = (kind: ConnectorKind) => [
  ...(connectorKinds[kind].restricts ?? []),
  "max_rows",
  "writes",
];

export function editDataPolicy(edits: DataPolicyEdits = {}, before: DataPolicy = {}): DataPolicy {
  const { tables = before.tables, masked_columns = before.masked_columns } = edits;
  const { max_rows = before.max_rows, writes = before.writes } = edits;
  return {
    ...(tables && { tables: [...new Set(tables)] }),
    ...(masked_columns?.length && { masked_columns: [...new Set(masked_columns)] }),
    ...(max_rows && { max_rows }),
    ...(writes && { writes }),
  };
}

/** The edits that make any policy this one. */
export const asEdits = (policy: DataPolicy): DataPolicyEdits => ({
  ...{ tables: null, masked_columns: null, max_rows: null, writes: null },
  ...policy,
});

const hasMore = (some: string[] = [], others: string[] = []) => new Set([...some, ...others]).size > others.length;

export function isWiderDataPolicy(after: DataPolicy, before: DataPolicy): boolean {
  const rowsOf = ({ max_rows }: DataPolicy) => max_rows ?? connectorLimits.mostRows;
  const writesOf = ({ writes }: DataPolicy) => [undefined, "consent", "allowed"].indexOf(writes);
  return (
    (before.tables !== undefined && (!after.tables || hasMore(after.tables, before.tables))) ||
    hasMore(before.masked_columns, after.masked_columns) ||
    rowsOf(after) > rowsOf(before) ||
    writesOf(after) > writesOf(before)
  );
}

/** Whether it names a table or column that `before` did not. */
export const namesMore = (after: DataPolicy, before: DataPolicy = {}) =>
  hasMore(after.tables, before.tables) || hasMore(after.masked_columns, before.masked_columns);

const isNear = (a: string, b: string) => distance(a.toLowerCase(), b.toLowerCase()) <= 2;

/** Finds a thing by any of its spellings: exactly, or else in another letter case if only one thing has that. */
function finderOf<Thing>(things: Thing[], spellingsOf: (thing: Thing) => string[]) {
  const [exact, folded] = [new Map<string, Thing>(), new Map<string, Thing | undefined>()];
  for (const thing of things) {
    for (const spelling of spellingsOf(thing)) {
      const key = spelling.toLowerCase();
      exact.set(spelling, thing);
      folded.set(key, folded.has(key) && folded.get(key) !== thing ? undefined : thing);
    }
  }
  return (text: string) => {
    const bare = text.replace(/["`]/g, "");
    return exact.get(text) ?? exact.get(bare) ?? folded.get(bare.toLowerCase());
  };
}

/**
 * The policy with its names as the system spells them. One that it lacks is refused, since a typo would leave data
 * unmasked. What `before` had may stay, or a dropped table would stop every edit.
 */
export function fitToOutline(policy: DataPolicy, outline: TableOutline[], before: DataPolicy = {}): DataPolicy {
  const findTable = finderOf(outline, (table) => [table.name, ...(table.otherNames ?? [])]);
  const issues: Issue[] = [];
  const missing = (path: string, what: string, text: string, candidates: () => string[], prefix = "") => {
    const advise = () => {
      const [nearest] = nearestNames(text, candidates(), 1);
      return nearest ? `; the nearest is \`${prefix}${nearest}\`` : "";
    };
    const message = `names the ${what} \`${shorten(prefix + text, 200)}\`, which doesn't exist or can't be seen by this user`;
    issues.push({ path: `access_policy.${path}`, message, advise });
    return text;
  };
  const missingTable = (path: string, text: string) =>
    missing(path, "table", text, () => outline.map((one) => one.name));

  const fitTable = (text: string) => findTable(text)?.name ?? missingTable("tables", text);
  function fitColumn(text: string): string {
    // Either name may hold a dot.
    const dots = [...text.matchAll(/\./g)].map(({ index }) => index).reverse();
    const dot = dots.find((index) => findTable(text.slice(0, index))) ?? dots[0] ?? 0;
    const [table, column] = [findTable(text.slice(0, dot)), text.slice(dot + 1)];
    if (!table) return missingTable("masked_columns", text.slice(0, dot));
    const columns = table.columns.map((one) => one.name);
    // A field that no sampled document has may be real, unless it looks like a slip for one that they have.
    const isRare = table.isSampled && !columns.some((one) => isNear(one, column));
    const found = isRare
      ? column
      : table.isSampled
        ? columns.find((one) => one === column)
        : finderOf(columns, (one) => [one])(column);
    const why = table.columns.find((one) => one.name === found)?.whyUnmaskable;
    if (why)
      issues.push({ path: "access_policy.masked_columns", message: `can't have \`${shorten(text, 200)}\`. ${why}` });
    return found
      ? `${table.name}.${found}`
      : missing("masked_columns", "column", column, () => columns, `${table.name}.`);
  }
  const fitNew = (field: "tables" | "masked_columns", fit: (text: string) => string) => {
    const known = new Set(before[field]);
    return policy[field]?.map((text) => (known.has(text) ? text : fit(text)));
  };
  const fitted = { tables: fitNew("tables", fitTable), masked_columns: fitNew("masked_columns", fitColumn) };
  if (issues.length > 0) throw invalidArguments(issues);
  return editDataPolicy(fitted, policy);
}
