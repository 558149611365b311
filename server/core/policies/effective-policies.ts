import type { Json } from "@/server/platform/json";
import { compareNumbers, equalityKey } from "@/server/platform/json-schema/decimals";
import { subjectsOf, type Caller } from "../identity/caller";
import { foldedKey, kindOf } from "./denylist";
import { coversDomain } from "./domains";
import { contains, overlaps, parsePath } from "./field-path";
import {
  boundsOf,
  configuredValue,
  listedValues,
  writesValue,
  type ParameterPolicy,
  type PolicyRule,
} from "./parameter-policy";
import { addsAddresses } from "./value-writers";

const forces = ({ type }: PolicyRule) => type === "forced_value" || type === "forced_append";
const covers = (outer: PolicyRule, inner: PolicyRule) => contains(parsePath(outer.field), parsePath(inner.field));

/** Parents before their children, and a forced value before what is added to it. */
const byWritingOrder = (a: PolicyRule, b: PolicyRule) =>
  parsePath(a.field).length - parsePath(b.field).length ||
  Number(a.type === "forced_append") - Number(b.type === "forced_append");

/**
 * The policies that hold when this caller runs this tool, less the values that a higher subject's beat. They come in
 * the order in which they apply: defaults from the highest subject down, forced values and appends from the lowest
 * up, then constraints. An older group counts as higher than a newer one.
 */
export function effectivePolicies(caller: Caller, toolId: string): ParameterPolicy[] {
  const bySubject = subjectsOf(caller).map(({ parameterPolicies }) => parameterPolicies.get(toolId) ?? []);
  const forced: ParameterPolicy[] = [];
  const isFixed = (policy: PolicyRule) => forced.some((one) => one.type === "forced_value" && covers(one, policy));
  for (const policies of bySubject) {
    forced.unshift(...policies.filter((policy) => forces(policy) && !isFixed(policy)).sort(byWritingOrder));
  }
  const defaults = bySubject
    .flatMap((policies) => policies.filter(({ type }) => type === "default_value").sort(byWritingOrder))
    .filter((policy, index, all) => !isFixed(policy) && all.findIndex(({ field }) => field === policy.field) === index);
  return [...defaults, ...forced, ...bySubject.flat().filter(({ type }) => !writesValue(type))];
}

/** One of `required` that a caller under `actual` could get around. Both are effective policies of one tool. */
export function findUnenforced(
  required: readonly ParameterPolicy[],
  actual: readonly ParameterPolicy[],
): ParameterPolicy | undefined {
  return required.find((policy, index) => {
    // A caller can send any value in place of a default.
    if (policy.type === "default_value") return false;
    if (!forces(policy)) return !actual.some((other) => isAtLeastAsTight(other, policy));

    const position = actual.findLastIndex((other) => isSame(other, policy));
    const intended = required.slice(index + 1);
    const isUnintended = (later: PolicyRule) => alters(later, policy) && !intended.some((one) => isSame(one, later));
    return position === -1 || actual.slice(position + 1).some(isUnintended);
  });
}

export function isSame(a: PolicyRule, b: PolicyRule): boolean {
  return a.field === b.field && a.type === b.type && equalityKey(a.value) === equalityKey(b.value);
}

function alters(later: PolicyRule, earlier: PolicyRule): boolean {
  if (!forces(later) || !overlaps(parsePath(later.field), parsePath(earlier.field))) return false;
  // What is in a list stays in it, whereas text would no longer end as it must.
  const addsElements = (rule: PolicyRule) =>
    rule.type === "forced_append" && (typeof configuredValue(rule) !== "string" || addsAddresses(rule));
  return !(later.field === earlier.field && addsElements(later) && addsElements(earlier));
}

function isAtLeastAsTight(actual: PolicyRule, required: PolicyRule): boolean {
  if (actual.field !== required.field || actual.type !== required.type) return false;
  const isWithin = (inner: PolicyRule, outer: PolicyRule, keyOf: (value: Json) => string) => {
    const keys = new Set(listedValues(outer).map(keyOf));
    return listedValues(inner).every((value) => keys.has(keyOf(value)));
  };
  switch (required.type) {
    case "allowlist":
      return isWithin(actual, required, equalityKey);
    case "denylist":
      // Denying a value of another kind lets the rest of that kind in.
      return isWithin(required, actual, foldedKey) && isWithin(actual, required, kindOf);
    case "domain_allowlist": {
      const entries = new Set(listedValues(required) as string[]);
      return (listedValues(actual) as string[]).every((entry) => coversDomain(entries, entry));
    }
    case "range": {
      const [inner, outer] = [boundsOf(actual), boundsOf(required)];
      return (
        (outer.min === undefined || (inner.min !== undefined && compareNumbers(inner.min, outer.min) >= 0)) &&
        (outer.max === undefined || (inner.max !== undefined && compareNumbers(inner.max, outer.max) <= 0))
      );
    }
    case "max_length":
    case "max_items":
      return (configuredValue(actual) as number) <= (configuredValue(required) as number);
    default:
      return isSame(actual, required);
  }
}
