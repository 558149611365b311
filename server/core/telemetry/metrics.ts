import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import type { ErrorCode } from "@/server/platform/errors";
import type { Core } from "../core";
import { outcomeOf } from "./call-facts";

const callBuckets = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const commitBuckets = [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5];
const none = "none";

/** Every label's values are fixed by the code, so no caller or organization can add a series. */
export class Metrics {
  readonly registry = new Registry();
  private readonly calls = this.counter("calls", "Calls that have a record.", ["channel", "outcome", "fault", "code"]);
  private readonly callSeconds = this.histogram("call", "A call, up to its record's commit.", callBuckets, ["outcome"]);
  private readonly upstreamSeconds = this.histogram("upstream", "A call's wait for its upstream.", callBuckets);
  private readonly operations = this.counter("operations", "Operations run or refused.", [
    "operation",
    "channel",
    "code",
  ]);
  private readonly requests = this.counter("http_requests", "HTTP requests that have ended.", ["interface", "status"]);
  private readonly requestSeconds = this.histogram("http_request", "An HTTP request.", callBuckets, ["interface"]);
  private readonly overloads = this.counter("overload_refusals", "Refusals for overload.", ["stage"]);
  private readonly commits = this.counter("record_commits", "Batches of records.", ["outcome"]);
  private readonly committed = this.counter("records_committed", "Entries in the batches that were stored.");
  private readonly commitSeconds = this.histogram("record_commit", "A batch's synced write.", commitBuckets);
  private openRequests = 0;

  constructor({ calls, records }: Core) {
    collectDefaultMetrics({ register: this.registry });
    this.gauge("calls_in_flight", "Calls that have passed the rules and have no answer yet.", () => calls.count);
    this.gauge("http_requests_in_flight", "HTTP requests that have not ended.", () => this.openRequests);
    this.gauge("records_waiting", "Entries that wait for the next commit.", () => records.waitingCount);
    // An alert on a rate needs the series before its first event.
    for (const stage of ["request", "operation"]) this.overloads.inc({ stage }, 0);
    for (const outcome of ["success", "failed"]) this.commits.inc({ outcome }, 0);
    records.onCommit = (entries, ms, hasFailed) => {
      this.commits.inc({ outcome: hasFailed ? "failed" : "success" });
      this.committed.inc(hasFailed ? 0 : entries);
      this.commitSeconds.observe(ms / 1000);
    };
  }

  countCall(record: CallRecord): void {
    const { channel, fault, errorCode, durationMs, upstreamMs } = record;
    const outcome = outcomeOf(record);
    this.calls.inc({ channel, outcome, fault: fault ?? none, code: errorCode ?? none });
    if (durationMs !== null) this.callSeconds.observe({ outcome }, durationMs / 1000);
    if (upstreamMs !== null) this.upstreamSeconds.observe(upstreamMs / 1000);
  }

  countOperation(operation: string, channel: string, code: ErrorCode | undefined): void {
    this.operations.inc({ operation, channel, code: code ?? none });
    if (code === "OVERLOADED") this.overloads.inc({ stage: "operation" });
  }

  requestBegan(): void {
    this.openRequests++;
  }

  /** `isShed` says that it was refused for overload before any operation began. */
  requestEnded(name: string, status: number, ms: number, isShed: boolean): void {
    this.openRequests--;
    this.requests.inc({ interface: name, status });
    this.requestSeconds.observe({ interface: name }, ms / 1000);
    if (isShed) this.overloads.inc({ stage: "request" });
  }

  private counter(name: string, help: string, labelNames: string[] = []) {
    return new Counter({ name: `toolgate_${name}_total`, help, labelNames, registers: [this.registry] });
  }

  private histogram(name: string, help: string, buckets: number[], labelNames: string[] = []) {
    const fullName = `toolgate_${name}_duration_seconds`;
    return new Histogram({ name: fullName, help, buckets, labelNames, registers: [this.registry] });
  }

  private gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({ name: `toolgate_${name}`, help, registers: [], collect: () => gauge.set(read()) });
    this.registry.registerMetric(gauge);
  }
}
