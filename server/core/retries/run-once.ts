import { canonicalJson } from "@/server/platform/canonical-json";
import { digest } from "@/server/platform/crypto/tokens";
import type { CallRequest } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { parseJson, stringifyJson } from "@/server/platform/json";
import { toToolgateError } from "@/server/platform/unexpected-error";
import type { CallTrace } from "../analytics/call-trace";
import { loggedPayload } from "../analytics/logged-payload";
import { chooseConnection } from "../connections/choose-connection";
import { takeConfirmFlag } from "../consent/confirmation";
import { attempt, refuse } from "../execution/attempt";
import { failedAnswer, type CallAnswer } from "../execution/call-answer";
import { admitTool, type ToolCall } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import { pausesOf, requireUnpaused } from "../pauses/pauses";
import type { Reservation } from "./requests";

interface StoredAnswer {
  answer: CallAnswer;
  shaping: string;
  answeredAt: string;
}

const shapingOf = ({ fields = [], maxResponseChars }: ToolCall) => digest(JSON.stringify([fields, maxResponseChars]));

/** Runs a call unless its `request_id` has been run, and then answers as that call did. */
export async function runOnce(
  context: OperationContext,
  call: ToolCall,
  requestId: string,
  trace: CallTrace,
): Promise<CallAnswer> {
  let turn: { reservation: Reservation } | StoredAnswer;
  try {
    turn = await takeTurn(context, call, requestId, trace);
  } catch (thrown) {
    return refuse(call, trace, thrown);
  }
  return "reservation" in turn ? runFirst(context, call, trace, turn.reservation) : replay(call, trace, turn);
}

async function takeTurn(context: OperationContext, call: ToolCall, requestId: string, trace: CallTrace) {
  const { core, caller } = context;
  const tool = await admitTool(context, call.toolName, trace);
  const requireNoPause = async (connectionId?: string | null) =>
    requireUnpaused(await pausesOf(core.tenants, caller.organization.id), caller, connectionId);
  await requireNoPause();
  // What was sent is compared, so a default or a policy that has changed since makes no conflict.
  const callDigest = digest(canonicalJson([tool.name, takeConfirmFlag(tool, call.args).args]));
  const turn = await core.requests.reserve(context, { requestId, executionId: trace.id, callDigest }, (earlier) => {
    if (earlier.callDigest !== callDigest) throw conflict("another tool or other arguments");
    if (call.connectionId && call.connectionId !== earlier.connectionId) throw conflict("another connection");
  });
  if ("reservation" in turn) return turn;

  const { earlier } = turn;
  const { connectionId } = earlier;
  if (connectionId) trace.hide((await chooseConnection(context, tool, connectionId)).secrets);
  trace.describe({ connectionId });
  trace.note({ retryOf: earlier.executionId });
  // A pause of writes doesn't apply: a replay writes nothing, and says what was written.
  await requireNoPause(connectionId);
  const text = await core.requests.answers.load(context, earlier);
  if (text === undefined) throw await answerLost(context, earlier);
  return parseJson(text, Infinity) as unknown as StoredAnswer;
}

async function runFirst(context: OperationContext, call: ToolCall, trace: CallTrace, reservation: Reservation) {
  const { requests } = context.core;
  const progress = { hasStarted: false };
  const answer = await attempt(context, call, trace, {
    claim: ({ connection }) => requests.claim(reservation, connection.id),
    onStart: () => (progress.hasStarted = true),
  }).catch((thrown: unknown) => failedAnswer(call.toolName, trace.id, { error: toToolgateError(thrown).toJSON() }));

  if (!progress.hasStarted || answer.error?.details.sent === false) await requests.release(reservation);
  else {
    const stored: StoredAnswer = { answer, shaping: shapingOf(call), answeredAt: new Date().toISOString() };
    await requests.end(context, reservation, stringifyJson(stored));
  }
  return answer;
}

async function replay(call: ToolCall, trace: CallTrace, stored: StoredAnswer): Promise<CallAnswer> {
  const { answer } = stored;
  const { error, execution_id } = answer;
  trace.start("replay");
  if (error) await trace.fail(ToolgateError.fromBody({ ...error, details: { replay_of: execution_id } }));
  else await trace.succeed(loggedPayload(stringifyJson({ replay_of: execution_id })));

  if (typeof error?.details.retry_after_seconds === "number") {
    const passedSeconds = Math.floor((Date.now() - Date.parse(stored.answeredAt)) / 1000);
    error.details.retry_after_seconds = Math.max(0, error.details.retry_after_seconds - passedSeconds);
  }
  const notes = [
    answer.warning,
    error && `This is the first call's failure. ${adviceAfter(error)}`,
    stored.shaping !== shapingOf(call) &&
      "This is the first call's answer, under its fields and max_response_chars. For others, call fetch_result.",
  ];
  return { replayed: true, ...answer, warning: notes.filter(Boolean).join(" ") || undefined };
}

const adviceAfter = ({ details }: ErrorBody) =>
  details.effect_unknown
    ? "Check at the service before you use a new request_id."
    : "To try again, use a new request_id.";

function conflict(difference: string): ToolgateError {
  const message = `That request_id was used in the last 24 hours with ${difference}. Nothing ran. Give each new call a new request_id.`;
  return new ToolgateError("CONFLICT", message, { reason: "request_id_reused" });
}

/** The first call's record may still say how it ended. */
async function answerLost({ rows, caller }: OperationContext, { executionId }: CallRequest): Promise<ToolgateError> {
  const outcome = (await rows.callRecord.findUnique({ where: { id: executionId } }))?.status ?? "unknown";
  const details = { first_execution_id: executionId, outcome, effect_unknown: outcome !== "success" };
  const lost = (what: string) =>
    `The first call with that request_id ${what}. It is not run again: check at the service before you use a new request_id.`;
  if (outcome === "unknown")
    return new ToolgateError(
      "ANSWER_LOST",
      lost("was cut off when Toolgate stopped, so its effect is unknown"),
      details,
    );
  const ended = outcome === "success" ? "succeeded" : "failed";
  if (caller.organization.storesPayloads)
    return new ToolgateError("ANSWER_LOST", lost(`${ended}, but its answer is no longer kept`), details);
  const message = lost(`${ended}, but its answer was not kept, since this organization stores no payloads`);
  // The organization chose this, so it is no failure of the gateway's.
  return new ToolgateError("ANSWER_LOST", message, { ...details, reason: "payloads_not_stored" }, { fault: "caller" });
}
