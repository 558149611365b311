import { lookup, type LookupAddress } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import { buildConnector } from "undici";
import { ToolgateError } from "../errors";
import { mayProxyResolve } from "./proxy-route";
import { destinationOf, processProxySettings, proxyFor } from "./proxy-settings";

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

export const systemResolver: Resolver = (hostname) =>
  new Promise((resolve, reject) => {
    lookup(hostname, { all: true }, (error, addresses) => (error ? reject(error) : resolve(addresses)));
  });

const privateRanges = new Set(["loopback", "private", "uniqueLocal", "carrierGradeNat", "benchmarking"]);
// Cloud metadata services that live in private ranges and not in the link-local one.
const metadataAddresses = new Set(["100.100.100.200", "fd00:ec2::254", "fd20:ce::254"]);

export function classifyAddress(address: string): "public" | "private" | "forbidden" {
  const parsed = ipaddr.process(address);
  const range = parsed.range();
  // NAT64 reaches the IPv4 address in the last four bytes.
  if (range === "rfc6052") return classifyAddress(parsed.toByteArray().slice(12).join("."));
  if (metadataAddresses.has(parsed.toString())) return "forbidden";
  if (range === "unicast") return "public";
  return privateRanges.has(range) ? "private" : "forbidden";
}

let arePrivateOpen = false;

/** For a process that has an allow list in place of the marks on single origins. */
export function openPrivateAddresses(): void {
  arePrivateOpen = true;
}

export const mayReachPrivate = (allowPrivate: boolean) => allowPrivate || arePrivateOpen;

function refusalOf(
  hostname: string,
  addresses: { address: string }[],
  allowPrivate: boolean,
): ToolgateError | undefined {
  const kind = addresses
    .map(({ address }) => classifyAddress(address))
    .find((found) => found === "forbidden" || (found === "private" && !mayReachPrivate(allowPrivate)));
  if (!kind) return undefined;
  const subject = isIP(hostname) ? `${hostname} is` : `${hostname} resolves to`;
  return kind === "private"
    ? new ToolgateError(
        "ADDRESS_NOT_ALLOWED",
        `${subject} a private or local address. The operator can allow that for a service's own origin with allow_private_network.`,
        { reason: "private_network", hostname },
      )
    : new ToolgateError(
        "ADDRESS_NOT_ALLOWED",
        `${subject} a link-local or reserved address, which Toolgate never connects to. For a server on this machine, use localhost.`,
        { reason: "reserved_address", hostname },
      );
}

let isConfined = false;

/** From now on, this process connects to nothing but its own machine. */
export function confineToLoopback(): void {
  isConfined = true;
}

/** It goes by the name, since a lookup would itself leave the machine. */
function confinementRefusalOf(hostname: string): ToolgateError | undefined {
  if (!isConfined || hostname === "localhost") return undefined;
  if (isIP(hostname) && ipaddr.process(hostname).range() === "loopback") return undefined;
  return new ToolgateError(
    "ADDRESS_NOT_ALLOWED",
    `This is a demo, which calls nothing outside this machine. To reach ${hostname}, run a real instance with \`npm start\`.`,
    { reason: "demo", hostname },
  );
}

const quickLookupMs = 3000;

/** No address, for a name that does not resolve, or not soon. */
export function resolveIfQuick(resolve: Resolver, hostname: string): Promise<LookupAddress[]> {
  return Promise.race([resolve(hostname).catch(() => []), sleep(quickLookupMs, [], { ref: false })]);
}

/**
 * Throws what a connection to `url` would meet, without making one. Answers false if the name does not resolve now.
 * Only a courtesy: the connector below is the guard.
 */
export async function checkAddress(url: URL, allowPrivate: boolean): Promise<boolean> {
  const destination = destinationOf(url);
  const hostname = destination.host;
  const outside = confinementRefusalOf(hostname);
  if (outside) throw outside;
  const addresses = await resolveIfQuick(systemResolver, hostname);
  const refusal = refusalOf(hostname, addresses, allowPrivate);
  if (refusal) throw refusal;
  if (addresses.length > 0) return true;
  const proxies = processProxySettings();
  return !!proxies && !!proxyFor(proxies, destination) && mayProxyResolve(proxies, destination, allowPrivate);
}

/** What can be told before a lookup. Node makes none for a literal address. */
export function refusalOfHost(hostname: string, allowPrivate: boolean): ToolgateError | undefined {
  return (
    confinementRefusalOf(hostname) ?? refusalOf(hostname, isIP(hostname) ? [{ address: hostname }] : [], allowPrivate)
  );
}

/** Checks the addresses that the socket is really given, so a second DNS answer can't slip past. */
export function guardedLookup(resolve: Resolver, allowPrivate: boolean): LookupFunction {
  return (hostname, { all }, callback) => {
    const outside = confinementRefusalOf(hostname);
    (outside ? Promise.reject(outside) : resolve(hostname)).then(
      (addresses) => {
        const refusal = refusalOf(hostname, addresses, allowPrivate);
        const [first] = addresses;
        if (refusal || all || !first) callback(refusal ?? null, addresses);
        else callback(null, first.address, first.family);
      },
      (error: unknown) => callback(error as Error, []),
    );
  };
}

/** `options` go to each socket. */
export function guardedConnector(resolve: Resolver, allowPrivate: boolean, options?: object): buildConnector.connector {
  // autoSelectFamily makes Node ask the lookup for every address.
  const connect = buildConnector({ ...options, lookup: guardedLookup(resolve, allowPrivate), autoSelectFamily: true });
  return (target, callback) => {
    const refusal = refusalOfHost(target.hostname, allowPrivate);
    if (refusal) callback(refusal, null);
    else connect(target, callback);
  };
}
