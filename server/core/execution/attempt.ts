import type { CancelSignal } from "@/server/platform/outbound/cancellation";
import { throwIfCancelled } from "@/server/platform/outbound/exchange";
import { toToolgateError } from "@/server/platform/unexpected-error";
import type { CallTrace } from "../analytics/call-trace";
import { demandOf, requireConsent } from "../consent/require-consent";
import type { OperationContext } from "../operations/operation";
import { pausesOf, requireUnpaused } from "../pauses/pauses";
import type { Reservation } from "../plans/allowance";
import { reservePrice } from "../wallet/bill";
import type { Trial } from "./backoff";
import { failedAnswer, successAnswer, type CallAnswer } from "./call-answer";
import type { Flight } from "./calls-in-flight";
import { judge, type JudgedCall, type ToolCall } from "./judge";
import { runCall } from "./run-call";

/** How a call that must not run twice is kept from it: by its `request_id`, or by its workflow run. */
export interface Once {
  /** Without this, nobody's leaving cancels the call, since a repeat may want its answer. */
  cancellationOf?(call: JudgedCall): CancelSignal;
  claim(call: JudgedCall, logId: string): Promise<void>;
  /** Nothing more can refuse the call. */
  onStart(): void;
}

/** Takes a call through every step. It rejects only if the record can't be stored. */
export async function attempt(
  context: OperationContext,
  call: ToolCall,
  trace: CallTrace,
  once?: Once,
): Promise<CallAnswer> {
  const { core, caller } = context;
  const { tenants, calls, backoff } = core;
  const { mark } = tenants;
  let flight: Flight | undefined;
  let trial: Trial;
  let reservation: Reservation | undefined;
  try {
    const judged = await judge(context, call, trace);
    const { tool, connection } = judged;
    flight = calls.begin(caller, judged, once ? once.cancellationOf?.(judged) : cancellationOf(context, judged));
    // From now on a pause finds the flight. One that came while it was judged did not.
    if (tenants.mayHaveChangedSince(mark))
      requireUnpaused(await pausesOf(tenants, caller.organization.id), caller, connection.id, tool.effect);
    throwIfCancelled(flight);
    trial = backoff.admit(caller, judged);
    // Before consent is spent or asked for, so that nobody agrees in vain to a call that the quota refuses.
    if (caller.organization.terms.monthlyCalls !== null) {
      reservation = await core.meter.reserve(caller.organization.id);
      throwIfCancelled(flight);
    }
    const demand = demandOf(context, judged);
    const isWrite = tool.effect === "write";
    const cents = tool.settings.price_per_call_cents;
    if (demand) {
      // Before consent for the same reason. With none to wait for, the price shares the intent's commit.
      if (cents) await reservePrice(context, judged, trace, { cents, withIntent: false });
      await requireConsent(context, judged, demand, trace);
    }
    if (once) await once.claim(judged, trace.id);
    // Stored first, so a crash in mid-call leaves an `unknown` record and not none.
    if (cents && !demand) await reservePrice(context, judged, trace, { cents, withIntent: isWrite });
    else if (isWrite) await trace.storeIntent();
    throwIfCancelled(flight);
  } catch (thrown) {
    if (flight) calls.end(flight);
    backoff.withdraw(trial);
    reservation?.end();
    // A call that a pause overtook is not to be handed a token.
    return refuse(call, trace, flight?.reason ?? thrown);
  }

  const { judged } = flight;
  once?.onStart();
  try {
    const outcome = await runCall(context, judged, call, trace, flight);
    backoff.settle(caller, judged, "error" in outcome ? outcome.error : undefined, trial);
    if ("error" in outcome) {
      const failure = { ...outcome, error: trace.reported(outcome.error) };
      return failedAnswer(call.toolName, trace.id, failure, judged, trace.costs);
    }
    core.learning.noteSuccess(caller, judged.tool);
    return successAnswer(call.toolName, trace.id, judged, outcome, trace.costs);
  } finally {
    calls.end(flight);
    reservation?.end();
  }
}

export async function refuse(call: ToolCall, trace: CallTrace, thrown: unknown): Promise<CallAnswer> {
  const error = toToolgateError(thrown);
  await trace.fail(error);
  return failedAnswer(call.toolName, trace.id, { error: trace.reported(error.toJSON()) });
}

/**
 * Only MCP has a way to say "cancel". Elsewhere a lost connection may be an accident, and cutting a write off would
 * undo nothing and make its effect unknown, so the write goes on and its record tells how it ended.
 */
function cancellationOf({ origin }: OperationContext, { tool }: JudgedCall) {
  return origin.channel === "mcp" || tool.effect === "read" ? origin.signal : undefined;
}
