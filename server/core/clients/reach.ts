import ipaddr from "ipaddr.js";
import type { Client } from "./clients";

/** Judged by the name alone, with no lookup. */
export function placeOf({ hostname }: URL): "loopback" | "private" | "public" {
  const host = hostname.replace(/^\[|\]$|\.$/g, "");
  if (ipaddr.isValid(host)) {
    const range = ipaddr.process(host).range();
    return range === "loopback" ? range : range === "unicast" ? "public" : "private";
  }
  if (/(^|\.)localhost$/.test(host)) return "loopback";
  return /^[^.]*$|\.(local|internal|lan|home\.arpa)$/.test(host) ? "private" : "public";
}

/** Why a client that calls from its vendor's servers can't use this address. */
export function whyUnreachable({ name, isHosted }: Client, gatewayUrl: string): string | undefined {
  if (!isHosted) return undefined;
  const url = new URL(gatewayUrl);
  const flaw = {
    loopback: "works only on the gateway's own machine",
    private: "is on a private network",
    public: url.protocol === "https:" ? undefined : "is not HTTPS",
  }[placeOf(url)];
  return (
    flaw &&
    `${name} calls from its own servers, and ${url.origin} ${flaw}. Give Toolgate a public HTTPS address in \`TOOLGATE_URL\`, or use a client that runs on your computer.`
  );
}

export function plainHttpWarning(gatewayUrl: string): string | undefined {
  const url = new URL(gatewayUrl);
  if (url.protocol === "https:" || placeOf(url) === "loopback") return undefined;
  return `${gatewayUrl} is not HTTPS. Keys and tokens cross the network unencrypted, and many clients refuse to sign in there.`;
}
