import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { saveAccessRules } from "../access/access-rules";
import { escalation, type Guarded } from "../access/escalation-guard";
import { requireSubject } from "../access/subjects";
import { requireAction } from "../access/actions";
import { jsonObjectField, toolNameField } from "../operations/fields";
import { defineOperation, overwrites, type OperationContext } from "../operations/operation";
import { requireMayLiftWritePause } from "../pauses/change-pause";
import { settleCapture } from "../redaction/capture-setting";
import { requireMayReprice } from "../wallet/raising";
import { voidConsentTo } from "../workflows/schedules/void-consent";
import type { CatalogTool } from "./catalog";
import { declaredFields, describeDeclared, readDeclarations } from "./declarations";
import { catalogOf, requireTool } from "./lookup";
import { requireMayDropConfirmation } from "./service-guards";
import { managesServices, readsServices } from "./service-operations";
import { sourceRouteField, sourceRouteOf, toolDescriber, toolRow } from "./tool-row";
import { toolSettingFields, toolSettings, type ToolSettings } from "./tool-settings";

const named = z.strictObject({ tool_name: toolNameField });

const toolDetails = toolRow.extend({
  inputSchema: jsonObjectField.describe("The upstream's own, with no policy written in."),
  source_route: sourceRouteField,
  ...declaredFields,
  enabled: z.boolean().describe("False if the organization denies it to everyone."),
  missing: z.boolean().describe("Its upstream no longer lists it."),
  promoted: z.boolean().describe("Made by promote_request, so delete_tool can delete it."),
  settings: toolSettings,
  upstream: z.object({ description: z.string(), effect: z.string() }).describe("As approved, without the settings."),
});

async function readDetails(context: OperationContext, name: string): Promise<z.output<typeof toolDetails>> {
  const { caller, rows } = context;
  const tool = requireTool(await catalogOf(context), caller, name);
  const denials = await rows.accessRule.count({ where: { subjectId: caller.organization.id, targetId: tool.id } });
  return {
    ...(await toolDescriber(context))(tool),
    source_route: sourceRouteOf(tool),
    inputSchema: tool.inputSchema,
    ...describeDeclared(await readDeclarations(rows, tool)),
    enabled: denials === 0,
    missing: tool.isMissing,
    promoted: tool.isPromoted,
    settings: tool.settings,
    upstream: { description: tool.stored.description, effect: tool.stored.effect },
  };
}

export const getTool = defineOperation({
  name: "get_tool",
  description: "Read a tool as an admin: its approved definition and its settings.",
  route: "GET /tools/{tool_name}/settings",
  input: named,
  output: toolDetails,
  ...readsServices,
  run: (context, { tool_name }) => readDetails(context, tool_name),
});

type Edits = { [Name in keyof ToolSettings]?: ToolSettings[Name] | null };

const editFields = Object.fromEntries(
  Object.entries(toolSettingFields).map(([name, field]) => [name, field.nullable().optional()]),
) as { [Name in keyof typeof toolSettingFields]: z.ZodOptional<z.ZodNullable<(typeof toolSettingFields)[Name]>> };

function withEdits(settings: ToolSettings, edits: Edits): ToolSettings {
  const given = Object.entries<unknown>(edits).filter(([, value]) => value !== undefined);
  const merged: Edits = { ...settings, ...Object.fromEntries(given) };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
}

const effectOf = (tool: CatalogTool, settings: ToolSettings) => settings.effect ?? tool.stored.effect;

/** Refuses settings that would lift a limit of their author's, and answers the settings to store. */
export async function checkSettings(guarded: Guarded, tool: CatalogTool, before: ToolSettings, asked: ToolSettings) {
  const { author } = guarded;
  const { price_per_call_cents: cents, ...unpriced } = asked;
  const after = settleCapture(guarded, tool, before, cents ? asked : unpriced);
  await requireMayReprice(guarded, tool.name, before.price_per_call_cents, cents);
  // Set on a read too, since it would still hold once the upstream calls that a write.
  const isPinnedAsRead = after.effect === "read" && before.effect !== "read";
  if (isPinnedAsRead || (effectOf(tool, before) === "write" && effectOf(tool, after) === "read")) {
    requireMayDropConfirmation(author, tool);
    await requireMayLiftWritePause(guarded);
  }
  if (before.require_confirmation && !after.require_confirmation && author.member.role !== "owner")
    throw escalation(`\`${tool.name}\` asks everyone to confirm, you too, and that would lift it.`);
  return after;
}

/** Records a change of settings. A standing consent was given to the old price, so a higher one voids it. */
export async function recordSettings(guarded: Guarded, tool: CatalogTool, before: ToolSettings, after: ToolSettings) {
  const described = (settings: ToolSettings) => ({ name: tool.name, settings });
  guarded.record({ type: "tool", targetId: tool.service.id, before: described(before), after: described(after) });
  if ((after.price_per_call_cents ?? 0) > (before.price_per_call_cents ?? 0)) await voidConsentTo(guarded, [tool.name]);
}

/** Inside a change of the catalog. `expected` are the settings that its author last saw. */
export async function editSettings(guarded: Guarded, tool: CatalogTool, edits: Edits, expected?: ToolSettings) {
  const { rows } = guarded;
  const { id, service } = tool;
  const row = await rows.tool.findUnique({ where: { id }, select: { settings: true } });
  if (!row) throw new ToolgateError("TOOL_NOT_FOUND", `The tool \`${tool.name}\` was just deleted.`);
  const before = JSON.parse(row.settings) as ToolSettings;
  if (expected && !isDeepStrictEqual(expected, before))
    throw new ToolgateError("CONFLICT", "Someone else changed this tool's settings meanwhile. Reload them.");
  const after = await checkSettings(guarded, tool, before, withEdits(before, edits));
  if (isDeepStrictEqual(before, after)) return;
  await rows.tool.update({ where: { id }, data: { settings: JSON.stringify(after) }, select: { id: true } });
  await rows.service.update({ where: { id: service.id }, data: { revision: { increment: 1 } } });
  await recordSettings(guarded, tool, before, after);
}

export const updateTool = defineOperation({
  name: "update_tool",
  description:
    "Disable, reword, limit, price or deprecate a tool, for everyone. What you leave out stays; null clears a setting.",
  route: "PATCH /tools/{tool_name}/settings",
  input: named.extend({
    enabled: z.boolean().optional().describe("False denies it to everyone. Only an owner can enable it again."),
    ...editFields,
    expected: toolSettings.optional().describe("The settings that you last saw. CONFLICT if they have changed since."),
  }),
  output: toolDetails,
  ...managesServices,
  annotations: overwrites,
  async run(context, { tool_name, enabled, expected, ...edits }) {
    const tool = requireTool(await catalogOf(context), context.caller, tool_name);
    const { id, service } = tool;
    const organizationId = context.caller.organization.id;
    await context.changeRights(
      { subjectIds: enabled ? [organizationId] : [], only: [id] },
      async (guarded) => {
        const { rows, author } = guarded;
        await editSettings(guarded, tool, edits, expected);
        if (enabled === undefined) return;
        if (enabled) requireAction(author, "tool-permissions:ManageOthers");
        const organization = await requireSubject(rows, author, organizationId);
        await saveAccessRules(guarded, organization, [{ service, tool, enabled: enabled ? null : false }]);
      },
      // Only `enabled` is a rule. Without it, naming one member spares the rest a reload.
      enabled === undefined ? ["catalog", `members/${context.caller.member.id}`] : ["catalog"],
    );
    return readDetails(context, tool_name);
  },
});
