import type { AttributeValue } from "@aws-sdk/client-dynamodb";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { ExactNumber, isJsonObject, toJsonNumber, type Json, type JsonObject } from "@/server/platform/json";
import { decodeFile } from "../../openapi/call/decode-file";

// DynamoDB's values as plain JSON. Bytes and sets are tagged, so an item that is read and put back is the same item.

type Item = Record<string, AttributeValue>;

const mapValues = <From, To>(object: Record<string, From>, convert: (value: From, name: string) => To) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(value, name)]));

function tagOf(object: object): string | undefined {
  const [first = "", ...others] = Object.keys(object);
  return others.length === 0 && ["$binary", "$set", "$map"].includes(first) ? first : undefined;
}

const fromBytes = (bytes: Uint8Array) => ({ $binary: Buffer.from(bytes).toString("base64") });

// DynamoDB takes `+1` and `.5`, and only some servers tidy them.
const fromNumber = (text: string) =>
  toJsonNumber(text.replace(/^\+?(-?)0*(?=\d)|^\+?(-?)(?=\.)/, (_, a?: string, b?: string) => a ?? `${b}0`));

function fromValue(value: AttributeValue): Json {
  if (value.N !== undefined) return fromNumber(value.N);
  if (value.B) return fromBytes(value.B);
  if (value.L) return value.L.map(fromValue);
  if (value.M) return tagOf(value.M) ? { $map: fromItem(value.M) } : fromItem(value.M);
  const set = value.SS ?? value.NS?.map(fromNumber) ?? value.BS?.map(fromBytes);
  return set ? { $set: set } : (value.S ?? value.BOOL ?? null);
}

export const fromItem = (item: Item): JsonObject => mapValues(item, fromValue);

function toSet(members: Json | undefined, path: string): AttributeValue {
  const values = Array.isArray(members) ? members.map((member) => toValue(member, path)) : [];
  for (const type of ["S", "N", "B"] as const) {
    const isAll = values.length > 0 && values.every((value) => value[type] !== undefined);
    if (isAll) return { [`${type}S`]: values.map((value) => value[type]) } as unknown as AttributeValue;
  }
  throw invalidArgument(path, "must have as `$set` a list of strings, of numbers or of bytes, with at least one");
}

function toValue(value: Json, path: string): AttributeValue {
  if (value === null) return { NULL: true };
  if (typeof value === "string") return { S: value };
  if (typeof value === "boolean") return { BOOL: value };
  if (typeof value === "number" || value instanceof ExactNumber) return { N: String(value) };
  if (Array.isArray(value)) return { L: value.map((item, index) => toValue(item, `${path}.${index}`)) };
  const tag = tagOf(value);
  if (!tag) return { M: toItem(value, path) };
  const inner = value[tag];
  if (tag === "$set") return toSet(inner, path);
  if (tag === "$binary" && typeof inner === "string") return { B: decodeFile(inner, path).bytes };
  if (tag === "$map" && isJsonObject(inner)) return { M: toItem(inner, path) };
  throw invalidArgument(path, `must have as \`${tag}\` ${tag === "$map" ? "an object" : "base64 text"}`);
}

export const toItem = (object: JsonObject, path: string): Item =>
  mapValues(object, (value, name) => toValue(value, `${path}.${name}`));
