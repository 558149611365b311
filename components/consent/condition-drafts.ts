import { msg, type Message } from "@/components/i18n/message";
import { parseJson, stringifyJson, type Json } from "@/server/platform/json";
import type { Rule } from "./rule-words";

export type Condition = Rule["conditions"][number];
export type Operator = Condition["operator"];

export const operatorLabels: Record<Operator, Message> = {
  greater_than: msg("is greater than"),
  less_than: msg("is less than"),
  equals: msg("is|operator"),
  one_of: msg("is one of"),
  not_one_of: msg("is none of"),
  matches: msg("matches the pattern"),
  outside_domains: msg("has an address outside"),
};

export const takesList = (operator: Operator) => ["one_of", "not_one_of", "outside_domains"].includes(operator);

export interface ConditionDraft extends Omit<Condition, "value"> {
  key: number;
  text: string;
  /** Sent as it is until the draft is edited, since text alone can't tell 1 from "1". */
  saved?: Json;
}

export function draftOf({ value, ...condition }: Condition, key: number): ConditionDraft {
  const lines = [value].flat().map((one) => (typeof one === "string" ? one : stringifyJson(one)));
  return { ...condition, key, text: lines.join("\n"), saved: value };
}

/** `isText` says that the field takes only text, so `100` means "100". */
export function conditionOf({ field, operator, if_omitted, text, saved }: ConditionDraft, isText: boolean): Condition {
  const read = (typed: string): Json => {
    if (isText || operator === "outside_domains") return typed;
    try {
      return parseJson(typed);
    } catch {
      return typed;
    }
  };
  const entries = text.split(operator === "outside_domains" ? /[\s,;]+/ : "\n").map((line) => line.trim());
  const typed =
    operator === "matches" ? text : takesList(operator) ? entries.filter(Boolean).map(read) : read(text.trim());
  return { field: field.trim(), operator, if_omitted, value: saved === undefined ? typed : saved };
}
