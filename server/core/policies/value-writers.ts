import type { Json } from "@/server/platform/json";
import { equalityKey } from "@/server/platform/json-schema/decimals";
import {
  configuredAddresses,
  lowerAscii,
  parseAddresses,
  writeAddress,
  type Address,
  type ParsingBudget,
} from "@/server/platform/addresses";
import { configuredValue, type PolicyRule } from "./parameter-policy";
import { PolicyViolation } from "./violation";

/** Answers a field's new value: the same one if there is nothing to change. `undefined` is an omitted field. */
export type ValueWriter = (value: Json | undefined, budget: ParsingBudget) => Json;

export function compileWriter(rule: PolicyRule, fieldIsList: boolean): ValueWriter {
  const configured = configuredValue(rule);
  if (rule.type === "default_value") return (value) => (value === undefined ? configured : value);
  if (rule.type === "forced_append") return compileAppend(rule, fieldIsList);
  // Always the configured spelling: `1.0` equals `1`, but an upstream may read them differently.
  return () => configured;
}

export function addsAddresses(rule: PolicyRule): boolean {
  return rule.type === "forced_append" && configuredAddresses(configuredValue(rule)) !== undefined;
}

function compileAppend(rule: PolicyRule, fieldIsList: boolean): ValueWriter {
  const addition = configuredValue(rule);
  const elements = Array.isArray(addition) ? addition : [addition];
  const addresses = configuredAddresses(addition);
  const keyOf = (element: Json) =>
    equalityKey(addresses && typeof element === "string" ? lowerAscii(element) : element);
  const refuse = (demand: string) => new PolicyViolation(rule.field, rule.type, { demand });

  return (value, budget) => {
    if (value === undefined || value === null) return fieldIsList ? elements : addition;
    if (Array.isArray(value)) {
      const present = new Set(value.map(keyOf));
      const missing = elements.filter((element) => !present.has(keyOf(element)));
      return missing.length === 0 ? value : [...value, ...missing];
    }
    if (typeof value !== "string" || typeof addition !== "string") throw refuse("must be a list or text to add to");
    if (!addresses) return value.endsWith(addition) ? value : value + addition;
    if (value.trim() === "") return addition;
    // An open quote or comment would swallow what is added after it.
    const present = parseAddresses(value, budget);
    if (!present) throw refuse("must be a list of addresses, written plainly");
    return includesAll(present, addresses) ? value : `${value}, ${addition}`;
  };
}

function includesAll(present: Address[], wanted: Address[]): boolean {
  return wanted.every((address) => present.some((other) => writeAddress(other) === writeAddress(address)));
}
