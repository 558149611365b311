import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { gatewayService } from "../../catalog/logged-services";

export const asOfColumns = ["startedAt", "durationMs", "effect", "service", "refused"] as const;
type Timed = Pick<CallRecord, "durationMs" | "effect" | "service" | "refused"> & { startedAt: Date | number };

const unsettled = {
  status: "unknown",
  errorCode: null,
  errorCategory: null,
  fault: null,
  billable: false,
  billingReason: "execution_non_billable_override",
  durationMs: null,
  upstreamMs: null,
  outputBytes: null,
  outputType: null,
  outputItems: null,
} satisfies Partial<CallRecord>;

export const endOf = ({ startedAt, durationMs }: Timed) => Number(startedAt) + (durationMs ?? 0);

/** The record as the log held it at that instant: while a call runs, a write is there as its intent, and a read not yet. */
export function recordAsOf<Row extends Timed>(record: Row, asOfMs: number): Row | undefined {
  if (endOf(record) <= asOfMs) return record;
  const hadIntent = record.effect === "write" && record.service !== gatewayService && !record.refused;
  return hadIntent ? { ...record, ...unsettled } : undefined;
}
