import type { KeyRow } from "@/components/api/types";
import { Badge, type Tone } from "@/components/ui/badge";

const statuses = {
  active: { label: "Active", tone: "success" },
  expired: { label: "Expired", tone: "warning" },
  revoked: { label: "Revoked", tone: "neutral" },
} satisfies Record<KeyRow["status"], { label: string; tone: Tone }>;

export function KeyStatus({ status }: { status: KeyRow["status"] }) {
  return (
    <Badge dot tone={statuses[status].tone}>
      {statuses[status].label}
    </Badge>
  );
}
