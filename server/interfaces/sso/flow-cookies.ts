import { parse, serialize } from "cookie";
import { unseal } from "@/server/core/connections/sealed-access";
import type { Core } from "@/server/core/core";
import type { Checks } from "@/server/core/sso/authorization";
import { shorten } from "@/server/platform/text";
import { sessionCookieOf } from "../dashboard/session-cookie";

/** What a sign-in is for. */
export interface Intent {
  providerId: string;
  next?: string;
  invitation?: string;
  /** When linking: the digest of the session that asked. */
  linkingSession?: string;
}

/** Kept by the browser, sealed, so that any replica can finish it. */
export type Flow = Intent & Checks;

export const flowLifetimeMinutes = 10;
const binding = "sso flow";

function serializeOwn(core: Core, suffix: string, value: string, maxAge: number): string {
  const { name, secure } = sessionCookieOf(core.publicUrl);
  return serialize(name + suffix, value, { httpOnly: true, sameSite: "lax", path: "/", secure, maxAge });
}

const readOwn = (core: Core, suffix: string, header = "") =>
  parse(header)[sessionCookieOf(core.publicUrl).name + suffix];

export const sessionCookie = (core: Core, token: string) =>
  serializeOwn(core, "", token, sessionCookieOf(core.publicUrl).maxAgeSeconds);

export function flowCookie(core: Core, flow: Flow): string {
  const sealed = core.keyring.seal(
    JSON.stringify({ flow, expiresAt: Date.now() + flowLifetimeMinutes * 60_000 }),
    binding,
  );
  return serializeOwn(core, "-sso", sealed, flowLifetimeMinutes * 60);
}

export const spentFlowCookie = (core: Core) => serializeOwn(core, "-sso", "", 0);

export function readFlow(core: Core, header: string | undefined): Flow | undefined {
  const text = unseal(core.keyring, readOwn(core, "-sso", header), binding);
  const held = text ? (JSON.parse(text) as { flow: Flow; expiresAt: number }) : undefined;
  return held && held.expiresAt > Date.now() ? held.flow : undefined;
}

/** The page reads its message from this, because a link could put any words in the address. */
export function failureCookie(core: Core, flow: "sso" | "connect", message: string): string {
  const { secure } = sessionCookieOf(core.publicUrl);
  const name = `${secure ? "__Host-" : ""}toolgate-${flow}-failure`;
  const options = { httpOnly: flow === "connect", sameSite: "lax", path: "/", secure, maxAge: 60 } as const;
  return serialize(name, shorten(message.toWellFormed(), 500), options);
}
