import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { requireAction } from "../../access/actions";
import { idField, pageFields, pageSummary, summarizePage } from "../../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../../operations/operation";
import { decideStep, resumeOrphans } from "./decide";
import { describeRun, headOf, waitOf } from "./describe-run";
import { executeWorkflow, getWorkflowExecution } from "./execute-workflow";
import { followRun, requireRun, windUpSeconds } from "./read-run";
import { unfinished, type Run } from "./run";
import { membersOf } from "./run-access";
import { runOfRow, withoutPayloads as omit } from "./run-rows";
import { runRowShape, runShape, runStatuses } from "./shapes";

const onRuns = { scope: "tasks:create", action: null, describesFailures: true } as const;

const views = z.enum(["mine", "organization", "to_confirm"]);

async function filterOf(context: OperationContext, view: z.output<typeof views>) {
  if (view === "organization") {
    for (const action of ["analytics:Users", "analytics:Logs"] as const) requireAction(context.caller, action);
    return {};
  }
  const memberId = { in: await membersOf(context) };
  return view === "mine" ? { memberId } : { memberId, status: "waiting", waitingFor: "confirmation" };
}

function describeRow(run: Run, user_name: string | null): z.output<typeof runRowShape> {
  const { mode, toolNames, steps, failure } = run.progress;
  return {
    ...headOf(run),
    user_name,
    steps_done: steps.filter(({ status }) => status === "success").length,
    step_count: mode === "template" ? toolNames.length : null,
    error_code: failure?.code ?? null,
    waiting: waitOf(run),
  };
}

const listWorkflowExecutions = defineOperation({
  name: "list_workflow_executions",
  description: "List workflow runs, newest first, without their payloads.",
  route: "GET /workflows/executions",
  input: z.strictObject({
    workflow_id: idField.optional(),
    status: z.enum(runStatuses).optional(),
    view: views.default("mine").describe("mine: yours and your agents'. to_confirm: those of them that wait for you."),
    ...pageFields(25, 100),
  }),
  output: z.object({ executions: z.array(runRowShape), ...pageSummary }),
  ...onRuns,
  annotations: reads,
  async run(context, { workflow_id: workflowId, status, view, ...page }) {
    const { workflowRun, member } = context.rows;
    const where = { workflowId, status, AND: await filterOf(context, view) };
    const find = () =>
      workflowRun.findMany({
        where,
        omit,
        orderBy: [{ startedAt: "desc" }, { id: "desc" }],
        skip: page.offset,
        take: page.limit,
      });
    let found = await find();
    if (await resumeOrphans(context, found)) found = await find();
    const ids = [...new Set(found.map(({ memberId }) => memberId))];
    const members = await member.findMany({ where: { id: { in: ids } }, select: { id: true, name: true } });
    const names = new Map(members.map(({ id, name }) => [id, name]));
    return {
      executions: found.map((row) => describeRow(runOfRow(row), names.get(row.memberId) ?? null)),
      ...summarizePage(await workflowRun.count({ where }), page),
    };
  },
});

const cancelWorkflowExecution = defineOperation({
  name: "cancel_workflow_execution",
  description:
    "Stop a run that is running or waiting. Its steps so far stand, and a write that has left is let finish.",
  route: "POST /workflows/executions/{execution_id}/cancel",
  input: z.strictObject({ execution_id: idField }),
  output: runShape,
  ...onRuns,
  annotations: overwrites,
  async run(context, { execution_id: id }) {
    const { core, caller, rows } = context;
    if (!(await requireRun(context, id)).access.mayCancel) requireAction(caller, "workflows:Manage");
    const data = { status: "cancelled", endedAt: new Date(), waitingFor: null };
    await rows.$transaction(async ({ workflowRun }) => {
      const { count } = await workflowRun.updateMany({ where: { id, status: unfinished }, data });
      // Its holder winds it up, or if it has none, whoever takes it now.
      if (count === 1) await workflowRun.updateMany({ where: { id, holder: null }, data: { dueAt: data.endedAt } });
    });
    await core.runs.attend(caller.organization.id, id, true);
    const run = await followRun(context, id, windUpSeconds, ({ progress }) => progress.isOver === true);
    if (run.status === "cancelled") return describeRun(context, run);
    throw new ToolgateError(
      "CONFLICT",
      `That run has ended already, with the status ${run.status}. Nothing was changed.`,
    );
  },
});

// With no route and no group, no key can reach it.
const decideWorkflowStep = defineOperation({
  name: "decide_workflow_step",
  description: "Confirm or decline the step that a run of yours, or of an agent that you answer for, waits at.",
  input: z.strictObject({ execution_id: idField, wait_id: z.int32(), decision: z.enum(["confirm", "decline"]) }),
  output: runShape,
  ...onRuns,
  annotations: overwrites,
  async run(context, { execution_id: id, wait_id, decision }) {
    if (!(await requireRun(context, id)).access.isInInbox) {
      const message = "Only a run's own member, or for an agent its sponsor, can confirm its steps.";
      throw new ToolgateError("PERMISSION_DENIED", message, { reason: "not_its_member" });
    }
    if (!(await decideStep(context, id, wait_id, decision === "confirm" ? "confirmed" : "declined")))
      throw new ToolgateError("CONFLICT", "That run no longer waits for this confirmation. Nothing was changed.");
    return describeRun(context, await followRun(context, id, windUpSeconds));
  },
});

export const runOperations = [
  executeWorkflow,
  getWorkflowExecution,
  listWorkflowExecutions,
  cancelWorkflowExecution,
  decideWorkflowStep,
];
