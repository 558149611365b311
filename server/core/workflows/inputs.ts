import { invalidArguments, undeclaredIssue, type Issue } from "@/server/platform/invalid-arguments";
import { ExactNumber, isJsonObject, memberOf, type Json, type JsonObject } from "@/server/platform/json";
import { referencesIn } from "./wiring/references";
import type { DeclaredInput, Definition, InputType } from "./workflow";

export function isOfType(value: Json, type: InputType): boolean {
  const plain = value instanceof ExactNumber ? Number(value.text) : value;
  if (type === "integer") return Number.isInteger(plain);
  if (type === "array") return Array.isArray(plain);
  return type === "object" ? isJsonObject(plain) : typeof plain === type;
}

export const withArticle = (type: string) => `${/^[aeiou]/.test(type) ? "an" : "a"} ${type}`;

/** The declared inputs, then those that steps refer to without declaring. */
export function allInputsOf({ plan, inputs }: Definition): DeclaredInput[] {
  const references = plan.mode === "template" ? plan.steps.flatMap((step) => referencesIn(step.arguments)) : [];
  const names = new Set(
    references.flatMap(({ step, path: [name] }) => (!step && typeof name === "string" ? name : [])),
  );
  for (const { name } of inputs) names.delete(name);
  return [...inputs, ...[...names].map((name) => ({ name, required: true }))];
}

/** A run's inputs with the declared defaults filled in. `field` is where the caller gave them. */
export function checkInputs(definition: Definition, given: JsonObject, field = "inputs"): JsonObject {
  const { plan, inputs: declared } = definition;
  if (declared.length === 0) return given;
  const issues: Issue[] = [];
  const defaults: [string, Json][] = [];
  for (const { name, type, required, default: fallback } of declared) {
    const [path, value] = [`${field}.${name}`, memberOf(given, name)];
    if (value !== undefined) {
      if (type && !isOfType(value, type)) issues.push({ path, message: `must be ${withArticle(type)}` });
    } else if (fallback !== undefined) defaults.push([name, fallback]);
    else if (required) issues.push({ path, message: "is required" });
  }
  // A mistyped name would leave an optional input at its default, unnoticed.
  const others = Object.keys(given).filter((name) => !declared.some((input) => input.name === name));
  if (others.length > 0 && plan.mode === "template") {
    const known = allInputsOf(definition).map(({ name }) => name);
    for (const name of others) if (!known.includes(name)) issues.push(undeclaredIssue([field], name, known));
  }
  if (issues.length > 0) throw invalidArguments(issues);
  return { ...given, ...Object.fromEntries(defaults) };
}
