import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { equalityKey } from "@/server/platform/json-schema/decimals";
import { newParsingBudget } from "@/server/platform/addresses";
import { compileConstraint } from "./constraints";
import { eachItem, parsePath, writePath, type FieldPath } from "./field-path";
import { visitField, type PlacedRule } from "./field-values";
import { writesValue, type PolicyRule, type PolicyType } from "./parameter-policy";
import { SchemaField } from "./schema-field";
import { addsAddresses, compileWriter } from "./value-writers";
import { PolicyViolation } from "./violation";

export const policyEffects = ["filled", "replaced", "appended"] as const;

export interface AppliedPolicy {
  field_name: string;
  policy_type: PolicyType;
  effect: (typeof policyEffects)[number];
}

export interface Enforced {
  args: JsonObject;
  applied: AppliedPolicy[];
}

/** Answers the final arguments, or throws a `PolicyViolation`. It never changes the arguments that it is given. */
export type Enforcer = (args: JsonObject) => Enforced;

export const placeRule = <Rule extends PolicyRule>(rule: Rule) => ({ ...rule, path: parsePath(rule.field) });

/**
 * `policies` come in the order that `effectivePolicies` gives. With `sendsDefaults`, the gateway itself sends the
 * schema's default for an omitted argument, so the constraints judge that.
 */
export function compileEnforcer(schema: JsonObject, policies: readonly PolicyRule[], sendsDefaults = false): Enforcer {
  if (policies.length === 0) return (args) => ({ args, applied: [] });
  const root = new SchemaField(schema);
  const rules = policies.map(placeRule);
  const orphan = rules.find(({ path }) => !root.at(path));
  if (orphan) {
    // The field may live on under another name, which nothing guards.
    return () => {
      const demand = "is no longer among the tool's arguments, so an admin must review its policy";
      throw new PolicyViolation(orphan.field, orphan.type, { demand });
    };
  }
  const writers = rules
    .filter(({ type }) => writesValue(type))
    .map((rule) => ({ rule, write: compileWriter(rule, root.at(rule.path)?.isList ?? false) }));
  const constraints = rules
    .filter(({ type }) => !writesValue(type))
    .map((rule) => ({ rule, check: compileConstraint(rule, joinsAddresses(rules, rule.field)) }));
  const closedObjects = closeParents(root, rules);
  const defaults = sendsDefaults ? defaultsOf(root) : undefined;

  return (sent) => {
    const budget = newParsingBudget();
    const applied: AppliedPolicy[] = [];
    let args = sent;
    for (const { rule, write } of writers) {
      let effect: AppliedPolicy["effect"] | undefined;
      args = visitField(args, rule, (value) => {
        const written = write(value, budget);
        if (effect !== "replaced") effect = effectOf(rule, value, written) ?? effect;
        return written;
      }) as JsonObject;
      if (effect) applied.push({ field_name: rule.field, policy_type: rule.type, effect });
    }
    const filled = defaults ? { ...defaults, ...args } : args;
    for (const { rule, check } of constraints) {
      visitField(rule.type === "required_override" ? args : filled, rule, (value) => {
        const problem = check(value, budget);
        if (problem) throw new PolicyViolation(rule.field, rule.type, problem);
        return value;
      });
    }
    for (const { rule, refuseUndeclared } of closedObjects) visitField(args, rule, refuseUndeclared);
    return { args, applied };
  };
}

function defaultsOf(root: SchemaField): JsonObject {
  const entries = root.names.flatMap((name) => {
    const value = root.child(name)?.keyword("default");
    return value === undefined ? [] : [[name, value] as const];
  });
  return Object.fromEntries(entries);
}

function joinsAddresses(rules: readonly PolicyRule[], field: string): boolean {
  return rules.some((rule) => rule.field === field && addsAddresses(rule));
}

function effectOf({ type }: PolicyRule, before: Json | undefined, after: Json): AppliedPolicy["effect"] | undefined {
  if (before === after) return undefined;
  if (type === "forced_append") return "appended";
  if (before === undefined) return "filled";
  return equalityKey(before) === equalityKey(after) ? undefined : "replaced";
}

/** An upstream may read `To` as `to`, so each object on the way to a guarded field takes only what it declares. */
function closeParents(root: SchemaField, rules: PlacedRule[]) {
  const parents = new Map<string, PlacedRule>();
  for (const rule of rules) {
    rule.path.forEach((step, depth) => {
      const path = rule.path.slice(0, depth);
      if (step !== eachItem) parents.set(writePath(path), { ...rule, path });
    });
  }
  return [...parents.values()].map((rule) => ({ rule, refuseUndeclared: undeclaredCheck(root, rule.path) }));
}

function undeclaredCheck(root: SchemaField, path: FieldPath) {
  const declared = new Set(root.at(path)?.names);
  const demand = "may hold only the arguments that the tool declares, since a policy guards it";
  return (value: Json | undefined) => {
    const found = isJsonObject(value) ? Object.keys(value).find((name) => !declared.has(name)) : undefined;
    if (found !== undefined) throw new PolicyViolation(writePath(path), "undeclared_argument", { demand, found });
    return value;
  };
}
