import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { promptFor } from "../../consent/shown-call";
import { argumentsToLog } from "../../execution/execute-tool";
import { idField, jsonObjectField, lineField, orJsonText } from "../../operations/fields";
import { defineOperation, reads, type OperationContext } from "../../operations/operation";
import { requireWorkflow } from "../access";
import { decideStep } from "./decide";
import { describeRun, isStartedBy, maskWarning } from "./describe-run";
import { runLimits } from "./limits";
import { followRun, requireRun } from "./read-run";
import type { Run } from "./run";
import { runShape } from "./shapes";
import { startDigestOf, startRun } from "./start-run";
import { issueToken, readToken, type Ticket } from "./tokens";

const waitField = z.number().min(0).max(runLimits.maxWaitSeconds);
const capField = z.int().min(limits.minResponseCharacters).max(limits.maxResponseCharacters).optional();
// An empty string stands for "none", as in execute_tool.
const optionalId = lineField(100).toLowerCase().optional();

const input = z.strictObject({
  workflow_id: optionalId,
  inputs: orJsonText(jsonObjectField).optional(),
  execution_id: optionalId.describe("Go on with this run."),
  confirm_token: lineField(200).optional(),
  request_id: lineField(200).optional(),
  wait_seconds: waitField.default(runLimits.defaultWaitSeconds),
  max_response_chars: capField,
});
type Input = z.output<typeof input>;

interface Taken {
  id: string;
  replayed?: true;
  warning?: string;
}

export const executeWorkflow = defineOperation({
  name: "execute_workflow",
  group: "workflows",
  description:
    "Run a workflow. If status is running, poll get_workflow_execution; never start it again. " +
    "If it waits for a confirmation, ask your user, then repeat the call with its confirm_token.",
  route: "POST /workflows/execute",
  aliasPath: "/workflows/{workflow_id}/execute",
  input,
  output: runShape,
  scope: "tasks:create",
  action: null,
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  describesFailures: true,
  loggedInput: (sent) => (isJsonObject(sent) && sent.inputs ? { ...sent, inputs: argumentsToLog(sent.inputs) } : sent),
  async run(context, request) {
    const { prompting } = context.origin;
    const token = (prompting?.answers[0] ?? prompting?.asked?.[0])?.token ?? request.confirm_token;
    const ticket = token ? readToken(context, token) : undefined;
    const runId = ticket?.runId ?? request.execution_id;
    const { id, replayed, warning } = await (runId ? goOn(context, runId, request, ticket) : start(context, request));
    const run = await followRun(context, id, request.wait_seconds);
    askUser(context, run);
    const view = await describeRun(context, run, request);
    return { ...view, replayed, warning: [warning, view.warning].filter(Boolean).join(" ") || undefined };
  },
});

async function start(context: OperationContext, { workflow_id, inputs = {}, request_id }: Input): Promise<Taken> {
  if (!workflow_id) throw invalidArgument("workflow_id", "is required to start a run. list_workflows has the ids");
  const workflow = await requireWorkflow(context, workflow_id);
  const { id, isNew } = await startRun(context, workflow, inputs, { requestId: request_id });
  return { id, replayed: isNew ? undefined : true };
}

async function goOn(context: OperationContext, id: string, request: Input, ticket?: Ticket): Promise<Taken> {
  const { run } = await requireRun(context, id);
  requireSame(run, request);
  const { prompting } = context.origin;
  // Where the client can ask its user, only their answer counts. The model's token just names the run.
  const action = prompting ? prompting.answers[0]?.action : "accept";
  if (!ticket || !action || run.progress.wait?.for === "approval") return { id };
  if (action === "cancel")
    return { id, warning: "Your user closed the question, so the run still waits. Ask them what they want." };
  if (
    !ticket.isExpired &&
    (await decideStep(context, id, ticket.waitId, action === "accept" ? "confirmed" : "declined"))
  )
    return { id };
  return {
    id,
    warning: "That confirm_token is used or expired, so it confirmed nothing. This is its run as it stands.",
  };
}

function requireSame(run: Run, { execution_id, workflow_id, inputs }: Input): void {
  const difference =
    (execution_id && execution_id !== run.id && "another execution_id") ||
    (workflow_id && workflow_id !== run.workflowId && "another workflow") ||
    (inputs &&
      Object.keys(inputs).length > 0 &&
      startDigestOf(run.workflowId, inputs) !== run.startDigest &&
      "other inputs");
  if (!difference) return;
  const message = `The run that this call would go on with has ${difference}. Nothing ran. Repeat the first call unchanged, or to start a new run, leave out confirm_token and execution_id.`;
  throw new ToolgateError("CONFLICT", message, { reason: "another_run", execution_id: run.id });
}

/** The client sends this call again with its user's answer and this token. */
function askUser(context: OperationContext, run: Run): void {
  const { prompting } = context.origin;
  const { wait } = run.progress;
  const asked = run.status === "waiting" && isStartedBy(context, run) && run.payloads?.asked;
  if (!prompting || prompting.answers[0]?.action === "cancel" || wait?.for !== "confirmation" || !asked) return;
  const token = issueToken(context.core.keyring, run);
  const message = (asked.writesMask ? `${maskWarning}\n\n` : "") + promptFor(asked);
  prompting.questions.push({ callDigest: wait.callDigest, token, message });
}

export const getWorkflowExecution = defineOperation({
  name: "get_workflow_execution",
  group: "workflows",
  description: "Read a run's status, step results and output.",
  route: "GET /workflows/executions/{execution_id}",
  input: z.strictObject({
    execution_id: idField,
    wait_seconds: waitField.default(0),
    include_inputs: z.boolean().optional(),
    max_response_chars: capField,
  }),
  output: runShape,
  scope: "tasks:create",
  action: null,
  annotations: reads,
  describesFailures: true,
  async run(context, { execution_id, wait_seconds, ...viewing }) {
    // Or else the length of the wait would tell of a run that the caller can't see.
    if (wait_seconds > 0) await requireRun(context, execution_id);
    return describeRun(context, await followRun(context, execution_id, wait_seconds), viewing);
  },
});
