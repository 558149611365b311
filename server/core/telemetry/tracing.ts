import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Span,
  type Tracer,
} from "@opentelemetry/api";
import { setGlobalErrorHandler, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { TraceContext } from "@/server/platform/outbound/exchange";
import { version } from "@/server/platform/version";
import { knownToolOf, outcomeOf } from "./call-facts";

// Spans are handed along by the call itself. A context manager would need async hooks, which slow every promise.

const propagator = new W3CTraceContextPropagator();
const warnEveryMs = 60_000;

/** A platform may set these variables for every program, so one that doesn't suit is no reason not to start. */
export function startTracing(protocol = "http/json"): Tracing | undefined {
  if (!protocol.startsWith("http/")) {
    logger.error({ protocol }, "Traces are off: they can be sent only over OTLP/HTTP, usually to port 4318");
    return undefined;
  }
  if (protocol !== "http/json") logger.warn({ protocol }, "Traces are sent as http/json, to the same address");
  let warnedAtMs = -Infinity;
  setGlobalErrorHandler((error) => {
    if (performance.now() - warnedAtMs < warnEveryMs) return;
    warnedAtMs = performance.now();
    warnUnsent(error);
  });
  return new Tracing();
}

const warnUnsent = (error: unknown) => logger.warn({ cause: messageOf(error) }, "Spans could not be sent");

export class Tracing {
  private readonly provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "toolgate", "service.version": version }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  private readonly tracer = this.provider.getTracer("toolgate", version);

  /** A malformed `parent` is ignored, as the standard says, and the call starts a trace of its own. */
  beginCall(parent: TraceContext | undefined): CallSpan {
    const context = parent ? propagator.extract(ROOT_CONTEXT, parent, defaultTextMapGetter) : ROOT_CONTEXT;
    return new CallSpan(this.tracer, this.tracer.startSpan("execute_tool", { kind: SpanKind.SERVER }, context));
  }

  stop(): Promise<void> {
    return this.provider.shutdown().catch(warnUnsent);
  }
}

/** It tells names, ids and codes. Arguments, results and messages stay out, since any of them may hold a secret. */
export class CallSpan {
  private upstream: Span | undefined;
  private answeredAtMs: number | undefined;

  constructor(
    private readonly tracer: Tracer,
    private readonly span: Span,
  ) {}

  get traceId(): string {
    return this.span.spanContext().traceId;
  }

  /** Answers what to send along, so that the upstream's spans go under this one. */
  beginUpstream({ name, kind }: { name: string; kind: string }): TraceContext {
    const options = { kind: SpanKind.CLIENT, attributes: { "toolgate.service": name, "toolgate.service_kind": kind } };
    this.upstream = this.tracer.startSpan(`upstream ${name}`, options, trace.setSpan(ROOT_CONTEXT, this.span));
    const carrier = { traceparent: "" };
    propagator.inject(trace.setSpan(ROOT_CONTEXT, this.upstream), carrier, defaultTextMapSetter);
    return carrier;
  }

  /** Its span is closed later, once the answer has been read and it is known to have failed or not. */
  upstreamAnswered(): void {
    this.answeredAtMs = performance.now();
  }

  end(record: CallRecord): void {
    const { span } = this;
    if (!span.isRecording()) return;
    const tool = knownToolOf(record);
    if (tool) span.updateName(`execute_tool ${tool}`);
    span.setAttributes({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool,
      "error.type": record.errorCode ?? undefined,
      "toolgate.log_id": record.id,
      "toolgate.organization_id": record.organizationId,
      "toolgate.member_id": record.memberId,
      "toolgate.workflow_run_id": record.workflowRunId ?? undefined,
      "toolgate.channel": record.channel,
      "toolgate.service": record.service ?? undefined,
      "toolgate.effect": record.effect ?? undefined,
      "toolgate.outcome": outcomeOf(record),
      "toolgate.fault": record.fault ?? undefined,
    });
    const failure = { code: SpanStatusCode.ERROR, message: record.errorCode ?? undefined };
    if (record.errorCode) span.setStatus(failure);
    if (record.errorCode && record.fault !== "gateway") this.upstream?.setStatus(failure);
    this.upstream?.end(this.answeredAtMs);
    span.end();
  }
}
