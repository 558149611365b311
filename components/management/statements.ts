import type { ActionPolicy, Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";

export type Statement = ActionPolicy["statements"][number];
export type KnownAction = Outputs["list_action_policies"]["actions"][number];

/** What a policy says of each action or pattern that it names. */
export type Effects = ReadonlyMap<string, Statement["effect"]>;

export function patternsOf(statements: Statement[], effect: Statement["effect"]): string[] {
  return [...new Set(statements.flatMap((statement) => (statement.effect === effect ? statement.actions : [])))];
}

const weakestFirst = ["allow", "deny"] as const;

export function toEffects(statements: Statement[]): Effects {
  return new Map(
    weakestFirst.flatMap((effect) => patternsOf(statements, effect).map((pattern) => [pattern, effect] as const)),
  );
}

export function toStatements(effects: Effects): Statement[] {
  return weakestFirst
    .map((effect) => ({ effect, actions: [...effects.keys()].filter((pattern) => effects.get(pattern) === effect) }))
    .filter(({ actions }) => actions.length > 0);
}

/** The wildcard for the action's area, such as `members:*`. */
export function areaPatternOf(action: string): string {
  return action.replace(/:.*/, ":*");
}

export function describePattern(t: Translate, pattern: string, known: KnownAction[]): string {
  if (pattern === "*") return t("Every action");
  if (known.some(({ action }) => areaPatternOf(action) === pattern))
    return t("Everything in {area}", { area: pattern.slice(0, -2).replace("-", " ") });
  return known.find(({ action }) => action === pattern)?.summary ?? t("Every action that matches");
}
