import { invalidArguments, type Issue } from "@/server/platform/invalid-arguments";
import type { Json } from "@/server/platform/json";
import { mapInTurns } from "@/server/platform/pacing";
import { nearestNames, quoted } from "@/server/platform/text";
import type { CatalogTool } from "../catalog/catalog";
import type { Caller } from "../identity/caller";
import { effectivePolicies } from "../policies/effective-policies";
import { compileEnforcer } from "../policies/enforce";
import { parsePath } from "../policies/field-path";
import { SchemaField } from "../policies/schema-field";
import { PolicyViolation } from "../policies/violation";
import { holdsSecret } from "../redaction/redaction";
import { declarationOf, findOverridingPolicy, whyMisfit } from "./fit";

const maxNamedTools = 5;

/** Throws unless each value is of use to one of these tools. Answers warnings about the others, as `caller` finds them. */
export async function checkDefaults(caller: Caller, tools: CatalogTool[], values: [string, Json][]): Promise<string[]> {
  const issues: Issue[] = [];
  const warnings: string[] = [];
  for (const [name, value] of values) {
    const refuse = (message: string) => issues.push({ path: `defaults.${name}`, message });
    if (holdsSecret({ [name]: value })) {
      refuse("looks like a secret, and defaults are shown and logged. Save it with store_credential");
      continue;
    }
    const trials = (await mapInTurns(tools, (tool) => tryOn(caller, tool, name, value))).filter((one) => !!one);
    const [first] = trials;
    if (!first) refuse(`is not an argument of ${describeTools(tools)}${await suggestFor(name, tools)}`);
    else if (trials.every(({ misfit }) => misfit)) refuse(`doesn't fit \`${first.tool.name}\`: ${first.misfit ?? ""}`);
    else warnings.push(...warnOf(name, trials));
  }
  if (issues.length > 0) throw invalidArguments(issues);
  return warnings;
}

interface Trial {
  tool: CatalogTool;
  misfit?: string;
  /** Why it is of no use there. */
  problem?: string;
}

function tryOn(caller: Caller, tool: CatalogTool, name: string, value: Json): Trial | undefined {
  const field = declarationOf(tool, name);
  if (!field) return undefined;
  const misfit = whyMisfit(tool, field, value);
  if (misfit) return { tool, misfit, problem: `it is not used, since ${misfit}.` };
  const policies = effectivePolicies(caller, tool.id).filter((policy) => parsePath(policy.field)[0] === name);
  const overriding = findOverridingPolicy(policies, name);
  if (overriding)
    return { tool, problem: `it is not used, since an admin's \`${overriding.type}\` policy decides it.` };
  try {
    compileEnforcer(tool.inputSchema, policies)({ [name]: value });
    return { tool };
  } catch (error) {
    if (!(error instanceof PolicyViolation)) throw error;
    return { tool, problem: `a call that leaves it out is refused. ${error.withoutValues}` };
  }
}

function warnOf(name: string, trials: Trial[]): string[] {
  const byProblem = new Map<string, string[]>();
  for (const { tool, problem } of trials)
    if (problem) byProblem.set(problem, [...(byProblem.get(problem) ?? []), tool.name]);
  return [...byProblem].map(([problem, names]) => {
    const more = names.length > maxNamedTools ? ` and ${names.length - maxNamedTools} more` : "";
    return `\`${name}\` on ${quoted(names.slice(0, maxNamedTools))}${more}: ${problem}`;
  });
}

const describeTools = ([only, other]: CatalogTool[]) =>
  only && !other ? `\`${only.name}\`` : "any tool that you may use in that service";

async function suggestFor(name: string, tools: CatalogTool[]): Promise<string> {
  const declared = await mapInTurns(tools, (tool) => new SchemaField(tool.inputSchema).names);
  const [nearest] = nearestNames(name, new Set(declared.flat()), 1);
  return nearest ? `; the nearest is \`${nearest}\`` : "";
}
