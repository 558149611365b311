import type { JsonObject } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import type { OperationContext } from "../operations/operation";

/** `applied` names the arguments that were filled in. */
export function fillDefaults(
  _context: OperationContext,
  _tool: CatalogTool,
  args: JsonObject,
): Promise<{ args: JsonObject; applied: string[] }> {
  return Promise.resolve({ args, applied: [] });
}
