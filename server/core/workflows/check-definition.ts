import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument, invalidArguments, type Issue } from "@/server/platform/invalid-arguments";
import { stringifyJson } from "@/server/platform/json";
import { pacer } from "@/server/platform/pacing";
import { whyNoModel } from "../ai/model";
import { requireCallableTool } from "../catalog/availability";
import type { CatalogTool } from "../catalog/catalog";
import { usableConnections } from "../connections/connection-access";
import { viewOf } from "../connections/connection-view";
import { fillDefaults } from "../defaults/fill-defaults";
import { schemaShower } from "../defaults/shown-schema";
import type { OperationContext } from "../operations/operation";
import { applyPolicies } from "../policies/guarded-tool";
import { redactedMark } from "../redaction/redaction";
import type { StepInput, WorkflowEdit } from "./fields";
import { isOfType, withArticle } from "./inputs";
import { workflowLimits } from "./limits";
import { checkArguments, withSamples } from "./wiring/check-arguments";
import { checkWiring } from "./wiring/check-wiring";
import { literalBraces } from "./wiring/references";
import type { DeclaredInput, Definition, Plan, Step } from "./workflow";

const definitionFields = ["execution_mode", "steps", "instructions", "allowed_tools", "input_schema"] as const;

export const editsDefinition = (edit: WorkflowEdit) => definitionFields.some((name) => edit[name] !== undefined);

export function requireStorable(value: unknown, what: string): void {
  if (Buffer.byteLength(stringifyJson(value)) <= workflowLimits.definitionBytes) return;
  const most = workflowLimits.definitionBytes.toLocaleString("en");
  throw new ToolgateError("TOO_LARGE", `${what} would take over ${most} bytes. Pass large values as a run's inputs.`);
}

const stepOf = (step: StepInput): Step => ({
  toolName: step.tool_name,
  arguments: step.arguments ?? {},
  description: step.description || undefined,
  connectionId: step.connection_id || undefined,
});

function planOf({ execution_mode, steps, instructions, allowed_tools }: WorkflowEdit, before?: Plan): Plan {
  const mode = execution_mode ?? before?.mode ?? (instructions && !steps?.length ? "instructions" : "template");
  if (mode === "template") {
    if (instructions || allowed_tools?.length)
      throw invalidArgument("execution_mode", "must be instructions for `instructions` and `allowed_tools` to be used");
    const kept = steps?.map(stepOf) ?? (before?.mode === mode ? before.steps : []);
    if (kept.length === 0) throw invalidArgument("steps", "must hold at least one step");
    return { mode, steps: kept };
  }
  if (steps?.length) throw invalidArgument("execution_mode", "must be template for `steps` to be used");
  const was = before?.mode === mode ? before : { instructions: "", allowedTools: [] };
  const allowedTools = [...new Set(allowed_tools ?? was.allowedTools)];
  const plan = { mode, instructions: instructions ?? was.instructions, allowedTools };
  if (!plan.instructions) throw invalidArgument("instructions", "is required in instructions mode");
  if (allowedTools.length === 0) throw invalidArgument("allowed_tools", "must name at least one tool");
  return plan;
}

function declaredOf(given: NonNullable<WorkflowEdit["input_schema"]>): DeclaredInput[] {
  return given.map(({ name, description, type, required, default: fallback }, index) => {
    const path = `input_schema.${index}`;
    if (given.findIndex((other) => other.name === name) < index)
      throw invalidArgument(`${path}.name`, "is given twice");
    if (type && fallback !== undefined && !isOfType(fallback, type))
      throw invalidArgument(`${path}.default`, `must be ${withArticle(type)}, as its \`type\` says`);
    return { name, description, type, required: fallback === undefined && (required ?? true), default: fallback };
  });
}

