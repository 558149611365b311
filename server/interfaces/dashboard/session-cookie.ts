import { parse as parseCookies } from "cookie";
import type { Core } from "@/server/core/core";
import { callerOfSession, sessionLifetimeSeconds } from "@/server/core/identity/sessions";
import { ToolgateError } from "@/server/platform/errors";
import type { GatewayHandle } from "./gateway-handle";

export function sessionCookieOf(publicUrl: string): GatewayHandle["sessionCookie"] {
  const { protocol, port } = new URL(publicUrl);
  const secure = protocol === "https:";
  // Browsers share cookies between a host's ports, so two instances on one machine need two names.
  const name = `${secure ? "__Host-" : ""}toolgate-session${port && `-${port}`}`;
  return { name, secure, maxAgeSeconds: sessionLifetimeSeconds };
}

export const sessionTokenIn = (core: Core, cookieHeader = "") =>
  parseCookies(cookieHeader)[sessionCookieOf(core.publicUrl).name];

export async function findSession(core: Core, cookieHeader: string | undefined) {
  const sessionToken = sessionTokenIn(core, cookieHeader);
  return { sessionToken, caller: sessionToken ? await callerOfSession(core, sessionToken) : undefined };
}

export const signedOut = () => new ToolgateError("UNAUTHENTICATED", "You are signed out. Sign in again.");
