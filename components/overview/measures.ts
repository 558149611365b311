import { msg, type Message } from "@/components/i18n/message";
import type { LogFilters } from "@/components/logs/log-params";

export type MeasureName = "count" | "success" | "failed" | "refused" | "unknown" | "p50_ms" | "p95_ms";

interface Measure {
  label: Message;
  /** What picks its calls in the log. For a percentile, those are the calls that took at least as long. */
  filters: (value: number | null) => Partial<LogFilters>;
  riseIsBad?: boolean;
}

export const measures: Record<MeasureName, Measure> = {
  count: { label: msg("Tool calls"), filters: () => ({}) },
  success: { label: msg("Succeeded"), filters: () => ({ outcome: "success" }) },
  failed: { label: msg("Failed"), filters: () => ({ outcome: "failed" }), riseIsBad: true },
  refused: { label: msg("Refused"), filters: () => ({ outcome: "refused" }), riseIsBad: true },
  unknown: { label: msg("Unknown"), filters: () => ({ outcome: "unknown" }) },
  p50_ms: { label: msg("Median (p50)"), filters: (min_ms) => ({ min_ms }), riseIsBad: true },
  p95_ms: { label: msg("Slow (p95)"), filters: (min_ms) => ({ min_ms }), riseIsBad: true },
};
