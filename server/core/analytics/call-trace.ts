import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { isJsonObject, type Json } from "@/server/platform/json";
import { logger } from "@/server/platform/logger";
import { shorten, storableText } from "@/server/platform/text";
import type { OperationContext } from "../operations/operation";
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

const noSecrets: string[] = [];
const noPayload = { request: null, response: null };

/** Gathers the facts of one call, and stores its record. Each store resolves only once the record is on disk. */
export class CallTrace {
  readonly id = newId();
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
    const { caller, origin } = context;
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
      error.fault !== "gateway" &&
      (billing === undefined || (error.code === "PERMISSION_DENIED" && billing !== "replay"));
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
    return this.end(logged);
  }

  private end(response: string | null): Promise<void> {
    this.record.durationMs = performance.now() - this.startedMs;
    this.context.core.reliability.note(this.record);
    return this.store(response);
  }

  private async store(response: string | null): Promise<void> {
    // A write is stored twice, with the same request.
    if (this.record.inputBytes === null) {
      const { bytes, text } = loggedRequest((this.input ?? null) as Json, this.secrets);
      this.record.inputBytes = bytes;
      // Empty and not null, so that a call too large to store differs from one whose payloads are off or pruned.
      this.request = text ?? "";
    }
    const { storesPayloads } = this.context.caller.organization;
    try {
      await this.context.core.records.store({
        record: this.record,
        payload: storesPayloads ? { request: this.request, response } : noPayload,
      });
    } catch (error) {
      logger.error({ cause: messageOf(error), record: this.record }, "A call's record could not be stored");
      throw this.unrecorded();
    }
  }

  private unrecorded(): ToolgateError {
    const { status, effect } = this.record;
    const cause = "Toolgate can't store its record of this call; the operator can see why in the server's log.";
    if (this.billing === undefined || effect === "read") {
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
