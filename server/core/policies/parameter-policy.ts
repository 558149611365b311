import type { JsonObject } from "@/server/platform/json";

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
