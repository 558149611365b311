import type { ToolChange } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { parseJson, type JsonObject } from "@/server/platform/json";
import type { OperationBinding } from "@/server/providers/openapi/binding";
import type { CatalogService, CatalogTool } from "../catalog/catalog";
import type { StoredDefinition } from "../catalog/stored-definition";
import { ruleOfRow } from "../consent/rules/consent-rule";
import { parsePath } from "../policies/field-path";
import { SchemaField } from "../policies/schema-field";

/** What a service's rules have to lose by a change. Such a change is never accepted without an admin. */
export interface Risks {
  /** Whether it has a denial or a policy, or an admin has made it a write or set its end. */
  isGuarded(tool: CatalogTool): boolean;
  /** The guarded fields that a tool would no longer have, with this schema. */
  lostFields(toolId: string, change: Pick<ToolChange, "inputSchema">): string[];
}

export async function loadRisks(rows: ScopedTransaction, service: CatalogService): Promise<Risks> {
  const serviceId = service.id;
  const policies = await rows.parameterPolicy.groupBy({ by: ["toolId", "field"], where: { tool: { serviceId } } });
  const denials = await rows.accessRule.groupBy({ by: ["targetId"], where: { serviceId, enabled: false } });
  const guardedFields = new Map<string, string[]>();
  const guard = (toolId: string, fields: string[]) =>
    guardedFields.set(toolId, [...(guardedFields.get(toolId) ?? []), ...fields]);
  for (const { toolId, field } of policies) guard(toolId, [field]);
  const rules = (await rows.consentRule.findMany({ where: { serviceId, toolId: { not: null } } })).map(ruleOfRow);
  for (const { toolId, terms } of rules)
    guard(
      toolId as string,
      terms.conditions.map(({ field }) => field),
    );
  const deniedIds = new Set(denials.map(({ targetId }) => targetId));
  return {
    isGuarded: ({ id, settings }) =>
      deniedIds.has(id) ||
      guardedFields.has(id) ||
      settings.effect === "write" ||
      settings.require_confirmation === true ||
      settings.sunset_date !== undefined,
    lostFields(toolId, { inputSchema }) {
      const fields = guardedFields.get(toolId);
      if (!fields) return [];
      const root = new SchemaField(parseJson(inputSchema, Infinity) as JsonObject);
      return fields.filter((field) => !root.at(parsePath(field)));
    },
  };
}

/** An operation's method and path, whatever its placeholders are called. An MCP tool has none. */
function routeOf({ binding }: StoredDefinition): string {
  const { method, server, path, fixedQuery } = JSON.parse(binding) as Partial<OperationBinding>;
  const literals = path?.map((segment) => segment.map((part) => (typeof part === "string" ? part : null)));
  return JSON.stringify([method, server, literals, fixedQuery]);
}

/**
 * Rules belong to a tool, not to what it reaches. What a `displaced` tool reached may now be behind any of the
 * `arrivals`, free of its rules.
 */
export function findMoves({ tools }: CatalogService, waiting: readonly ToolChange[]) {
  const edits = new Map(waiting.filter(({ kind }) => kind === "changed").map((change) => [change.toolId, change]));
  const arrivals = new Set(waiting.filter(({ kind }) => kind === "added"));
  const displaced = tools.filter(({ id, stored, isMissing }) => {
    const edit = edits.get(id);
    const isRerouted = edit !== undefined && edit.binding !== stored.binding && routeOf(edit) !== routeOf(stored);
    if (isRerouted) arrivals.add(edit);
    return isMissing || isRerouted;
  });
  return { displaced, arrivals };
}

/** Whether `change`, as the definition of `tool`, would let a write run with no confirmation. */
export function makesWriteARead(tool: CatalogTool, { kind, effect }: ToolChange): boolean {
  const isWrite = kind === "added" ? effect === "write" : tool.effect === "write";
  return kind !== "removed" && isWrite && (tool.settings.effect ?? effect) === "read";
}

/** Those that a service may accept by itself. */
export function harmlessChanges(service: CatalogService, risks: Risks, waiting: readonly ToolChange[]): ToolChange[] {
  const { displaced, arrivals } = findMoves(service, waiting);
  const holdsArrivals = displaced.some((tool) => risks.isGuarded(tool));
  const tools = new Map(service.tools.map((tool) => [tool.id, tool]));
  return waiting.filter((change) => {
    if (change.dismissed || (holdsArrivals && arrivals.has(change))) return false;
    const tool = change.kind === "changed" && tools.get(change.toolId ?? "");
    return !tool || (!makesWriteARead(tool, change) && risks.lostFields(tool.id, change).length === 0);
  });
}
