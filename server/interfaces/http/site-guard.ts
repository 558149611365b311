import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { ToolgateError } from "@/server/platform/errors";

/** Keeps other sites' pages out: by `Origin`, and by `Host` for a name that was pointed here by DNS rebinding. */
export function siteGuard(publicUrl: string): (headers: IncomingHttpHeaders) => void {
  const { origin: publicOrigin, hostname: publicHostname } = new URL(publicUrl);
  let lastGoodHost: string | undefined;

  function isOurs(host: string): boolean {
    const hostname = URL.parse(`http://${host}`)?.hostname ?? "";
    // An address is no name, so it can't be rebound.
    return (
      hostname === publicHostname || /(^|\.)localhost$/.test(hostname) || isIP(hostname.replace(/^\[|\]$/g, "")) !== 0
    );
  }

  return ({ host = "", origin }) => {
    if (host !== lastGoodHost && !isOurs(host)) {
      const message = `This server is not known as "${host}". If that is its address, set TOOLGATE_URL to it.`;
      throw new ToolgateError("PERMISSION_DENIED", message, { reason: "host" });
    }
    lastGoodHost = host;
    if (origin === undefined || origin === publicOrigin || URL.parse(origin)?.host === host.toLowerCase()) return;
    throw new ToolgateError("PERMISSION_DENIED", `Pages at ${origin} may not call this server.`, { reason: "origin" });
  };
}
