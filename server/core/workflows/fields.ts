import { z } from "zod";
import { isJsonObject, type Json } from "@/server/platform/json";
import { timezoneField } from "../analytics/timezone-field";
import { idField, jsonObjectField, labelField, lineField, orJsonText, toolNameField } from "../operations/fields";
import { workflowLimits } from "./limits";
import { executionModes, inputTypes, visibilities } from "./workflow";

export const namesWorkflow = z.strictObject({ workflow_id: idField });

export const versionField = z.int32().min(1);

export const expectedVersionField = versionField.optional().describe("The `version` that you read.");

const proseField = (maxLength: number) =>
  z
    .string()
    .trim()
    .max(maxLength)
    .refine((text) => text.isWellFormed() && !text.includes("\0"), "must be valid Unicode text with no NUL character");

const toolField = z.string().trim().pipe(toolNameField);

const stepField = z.strictObject({
  tool_name: toolField,
  arguments: orJsonText(jsonObjectField).optional(),
  description: proseField(1000).optional(),
  connection_id: lineField(100).toLowerCase().optional(),
});
export type StepInput = z.output<typeof stepField>;

const declaredInputField = z.strictObject({
  name: labelField,
  description: proseField(1000).optional(),
  type: z.enum(inputTypes).optional(),
  required: z.boolean().optional(),
  default: z.custom<Json>().optional(),
});

export const cronField = z
  .string()
  .max(300)
  .transform((text) => text.trim().split(/\s+/).join(" "));

export const scheduleZoneField = timezoneField.unwrap();

/** What creating and updating take alike. */
export const workflowFields = z
  .strictObject({
    name: labelField,
    description: proseField(2000),
    execution_mode: z.enum(executionModes),
    steps: orJsonText(z.array(stepField).max(workflowLimits.steps)),
    instructions: proseField(workflowLimits.instructionChars),
    allowed_tools: orJsonText(z.array(toolField).max(workflowLimits.allowedTools)),
    input_schema: orJsonText(z.array(declaredInputField).max(workflowLimits.inputs)),
    visibility: z.enum(visibilities),
    tags: z.array(lineField(50).min(1)).max(workflowLimits.tags),
    schedule_cron: z.preprocess((cron: string | null) => cron ?? "", cronField).describe("Empty for none."),
    schedule_timezone: scheduleZoneField,
    schedule_enabled: z.boolean(),
    schedule_inputs: orJsonText(jsonObjectField),
  })
  .partial();
export type WorkflowEdit = z.output<typeof workflowFields>;

export const readsWorkflows = { scope: "skills:read", action: null } as const;
export const writesWorkflows = { scope: "skills:write", action: null } as const;

const loggedInputs = new Set([
  ...["workflow_id", "scope", "query", "execution_mode", "visibility", "schedule_cron", "schedule_timezone"],
]);

/** Owners read the log of calls, and must not find a private workflow there. */
function withoutDefinition(input: unknown): unknown {
  if (!isJsonObject(input)) return input;
  const isLogged = (name: string, value: Json) =>
    typeof value === "number" || typeof value === "boolean" || loggedInputs.has(name);
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [name, isLogged(name, value) ? value : "[PRIVATE]"]),
  );
}

/** What makes an operation one of the workflow tools. */
export const workflowTool = { group: "workflows", loggedInput: withoutDefinition } as const;
