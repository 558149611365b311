import type { Entry } from "@/server/platform/database/database";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import type { Moves, Opening } from "@/server/platform/database/spending/moves";
import { messageOf, ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { isJsonObject, type Json } from "@/server/platform/json";
import { logger } from "@/server/platform/logger";
import { shorten, storableText } from "@/server/platform/text";
import type { OperationContext } from "../operations/operation";
import { knownToolOf } from "../telemetry/call-facts";
import type { CallSpan } from "../telemetry/tracing";
import type { Bill } from "../wallet/bill";
import { blockingRuleOf } from "./blocking-rule";
import type { CallNotes } from "./call-notes";
import { categoryOf } from "./error-categories";
import { loggedFailure, loggedRequest, type LoggedPayload } from "./logged-payload";

type Facts = Partial<
  Pick<CallRecord, "service" | "effect" | "rule" | "approverId" | "connectionId" | "sessionId" | "upstreamMs">
>;

/** A service's tool counts once it has run, even if it failed there. */
type Billing = keyof typeof unbilledReasons | "on_success" | "when_run";

const unbilledReasons = { never: "tool_non_billable", replay: "replayed_request" };
const whyUnbilled = (billing?: Billing) => (billing === "never" || billing === "replay") && unbilledReasons[billing];

/** A refusal that can come once the call has started. */
const isLateRefusal = ({ code, details }: ToolgateError) =>
  code === "PERMISSION_DENIED" ||
  ((code === "SPENDING_LIMIT_EXCEEDED" || code === "PAYMENT_REQUIRED") && details.sent === false);

const unstored = { status: "failed", refused: false, errorCode: "STORAGE_UNAVAILABLE", fault: "gateway" };
const noSecrets: string[] = [];
const noPayload = { request: null, response: null };

/** Gathers the facts of one call, and stores its record. Each store resolves only once the record is on disk. */
export class CallTrace {
  readonly id = newId();
  /** Only a call that costs something has one. */
  bill: Bill | undefined;
  /** Of the call's x402 payment, in each form that a seller could echo. */
  signatures: string[] | undefined;
  /** Only while traces are on. */
  readonly span: CallSpan | undefined;
  private startedMs = performance.now();
  private readonly record: CallRecord;
  private secrets = noSecrets;
  private request: string | null = null;
  private billing: Billing | undefined;
  private notes: CallNotes | undefined;

  constructor(
    private readonly context: OperationContext,
    toolName: string,
    private readonly input: unknown,
  ) {
    const { core, caller, origin } = context;
    this.span = core.telemetry.tracing?.beginCall(origin.traceParent);
    this.record = {
      id: this.id,
      organizationId: caller.organization.id,
      startedAt: new Date(),
      memberId: caller.member.id,
      keyId: caller.key?.id ?? null,
      channel: origin.channel,
      client: origin.client ? shorten(storableText(origin.client), 200) : null,
      sourceAddress: origin.sourceAddress ?? null,
      toolName: storableText(toolName),
      service: null,
      connectionId: null,
      sessionId: null,
      workflowRunId: origin.step?.runId ?? null,
      effect: null,
      rule: null,
      approverId: null,
      status: "unknown",
      refused: false,
      errorCode: null,
      errorCategory: null,
      fault: null,
      billable: false,
      billingReason: "execution_non_billable_override",
      durationMs: null,
      upstreamMs: null,
      argumentCount: isJsonObject(input) ? Object.keys(input).length : null,
      inputBytes: null,
      outputBytes: null,
      outputType: null,
      outputItems: null,
      blockedBy: null,
      notes: null,
    };
    if (origin.batchId) this.note({ batchId: origin.batchId });
  }

  /** For a read of the log, which begins only once its window has closed. */
  restart(): void {
    this.record.startedAt = new Date();
    this.startedMs = performance.now();
  }

  describe(facts: Facts): void {
    Object.assign(this.record, facts);
  }

  note(notes: CallNotes): void {
    this.notes = { ...this.notes, ...notes };
    this.record.notes = JSON.stringify(this.notes);
  }

  /** Keeps these out of the stored request. */
  hide(secrets: string[]): void {
    this.secrets = secrets;
  }

  /** The call has passed every check. A failure before this is a refusal. */
  start(billing: Billing): void {
    this.billing = billing;
  }

  storeIntent(): Promise<void> {
    return this.store(null);
  }

  /** A hold that is refused takes the intent with it. */
  storeHold(opening: Opening, withIntent: boolean): Promise<void> {
    return withIntent ? this.store(null, { opening }) : this.commit({ moves: { opening } });
  }

  /** What the call cost, once it has ended. */
  get costs(): Pick<CallNotes, "costCents" | "payment"> | undefined {
    return this.notes;
  }

  /** Its seller holds a signed payment, so trying again would pay again. */
  get hasPaid(): boolean {
    const payment = this.notes?.payment;
    return payment !== undefined && payment.status !== "not_sent";
  }

  succeed(result?: LoggedPayload): Promise<void> {
    const { record } = this;
    record.status = "success";
    record.billable = !whyUnbilled(this.billing);
    record.billingReason = whyUnbilled(this.billing) || "billable_execution";
    record.outputBytes = result?.bytes ?? null;
    record.outputType = result?.type ?? null;
    record.outputItems = result?.items ?? null;
    return this.end(result?.text ?? null);
  }

  fail(error: ToolgateError, logged = loggedFailure(error)): Promise<void> {
    const { record, billing } = this;
    record.status = "failed";
    record.refused =
      error.fault !== "gateway" && (billing === undefined || (isLateRefusal(error) && billing !== "replay"));
    record.blockedBy = record.refused ? blockingRuleOf(error) : null;
    const upstreamStatus = error.details.upstream_status;
    if (typeof upstreamStatus === "number") this.note({ upstreamStatus });
    record.errorCode = error.code;
    record.errorCategory = categoryOf(error);
    record.fault = error.fault;
    record.billable = billing === "when_run" && error.fault !== "gateway" && error.details.sent !== false;
    if (record.billable) record.billingReason = "billable_failed_execution";
    else if (error.fault === "gateway" && billing !== "replay") record.billingReason = "internal_error";
    else record.billingReason = whyUnbilled(billing) || record.billingReason;
    return this.end(logged, error);
  }

  /** The failure as its caller is told it. One that is the gateway's own fault is reported to the admins. */
  reported(error: ErrorBody): ErrorBody {
    const { core, caller } = this.context;
    return core.feedback.faults.file(caller, this.record.toolName, this.id, error);
  }

  private end(response: string | null, error?: ToolgateError): Promise<void> {
    this.record.durationMs = performance.now() - this.startedMs;
    this.context.core.reliability.note(this.record);
    if (!this.bill) return this.store(response);
    const { closings, costCents } = this.bill.close(error);
    if (costCents) this.note({ costCents });
    return this.store(response, { closings });
  }

  private store(response: string | null, moves?: Moves): Promise<void> {
    // A write is stored twice, with the same request.
    if (this.record.inputBytes === null) {
      const { bytes, text } = loggedRequest((this.input ?? null) as Json, this.secrets);
      this.record.inputBytes = bytes;
      // Empty and not null, so that a call too large to store differs from one whose payloads are off or pruned.
      this.request = text ?? "";
    }
    const { storesPayloads } = this.context.caller.organization;
    const payload = storesPayloads ? { request: this.request, response } : noPayload;
    return this.commit({ record: this.record, payload, moves });
  }

  private async commit(entry: Entry): Promise<void> {
    const { core, origin } = this.context;
    let ended = this.record.status === "unknown" ? undefined : this.record;
    try {
      await core.records.store(entry);
    } catch (error) {
      const record = { ...this.record, toolName: knownToolOf(this.record) };
      logger.error({ cause: messageOf(error), logId: this.id, record }, "A call's record could not be stored");
      ended &&= { ...ended, ...unstored };
      throw this.unrecorded();
    } finally {
      if (ended) core.telemetry.callEnded(ended, origin, this.span);
    }
  }

  private unrecorded(): ToolgateError {
    const { status, effect } = this.record;
    const cause = "Toolgate can't store its record of this call; the operator can see why in the server's log.";
    const wasPaid = status !== "unknown" && this.hasPaid;
    if (this.billing === undefined || (effect === "read" && !wasPaid)) {
      return new ToolgateError("STORAGE_UNAVAILABLE", `${cause} Nothing was changed. Retry later.`);
    }
    const message = `${cause} The call did run and ${status === "success" ? "succeeded" : "failed"}, so don't repeat it blindly.`;
    return new ToolgateError(
      "STORAGE_UNAVAILABLE",
      message,
      { execution_id: this.id, outcome: status },
      { retryable: false },
    );
  }
}
