import { isJsonObject, memberOf, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { linearPattern } from "@/server/platform/json-schema/safe-pattern";
import { shorten } from "@/server/platform/text";
import { newParsingBudget, type ParsingBudget } from "@/server/platform/addresses";
import { compileConstraint } from "../../policies/constraints";
import { foldedKey } from "../../policies/denylist";
import { eachItem, parsePath } from "../../policies/field-path";
import type { PolicyRule } from "../../policies/parameter-policy";
import { SchemaField } from "../../policies/schema-field";
import type { Condition, Operator } from "./consent-rule";

/**
 * A condition holds where this parameter policy would refuse the call, so a value of the wrong type meets it too. Only
 * `matches` runs the other way, and borrows no more than its policy's checks of the configuration.
 */
export function policyOf({ field, operator, value }: Condition): PolicyRule {
  const policies: Record<Operator, Omit<PolicyRule, "field">> = {
    equals: { type: "denylist", value: { values: [value] } },
    one_of: { type: "denylist", value: { values: value } },
    not_one_of: { type: "allowlist", value: { values: value } },
    greater_than: { type: "range", value: { max: value } },
    less_than: { type: "range", value: { min: value } },
    matches: { type: "pattern", value: { value } },
    outside_domains: { type: "domain_allowlist", value: { values: value } },
  };
  return { field, ...policies[operator] };
}

function compileValueTest(condition: Condition): (value: Json, budget: ParsingBudget) => boolean {
  if (condition.operator === "matches") {
    const pattern = linearPattern(condition.value as string);
    return (value) => [value].flat().some((text) => typeof text !== "string" || pattern.test(text));
  }
  const constraint = compileConstraint(policyOf(condition));
  return (value, budget) => constraint(value, budget) !== undefined;
}

/** Whatever can't be judged meets the condition: asking once too often is the safe mistake. */
export function compileCondition(schema: JsonObject, condition: Condition): (args: JsonObject) => boolean {
  const [root, path] = [new SchemaField(schema), parsePath(condition.field)];
  // The field may live on under another name.
  if (!root.at(path)) return () => true;
  const test = compileValueTest(condition);
  // An upstream may read `Amount` as `amount`, or take a name that it doesn't declare.
  const harmlessNames = path.map((step, depth) => {
    const declared = root.at(path.slice(0, depth))?.names ?? [];
    return new Set(step === eachItem ? [] : declared.filter((name) => name === step || !isTwin(name, step)));
  });

  const holds = (value: Json | undefined, depth: number, budget: ParsingBudget): boolean => {
    const step = path[depth];
    if (value === undefined) return condition.if_omitted;
    if (step === undefined) return test(value, budget);
    if (step === eachItem) return !Array.isArray(value) || value.some((item) => holds(item, depth + 1, budget));
    if (!isJsonObject(value) || Object.keys(value).some((name) => !harmlessNames[depth]?.has(name))) return true;
    return holds(memberOf(value, step), depth + 1, budget);
  };
  return (args) => holds(args, 0, newParsingBudget());
}

const isTwin = (a: string, b: string) => foldedKey(a) === foldedKey(b);

const operatorWords: Record<Operator, string> = {
  equals: "is",
  one_of: "is one of",
  not_one_of: "is none of",
  greater_than: "is greater than",
  less_than: "is less than",
  matches: "matches",
  outside_domains: "has an address outside",
};

/** Such as "`amount` is greater than 100 or is left out". Empty for no conditions. */
export function describeConditions(conditions: readonly Condition[]): string {
  const sentences = conditions.map(({ field, operator, value, if_omitted }) => {
    const values = [value].flat().map((one) => stringifyJson(one));
    return `\`${field}\` ${operatorWords[operator]} ${shorten(values.join(", "), 200)}${if_omitted ? " or is left out" : ""}`;
  });
  return sentences.join(", and ");
}
