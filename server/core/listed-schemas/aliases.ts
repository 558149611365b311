import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { looksLikeStandIn, standIn } from "./stand-in";

/** The gateway's own argument on an exposed tool. */
export const tokenArgument = "confirm_token";

const maxLength = 64;
const signs: Partial<Record<string, string>> = { ">": "_gt_", "<": "_lt_", "=": "_eq_", "!": "_not_" };

/** The name under which an argument is listed, at any depth. */
export function listedName(name: string): string {
  const isPlain = /^[\w.-]{1,64}$/.test(name) && name !== tokenArgument && name !== "__proto__";
  if (isPlain && !looksLikeStandIn(name)) return name;
  const words = name.replace(/[<>=!]/g, (sign) => signs[sign] ?? "").match(/[a-z0-9]+/gi);
  return standIn(words?.join("_") ?? "argument", name, maxLength);
}

/** The real name behind each alias that a schema can give rise to. */
export function aliasesIn(schema: Json, realNames = new Map<string, string>()): Map<string, string> {
  if (isJsonObject(schema)) {
    const { properties, required } = schema;
    const names = [isJsonObject(properties) ? Object.keys(properties) : [], Array.isArray(required) ? required : []];
    for (const name of names.flat())
      if (typeof name === "string" && listedName(name) !== name) realNames.set(listedName(name), name);
  }
  if (isJsonObject(schema) || Array.isArray(schema))
    for (const inner of Object.values(schema)) aliasesIn(inner, realNames);
  return realNames;
}

/** An alias means the same at every depth, also below where the listed schema ends. */
export function withRealNames(args: JsonObject, realNames: ReadonlyMap<string, string>): JsonObject {
  const restore = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(restore);
    if (!isJsonObject(value)) return value;
    const members = new Map<string, Json>();
    for (const [key, member] of Object.entries(value)) {
      const name = realNames.get(key) ?? key;
      if (members.has(name)) throw invalidArgument(name, `is given twice, once as \`${listedName(name)}\``);
      members.set(name, restore(member));
    }
    return Object.fromEntries(members);
  };
  return realNames.size === 0 ? args : (restore(args) as JsonObject);
}
