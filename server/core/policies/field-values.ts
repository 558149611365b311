import { isJsonObject, type Json } from "@/server/platform/json";
import { eachItem, entersList, writePath, type FieldPath } from "./field-path";
import type { PolicyRule } from "./parameter-policy";
import { PolicyViolation } from "./violation";

export interface PlacedRule extends PolicyRule {
  path: FieldPath;
}

/** `undefined` stands for an omitted field. Answering the same value leaves it as it is. */
type Visit = (value: Json | undefined) => Json | undefined;

/**
 * Visits each value at a rule's path, and answers `value` with what the visits changed, copying only what lies on the
 * way. A parent of the wrong type is a violation, since an upstream might still find the field inside it.
 */
export function visitField(value: Json | undefined, rule: PlacedRule, visit: Visit, depth = 0): Json | undefined {
  const step = rule.path[depth];
  if (step === undefined) return visit(value);
  if (value === undefined && entersList(rule.path, depth)) return undefined;

  if (step === eachItem) {
    if (!Array.isArray(value)) throw wrongParent(rule, depth, "a list");
    const items = value.map((item) => visitField(item, rule, visit, depth + 1) as Json);
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (value !== undefined && !isJsonObject(value)) throw wrongParent(rule, depth, "an object");
  const child = value && Object.hasOwn(value, step) ? value[step] : undefined;
  const visited = visitField(child, rule, visit, depth + 1);
  return visited === child ? value : { ...value, [step]: visited as Json };
}

function wrongParent({ field, type, path }: PlacedRule, depth: number, kind: string): PolicyViolation {
  return new PolicyViolation(field, type, { demand: `needs \`${writePath(path.slice(0, depth))}\` to be ${kind}` });
}
