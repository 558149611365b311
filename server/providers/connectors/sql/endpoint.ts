import { invalidArgument } from "@/server/platform/invalid-arguments";
import { quoted, shorten } from "@/server/platform/text";
import { parseAddress } from "../address";
import type { Site } from "../connector";

/** `prefer` encrypts if the server can. It and `no-verify` take any certificate. */
export type TlsMode = "disable" | "prefer" | "no-verify" | "verify-ca" | "verify-full";

// As PostgreSQL's and MySQL's clients spell them. Unlike theirs, `require` checks the certificate.
const tlsModes = new Map<string, TlsMode>(
  Object.entries({
    disable: ["disable", "disabled", "false", "0"],
    prefer: ["prefer", "preferred", "allow"],
    "no-verify": ["no-verify", "skip-verify"],
    "verify-ca": ["verify-ca"],
    "verify-full": ["verify-full", "verify-identity", "require", "required", "true", "1", "strict"],
  }).flatMap(([mode, spellings]) => spellings.map((spelling) => [spelling, mode as TlsMode])),
);
const tlsOption = /^(ssl[-_]?mode|ssl|tls|sslaccept)$/;

/** Where a database is, and how to log in. */
export interface Endpoint {
  scheme: string;
  host: string;
  port?: number;
  user: string;
  password: string;
  database: string;
  tls: TlsMode;
  /** By their names in lower case. */
  options: Map<string, string>;
}

/** Refuses any option but TLS's and the `known` ones: others read local files, or lead away from the host. */
export function endpointOf(site: Site, known: string[]): Endpoint {
  const { scheme, hosts, path, query, ...login } = parseAddress(site.address);
  const [first] = hosts;
  if (!first || hosts.length > 1) throw invalidArgument("url", "must name one host");
  const options = new Map([...new URLSearchParams(query)].map(([name, value]) => [name.toLowerCase(), value]));
  let tls: TlsMode = site.caCertificate ? "verify-full" : "prefer";
  for (const [name, value] of options) {
    if (tlsOption.test(name)) {
      const mode = tlsModes.get(value.trim().toLowerCase().replaceAll("_", "-"));
      if (!mode) throw invalidArgument("url", `must set ${name} to ${quoted([...new Set(tlsModes.values())], " or ")}`);
      if (mode !== "prefer") tls = mode;
    } else if (!known.includes(name)) {
      const advice = /cert|ssl-?_?ca/.test(name) ? ". Give an authority's certificate as ca_certificate" : "";
      const taken = quoted(["sslmode", ...known], ", ");
      throw invalidArgument("url", `has the option \`${shorten(name, 40)}\`, but only ${taken} are taken${advice}`);
    }
  }
  const { username, password } = site.credential?.type === "basic" ? site.credential : login;
  const host = first.host.replace(/^\[|\]$/g, "");
  const database = new URLSearchParams(`name=${path.replace(/^\/|\/$/g, "").replace(/[+&]/g, encodeURIComponent)}`);
  return {
    scheme,
    host,
    port: first.port,
    user: username,
    password,
    database: database.get("name") ?? "",
    tls,
    options,
  };
}

export function requireUser(endpoint: Endpoint): Endpoint {
  if (!endpoint.user) throw invalidArgument("url", "must name a user, as user:password@ before the host, or in `auth`");
  return endpoint;
}

export const isLoopback = (host: string) => /^(localhost|127\.[\d.]+|::1)$/.test(host);

export const verifies = (tls: TlsMode) => tls.startsWith("verify");

export function tlsWarnings({ tls, host }: Endpoint): string[] {
  if (verifies(tls) || isLoopback(host)) return [];
  return [
    "The server's identity is not checked. Add sslmode=verify-full to the address, so that nobody can pose as it.",
  ];
}
