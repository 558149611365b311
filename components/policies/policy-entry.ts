import { parseJson, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import type { PolicyField, PolicyType } from "./policy-types";
import { showValue } from "./policy-words";

/** What the admin has typed or ticked. `text` is also a range's lowest number. */
export interface Entry {
  text: string;
  max: string;
  picked: Json[];
}

export type Control =
  "none" | "range" | "count" | "ticks" | "choice" | "lines" | "text" | "long_text" | "number" | "json";

type Kinds = PolicyField["kinds"];
const isOnly = (kinds: Kinds, kind: Kinds[number]) =>
  kinds.includes(kind) && kinds.every((one) => one === kind || one === "null");

export function choicesOf({ choices, element_kinds }: PolicyField): Json[] | undefined {
  return choices ?? (isOnly(element_kinds, "boolean") ? [true, false] : undefined);
}

export function controlFor(type: PolicyType, field: PolicyField): Control {
  const hasChoices = choicesOf(field) !== undefined;
  if (type === "required_override") return "none";
  if (type === "range") return "range";
  if (type === "max_length" || type === "max_items") return "count";
  if (type === "pattern") return "text";
  if (type === "domain_allowlist") return "lines";
  const isPlainList = isOnly(field.kinds, "array") && (hasChoices || !field.element_kinds.includes("object"));
  if (type === "allowlist" || type === "denylist" || isPlainList) return hasChoices ? "ticks" : "lines";
  if (hasChoices) return "choice";
  if (field.kinds.includes("string")) return type === "forced_append" ? "long_text" : "text";
  return isOnly(field.kinds, "number") ? "number" : "json";
}

export function entryOf({ value, values, min, max }: JsonObject, control: Control): Entry {
  const given = [values, value, min].find((one) => one !== undefined);
  const picked = given === undefined ? [] : [given].flat();
  const text = control === "json" && given !== undefined ? stringifyJson(given, 2) : picked.map(showValue).join("\n");
  return { text, max: max === undefined ? "" : showValue(max), picked };
}

/** Text that is no JSON stays text, and the server then says why it doesn't fit. */
function readLoosely(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** The policy's configuration, once there is enough of it to judge. */
export function configOf(type: PolicyType, field: PolicyField, { text, max, picked }: Entry): JsonObject | undefined {
  const control = controlFor(type, field);
  // A field that takes text and more reads `5` as the number.
  const read = (typed: string) =>
    type === "pattern" || type === "domain_allowlist" || isOnly(field.element_kinds, "string")
      ? typed
      : readLoosely(typed);
  if (control === "none") return {};
  if (control === "range") {
    const bounds = Object.entries({ min: text, max }).filter(([, typed]) => typed.trim() !== "");
    return bounds.length > 0
      ? Object.fromEntries(bounds.map(([name, typed]) => [name, readLoosely(typed)]))
      : undefined;
  }
  if (control === "ticks" || control === "lines") {
    const lines = text.split(type === "domain_allowlist" ? /[\s,]+/ : "\n").map((line) => line.trim());
    const values = control === "ticks" ? picked : lines.filter(Boolean).map(read);
    if (type === "allowlist") return { values };
    return values.length === 0 ? undefined : type.endsWith("list") ? { values } : { value: values };
  }
  if (control === "choice") return picked[0] === undefined ? undefined : { value: picked[0] };
  if (text === "") return undefined;
  return { value: control === "text" || control === "long_text" ? read(text) : readLoosely(text) };
}
