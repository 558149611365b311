import type { ToolChange } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { parseJson, type JsonObject } from "@/server/platform/json";
import type { CatalogService, CatalogTool } from "../catalog/catalog";
import { parsePath } from "../policies/field-path";
import { SchemaField } from "../policies/schema-field";

/** What a service's rules have to lose by a change. Such a change is never accepted without an admin. */
export interface Risks {
  /** Missing tools with a denial or a policy. A newcomer may be one of them under another name, free of its rules. */
  guardedMissingTools: CatalogTool[];
  /** The guarded fields that a tool would no longer have, with this schema. */
  lostFields(toolId: string, change: Pick<ToolChange, "inputSchema">): string[];
}

export async function loadRisks(rows: ScopedTransaction, service: CatalogService): Promise<Risks> {
  const serviceId = service.id;
  const policies = await rows.parameterPolicy.groupBy({ by: ["toolId", "field"], where: { tool: { serviceId } } });
  const denials = await rows.accessRule.groupBy({ by: ["targetId"], where: { serviceId, enabled: false } });
  const guardedFields = new Map<string, string[]>();
  for (const { toolId, field } of policies) guardedFields.set(toolId, [...(guardedFields.get(toolId) ?? []), field]);
  const deniedIds = new Set(denials.map(({ targetId }) => targetId));
  return {
    guardedMissingTools: service.tools.filter(
      ({ id, isMissing }) => isMissing && (deniedIds.has(id) || guardedFields.has(id)),
    ),
    lostFields(toolId, { inputSchema }) {
      const fields = guardedFields.get(toolId);
      if (!fields) return [];
      const root = new SchemaField(parseJson(inputSchema, Infinity) as JsonObject);
      return fields.filter((field) => !root.at(parsePath(field)));
    },
  };
}

export function needsAdmin(risks: Risks, change: ToolChange): boolean {
  if (change.kind === "added") return risks.guardedMissingTools.length > 0;
  return change.kind === "changed" && risks.lostFields(change.toolId ?? "", change).length > 0;
}
