import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import { takeConfirmFlag } from "../consent/confirmation";
import type { Caller } from "../identity/caller";
import type { Enforced } from "./enforce";
import { applyPolicies } from "./guarded-tool";

/** What a call's policies and schema would make of these arguments. Nothing runs. */
export function tryCall(caller: Caller, tool: CatalogTool, sent: JsonObject): Enforced | ToolgateError {
  try {
    const enforced = applyPolicies(caller, tool, takeConfirmFlag(tool, sent).args);
    tool.checkArguments(enforced.args);
    return enforced;
  } catch (error) {
    if (error instanceof ToolgateError) return error;
    throw error;
  }
}
