import type { AccessFacts } from "../access/tool-access";

const numbers = new WeakMap<object, number>();
let lastNumber = 0;

/** Rules and lists are replaced, never changed, so the object stands for its content. */
function numberOf(rules: object | undefined): number {
  if (!rules) return 0;
  if (!numbers.has(rules)) numbers.set(rules, ++lastNumber);
  return numbers.get(rules) as number;
}

/** Callers with the same key may use the same tools. Most members have no rules of their own, and so share one. */
export function rightsKeyOf({ organization, groups, member, key }: AccessFacts): string {
  const rulesOf = ({ accessRules }: AccessFacts["organization"]) =>
    numberOf(accessRules.size > 0 ? accessRules : undefined);
  const own = [member.role, member.status, numberOf(key?.allowedServices), numberOf(key?.allowedTools)];
  return [...own, rulesOf(organization), rulesOf(member), ...groups.map(rulesOf).filter(Boolean)].join();
}
