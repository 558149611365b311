import ipaddr from "ipaddr.js";

/** Whether two addresses name one server, as far as their text shows. It asks no name server. */
export function isSameServer(a: URL, b: URL): boolean {
  return hostOf(a) === hostOf(b) && portOf(a) === portOf(b);
}

// `URL` has already folded letter case, international names and the spellings of an IP address.
function hostOf({ hostname }: URL): string {
  const host = hostname.replace(/^\[|\]$|\.$/g, "");
  if (!ipaddr.isValid(host)) return host.endsWith(".localhost") ? "localhost" : host;
  const address = ipaddr.process(host);
  return ["loopback", "unspecified"].includes(address.range()) ? "localhost" : address.toString();
}

/** A site usually answers alike on both standard ports. */
const portOf = ({ port }: URL) => (port === "80" || port === "443" ? "" : port);
