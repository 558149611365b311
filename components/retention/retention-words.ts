import type { Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";

export type Retention = Pick<Outputs["get_retention"], "record_days" | "payload_days" | "stores_payloads">;

/** A payload never outlives its record. */
export function payloadDaysOf({ record_days, payload_days }: Retention): number | null {
  return record_days === null ? payload_days : Math.min(record_days, payload_days ?? record_days);
}

/** Turning payloads off deletes none by itself. */
export const keepsEarlierPayloads = (retention: Retention) =>
  !retention.stores_payloads && payloadDaysOf(retention) !== 1;

export const describeRecords = (t: Translate, { record_days: days }: Retention) =>
  days === null
    ? t("Records of calls are kept for good.")
    : t("Records of calls are kept for {days, plural, one {# day} other {# days}}.", { days });

export function describePayloads(t: Translate, retention: Retention): string {
  const days = payloadDaysOf(retention);
  if (retention.stores_payloads) {
    return days === null
      ? t("Their arguments and results are kept for good.")
      : t("Their arguments and results are kept for {days, plural, one {# day} other {# days}}.", { days });
  }
  return days === null
    ? t("Their arguments and results are not stored; those of earlier calls are kept for good.")
    : t(
        "Their arguments and results are not stored; those of earlier calls are kept for {days, plural, one {# day} other {# days}}.",
        { days },
      );
}
