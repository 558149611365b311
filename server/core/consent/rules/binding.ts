import { subjectsOf, type Caller } from "../../identity/caller";
import type { ConsentRule } from "./consent-rule";

export interface RuledTool {
  id: string;
  effect: string;
  service: { id: string };
}

const none: readonly ConsentRule[] = [];
// Callers are replaced, never changed, so this can't go stale.
const rulesByCaller = new WeakMap<Caller, readonly ConsentRule[]>();

/** Those of the organization, the caller's groups and the caller. */
export function rulesOf(caller: Caller): readonly ConsentRule[] {
  let rules = rulesByCaller.get(caller);
  if (!rules) rulesByCaller.set(caller, (rules = subjectsOf(caller).flatMap(({ consentRules }) => consentRules)));
  return rules;
}

/** The rules that cover this caller's calls of a tool, whatever their conditions. */
export function rulesOn(caller: Caller, tool: RuledTool): readonly ConsentRule[] {
  const rules = rulesOf(caller);
  if (rules.length === 0) return none;
  return rules.filter(
    ({ serviceId, toolId, terms }) =>
      (toolId ? toolId === tool.id : serviceId === tool.service.id) &&
      (terms.calls === "all" || tool.effect === "write"),
  );
}

/** Whether a rule would no longer cover the caller's calls of this tool, if it counted as a read. */
export function isBoundAsWrite(caller: Caller, { id, service }: RuledTool): boolean {
  return rulesOn(caller, { id, service, effect: "write" }).some(({ terms }) => terms.calls === "writes");
}
