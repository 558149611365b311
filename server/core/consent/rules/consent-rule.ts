import type { ConsentRule as Row } from "@/server/platform/database/generated/sqlite/client";
import { parseJson, type Json } from "@/server/platform/json";

export const demands = ["confirmation", "approval"] as const;
export const coveredCalls = ["writes", "all"] as const;
export const operators = [
  "equals",
  "one_of",
  "not_one_of",
  "greater_than",
  "less_than",
  "matches",
  "outside_domains",
] as const;
export type Operator = (typeof operators)[number];

export interface Condition {
  /** A path such as `amount` or `items[].price`. */
  field: string;
  operator: Operator;
  value: Json;
  /** Whether it holds for a call that leaves the field out. */
  if_omitted: boolean;
}

/** As they are stored and shown. */
export interface Terms {
  calls: (typeof coveredCalls)[number];
  /** All must hold. */
  conditions: Condition[];
  demand: (typeof demands)[number];
  /** People and groups. With none, whoever has `approvals:Decide`. */
  approver_ids: string[];
  allow_self_approval: boolean;
  expires_after_minutes: number;
}

export interface ConsentRule extends Omit<Row, "terms"> {
  terms: Terms;
}

export function ruleOfRow(row: Row): ConsentRule {
  return { ...row, terms: parseJson(row.terms, Infinity) as unknown as Terms };
}
