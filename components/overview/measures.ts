import type { LogFilters } from "@/components/logs/log-params";

export type MeasureName = "count" | "success" | "failed" | "refused" | "unknown" | "p50_ms" | "p95_ms";

interface Measure {
  label: string;
  /** What picks its calls in the log. For a percentile, those are the calls that took at least as long. */
  filters: (value: number | null) => Partial<LogFilters>;
  riseIsBad?: boolean;
}

export const measures: Record<MeasureName, Measure> = {
  count: { label: "Tool calls", filters: () => ({}) },
  success: { label: "Succeeded", filters: () => ({ outcome: "success" }) },
  failed: { label: "Failed", filters: () => ({ outcome: "failed" }), riseIsBad: true },
  refused: { label: "Refused", filters: () => ({ outcome: "refused" }), riseIsBad: true },
  unknown: { label: "Unknown", filters: () => ({ outcome: "unknown" }) },
  p50_ms: { label: "Median (p50)", filters: (min_ms) => ({ min_ms }), riseIsBad: true },
  p95_ms: { label: "Slow (p95)", filters: (min_ms) => ({ min_ms }), riseIsBad: true },
};
