import { z } from "zod";
import { newId } from "@/server/platform/ids";
import { isJsonObject } from "@/server/platform/json";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import { limits } from "@/server/platform/limits";
import { orJsonText } from "../operations/fields";
import { defineOperation } from "../operations/operation";
import { runOperation } from "../operations/run-operation";
import { executeTool } from "./execute-tool";
import { recordRefusal } from "./pipeline";

// Advertised with execute_tool's fields, which that tool describes, but checked one by one, so a bad entry fails alone.
const entrySchema = jsonSchemaOf(executeTool.input, "input");
for (const field of Object.values(entrySchema.properties ?? {}))
  if (typeof field === "object") delete field.description;
const entryField = z.unknown().meta({ ...entrySchema });

/** Some clients call an entry's arguments `tool_input`. */
export function withArguments(entry: unknown): unknown {
  if (!isJsonObject(entry) || !("tool_input" in entry) || "arguments" in entry) return entry;
  const { tool_input, ...rest } = entry;
  return { ...rest, arguments: tool_input };
}

export const batchExecuteTools = defineOperation({
  name: "batch_execute_tools",
  group: "core",
  description:
    `Run up to ${limits.callsInBatch} independent calls at the same time. Each is judged and answered as execute_tool would, ` +
    "and one failure stops no other. Repeat only the entries that need it, each with its own confirm_token.",
  route: "POST /tools/call/batch",
  input: z.strictObject({
    calls: orJsonText(z.array(entryField).min(1).max(limits.callsInBatch)).describe(
      "Each is an input of execute_tool.",
    ),
  }),
  output: z.object({
    total: z.int(),
    succeeded: z.int(),
    failed: z.int(),
    results: z
      .array(executeTool.output.partial({ tool_name: true, execution_id: true }))
      .describe("In the same order."),
  }),
  scope: executeTool.scope,
  action: null,
  annotations: executeTool.annotations,
  runsTools: true,
  async logRefusal(context, _input, error) {
    return { execution_id: await recordRefusal(context, { toolName: "batch_execute_tools", args: null }, error) };
  },
  async run({ core, caller, origin }, { calls }) {
    // The entries' own reports count different things, so they can't share one token.
    const { onProgress, ...entryOrigin } = { ...origin, batchId: newId() };
    let progress = 0;
    // The batch's own charge on the key's rate stands for its first entry.
    const outcomes = await Promise.all(
      calls.map(async (entry, index) => {
        const outcome = await runOperation(core, caller, entryOrigin, executeTool, withArguments(entry), index === 0);
        if (++progress < calls.length) onProgress?.({ progress, total: calls.length });
        return outcome;
      }),
    );
    const failed = outcomes.filter(({ error }) => error).length;
    const results = outcomes.map(({ body }) => body as z.output<typeof executeTool.output>);
    return { total: calls.length, succeeded: calls.length - failed, failed, results };
  },
});
