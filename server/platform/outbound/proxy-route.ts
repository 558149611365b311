import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";
import { ToolgateError } from "../errors";
import { matchesHost } from "./host-rules";
import { proxyFor, type Destination, type ProxySettings } from "./proxy-settings";

// A proxy looks a name up for itself, out of the address guard's sight. These rules say when it may.

const metadataName =
  /^(metadata|instance-data)(\.(google\.internal|goog|ec2\.internal|[\w-]+\.compute\.internal))?\.?$/;
const privateName = /^[^.]+\.?$|\.(internal|intranet|local|localdomain|localhost|lan|corp|home|private|svc|arpa)\.?$/;

/** For a name that this machine can't look up, and so counts as private. */
export function mayProxyResolve(settings: ProxySettings, destination: Destination, allowPrivate: boolean): boolean {
  const { host, isSecure } = destination;
  if (metadataName.test(host)) return false;
  // Anyone can point a name of theirs inwards, but can't give what is there a certificate for it.
  const fitsAnyHost = isSecure && !privateName.test(host);
  const isListed = settings.resolvedByProxy.some(
    (rule) => matchesHost(rule, destination) && (rule.name !== "*" || fitsAnyHost),
  );
  return allowPrivate || isListed;
}

/** What to ask the proxy for, or nothing to connect directly. The `addresses` have passed the guard. */
export function hostToAskFor(
  settings: ProxySettings,
  destination: Destination,
  addresses: string[],
  allowPrivate: boolean,
): string | undefined {
  const { host, isSecure } = destination;
  if (addresses.length === 0) {
    if (mayProxyResolve(settings, destination, allowPrivate)) return host;
    throw new ToolgateError(
      "ADDRESS_NOT_ALLOWED",
      `${host} does not resolve on Toolgate's machine, so where the proxy would take it can't be checked. Check the name. If only the proxy knows it, the operator can list it in TOOLGATE_PROXY_RESOLVES.`,
      { reason: "unresolved_behind_proxy", hostname: host, sent: false },
    );
  }
  const isDirect = (address: string) =>
    !proxyFor(settings, { ...destination, host: ipaddr.process(address).toString() });
  if (addresses.some(isDirect)) return undefined;
  // Proxies filter by name, and a certificate proves that the name was reached. Plain HTTP has no such proof.
  return isSecure ? host : (addresses.find(isIPv4) ?? addresses[0]);
}
