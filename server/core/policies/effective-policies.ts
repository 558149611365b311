import { canonicalJson } from "@/server/platform/canonical-json";
import { subjectsOf, type Caller } from "../identity/caller";
import type { ParameterPolicy } from "./parameter-policy";

/** The policies that hold when this caller runs this tool, less the values that a higher subject's beat. */
export function effectivePolicies(caller: Caller, toolId: string): ParameterPolicy[] {
  return subjectsOf(caller).flatMap((subject) => subject.parameterPolicies.get(toolId) ?? []);
}

/** One of `required` that a caller under `actual` could get around. Both are effective policies of one tool. */
export function findUnenforced(
  required: readonly ParameterPolicy[],
  actual: readonly ParameterPolicy[],
): ParameterPolicy | undefined {
  const textOf = ({ field, type, value }: ParameterPolicy) => canonicalJson([field, type, value]);
  const enforced = new Set(actual.map(textOf));
  return required.find((policy) => policy.type !== "default_value" && !enforced.has(textOf(policy)));
}
