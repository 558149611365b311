import { z } from "zod";
import type { Json } from "@/server/platform/json";
import { jsonObjectField } from "../operations/fields";
import type { OperationContext } from "../operations/operation";
import { nameOfMember, nameOfOrganization } from "../skills/views";
import { accessLevels, asSeenBy, decideWorkflowAccess } from "./access";
import { allInputsOf } from "./inputs";
import { runStatuses } from "./runs/shapes";
import type { Schedule } from "./schedules/schedule";
import { cardOfSchedule, describeSchedule, scheduleCard, scheduleView, standingIn } from "./schedules/views";
import { executionModes, inputTypes, toolNamesOf, visibilities, type Plan, type Step, type Workflow } from "./workflow";

const head = z.object({
  workflow_id: z.string(),
  name: z.string(),
  description: z.string(),
  execution_mode: z.enum(executionModes),
  visibility: z.enum(visibilities),
  tags: z.array(z.string()),
  version: z.int(),
  step_count: z.int().nullable().describe("Null in instructions mode."),
  tool_names: z.array(z.string()),
  access: z
    .enum(accessLevels)
    .describe("Yours. To manage is to edit and delete; the author also shares and schedules."),
  owned_by_you: z.boolean(),
  shared_with_org: z.boolean(),
  org_name: z.string(),
  owner: z.object({ user_id: z.string(), name: z.string() }).nullable().describe("Null for another organization's."),
  created_at: z.string(),
  updated_at: z.string(),
});

export const workflowCard = head.extend({
  ...scheduleCard.shape,
  last_run: z
    .object({ execution_id: z.string(), status: z.enum(runStatuses), started_at: z.string() })
    .nullable()
    .describe("Of your own."),
});

export const stepView = z.object({
  tool_name: z.string(),
  arguments: jsonObjectField,
  description: z.string().optional(),
  connection_id: z.string().optional(),
});

export const inputView = z.object({
  name: z.string(),
  description: z.string().optional(),
  type: z.enum(inputTypes).optional(),
  required: z.boolean(),
  default: z.custom<Json>().optional(),
});

export const workflowView = head.extend({
  steps: z.array(stepView),
  instructions: z.string().optional(),
  allowed_tools: z.array(z.string()).optional(),
  input_schema: z.array(inputView),
  undeclared_inputs: z
    .array(z.string())
    .describe("Those that steps use and `input_schema` leaves out. A run needs them."),
  ...scheduleView.shape,
  warnings: z.array(z.string()),
});

/** What a list reads of a workflow, without opening its definition. */
export interface Listed extends Omit<Workflow, "plan" | "inputs"> {
  mode: Plan["mode"];
  toolNames: string[];
}

async function describeHead(context: OperationContext, workflow: Listed): Promise<z.output<typeof head>> {
  const { caller } = context;
  const { id, name, description, tags, visibility, ownerId, organizationId, mode, toolNames } = workflow;
  const isOurs = organizationId === caller.organization.id;
  return {
    ...{ workflow_id: id, name, description, execution_mode: mode, visibility, tags, version: workflow.revision },
    step_count: mode === "template" ? toolNames.length : null,
    tool_names: [...new Set(toolNames)],
    access: decideWorkflowAccess(caller, workflow) ?? "run",
    owned_by_you: ownerId === caller.member.id,
    shared_with_org: isOurs && visibility !== "private",
    org_name: await nameOfOrganization(context, organizationId),
    owner: isOurs ? { user_id: ownerId, name: await nameOfMember(context, ownerId) } : null,
    created_at: workflow.createdAt.toISOString(),
    updated_at: workflow.updatedAt.toISOString(),
  };
}

export async function describeCard(
  context: OperationContext,
  workflow: Listed,
  schedule: Schedule | null,
  last_run: z.output<typeof workflowCard>["last_run"],
): Promise<z.output<typeof workflowCard>> {
  return {
    ...(await describeHead(context, workflow)),
    ...cardOfSchedule(schedule, await standingIn(context, workflow.ownerId, schedule)),
    last_run,
  };
}

const describeStep = (step: Step): z.output<typeof stepView> => ({
  tool_name: step.toolName,
  arguments: step.arguments,
  description: step.description,
  connection_id: step.connectionId,
});

export interface Described {
  workflow: Workflow;
  schedule: Schedule | null;
  warnings?: string[];
}

export async function describeWorkflow(
  context: OperationContext,
  { workflow, schedule, warnings = [] }: Described,
): Promise<z.output<typeof workflowView>> {
  const { plan, inputs } = asSeenBy(context.caller, workflow);
  const scheduled = await describeSchedule(context, workflow, schedule);
  return {
    ...(await describeHead(context, { ...workflow, mode: plan.mode, toolNames: toolNamesOf(plan) })),
    ...(plan.mode === "template"
      ? { steps: plan.steps.map(describeStep) }
      : { steps: [], instructions: plan.instructions, allowed_tools: plan.allowedTools }),
    input_schema: inputs,
    undeclared_inputs: allInputsOf(workflow)
      .slice(inputs.length)
      .map(({ name }) => name),
    ...scheduled.view,
    warnings: [...warnings, ...scheduled.warnings],
  };
}
