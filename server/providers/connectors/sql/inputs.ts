import { z } from "zod";
import type { Json } from "@/server/platform/json";
import { sqlLimits } from "./limits";
import { invalidSql } from "./refusals";
import type { TableName } from "./statement";

export const sqlField = z
  .string()
  .max(sqlLimits.statementCharacters)
  .refine((sql) => sql.trim() !== "", "must hold a statement")
  .refine((sql) => !sql.includes("\0") && sql.isWellFormed(), "must not hold a NUL or half of a character")
  .describe("One statement.");

export const paramsField = (placeholders: string) =>
  z
    .array(z.unknown() as z.ZodType<Json>)
    .max(sqlLimits.params)
    .optional()
    .describe(`Values for ${placeholders}.`);

export const listInput = z.strictObject({
  search: z.string().trim().max(200).optional().describe("Only those whose name or schema holds this text."),
});

export const describeInput = z.strictObject({
  table: z.string().trim().min(1).max(300).describe("From list_tables."),
});

/** What a name might mean, likeliest first: it may be quoted, in another letter case, or hold a dot. */
export function readingsOf(text: string): TableName[] {
  if (text.includes("\0")) throw invalidSql("A table's name can't hold a NUL.");
  const bare = text.replace(/["`]/g, "");
  return [...new Set([text, bare, bare.toLowerCase()])].flatMap((name) => {
    const dot = name.indexOf(".");
    return dot > 0 ? [{ schema: name.slice(0, dot), name: name.slice(dot + 1) }, { name }] : [{ name }];
  });
}

export const matchesSearch = ({ schema, name }: TableName, search = "") =>
  `${schema}.${name}`.toLowerCase().includes(search.toLowerCase());

export const descriptions = {
  list: (title: string) => `List the ${title} tables and views that you may query. Call it before writing SQL.`,
  describe: (title: string) => `Show a ${title} table's columns, types and keys, and which columns are masked.`,
  query: (title: string) =>
    `Run one read-only SQL query (SELECT) on ${title} and get its rows. Take names from list_tables and describe_table.`,
  execute: (title: string) =>
    `Run one SQL statement that changes ${title} data, such as INSERT, UPDATE or DELETE. To read, use query.`,
};

export const listingCut = { rowCount: sqlLimits.listedTables, hint: "Narrow the list with `search`." };
