import type { LogRow } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge, type Tone } from "@/components/ui/badge";
import { errorLabels } from "./error-labels";

/** Refused means that the gateway stopped the call; failed, that it was let through and went wrong. */
export const outcomes = {
  success: { label: msg("Success"), tone: "success" },
  refused: { label: msg("Refused"), tone: "warning" },
  failed: { label: msg("Failed"), tone: "danger" },
  unknown: { label: msg("Unknown"), tone: "neutral" },
} satisfies Record<string, { label: Message; tone: Tone }>;

export function OutcomeBadge({ log }: { log: Pick<LogRow, "status" | "refused"> }) {
  const t = useT();
  const { label, tone } = outcomes[log.refused ? "refused" : log.status];
  return (
    <Badge dot tone={tone}>
      {t(label)}
    </Badge>
  );
}

/** `PERMISSION_DENIED` reads "Permission denied". The log may hold a code that is no longer known. */
export function describeErrorCode(t: Translate, code: string): string {
  const label = Object.hasOwn(errorLabels, code) && errorLabels[code];
  return label ? t(label) : code.charAt(0) + code.slice(1).toLowerCase().replaceAll("_", " ");
}
