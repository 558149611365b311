import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";

/** A value that its schema allows, but that its place in the request can't carry. */
export function unsendable(argument: string, reason: string): ToolgateError {
  return new ToolgateError("INVALID_ARGUMENTS", `\`${argument}\` ${reason}.`, { argument, sent: false });
}

/** Arguments may have names such as `constructor`. */
export function valueOf(args: JsonObject, argument: string): Json | undefined {
  return Object.hasOwn(args, argument) ? args[argument] : undefined;
}

/** A value as text that UTF-8 can carry unchanged. Lists and objects become JSON. */
export function toText(value: Json, argument: string): string {
  const text = Array.isArray(value) || isJsonObject(value) ? stringifyJson(value) : String(value);
  if (!text.isWellFormed()) throw unsendable(argument, "holds half of a surrogate pair, which UTF-8 can't carry");
  return text;
}
