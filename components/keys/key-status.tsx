import type { KeyRow } from "@/components/api/types";
import { PausedOr } from "@/components/pauses/pause-labels";
import { Badge, type Tone } from "@/components/ui/badge";

const statuses = {
  active: { label: "Active", tone: "success" },
  expired: { label: "Expired", tone: "warning" },
  revoked: { label: "Revoked", tone: "neutral" },
} satisfies Record<KeyRow["status"], { label: string; tone: Tone }>;

export function KeyStatus({
  apiKey: { status, key_id, user_id },
}: {
  apiKey: Pick<KeyRow, "status" | "key_id" | "user_id">;
}) {
  const badge = (
    <Badge dot tone={statuses[status].tone}>
      {statuses[status].label}
    </Badge>
  );
  if (status !== "active") return badge;
  return (
    <PausedOr id={key_id}>
      <PausedOr id={user_id}>{badge}</PausedOr>
    </PausedOr>
  );
}
