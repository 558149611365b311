import { isLoopbackHost } from "@/server/platform/loopback-host";

const hstsSeconds = 180 * 24 * 60 * 60;

/** Next.js finds the nonce in this header of the request, and puts it on its own scripts. */
export function contentSecurityPolicy(nonce: string, isDevelopment: boolean): string {
  return [
    "default-src 'self'",
    // React's development build evaluates code.
    `script-src 'self' 'nonce-${nonce}'${isDevelopment ? " 'unsafe-eval'" : ""}`,
    // React writes style attributes, and the toasts add a style sheet that takes no nonce.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "frame-src 'none'",
    "base-uri 'none'",
    // A script sends the browser on to a provider or an app, so no form leads away.
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** There is no opener policy, because an app that signs in through a popup hears back by `window.opener`. */
export function fixedHeaders(publicUrl: string): Map<string, string> {
  const { protocol, hostname } = new URL(publicUrl);
  const headers = new Map([
    ["x-frame-options", "DENY"],
    ["x-content-type-options", "nosniff"],
    ["referrer-policy", "same-origin"],
    ["cross-origin-resource-policy", "same-origin"],
    ["permissions-policy", "camera=(), microphone=(), geolocation=()"],
  ]);
  // It would bind every other program on localhost too.
  if (protocol === "https:" && !isLoopbackHost(hostname))
    headers.set("strict-transport-security", `max-age=${hstsSeconds}`);
  return headers;
}