/** The refusal that a call would get, with the place that caused it. */
async function requireToolAt(context: OperationContext, name: string, path: string): Promise<CatalogTool> {
  return requireCallableTool(context, name).catch((error: unknown) => {
    if (!(error instanceof ToolgateError)) throw error;
    const issues = [{ path, message: error.message }];
    throw new ToolgateError(error.code, `\`${path}\`: ${error.message}`, { ...error.details, issues }, error);
  });
}

/** Policies differ by who runs the workflow, so one that would refuse its author is only a warning. */
function policyWarning({ caller }: OperationContext, tool: CatalogTool, args: Step["arguments"]): string | undefined {
  try {
    applyPolicies(caller, tool, args);
    return undefined;
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return error.code === "POLICY_VIOLATION" ? error.message : undefined;
  }
}

/** Counted without reading them, which would take long if there are very many. */
function requireFewReferences(argumentTexts: string[]): void {
  const text = argumentTexts.join().replaceAll(literalBraces, "");
  if ((text.match(/\{\{(?!\{)/g)?.length ?? 0) <= workflowLimits.references) return;
  throw new ToolgateError("TOO_LARGE", `The steps hold over ${workflowLimits.references} references. Use fewer.`);
}

async function checkSteps(
  context: OperationContext,
  given: Step[],
  declared: DeclaredInput[],
  pace: () => Promise<void>,
) {
  const texts = given.map((step) => stringifyJson(step.arguments));
  requireFewReferences(texts);
  const [show, view] = [await schemaShower(context), await viewOf(context)];
  const [steps, issues, warnings] = [[] as Step[], [] as Issue[], [] as string[]];
  for (const [index, step] of given.entries()) {
    await pace();
    const tool = await requireToolAt(context, step.toolName, `steps.${index}.tool_name`);
    const connection = usableConnections(view, context.caller, tool.service).find(({ id }) => id === step.connectionId);
    if (step.connectionId && !connection) {
      const message = `is no connection to \`${tool.service.name}\` that you may use. Call list_connections`;
      issues.push({ path: `steps.${index}.connection_id`, message });
    }
    steps.push({ ...step, connectionOwnerId: connection?.memberId ?? undefined });

    const { issues: faults, wired } = checkWiring(step.arguments, index + 1);
    if (faults.length === 0) {
      await pace();
      const args = texts[index]?.includes("{{") ? withSamples(step.arguments, declared) : step.arguments;
      const { args: sampled } = await fillDefaults(context, tool, args);
      await pace();
      faults.push(...checkArguments({ tool, shownSchema: show(tool), sampled, wired, declared }));
      const refusal = wired.length === 0 && policyWarning(context, tool, sampled);
      if (refusal) warnings.push(`Step ${index + 1} will be refused when you run it: ${refusal}`);
    }
    if (texts[index]?.includes(redactedMark))
      warnings.push(
        `Step ${index + 1} holds ${redactedMark}, which would be sent as it is. Use an input in its place.`,
      );
    for (const { path, message } of faults)
      issues.push({ path: `steps.${index}.arguments${path && "."}${path}`, message });
  }
  if (issues.length > 0) throw invalidArguments(issues);
  return { steps, warnings };
}

/** The definition that this edit leaves, checked against the tools as its editor sees them. */
export async function checkDefinition(
  context: OperationContext,
  edit: WorkflowEdit,
  before?: Definition,
): Promise<Definition & { warnings: string[] }> {
  const pace = pacer();
  const plan = planOf(edit, before?.plan);
  const inputs = edit.input_schema ? declaredOf(edit.input_schema) : (before?.inputs ?? []);
  requireStorable({ plan, inputs }, "The workflow");
  await pace();
  if (plan.mode === "template") {
    const { steps, warnings } = await checkSteps(context, plan.steps, inputs, pace);
    await pace();
    return { plan: { mode: "template", steps }, inputs, warnings };
  }
  for (const [index, name] of plan.allowedTools.entries()) await requireToolAt(context, name, `allowed_tools.${index}`);
  const noModel = await whyNoModel(context);
  return { plan, inputs, warnings: noModel ? [noModel.message] : [] };
}
