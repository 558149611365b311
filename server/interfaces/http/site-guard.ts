import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { ToolgateError } from "@/server/platform/errors";
import { cameByHttps } from "./sender";

export interface SiteGuard {
  /** Refuses a name that was pointed here by DNS rebinding. */
  checkHost(request: IncomingMessage): void;
  /** Refuses other sites' pages. */
  checkOrigin(request: IncomingMessage): void;
}

export function siteGuard(publicUrl: string): SiteGuard {
  const { origin: publicOrigin, host: publicHost, hostname: publicHostname, protocol } = new URL(publicUrl);
  let lastGoodHost: string | undefined;

  function isOurs(host: string): boolean {
    const hostname = URL.parse(`http://${host}`)?.hostname ?? "";
    // An address is no name, so it can't be rebound.
    return (
      hostname === publicHostname || /(^|\.)localhost$/.test(hostname) || isIP(hostname.replace(/^\[|\]$/g, "")) !== 0
    );
  }

  function isSameOrigin(origin: string, request: IncomingMessage): boolean {
    const page = URL.parse(origin);
    if (!page || page.host !== request.headers.host?.toLowerCase()) return false;
    // Anyone on the network can write a page that comes over plain HTTP under our name.
    const needsHttps = cameByHttps(request) || (protocol === "https:" && page.host === publicHost);
    return page.protocol === "https:" || (page.protocol === "http:" && !needsHttps);
  }

  return {
    checkHost({ headers: { host = "" } }) {
      if (host !== lastGoodHost && !isOurs(host)) {
        const message = `This server is not known as "${host}". If that is its address, set TOOLGATE_URL to it.`;
        throw new ToolgateError("PERMISSION_DENIED", message, { reason: "host" });
      }
      lastGoodHost = host;
    },
    checkOrigin(request) {
      const { origin } = request.headers;
      if (origin !== undefined && origin !== publicOrigin && !isSameOrigin(origin, request)) throw foreignPage(origin);
    },
  };
}

/** For routes that only our own pages call. A browser sends no `Origin` for a link or an image, but it sends this. */
export function requireOwnPage({ headers }: IncomingMessage): void {
  if (/^(cross|same)-site$/.test(headers["sec-fetch-site"] ?? "")) throw foreignPage("other sites");
}

const foreignPage = (place: string) =>
  new ToolgateError("PERMISSION_DENIED", `Pages at ${place} may not call this server.`, { reason: "origin" });
