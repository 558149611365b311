import { invalidArgument } from "@/server/platform/invalid-arguments";
import { stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { compareNumbers, isJsonNumber } from "@/server/platform/json-schema/decimals";
import { shorten } from "@/server/platform/text";
import type { Catalog, CatalogTool } from "../catalog/catalog";
import { requireTool } from "../catalog/lookup";
import type { Caller, Subject } from "../identity/caller";
import { newParsingBudget } from "@/server/platform/addresses";
import { compileConstraint } from "./constraints";
import type { DraftInput } from "./fields";
import { boundsOf, configuredValue, listedValues, type PolicyRule } from "./parameter-policy";
import { parseConfig } from "./policy-config";
import type { SchemaField } from "./schema-field";
import { fittingTypes, requireField } from "./tool-fields";

/** A policy that fits its tool, and is not saved yet. */
export interface Draft extends PolicyRule {
  tool: CatalogTool;
  expected?: JsonObject[];
}

export function requireDraft(catalog: Catalog, author: Caller, input: DraftInput): Draft {
  const tool = requireTool(catalog, author, input.tool_name);
  const found = requireField(tool, input.field_name);
  const type = input.policy_type;
  const fitting = fittingTypes(found);
  if (!fitting.includes(type))
    throw invalidArgument("policy_type", `can't be ${type} for \`${found.name}\`, which takes ${fitting.join(", ")}`);

  const rule = { field: found.name, type, value: parseConfig(type, input.policy_value) };
  const misfit = findMisfit(rule, found.field);
  if (misfit) throw invalidArgument("policy_value", `doesn't fit \`${found.name}\` of \`${tool.name}\`: ${misfit}`);
  return { ...rule, tool, expected: input.expected };
}

/** Why a rule could never match or be met in this field. */
function findMisfit(rule: PolicyRule, field: SchemaField): string | undefined {
  const refusal = (judge: SchemaField, values: Json[]) => {
    const refused = judge.findRefused(values);
    return refused && `the tool refuses ${shorten(stringifyJson(refused.value), 100)}, since ${refused.reason}`;
  };
  const value = configuredValue(rule);
  const { choices } = field.element;
  const passing = () => {
    const check = compileConstraint(rule);
    return choices?.filter((choice) => !check(choice, newParsingBudget()));
  };

  switch (rule.type) {
    case "default_value":
    case "forced_value":
      return refusal(field, [value]);
    case "forced_append":
      if (field.isList) return refusal(field.element, [value].flat());
      if (typeof value !== "string")
        return field.kinds.includes("array") ? undefined : "only text can be added to text";
      return refusal(field, choices ? [value] : []);
    case "allowlist":
      return refusal(field.element, listedValues(rule));
    case "denylist": {
      // Letter case and space don't count here, so a choice in another spelling is no mistake.
      const deniesAChoice = (denied: Json) => {
        const check = compileConstraint({ ...rule, value: { values: [denied] } });
        return (
          typeof denied === "string" &&
          choices?.some((one) => typeof one === "string" && check(one, newParsingBudget()))
        );
      };
      return refusal(
        field.element,
        listedValues(rule).filter((denied) => !deniesAChoice(denied)),
      );
    }
    case "required_override":
      return undefined;
    default:
      if (rule.type !== "max_items" && passing()?.length === 0)
        return "none of the values that the tool takes would pass";
      return findCrossedBound(rule, field);
  }
}

function findCrossedBound(rule: PolicyRule, field: SchemaField): string | undefined {
  const { min, max } = rule.type === "range" ? boundsOf(rule) : { min: undefined, max: configuredValue(rule) };
  const lowest: Partial<Record<string, string>> = { range: "minimum", max_length: "minLength", max_items: "minItems" };
  const [floor, ceiling] = [field.keyword(lowest[rule.type] ?? ""), field.keyword("maximum")];
  if (isJsonNumber(floor) && isJsonNumber(max) && compareNumbers(max, floor) < 0)
    return `the tool needs at least ${String(floor)}`;
  if (isJsonNumber(ceiling) && min !== undefined && compareNumbers(min, ceiling) > 0)
    return `the tool takes at most ${String(ceiling)}`;
  const holdsNoInteger = min !== undefined && isJsonNumber(max) && Math.ceil(Number(String(min))) > Number(String(max));
  return field.keyword("type") === "integer" && holdsNoInteger ? "no whole number lies in that range" : undefined;
}

/** The caller as they would be if `edit` had been made to one of their subjects. */
export function withSubject(caller: Caller, subjectId: string, edit: (subject: Subject) => Partial<Subject>): Caller {
  const edited = <One extends Subject>(subject: One) =>
    subject.id === subjectId ? { ...subject, ...edit(subject) } : subject;
  return {
    organization: edited(caller.organization),
    groups: caller.groups.map(edited),
    member: edited(caller.member),
  };
}

export const draftId = "draft";

export function withDrafts(caller: Caller, subjectId: string, drafts: readonly Draft[]): Caller {
  return withSubject(caller, subjectId, (subject) => {
    const parameterPolicies = new Map(subject.parameterPolicies);
    for (const { tool, field, type, value } of drafts) {
      const kept = parameterPolicies.get(tool.id)?.filter((one) => one.field !== field || one.type !== type) ?? [];
      parameterPolicies.set(tool.id, [...kept, { id: draftId, subjectId, field, type, value }]);
    }
    return { parameterPolicies };
  });
}
