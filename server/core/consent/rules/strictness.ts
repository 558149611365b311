import { compareNumbers, equalityKey, type JsonNumber } from "@/server/platform/json-schema/decimals";
import type { Condition, ConsentRule, Terms } from "./consent-rule";

/** Whether `actual` asks at least what `required` does, of every call that `required` covers. In doubt, no. */
export function isAtLeastAsStrict(actual: ConsentRule, required: ConsentRule): boolean {
  const [has, needs] = [actual.terms, required.terms];
  return (
    (actual.toolId ? actual.toolId === required.toolId : actual.serviceId === required.serviceId) &&
    (has.calls === "all" || needs.calls === "writes") &&
    has.conditions.every((wide) => needs.conditions.some((narrow) => followsFrom(wide, narrow))) &&
    (needs.demand === "confirmation" || isAsHardToGet(has, needs))
  );
}

function isAsHardToGet(has: Terms, needs: Terms): boolean {
  const hasNoNewApprover =
    has.approver_ids.length === 0
      ? needs.approver_ids.length === 0
      : has.approver_ids.every((id) => needs.approver_ids.includes(id));
  return (
    has.demand === "approval" &&
    hasNoNewApprover &&
    (!has.allow_self_approval || needs.allow_self_approval) &&
    has.expires_after_minutes <= needs.expires_after_minutes
  );
}

/** Whether `wide` holds wherever `narrow` does. */
function followsFrom(wide: Condition, narrow: Condition): boolean {
  const { field, operator } = wide;
  if (field !== narrow.field || operator !== narrow.operator || (narrow.if_omitted && !wide.if_omitted)) return false;
  if (operator === "greater_than" || operator === "less_than") {
    const order = compareNumbers(wide.value as JsonNumber, narrow.value as JsonNumber);
    return operator === "greater_than" ? order <= 0 : order >= 0;
  }
  const listsAllOf = (outer: Condition, inner: Condition) => {
    const keys = new Set([outer.value].flat().map(equalityKey));
    return [inner.value].flat().every((value) => keys.has(equalityKey(value)));
  };
  return operator === "not_one_of" || operator === "outside_domains"
    ? listsAllOf(narrow, wide)
    : equalityKey(wide.value) === equalityKey(narrow.value);
}
