import type { Outputs } from "@/components/api/types";
import { formatCount } from "@/components/ui/format";

export type Retention = Pick<Outputs["get_retention"], "record_days" | "payload_days" | "stores_payloads">;

const forHowLong = (days: number | null) => (days === null ? "for good" : `for ${formatCount(days, "day")}`);

/** A payload never outlives its record. */
export function payloadDaysOf({ record_days, payload_days }: Retention): number | null {
  return record_days === null ? payload_days : Math.min(record_days, payload_days ?? record_days);
}

/** Turning payloads off deletes none by itself. */
export const keepsEarlierPayloads = (retention: Retention) =>
  !retention.stores_payloads && payloadDaysOf(retention) !== 1;

export const describeRecords = ({ record_days }: Retention) => `Records of calls are kept ${forHowLong(record_days)}.`;

export function describePayloads(retention: Retention): string {
  const kept = `kept ${forHowLong(payloadDaysOf(retention))}`;
  return retention.stores_payloads
    ? `Their arguments and results are ${kept}.`
    : `Their arguments and results are not stored; those of earlier calls are ${kept}.`;
}
