import { z } from "zod";
import type { Fault } from "@/server/platform/errors";
import { categoryOfCode, errorCategories } from "../analytics/error-categories";
import { windowDays, type Failure, type Ledger } from "./ledger";
import type { OwnError } from "./own-calls";

const maxCommonErrors = 5;

const errorClass = z.enum(["auth", "validation", "upstream_4xx", "upstream_5xx", "timeout", "other"]);
type ErrorClass = z.output<typeof errorClass>;

const classesOfCodes: Partial<Record<string, ErrorClass>> = {
  AUTH_REQUIRED: "auth",
  AUTH_EXPIRED: "auth",
  INVALID_ARGUMENTS: "validation",
  POLICY_VIOLATION: "validation",
  UPSTREAM_RATE_LIMITED: "upstream_4xx",
  UPSTREAM_PLAN_LIMIT: "upstream_4xx",
  UPSTREAM_TIMEOUT: "timeout",
};

function classOf({ code, fault }: Failure): ErrorClass {
  if (code === "UPSTREAM_ERROR") return fault === "upstream" ? "upstream_5xx" : "upstream_4xx";
  return classesOfCodes[code] ?? "other";
}

const summaryShape = z.object({
  calls_30d: z.int().describe("Successes and the upstream's own failures."),
  success_rate_30d: z.number().nullable().describe("Null under 10 calls."),
  p50_seconds: z.number().nullable(),
  last_error_class: errorClass.nullable(),
  flagged: z.boolean().describe("Under 80% of 20 calls or more."),
});

const restShape = z.object({
  window_days: z.int(),
  calls_7d: z.int(),
  p95_seconds: z.number().nullable(),
  last_success_at: z.string().nullable(),
  last_failure_at: z.string().nullable().describe("The upstream's last failure."),
  last_error_type: z.string().nullable().describe("That failure's code."),
  error_classes: z.partialRecord(errorClass, z.int()).describe("All failures, whoever's fault."),
  faults: z.object({ caller: z.int(), upstream: z.int(), gateway: z.int() }),
  auth_failures_30d: z.int(),
  caller_failures_30d: z.int(),
  upstream_failures_30d: z.int(),
  gateway_failures_30d: z.int(),
  distinct_callers_30d: z.int(),
  refreshed_at: z.string().nullable().describe("When the log was read. This replica's later calls count too."),
});

export const fullReliability = summaryShape.extend(restShape.shape);
export const rowReliability = summaryShape.extend(restShape.partial().shape);

const roundRate = (rate: number) => Math.round(rate * 1000) / 1000;
const timeOf = (ms: number | undefined) => (ms ? new Date(ms).toISOString() : null);

const summaries = new WeakMap<Ledger, z.output<typeof summaryShape>>();

export function summarize(ledger: Ledger): z.output<typeof summaryShape> {
  const known = summaries.get(ledger);
  if (known?.calls_30d === ledger.ratedCalls) return known;
  const { rate, lastFailure } = ledger;
  const summary = {
    calls_30d: ledger.ratedCalls,
    success_rate_30d: rate === null ? null : roundRate(rate),
    p50_seconds: ledger.secondsAt(0.5),
    last_error_class: lastFailure ? classOf(lastFailure) : null,
    flagged: ledger.isFlagged,
  };
  summaries.set(ledger, summary);
  return summary;
}

export function describeInFull(ledger: Ledger, readAtMs: number | undefined): z.output<typeof fullReliability> {
  const faults: Record<Fault, number> = { caller: 0, upstream: 0, gateway: 0 };
  const classes: Partial<Record<ErrorClass, number>> = {};
  for (const failure of ledger.failures) {
    faults[failure.fault] += failure.count;
    classes[classOf(failure)] = (classes[classOf(failure)] ?? 0) + failure.count;
  }
  return {
    ...summarize(ledger),
    window_days: windowDays,
    calls_7d: ledger.ratedCallsInWeek,
    p95_seconds: ledger.secondsAt(0.95),
    last_success_at: timeOf(ledger.lastSuccessMs),
    last_failure_at: timeOf(ledger.lastFailure?.atMs),
    last_error_type: ledger.lastFailure?.code ?? null,
    error_classes: classes,
    faults,
    auth_failures_30d: classes.auth ?? 0,
    caller_failures_30d: faults.caller,
    upstream_failures_30d: faults.upstream,
    gateway_failures_30d: faults.gateway,
    distinct_callers_30d: ledger.callerCount,
    refreshed_at: timeOf(readAtMs),
  };
}

export const usageShape = z
  .object({
    calls: z.int(),
    success_rate: z.number().nullable(),
    p50_seconds: z.number().nullable(),
    common_errors: z.array(
      z.object({
        code: z.string(),
        fault: z.enum(["caller", "upstream", "gateway"]),
        count: z.int(),
        message: z.string().describe("The last that you got with this code, or else a general one."),
      }),
    ),
  })
  .describe("The whole organization's calls in 30 days, whoever's fault their failures were.");

/** An error's words may quote its arguments, so only the caller's own are shown. */
export function describeUsage(ledger: Ledger, ownErrors: OwnError[]): z.output<typeof usageShape> {
  const { successes, failures } = ledger;
  const calls = failures.reduce((sum, { count }) => sum + count, successes);
  const common = failures.toSorted((a, b) => b.count - a.count || (a.code + a.fault < b.code + b.fault ? -1 : 1));
  return {
    calls,
    success_rate: calls > 0 ? roundRate(successes / calls) : null,
    p50_seconds: summarize(ledger).p50_seconds,
    common_errors: common.slice(0, maxCommonErrors).map(({ code, fault, count }) => {
      const own = ownErrors.find((error) => error.code === code && error.fault === fault);
      return { code, fault, count, message: own?.message ?? generalMessageOf({ code, fault }) };
    }),
  };
}

function generalMessageOf({ code, fault }: Failure): string {
  if (code === "UPSTREAM_TIMEOUT" && fault === "caller") return "No answer came within a short timeout_seconds.";
  if (code !== "UPSTREAM_ERROR") return errorCategories[categoryOfCode(code)].message;
  return fault === "upstream" ? "The service failed." : "The service refused the request.";
}
