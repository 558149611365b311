import { sessionLifetimeSeconds } from "@/server/core/identity/sessions";
import type { GatewayHandle } from "./gateway-handle";

export function sessionCookieOf(publicUrl: string): GatewayHandle["sessionCookie"] {
  const { protocol, port } = new URL(publicUrl);
  const secure = protocol === "https:";
  // Browsers share cookies between a host's ports, so two instances on one machine need two names.
  const name = `${secure ? "__Host-" : ""}toolgate-session${port && `-${port}`}`;
  return { name, secure, maxAgeSeconds: sessionLifetimeSeconds };
}
