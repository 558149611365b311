import type { CatalogTool } from "../../catalog/catalog";
import { checkSettings, recordSettings } from "../../catalog/tool-operations";
import type { ToolSettings } from "../../catalog/tool-settings";
import { ifAny } from "../export/defaults";
import { describeSettings } from "../export/describe-tools";
import type { Path } from "../file/faults";
import type { Outcome } from "./outcome";
import { fault, isSameJson, type Plan } from "./plan";
import type { ReadService } from "./read-service";

export async function planToolSettings(plan: Plan, { entry, path, service, current }: ReadService, outcome: Outcome) {
  let isChanged = false as boolean;

  async function settle(tool: CatalogTool, asked: ToolSettings, at: Path): Promise<void> {
    const { id, name, stored, isMissing, settings: before } = tool;
    if (isSameJson(before, asked)) return;
    const isKept = !plan.prunes && !ifAny(asked);
    const after = isKept ? asked : await checkSettings({ ...plan.facts, catalog: outcome }, tool, before, asked);
    const sides = { before: describeSettings(before), after: describeSettings(after) };
    if (!plan.note({ type: "tool_settings", name, path: at, needs: "services:Manage", ...sides })) return;
    isChanged = true;
    outcome.putTool({ id, name, stored, isMissing, settings: after }, service);
    plan.write("rules", async (guarded) => {
      await recordSettings(guarded, tool, before, after);
      // A new service's tools are staged with their settings.
      if (current)
        await guarded.rows.tool.update({
          where: { id },
          data: { settings: JSON.stringify(after) },
          select: { id: true },
        });
    });
  }

  for (const [index, { name, source_name: _source, occurrence: _occurrence, ...asked }] of entry.tools.entries()) {
    const at = [...path, "tools", index];
    await plan.attempt(at, () => {
      const tool = outcome.requireTool(name);
      if (tool.service.id !== service.id) throw fault(`\`${name}\` is a tool of \`${tool.service.name}\`.`);
      return settle(tool, asked, at);
    });
  }
  const listed = new Set(entry.tools.map(({ name }) => name));
  for (const { name, settings } of current?.tools ?? []) {
    const tool = ifAny(settings) && !listed.has(name) && outcome.tools.get(name);
    if (tool) await plan.attempt(path, () => settle(tool, {}, path));
  }
  if (!current) service.tools = service.tools.map((tool) => outcome.toolsById.get(tool.id) ?? tool);
  else if (isChanged)
    plan.write("rules", ({ rows }) =>
      rows.service.update({ where: { id: service.id }, data: { revision: { increment: 1 } } }),
    );
}
