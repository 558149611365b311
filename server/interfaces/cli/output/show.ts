import type { Command } from "commander";
import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { wantsJson } from "../shared-options";
import { note, print, printJson } from "./print";
import { layOutTable, oneLine, padded, widthOf } from "./table";

const pagingKeys = ["total", "total_count", "offset", "limit", "has_more", "next_cursor"];
const indent = "  ";

/** A pipe or a file gets everything. */
const screenWidth = () => (process.stdout.isTTY ? process.stdout.columns || 80 : Infinity);

/** An answer as JSON, or else as fields and tables. `forPeople` replaces it in the second case. */
export function show(command: Command, body: object, forPeople: object = body): void {
  if (wantsJson(command)) return printJson(body);
  const isPaged = "has_more" in body || "next_cursor" in body;
  const fields = Object.entries(forPeople as JsonObject).filter(([key]) => !(isPaged && pagingKeys.includes(key)));
  const notes: string[] = [];
  print(describeFields(fields, screenWidth(), notes).join("\n") || "Done.");
  if (isPaged) notes.push(...describePage(body as JsonObject));
  for (const text of new Set(notes)) note(text);
}

function describePage(page: JsonObject): string[] {
  const { total = page.total_count, offset, limit, has_more, next_cursor } = page;
  const inAll = typeof total === "number" ? `There are ${total} in all.` : "There are more.";
  if (typeof next_cursor === "string") return [`${inAll} For the next page, add: --cursor ${next_cursor}`];
  if (!has_more) return offset ? [inAll] : [];
  return [`${inAll} For the next page, add: --offset ${Number(offset) + Number(limit)}`];
}

const isEmpty = (value: Json | undefined) =>
  value == null || value === "" || (Array.isArray(value) && value.length === 0);

function asCell(value: Json | undefined): string {
  if (isEmpty(value)) return "-";
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "yes" : "no";
  const isWords = Array.isArray(value) && value.every((item) => typeof item === "string");
  return isWords ? value.join(", ") : stringifyJson(value);
}

function describeFields(given: [string, Json | undefined][], width: number, notes: string[]): string[] {
  const fields = given.filter(([, value]) => value !== undefined);
  const blocks = fields.map(([key, value]) => {
    const block = describeBlock(key, value, width - (fields.length > 1 ? indent.length : 0), notes);
    return { label: oneLine(key), value, block };
  });
  const [only] = blocks;
  if (blocks.length === 1 && only && Array.isArray(only.value) && isEmpty(only.value)) return [`No ${only.label}.`];
  if (blocks.length === 1 && only?.block) return only.block;
  const labelWidth = Math.max(0, ...blocks.map(({ label, block }) => (block ? 0 : widthOf(label))));
  return blocks.flatMap(({ label, value, block }) =>
    block
      ? [`${label}:`, ...block.map((line) => line && indent + line)]
      : `${padded(label, labelWidth)}  ${oneLine(asCell(value))}`,
  );
}

/** Nothing, for a value that suits one line. */
function describeBlock(key: string, value: Json | undefined, width: number, notes: string[]): string[] | undefined {
  if (typeof value === "string") return /[\n\t]/.test(value) ? value.replace(/\r?\n$/, "").split(/\r?\n/) : undefined;
  if (typeof value !== "object" || isEmpty(value) || Object.keys(value ?? {}).length === 0) return undefined;
  // These are an upstream's own, and their types matter.
  if (["result", "results", "arguments", "value", "inputSchema"].includes(key))
    return stringifyJson(value, 2).split("\n");
  if (isJsonObject(value)) return describeFields(Object.entries(value), width, notes);
  if (!Array.isArray(value)) return undefined;
  if (value.every(isJsonObject)) return describeRows(value, width, notes);
  return value.some((item) => typeof item === "string" && item.includes(" ")) ? value.map(asCell) : undefined;
}

function describeRows(rows: JsonObject[], width: number, notes: string[]): string[] {
  const keys = [...new Set(rows.flatMap(Object.keys))].filter((key) => rows.some((row) => !isEmpty(row[key])));
  const isNested = (key: string) => rows.some((row) => [row[key]].flat().some(isJsonObject));
  // A row's own id comes first. Others' ids are long, and say little.
  const rankOf = (key: string) => (isNested(key) ? 2 : key !== keys[0] && /_ids?$/.test(key) ? 1 : 0);
  const columns = keys
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .map((key) => ({
      heading: key,
      cells: rows.map((row) => asCell(row[key])),
      isNeverCut: key === keys[0] || /_id$|_at$|^tool(_name)?$/.test(key),
    }));
  const { lines, leftOut, isCut } = layOutTable(columns, width);
  if (leftOut.length > 0) notes.push(`No room for: ${leftOut.join(", ")}.`);
  if (leftOut.length > 0 || isCut) notes.push("The table is fitted to the terminal. A pipe or --json gets all of it.");
  return lines;
}
