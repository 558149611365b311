import { ExactNumber, isJsonObject, type Json } from "./json";

/** The same text for the same value, whatever the order of its keys. */
export function canonicalJson(value: Json, writeNumber: (number: number | ExactNumber) => string = String): string {
  if (typeof value === "number" || value instanceof ExactNumber) return writeNumber(value);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item, writeNumber)).join()}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const members = Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, item]) => `${JSON.stringify(key)}:${canonicalJson(item, writeNumber)}`);
  return `{${members.join()}}`;
}
