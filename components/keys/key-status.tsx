import type { KeyRow } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { PausedOr } from "@/components/pauses/pause-labels";
import { Badge, type Tone } from "@/components/ui/badge";

const statuses = {
  active: { label: msg("Active"), tone: "success" },
  expired: { label: msg("Expired"), tone: "warning" },
  revoked: { label: msg("Revoked"), tone: "neutral" },
} satisfies Record<KeyRow["status"], { label: Message; tone: Tone }>;

export function KeyStatus({
  apiKey: { status, key_id, user_id },
}: {
  apiKey: Pick<KeyRow, "status" | "key_id" | "user_id">;
}) {
  const t = useT();
  const badge = (
    <Badge dot tone={statuses[status].tone}>
      {t(statuses[status].label)}
    </Badge>
  );
  if (status !== "active") return badge;
  return (
    <PausedOr id={key_id}>
      <PausedOr id={user_id}>{badge}</PausedOr>
    </PausedOr>
  );
}
