import type { Caller } from "../identity/caller";

// A plan must never keep people from their data, or the operator from undoing it.

const takesDataOut = new Set(["list_skills", "download_skill", "export_tool_logs"]);
const setsPlans = new Set(["update_plan", "set_organization_plan"]);

/** A person in the dashboard may run it on any plan. */
export function isOpenWithoutFeature({ key }: Caller, operationName: string): boolean {
  return !key && takesDataOut.has(operationName);
}

export function isOutsideRate({ member }: Caller, operationName: string): boolean {
  return member.isOperator && setsPlans.has(operationName);
}
