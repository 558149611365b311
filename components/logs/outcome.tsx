import type { LogRow } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { Badge, type Tone } from "@/components/ui/badge";
import { errorLabels } from "./error-labels";

/** Refused means that the gateway stopped the call; failed, that it was let through and went wrong. */
export const outcomes = {
  success: { label: "Success", tone: "success" },
  refused: { label: "Refused", tone: "warning" },
  failed: { label: "Failed", tone: "danger" },
  unknown: { label: "Unknown", tone: "neutral" },
} satisfies Record<string, { label: string; tone: Tone }>;

export function OutcomeBadge({ log }: { log: Pick<LogRow, "status" | "refused"> }) {
  const { label, tone } = outcomes[log.refused ? "refused" : log.status];
  return (
    <Badge dot tone={tone}>
      {label}
    </Badge>
  );
}

/** `PERMISSION_DENIED` reads "Permission denied". The log may hold a code that is no longer known. */
export function describeErrorCode(t: Translate, code: string): string {
  const label = Object.hasOwn(errorLabels, code) && errorLabels[code];
  return label ? t(label) : code.charAt(0) + code.slice(1).toLowerCase().replaceAll("_", " ");
}
