import type { LogRow } from "@/components/api/types";
import { Badge, type Tone } from "@/components/ui/badge";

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

/** `PERMISSION_DENIED` reads "Permission denied". */
export function describeErrorCode(code: string): string {
  return code.charAt(0) + code.slice(1).toLowerCase().replaceAll("_", " ");
}
