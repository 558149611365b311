import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { isJsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { parseInput } from "@/server/platform/parse-input";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { findRefusal } from "../access/actions";
import { CallTrace } from "../analytics/call-trace";
import { gatewayService } from "../catalog/logged-services";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import { isOpenWhilePaused, pausesOf, requireUnpaused, type Pauses } from "../pauses/pauses";
import type { Reservation } from "../plans/allowance";
import { requireFeature } from "../plans/feature-gate";
import { isOpenWithoutFeature, isOutsideRate } from "../plans/ways-out";
import { contextFor } from "./context";
import type { Operation, OperationContext, Origin } from "./operation";

export interface Outcome {
  /** The same JSON on every interface. */
  body: object;
  error?: ErrorBody;
}

/**
 * The one door to every operation, so no interface can forget to limit, authorize, check or record. Never rejects.
 * `isCounted` says that the key's rate has been charged for this call already.
 */
export async function runOperation(
  core: Core,
  caller: Caller,
  origin: Origin,
  operation: Operation,
  input: unknown,
  isCounted = false,
): Promise<Outcome> {
  let outcome: Outcome;
  try {
    if (caller.key) core.keyUsage.note(caller.key.id);
    const admitting = !isCounted && !isOutsideRate(caller, operation.name) && core.rateLimiter.admit(caller);
    if (admitting) await admitting;
    const isStoppable = caller.key && !operation.runsTools && !isOpenWhilePaused(operation);
    const pauses = isStoppable ? await pausesOf(core.tenants, caller.organization.id) : undefined;
    const context = contextFor(core, caller, origin, operation);
    // Looking at the dashboard is no call. Changes made there are in the change records.
    const isLogged = (operation.group ?? operation.billable) && caller.key && !operation.logRefusal;
    const body = await (isLogged ? runLogged : runUnlogged)(context, operation, input, pauses);
    outcome = {
      body: body as object,
      error: operation.describesFailures ? undefined : (body as Partial<Outcome>).error,
    };
  } catch (thrown) {
    const error = toToolgateError(thrown).toJSON();
    core.feedback.faults.fileUnlogged(caller, operation.name, error);
    outcome = { body: failureBody(operation, error), error };
  }
  core.telemetry.operationEnded(caller, origin, operation.name, outcome.error);
  return outcome;
}

function failureBody(operation: Operation, error: ErrorBody, more?: object): object {
  return { ...operation.failureFields?.(error), ...more, error };
}

/** Only someone who may run an operation gets its larger allowance. */
export function requestLimitOf(caller: Caller, operation: Operation): number {
  return operation.maxRequestBytes && !findRefusal(caller, operation) ? operation.maxRequestBytes : limits.requestBytes;
}

function admit(caller: Caller, operation: Operation, input: unknown, pauses?: Pauses): Record<string, unknown> {
  if (pauses) requireUnpaused(pauses, caller);
  if (operation.feature && !isOpenWithoutFeature(caller, operation.name)) requireFeature(caller, operation.feature);
  const refusal = findRefusal(caller, operation);
  if (refusal) throw refusal;
  return parseInput(operation.input, operation.takesNulls ? withoutNulls(operation, input) : input);
}

/** One with an unknown name stays, to be refused. */
function withoutNulls({ input: { shape } }: Operation, input: unknown): unknown {
  if (!isJsonObject(input)) return input;
  const isGiven = ([name, value]: [string, unknown]) => value !== null || !Object.hasOwn(shape, name);
  return Object.fromEntries(Object.entries(input).filter(isGiven));
}

function runUnlogged(
  context: OperationContext,
  operation: Operation,
  input: unknown,
  pauses?: Pauses,
): Promise<unknown> {
  let admitted: Record<string, unknown>;
  try {
    admitted = admit(context.caller, operation, input, pauses);
  } catch (thrown) {
    if (!operation.logRefusal) throw thrown;
    const error = toToolgateError(thrown);
    return operation.logRefusal(context, input, error).then((more) => failureBody(operation, error.toJSON(), more));
  }
  return operation.run(context, admitted);
}

function loggedInputOf(operation: Operation, input: unknown): unknown {
  const withoutFile = operation.takesFile ? { ...(input as object), file: "[PRIVATE]" } : input;
  return operation.loggedInput ? operation.loggedInput(withoutFile) : withoutFile;
}

async function runLogged(
  context: OperationContext,
  operation: Operation,
  input: unknown,
  pauses?: Pauses,
): Promise<unknown> {
  const trace = new CallTrace(context, operation.name, loggedInputOf(operation, input));
  trace.describe({ service: gatewayService, effect: operation.annotations.readOnlyHint ? "read" : "write" });
  context.trace = trace;
  const { core, caller } = context;
  let reservation: Reservation | undefined;
  let body: unknown;
  try {
    const admitted = admit(caller, operation, input, pauses);
    if (operation.billable && caller.organization.terms.monthlyCalls !== null)
      reservation = await core.meter.reserve(caller.organization.id);
    trace.start(operation.billable ? "on_success" : "never");
    body = await operation.run(context, admitted);
  } catch (thrown) {
    reservation?.end();
    const error = toToolgateError(thrown);
    await trace.fail(error);
    throw ToolgateError.fromBody(trace.reported(error.toJSON()));
  }
  // Its answer is the gateway's own data, and may hold other calls' payloads, so it is not copied.
  await trace.succeed().finally(() => reservation?.end());
  return body;
}
