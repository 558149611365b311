import { Badge, type Tone } from "@/components/ui/badge";
import type { Connectable, Connection } from "./connection-params";

const statuses: Record<NonNullable<Connection["status"]>, [label: string, tone: Tone]> = {
  verified: ["Verified", "success"],
  reauth_required: ["Needs reconnecting", "danger"],
  insufficient_permissions: ["Lacks permissions", "warning"],
  permission_denied: ["Test not allowed", "warning"],
  rate_limited: ["Rate limited", "warning"],
  temporarily_unavailable: ["Unavailable", "warning"],
  verification_failed: ["Test failed", "danger"],
  unsupported: ["Can't be tested", "neutral"],
  not_connected: ["Not connected", "neutral"],
};

export function ConnectionStatus({ status }: Pick<Connection, "status">) {
  const [label, tone] = status ? statuses[status] : (["Not tested", "neutral"] as const);
  return (
    <Badge dot tone={tone}>
      {label}
    </Badge>
  );
}

export const needsReconnecting = ({ status }: Connection) =>
  status === "reauth_required" || status === "insufficient_permissions";

export function accountLabel({ name, connected_as }: Pick<Connection, "name" | "connected_as">): string {
  return connected_as && connected_as !== name ? `${name} (${connected_as})` : name;
}

export const canSignIn = ({ sign_in }: Connectable) => sign_in === "ready" || sign_in === "untried";

export const hasWayToConnect = (service: Connectable) => canSignIn(service) || service.credential_forms.length > 0;

/** Whether it could ever have an account. */
export const takesAccounts = (service: Connectable) =>
  service.sign_in !== "none" || service.credential_forms.length > 0;
