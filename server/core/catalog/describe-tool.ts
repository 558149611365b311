import { z } from "zod";
import { consentShape, describeConsent } from "../consent/decide-consent";
import { defaultsView, readDefaults } from "../defaults/operations";
import { schemaShower } from "../defaults/shown-schema";
import { jsonObjectField, toolNameField } from "../operations/fields";
import { defineOperation } from "../operations/operation";
import { describeInFull, describeUsage, fullReliability, usageShape } from "../reliability/figures";
import { Ledger } from "../reliability/ledger";
import { exampleShape, readOwnCalls } from "../reliability/own-calls";
import { requireCallableTool } from "./availability";
import { declaredFields, describeDeclared, describeLabels, readDeclarations } from "./declarations";
import { discovery } from "./discovery";
import { sourceRouteField, sourceRouteOf, toolDescriber, toolRow } from "./tool-row";
import { toolSettings } from "./tool-settings";

/** A longer one is seldom worth its tokens to an agent that has not asked for it. */
const inlineOutputCharacters = 1000;

export const describeOneTool = defineOperation({
  name: "describe_tool",
  description: "Get all about one tool: schema, tips, reliability, common errors, saved defaults and your past calls.",
  route: "GET /tools/{tool_name}/description",
  aliasPath: "/tools/{tool_name}/describe",
  input: z.strictObject({ tool_name: toolNameField }),
  output: toolRow.extend({
    inputSchema: jsonObjectField,
    source_route: sourceRouteField,
    ...declaredFields,
    output_schema_chars: z
      .int()
      .optional()
      .describe("In place of a long output_schema, which get_tool_schema gives with include_output."),
    ...consentShape.shape,
    ...toolSettings.pick({ timeout_seconds: true, max_response_chars: true }).shape,
    reliability: fullReliability,
    usage: usageShape,
    defaults: defaultsView.shape.effective.describe("What your calls get for an argument that they leave out."),
    default_layers: defaultsView.shape.layers.describe("Where those were saved. A later one beats an earlier one."),
    examples: z.array(exampleShape).describe("Your own latest successful calls. Copy their shape, not their values."),
    warnings: z.array(z.string()).optional(),
  }),
  ...discovery,
  async run(context, input) {
    const { core, caller } = context;
    const tool = await requireCallableTool(context, input.tool_name);
    const { timeout_seconds, max_response_chars } = tool.settings;
    const { byTool, readAtMs } = await core.reliability.of(caller.organization.id, "patiently");
    const ledger = byTool.get(tool.name) ?? new Ledger();
    const own = await readOwnCalls(context, tool, ledger);
    const saved = await readDefaults(context, { service: tool.service, tool });
    const declared = await readDeclarations(context.rows, tool);
    const outputCharacters = declared.outputSchema?.length ?? 0;
    const warnings = [...saved.warnings, ...(own.warning ? [own.warning] : [])];
    return {
      ...(await toolDescriber(context))(tool),
      source_route: sourceRouteOf(tool),
      inputSchema: (await schemaShower(context))(tool),
      ...(outputCharacters > inlineOutputCharacters
        ? { ...describeLabels(declared), output_schema_chars: outputCharacters }
        : describeDeclared(declared)),
      ...describeConsent(caller, tool),
      ...{ timeout_seconds, max_response_chars },
      reliability: describeInFull(ledger, readAtMs),
      usage: describeUsage(ledger, own.errors),
      defaults: saved.effective,
      default_layers: saved.layers.filter(({ defaults }) => Object.keys(defaults).length > 0),
      examples: own.examples,
      warnings: warnings.length > 0 ? warnings : undefined,
    };
  },
});
