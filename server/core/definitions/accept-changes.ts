import { digest } from "@/server/platform/crypto/tokens";
import type { Tool, ToolChange } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import type { Changing } from "../audit/change";
import type { CatalogService } from "../catalog/catalog";
import { describeLabels } from "../catalog/declarations";
import { definitionOf, inChunks, type StoredDefinition } from "../catalog/stored-definition";
import { freeToolNames } from "../catalog/tool-names";
import type { Step } from "./pending-changes";

export const outdatedReview = () =>
  new ToolgateError("CONFLICT", "The pending changes are not the ones that you saw. List them again.");

/** How the history holds a tool. Its record's target is the service. */
export function recordedTool(name: string, stored: StoredDefinition) {
  const { sourceName, description, effect, inputSchema, outputSchema } = stored;
  return {
    ...{ name, source_name: sourceName, description, effect, schema_digest: digest(inputSchema) },
    ...describeLabels(stored),
    output_schema_digest: outputSchema ? digest(outputSchema) : undefined,
  };
}

/**
 * Makes changes the approved definitions, a few to a transaction. `renames` gives, by an added tool's change, the
 * missing tool that it continues. Agents see none of it until the service's revision goes up.
 */
export async function acceptChanges(
  step: Step,
  service: CatalogService,
  changes: readonly ToolChange[],
  renames: ReadonlyMap<string, string> = new Map(),
): Promise<void> {
  const continued = new Set(renames.values());
  const isNew = ({ id, kind }: ToolChange) => kind === "added" && !renames.has(id);
  // A removal that a rename explains goes with the rename.
  const accepted = changes.filter(({ kind, toolId }) => kind !== "removed" || !continued.has(toolId ?? ""));
  const newcomers = accepted.filter(isNew);
  const names = await step(({ rows }) => freeToolNames(rows, service.name, newcomers));
  const nameOf = new Map(newcomers.map(({ id }, index) => [id, names[index]]));

  for await (const chunk of inChunks(accepted, (change) => change, 4)) {
    await step(async (changing) => {
      const ids = chunk.map(({ id }) => id);
      if ((await changing.rows.toolChange.count({ where: { id: { in: ids } } })) < ids.length) throw outdatedReview();
      for (const change of chunk) {
        const name = nameOf.get(change.id);
        if (name) await addTool(changing, change, name);
        else await reviseTool(changing, change, renames.get(change.id) ?? change.toolId ?? "");
      }
    });
  }
}

async function addTool({ rows, record }: Changing, change: ToolChange, name: string): Promise<void> {
  const { id, organizationId, serviceId } = change;
  await rows.toolChange.delete({ where: { id } });
  const data = { ...definitionOf(change), id: newId(), organizationId, serviceId, name };
  await rows.tool.create({ data, select: { id: true } });
  record({ type: "tool", targetId: serviceId, after: recordedTool(name, change) });
}

async function reviseTool(changing: Changing, change: ToolChange, toolId: string): Promise<void> {
  const { rows, record } = changing;
  const tool = await rows.tool.findUnique({ where: { id: toolId } });
  if (!tool || (change.kind === "added" && !tool.missingSince)) throw outdatedReview();
  if (change.kind === "removed") return removeTool(changing, change, tool);
  await rows.toolChange.deleteMany({ where: { OR: [{ id: change.id }, { toolId }] } });
  const data = { ...definitionOf(change), missingSince: null };
  await rows.tool.update({ where: { id: toolId }, data, select: { id: true } });
  const [before, after] = [recordedTool(tool.name, tool), recordedTool(tool.name, change)];
  record({ type: "tool", targetId: tool.serviceId, before, after });
}

/** A tool with a rule, a policy or a setting stays on as missing, so that all of those hold if it comes back. */
async function removeTool({ rows, record }: Changing, change: ToolChange, tool: Tool): Promise<void> {
  const isWorthKeeping =
    tool.settings !== "{}" ||
    (await rows.accessRule.count({ where: { serviceId: tool.serviceId, targetId: tool.id } })) > 0 ||
    (await rows.consentRule.count({ where: { toolId: tool.id } })) > 0 ||
    (await rows.parameterPolicy.count({ where: { toolId: tool.id } })) > 0;
  if (isWorthKeeping) {
    await rows.toolChange.update({ where: { id: change.id }, data: { dismissed: true }, select: { id: true } });
    return;
  }
  await rows.parameterDefaults.deleteMany({ where: { serviceId: tool.serviceId, targetId: tool.id } });
  await rows.tool.delete({ where: { id: tool.id }, select: { id: true } });
  record({ type: "tool", targetId: tool.serviceId, before: recordedTool(tool.name, tool) });
}
