import { isIP } from "node:net";
import { domainToASCII } from "node:url";
import ipaddr from "ipaddr.js";

/** Hosts by name, wildcard, address or range, on one port, a range of them or any. */
export interface HostRule {
  text: string;
  /** `db.internal`, `*.internal`, or `*` for every host. */
  name?: string;
  range?: [ipaddr.IPv4 | ipaddr.IPv6, number];
  ports?: [number, number];
}

export interface Endpoint {
  host: string;
  /** Absent where a driver picks its default, which only a rule for any port then matches. */
  port?: number;
}

const canonical = (host: string) => domainToASCII(host.replace(/\.$/, ""));

/** Throws an `Error` that says what is wrong. */
export function parseHostRule(text: string): HostRule {
  const wrong = new Error(`"${text}" must be like db.internal:5432, *.internal, 10.0.0.0/8 or [fd00::/8]:8000-8999`);
  const isBareV6 = isIP(text.replace(/\/\d+$/, "")) === 6;
  const [, bracketed, plain, from, to = from] = /^(?:\[(.+)\]|([^:]+))(?::(\d+)(?:-(\d+))?)?$/.exec(text) ?? [];
  const host = isBareV6 ? text : (bracketed ?? plain ?? "");
  const ports = from && !isBareV6 ? ([Number(from), Number(to)] as [number, number]) : undefined;
  if (ports && (ports[0] < 1 || ports[0] > ports[1] || ports[1] > 65_535)) throw wrong;
  const [address = "", bits] = host.split("/");
  if (isIP(address)) {
    const range = bits === undefined ? `${address}/${isIP(address) === 4 ? 32 : 128}` : host;
    if (!ipaddr.isValidCIDR(range)) throw wrong;
    return { text, range: ipaddr.parseCIDR(range), ports };
  }
  if (host === "*") return { text, name: host, ports };
  const wildcard = host.startsWith("*.") ? "*." : "";
  const name = /[/?#\\@]/.test(host) ? "" : canonical(host.slice(wildcard.length));
  if (!/^[\w-]+(\.[\w-]+)*$/.test(name) || isIP(name)) throw wrong;
  return { text, name: wildcard + name, ports };
}

/** By the host's text alone: a name matches no range, whatever it resolves to. */
export function matchesHost({ name, range, ports }: HostRule, { host, port = NaN }: Endpoint): boolean {
  if (ports && !(port >= ports[0] && port <= ports[1])) return false;
  if (name === "*") return true;
  const bare = host.replace(/^\[|\]$/g, "");
  if (isIP(bare)) {
    const address = ipaddr.process(bare);
    return address.kind() === range?.[0].kind() && address.match(range);
  }
  return name?.startsWith("*.") ? canonical(bare).endsWith(name.slice(1)) : name === canonical(bare);
}
