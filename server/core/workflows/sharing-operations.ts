import { z } from "zod";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { requireOwnOrganization } from "../skills/access";
import { organizationIdField } from "../skills/fields";
import { requireWorkflow } from "./access";
import { namesWorkflow, readsWorkflows, writesWorkflows } from "./fields";
import { editWorkflow } from "./save-workflow";
import { checkSharing, secretWarnings, stepSharing } from "./sharing";
import { describeWorkflow, workflowView } from "./views";

const checkWorkflowSharing = defineOperation({
  name: "check_workflow_sharing",
  description: "Say for each step of a workflow which other members can run it, and with whose credential.",
  route: "GET /workflows/{workflow_id}/share-check",
  input: namesWorkflow.extend({ org_id: organizationIdField }),
  output: z.object({
    workflow_id: z.string(),
    can_share: z.boolean().describe("False if no other member can use one of its tools."),
    member_count: z.int().describe("Active members other than its author."),
    steps: z.array(stepSharing),
    warnings: z.array(z.string()),
  }),
  ...readsWorkflows,
  annotations: reads,
  async run(context, { workflow_id, org_id }) {
    requireOwnOrganization(context.caller, org_id);
    const workflow = await requireWorkflow(context, workflow_id, "manage");
    const check = await checkSharing(context, workflow);
    const can_share = check.steps.every((step) => step.who_can_run !== "nobody");
    return { workflow_id, can_share, ...check, warnings: await secretWarnings(workflow) };
  },
});

const shareWorkflow = defineOperation({
  name: "share_workflow",
  description:
    "Share your workflow, under the same id. Others run it with their own rights and credentials, never with yours.",
  route: "POST /workflows/{workflow_id}/share",
  input: namesWorkflow.extend({
    visibility: z
      .enum(["internal", "public"])
      .default("internal")
      .describe("With the organization, or with everyone on this instance."),
    force: z.boolean().default(false).describe("Share it even if no other member can use one of its tools."),
    org_id: organizationIdField,
  }),
  output: workflowView,
  ...writesWorkflows,
  annotations: overwrites,
  async run(context, { workflow_id, visibility, force, org_id }) {
    requireOwnOrganization(context.caller, org_id);
    return describeWorkflow(
      context,
      await editWorkflow(context, workflow_id, { visibility }, { needed: "author", force }),
    );
  },
});

const unshareWorkflow = defineOperation({
  name: "unshare_workflow",
  description: "Make your workflow private again, under the same id. Runs that others have started go on.",
  route: "POST /workflows/{workflow_id}/unshare",
  input: namesWorkflow,
  output: workflowView,
  ...writesWorkflows,
  annotations: overwrites,
  run: async (context, { workflow_id }) =>
    describeWorkflow(
      context,
      await editWorkflow(context, workflow_id, { visibility: "private" }, { needed: "author" }),
    ),
});

export const sharingOperations = [checkWorkflowSharing, shareWorkflow, unshareWorkflow];
