import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Badge, type Tone } from "@/components/ui/badge";
import type { Connectable, Connection } from "./connection-params";

const statuses: Record<NonNullable<Connection["status"]>, [label: Message, tone: Tone]> = {
  verified: [msg("Verified"), "success"],
  reauth_required: [msg("Needs reconnecting"), "danger"],
  insufficient_permissions: [msg("Lacks permissions"), "warning"],
  permission_denied: [msg("Test not allowed"), "warning"],
  rate_limited: [msg("Rate limited"), "warning"],
  temporarily_unavailable: [msg("Unavailable"), "warning"],
  verification_failed: [msg("Test failed"), "danger"],
  unsupported: [msg("Can't be tested"), "neutral"],
  not_connected: [msg("Not connected"), "neutral"],
};

export function ConnectionStatus({ status }: Pick<Connection, "status">) {
  const t = useT();
  const [label, tone] = status ? statuses[status] : ([msg("Not tested"), "neutral"] as const);
  return (
    <Badge dot tone={tone}>
      {t(label)}
    </Badge>
  );
}

export const needsReconnecting = ({ status }: Connection) =>
  status === "reauth_required" || status === "insufficient_permissions";

export function connectionLabel({ name, connected_as }: Pick<Connection, "name" | "connected_as">): string {
  return connected_as && connected_as !== name ? `${name} (${connected_as})` : name;
}

export const canSignIn = ({ sign_in }: Connectable) => sign_in === "ready" || sign_in === "untried";

export const hasWayToConnect = (service: Connectable) => canSignIn(service) || service.credential_forms.length > 0;

/** Whether it could ever have a connection. */
export const takesConnections = (service: Connectable) =>
  service.sign_in !== "none" || service.credential_forms.length > 0;
