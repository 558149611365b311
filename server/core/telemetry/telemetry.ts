import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import type { ErrorBody, ErrorCode } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { TelemetrySettings } from "@/server/platform/telemetry-settings";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import type { Origin } from "../operations/operation";
import { knownToolOf } from "./call-facts";
import type { Metrics } from "./metrics";
import type { CallSpan, Tracing } from "./tracing";

/** What is learnt of an HTTP request while it is served. There is one only while requests are watched. */
export interface Visit {
  organizationId?: string;
  memberId?: string;
  keyId?: string;
  operation?: string;
  logId?: string;
  traceId?: string;
  code?: ErrorCode;
}

/** They come in floods, and are counted instead. */
const unloggedCodes: unknown[] = ["OVERLOADED", "SHUTTING_DOWN"];

/** Tells the log, the metrics and the traces what has happened. What is off is never loaded. */
export class Telemetry {
  metrics: Metrics | undefined;
  tracing: Tracing | undefined;

  constructor(readonly settings: TelemetrySettings) {}

  async start(core: Core): Promise<void> {
    const { metricsToken, traces } = this.settings;
    if (metricsToken) this.metrics = new (await import("./metrics")).Metrics(core);
    if (traces) this.tracing = (await import("./tracing")).startTracing(traces.protocol);
  }

  /** After the last call has ended, so that its span is sent too. */
  async stop(): Promise<void> {
    await this.tracing?.stop();
  }

  operationEnded({ organization, member, key }: Caller, origin: Origin, operation: string, error?: ErrorBody): void {
    this.metrics?.countOperation(operation, origin.channel, error?.code);
    // A batch is its request's operation, and its entries are not.
    if (!origin.visit || origin.batchId) return;
    const facts = { organizationId: organization.id, memberId: member.id, keyId: key?.id };
    Object.assign(origin.visit, facts, { operation, code: error?.code });
  }

  /** `record` says how the call ended for its caller, who is told of a failure if the record could not be stored. */
  callEnded(record: CallRecord, { visit, batchId }: Origin, span: CallSpan | undefined): void {
    const { id: logId, organizationId, errorCode: code, fault } = record;
    const traceId = span?.traceId;
    span?.end(record);
    this.metrics?.countCall(record);
    if (visit && !batchId) Object.assign(visit, { logId, traceId });
    if (!code) return;
    const level = fault === "gateway" && !unloggedCodes.includes(code) ? "error" : "debug";
    logger[level]({ logId, traceId, organizationId, tool: knownToolOf(record), code, fault }, "A call failed");
  }
}
