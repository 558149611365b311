import type { Json, JsonObject } from "@/server/platform/json";
import type { JsonNumber } from "@/server/platform/json-schema/decimals";

export const policyTypes = [
  "default_value",
  "forced_value",
  "forced_append",
  "required_override",
  "allowlist",
  "denylist",
  "domain_allowlist",
  "pattern",
  "range",
  "max_length",
  "max_items",
] as const;
export type PolicyType = (typeof policyTypes)[number];

export interface ParameterPolicy {
  id: string;
  /** The member, group or organization that it belongs to. */
  subjectId: string;
  /** A path such as `message.to` or `items[].id`. */
  field: string;
  type: PolicyType;
  /** Its configuration, checked when it was saved. */
  value: JsonObject;
}

/** What a policy says, whoever it belongs to. */
export type PolicyRule = Pick<ParameterPolicy, "field" | "type" | "value">;

const valueTypes = ["default_value", "forced_value", "forced_append"] as const;
export type ValueType = (typeof valueTypes)[number];
export type ConstraintType = Exclude<PolicyType, ValueType>;

/** A policy either writes a value or constrains one. */
export function writesValue(type: PolicyType): type is ValueType {
  return (valueTypes as readonly string[]).includes(type);
}

export function listedValues({ value }: PolicyRule): Json[] {
  return value.values as Json[];
}

export function configuredValue({ value }: PolicyRule): Json {
  return value.value ?? null;
}

export function boundsOf({ value }: PolicyRule): { min?: JsonNumber; max?: JsonNumber } {
  return value;
}
