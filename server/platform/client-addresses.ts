import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { StartupError } from "./errors";
import { listIn } from "./reference-settings";

// Who sent a request, when reverse proxies stand between.

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type AddressRange = [Address, number];

/** Strictly, since `010.1` is an address to some readers. IPv4 written as IPv6 is IPv4. */
function parseAddress(text: string): Address | undefined {
  const [bare = ""] = text.split("%", 1);
  return isIP(bare) && ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined;
}

const namedRanges = new Map([
  ["loopback", ["127.0.0.0/8", "::1"]],
  ["private", ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"]],
]);

export function readTrustedProxies(setting: string | undefined): AddressRange[] {
  const entries = listIn(setting).flatMap((entry) => namedRanges.get(entry.toLowerCase()) ?? entry);
  return entries.map((entry) => {
    const [, text = "", bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(entry) ?? [];
    const address = parseAddress(text);
    const width = address?.kind() === "ipv4" ? 32 : 128;
    const prefix = Number(bits ?? width);
    const fault = (problem: string) => new StartupError(`TOOLGATE_TRUSTED_PROXIES has "${entry}", ${problem}.`);
    if (!address || prefix > width) throw fault("which is no address, range such as 10.0.0.0/8, loopback or private");
    if (prefix === 0) throw fault("which would let every client choose its own address. Name only your proxies");
    return [address, prefix];
  });
}

/** Some load balancers add the client's port. */
const withoutPort = (hop: string) => /^\[([^\]]*)\](?::\d+)?$|^([\d.]+):\d+$/.exec(hop)?.slice(1).join("") ?? hop;

/**
 * The client behind `peer`, if that is a trusted proxy. Each proxy appends its own peer, so the list is read from its
 * end up to the first stranger: whatever stands before that, the stranger wrote.
 */
export function findForwardedClient(
  proxies: AddressRange[],
  peer: string,
  forwardedFor = "",
  forwardedProto = "",
): { address: string; isHttps: boolean } | undefined {
  const isTrusted = (address: Address) =>
    proxies.some(([range, prefix]) => range.kind() === address.kind() && address.match(range, prefix));
  let client = parseAddress(peer);
  if (!client || !isTrusted(client)) return undefined;
  let hops = 0;
  for (const hop of forwardedFor.split(",").reverse()) {
    const address = parseAddress(withoutPort(hop.trim()));
    if (!address) break;
    client = address;
    hops++;
    if (!isTrusted(address)) break;
  }
  // Most proxies replace the scheme, and some append to it.
  const [scheme = ""] = forwardedProto.split(",").slice(-Math.max(1, hops));
  return { address: client.toString(), isHttps: scheme.trim().toLowerCase() === "https" };
}

/** What a throttle counts by. One IPv6 customer commonly holds a whole /56. */
export function networkOf(text = ""): string {
  const address = parseAddress(text);
  if (address?.kind() !== "ipv6") return address?.toString() ?? text;
  return `${ipaddr.IPv6.networkAddressFromCIDR(`${address.toString()}/56`).toString()}/56`;
}
