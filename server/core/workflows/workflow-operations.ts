import { z } from "zod";
import { adds, defineOperation, overwrites, reads } from "../operations/operation";
import { requireWorkflow, topicOf } from "./access";
import {
  expectedVersionField,
  namesWorkflow,
  readsWorkflows,
  workflowFields,
  workflowTool,
  writesWorkflows,
} from "./fields";
import { workflowChange } from "./history";
import { addWorkflow, editWorkflow, recheckWorkflow } from "./save-workflow";
import { describeWorkflow, workflowView } from "./views";

export const getWorkflow = defineOperation({
  name: "get_workflow",
  description: "Read a workflow's steps, inputs and schedule.",
  route: "GET /workflows/{workflow_id}",
  input: namesWorkflow,
  output: workflowView,
  ...readsWorkflows,
  ...workflowTool,
  annotations: reads,
  async run(context, { workflow_id: workflowId }) {
    const workflow = await requireWorkflow(context, workflowId);
    const schedule = await context.rows.workflowSchedule.findUnique({ where: { workflowId } });
    return describeWorkflow(context, { workflow, schedule });
  },
});

export const createWorkflow = defineOperation({
  name: "create_workflow",
  description:
    "Save tool calls to rerun as `steps`, whose arguments may hold {{inputs.x}} and {{steps.1.result.x}}. " +
    "Or a model follows `instructions` with `allowed_tools`. " +
    "An enabled schedule (five-field cron) keeps firing with this key's limits: ask your user first.",
  route: "POST /workflows",
  input: workflowFields.required({ name: true }),
  output: workflowView,
  ...writesWorkflows,
  ...workflowTool,
  annotations: adds,
  run: async (context, edit) => describeWorkflow(context, await addWorkflow(context, edit)),
});

export const updateWorkflow = defineOperation({
  name: "update_workflow",
  description: "Replace the given fields of a workflow, as create_workflow takes them.",
  route: "PATCH /workflows/{workflow_id}",
  input: namesWorkflow.extend({ ...workflowFields.shape, expected_version: expectedVersionField }),
  output: workflowView,
  ...writesWorkflows,
  ...workflowTool,
  annotations: overwrites,
  run: async (context, { workflow_id, expected_version: expectedVersion, ...edit }) =>
    describeWorkflow(context, await editWorkflow(context, workflow_id, edit, { needed: "manage", expectedVersion })),
});

export const deleteWorkflow = defineOperation({
  name: "delete_workflow",
  description: "Delete a workflow and its schedule. Started runs go on.",
  route: "DELETE /workflows/{workflow_id}",
  input: namesWorkflow,
  output: z.object({ workflow_id: z.string(), deleted: z.literal(true) }),
  ...writesWorkflows,
  ...workflowTool,
  annotations: overwrites,
  async run(context, { workflow_id: id }) {
    await requireWorkflow(context, id, "manage");
    await context.change([topicOf(id)], async (guarded) => {
      guarded.record(workflowChange(await recheckWorkflow(guarded, id, "manage"), undefined));
      await guarded.rows.workflow.delete({ where: { id } });
    });
    return { workflow_id: id, deleted: true as const };
  },
});
