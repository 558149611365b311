import { z } from "zod";
import type { ErrorBody } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import { callAnswer } from "../../execution/call-answer";
import { truncationShape } from "../../results/truncation";

export const runStatuses = ["running", "waiting", "success", "failed", "cancelled"] as const;
const stepStatuses = [...runStatuses, "unknown"] as const;
const triggers = ["manual", "schedule"] as const;
const waitKinds = z.enum(["confirmation", "approval"]);

const text = z.string().nullable();
const json = z.custom<Json>();

/** What a call's answer says beside its result. */
const remarksShape = callAnswer.pick({
  connected_as: true,
  upstream_headers: true,
  defaults_applied: true,
  defaults_skipped: true,
  policies_applied: true,
  redaction: true,
});

export type Remarks = z.output<typeof remarksShape>;

const stepShape = z.object({
  step: z.int().describe("Counts from 1."),
  tool_name: z.string(),
  status: z.enum(stepStatuses).describe("unknown: a write that may or may not have been made."),
  log_id: text.describe("Its row in the log."),
  started_at: z.string(),
  duration_ms: z.number().nullable(),
  arguments: json.optional().describe("With include_inputs: as they were wired, with secrets masked."),
  arguments_cut: z.literal(true).optional().describe("They are too long to be kept whole. The log has more."),
  result: json.optional(),
  upstream_text: z.string().optional(),
  ...remarksShape.shape,
  error: z.custom<ErrorBody>().optional(),
  warning: z.string().optional(),
});
export type StepView = z.output<typeof stepShape>;

const waitShape = z.object({
  for: waitKinds,
  step: z.int(),
  tool_name: z.string(),
  connected_as: z.string().optional(),
  connection_name: z.string().optional(),
  cost_cents: z.int().optional().describe("The credits that the step will cost."),
  arguments: json.optional().describe("Final, and never cut."),
  warning: z.string().optional().describe("What to know before confirming."),
  confirm_token: z.string().optional().describe("Only for the key that started the run. It lasts five minutes."),
  approval_id: z.string().optional(),
  url: z.string().describe("Where a person decides."),
  expires_at: z.string().describe("The run fails if nobody has decided by then."),
  can_confirm: z.boolean(),
  wait_id: z.int().describe("For decide_workflow_step."),
});

const stepCut = truncationShape.shape.cuts.element.extend({ step: z.int(), log_id: z.string() });
export type StepCut = z.output<typeof stepCut>;

const head = {
  execution_id: z.string(),
  workflow_id: z.string(),
  workflow_name: z.string(),
  status: z.enum(runStatuses),
  trigger: z.enum(triggers),
  user_id: z.string(),
  started_at: z.string(),
  ended_at: text,
  duration_ms: z.number().nullable(),
};

/** What `execute_workflow` and `get_workflow_execution` answer. */
export const runShape = z.object({
  ...head,
  replayed: z.literal(true).optional().describe("This is the run of an earlier call with the same request_id."),
  message: z.string().optional().describe("Where it stands, and what to do next."),
  warning: z.string().optional(),
  waiting: waitShape.optional(),
  error: z.custom<ErrorBody>().nullable(),
  output: text.describe("The model's answer, in instructions mode. It is never cut."),
  truncation: z.object({ max_response_chars: z.int(), cuts: z.array(stepCut), note: z.string() }).optional(),
  inputs: json.optional().describe("With include_inputs, and with secrets masked."),
  inputs_cut: z.literal(true).optional().describe("They are too long to be kept whole."),
  step_results: z.array(stepShape).describe("The steps that it has reached."),
  remaining_steps: z.array(stepShape.pick({ step: true, tool_name: true })).optional(),
  can_cancel: z.boolean(),
  hosted_ai_trial_remaining: z.int().nullable(),
});
export type RunView = z.output<typeof runShape>;

export const runRowShape = z.object({
  ...head,
  user_name: text,
  steps_done: z.int(),
  step_count: z.int().nullable().describe("Null in instructions mode."),
  error_code: text,
  waiting: waitShape.pick({ for: true, step: true, tool_name: true, expires_at: true }).optional(),
});
