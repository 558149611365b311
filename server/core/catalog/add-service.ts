import { z } from "zod";
import { limits } from "@/server/platform/limits";
import { defaultAccessField, labelField } from "../operations/fields";
import { adds, defineOperation } from "../operations/operation";
import { importService } from "./import-service";
import { saveService } from "./save-service";
import { maxServiceNameLength, requireFreeName } from "./service-names";
import { managesServices } from "./service-operations";
import { addressOf, defaultRefreshMinutes, serviceKinds } from "./service-source";
import { acceptChangesField, refreshMinutesField, requireMayReach, sourceFields } from "./source-fields";
import { freeToolNames } from "./tool-names";
import { toolRow } from "./tool-row";

export const addService = defineOperation({
  name: "add_service",
  description: "Add a remote MCP server or an OpenAPI document as a service. It answers once the tools can be called.",
  route: "POST /services",
  input: z.strictObject({
    name: z
      .string()
      .trim()
      .max(maxServiceNameLength)
      .regex(/^[a-z][a-z0-9_]*$/, "must be lower-case letters, digits and _, and start with a letter")
      .describe("Starts the name of each of its tools."),
    display_name: labelField.optional(),
    kind: z.enum(serviceKinds),
    ...sourceFields,
    default_access: defaultAccessField.default("admins"),
    accept_changes: acceptChangesField.default(false),
    refresh_minutes: refreshMinutesField.default(defaultRefreshMinutes),
    dry_run: z.boolean().default(false).describe("List the tools and store nothing."),
  }),
  output: z.object({
    name: z.string(),
    url: z.string(),
    tool_count: z.int(),
    warnings: z.array(z.string()),
    tools: z
      .array(toolRow.pick({ name: true, source_name: true, description: true, effect: true }))
      .optional()
      .describe("In a dry run."),
  }),
  ...managesServices,
  annotations: { ...adds, openWorldHint: true },
  maxRequestBytes: limits.importRequestBytes,
  async run(context, input) {
    const { name } = input;
    requireMayReach(context.caller, input);
    await requireFreeName(context.rows, name);
    const imported = await importService(input);
    const { tools, warnings } = imported;
    if (tools.length === 0) warnings.push("The service offers no tools.");
    const summary = { name, url: addressOf(imported.source), tool_count: tools.length, warnings };
    if (!input.dry_run) {
      await saveService(context, input, imported);
      return summary;
    }
    const names = await freeToolNames(context.rows, name, tools);
    return {
      ...summary,
      tools: tools.map(({ sourceName, description, effect }, index) => ({
        name: names[index] as string,
        source_name: sourceName,
        description,
        effect,
      })),
    };
  },
});
