import { z } from "zod";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import type { Caller } from "../identity/caller";
import type { CatalogService, CatalogTool } from "./catalog";

/** What about each service waits for an admin. It reads the database, so agents' listings go without. */
export async function loadAttention(rows: ScopedClient) {
  const failing = await rows.service.findMany({ where: { checkError: { not: null } }, select: { id: true } });
  const changes = await rows.toolChange.groupBy({ by: ["serviceId"], where: { dismissed: false }, _count: true });
  const failingIds = new Set(failing.map(({ id }) => id));
  const counts = new Map(changes.map(({ serviceId, _count }) => [serviceId, _count]));
  return ({ id }: CatalogService) => ({ is_failing: failingIds.has(id), pending_change_count: counts.get(id) ?? 0 });
}

export const withheldField = z
  .enum(["missing", "sunset", "disabled"])
  .optional()
  .describe("With include_denied: why nobody can call it.");

export function whyWithheld({ organization }: Caller, tool: CatalogTool): z.output<typeof withheldField> {
  if (!tool.isOffered) return tool.isMissing ? "missing" : "sunset";
  return organization.accessRules.has(tool.id) ? "disabled" : undefined;
}
