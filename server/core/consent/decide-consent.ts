import { z } from "zod";
import type { JsonObject } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import type { Caller } from "../identity/caller";
import { holdsMark } from "../redaction/redaction";
import { rulesOn } from "./rules/binding";
import { compileCondition, describeConditions } from "./rules/conditions";
import { demands, type ConsentRule } from "./rules/consent-rule";

type Reason = "masked_text" | "rule" | "tool" | "service_policy" | "organization" | "key" | "dashboard";

export interface ConsentVerdict {
  demand: (typeof demands)[number];
  reason: Reason;
  /** Those that make this demand. */
  rules: readonly ConsentRule[];
}

// By the schema, which a tool keeps when one call's effect differs from its own.
const matchers = new WeakMap<ConsentRule, { schema: JsonObject; matches: (args: JsonObject) => boolean }>();

function meetsConditions(rule: ConsentRule, tool: CatalogTool, args: JsonObject): boolean {
  if (rule.terms.conditions.length === 0) return true;
  const schema = tool.inputSchema;
  let matcher = matchers.get(rule);
  if (matcher?.schema !== schema) {
    const tests = rule.terms.conditions.map((condition) => compileCondition(schema, condition));
    matchers.set(rule, (matcher = { schema, matches: (sent) => tests.every((holds) => holds(sent)) }));
  }
  return matcher.matches(args);
}

/** Of several reasons it names the one that is hardest to lift. An approval covers the confirmation. */
function verdictOf(
  { key, organization }: Caller,
  { effect, settings, isGuardedWrite }: Pick<CatalogTool, "effect" | "settings" | "isGuardedWrite">,
  rules: readonly ConsentRule[],
): ConsentVerdict | undefined {
  if (rules.length > 0) {
    const approving = rules.filter(({ terms }) => terms.demand === "approval");
    return approving.length > 0
      ? { demand: "approval", reason: "rule", rules: approving }
      : { demand: "confirmation", reason: "rule", rules };
  }
  if (settings.require_confirmation) return { demand: "confirmation", reason: "tool", rules };
  // Before the effect, so that calling the tool a read lifts nothing.
  if (isGuardedWrite) return { demand: "confirmation", reason: "service_policy", rules };
  if (effect !== "write") return undefined;
  if (organization.forceConfirmation) return { demand: "confirmation", reason: "organization", rules };
  if (!key) return { demand: "confirmation", reason: "dashboard", rules };
  return key.requireConfirmation ? { demand: "confirmation", reason: "key", rules } : undefined;
}

/** What a call with these final arguments needs, if anything. */
export function decideConsent(caller: Caller, tool: CatalogTool, args: JsonObject): ConsentVerdict | undefined {
  const rules = rulesOn(caller, tool);
  const matching = rules.length > 0 ? rules.filter((rule) => meetsConditions(rule, tool, args)) : rules;
  const verdict = verdictOf(caller, tool, matching);
  // An agent that edits what it read would write the mask over the secret.
  const writesMask = tool.effect === "write" && verdict?.demand !== "approval" && holdsMark(args);
  return writesMask ? { demand: "confirmation", reason: "masked_text", rules: matching } : verdict;
}

export const consentShape = z.object({
  needs_confirmation: z.boolean().describe("Whatever the arguments."),
  needs_approval: z.boolean().describe("By a person, whatever the arguments."),
  consent_rules: z
    .array(z.object({ name: z.string(), demand: z.enum(demands), when: z.string().optional() }))
    .optional(),
});

/** A plain API's request tool has the effect of each call's method, so calling it a read doesn't make it one. */
export function mostEffectOf({ service, isPromoted, stored, effect }: CatalogTool): CatalogTool["effect"] {
  return service.kind === "http" && !isPromoted && stored.effect === "write" ? "write" : effect;
}

/** What can be said before the arguments are known. */
export function describeConsent(caller: Caller, tool: CatalogTool): z.output<typeof consentShape> {
  const [{ id, service, settings, isGuardedWrite }, effect] = [tool, mostEffectOf(tool)];
  const rules = rulesOn(caller, { id, service, effect });
  const certain = rules.filter(({ terms }) => terms.conditions.length === 0);
  const demand = verdictOf(caller, { effect, settings, isGuardedWrite }, certain)?.demand;
  const described = rules.map(({ name, terms }) => ({
    name,
    demand: terms.demand,
    when: describeConditions(terms.conditions) || undefined,
  }));
  return {
    needs_confirmation: demand === "confirmation",
    needs_approval: demand === "approval",
    consent_rules: described.length > 0 ? described : undefined,
  };
}

export function explainDemand({ demand, reason, rules }: ConsentVerdict, toolName: string): string {
  const causes: Record<Reason, string> = {
    rule: `${rules.length > 1 ? "the rules" : "the rule"} ${rules.map(({ name }) => `"${name}"`).join(" and ")}`,
    masked_text: "the `[REDACTED]` in its arguments, which would be written in place of any secret that it stands for",
    tool: "an admin's setting on the tool",
    service_policy: "the service's access policy, under which every write does",
    organization: "the organization's setting for all writes",
    key: "this key's setting for writes",
    dashboard: "the change that it may make",
  };
  const need = demand === "approval" ? "a person's approval" : "a confirmation";
  return `This call of \`${toolName}\` needs ${need}, because of ${causes[reason]}.`;
}
