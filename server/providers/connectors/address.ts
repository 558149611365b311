import { invalidArgument } from "@/server/platform/invalid-arguments";
import { quoted } from "@/server/platform/text";
import { isReference } from "../references/reference";
import { looksRandom, secretsIn } from "../secret-values";
import { connectorKinds, kindOfScheme, type ConnectorKind } from "./kinds";

/** A system's address. It may name several hosts, so `URL` can't hold it. */
export interface Address {
  scheme: string;
  /** Decoded, and empty if there is none. */
  username: string;
  password: string;
  /** An IPv6 address keeps its brackets. */
  hosts: { host: string; port?: number }[];
  /** As written: empty, or with its first `/`. */
  path: string;
  /** As written, without its `?`. */
  query: string;
}

// No message here repeats the address, which holds a password.
const fault = (problem: string) => invalidArgument("url", problem);

/** Without what comes along from a shell, a settings file or a provider's console. */
export function unwrapAddress(pasted: string): string {
  const bare = pasted.trim().replace(/^(export\s+)?[A-Z][A-Z\d_]*\s*=\s*|^(psql|mongosh|redis-cli\s+-u)\s+/, "");
  return /^(["'`]).*\1$/s.test(bare) ? bare.slice(1, -1).trim() : bare;
}

/** In lower case, and without the driver that SQLAlchemy names, as in `postgresql+psycopg`. */
export function schemeOf(text: string): string | undefined {
  const scheme = /^([a-z][a-z\d+.-]{0,40}):\/\//i.exec(text)?.[1]?.toLowerCase();
  return scheme?.replace(/^(postgres(?:ql)?|mysql|mariadb)\+\w+$/, "$1");
}

export function requireNoJdbc(text: string): void {
  if (/^jdbc:/i.test(text))
    throw fault("is a JDBC address. Leave out `jdbc:` and its options, as in postgresql://user:password@host/database");
}

export const kindOfAddress = (pasted: string) => kindOfScheme(schemeOf(unwrapAddress(pasted)) ?? "");

function readHost(text: string): Address["hosts"][number] | undefined {
  const [, name, digits] = /^(\[[\da-f:.]+\]|[^\s:@/\\%[\]]+)(?::(\d{1,5}))?$/i.exec(text.trim()) ?? [];
  const host = name && URL.parse(`http://${name}`)?.hostname;
  const port = digits === undefined ? undefined : Number(digits);
  return host && port !== 0 && (port ?? 0) <= 65_535 ? { host, port } : undefined;
}

/** What follows the user name and password. */
function readPlace(text: string): Pick<Address, "hosts" | "path" | "query"> | undefined {
  const [, list = "", path = "", query = ""] = /^([^/?#]*)([^?#]*)(?:\?(.*))?$/s.exec(text) ?? [];
  const hosts = list.split(",").map(readHost);
  return hosts.every((host) => host !== undefined) ? { hosts, path, query } : undefined;
}

/** A `%` that starts no valid escape shows that the whole text was not escaped. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** People leave `@`, `/`, `?` and `#` in a password unescaped, so it ends at the last `@` that is in no option's value. */
function endOfLogin(rest: string): number {
  const byTheBook = rest.slice(0, rest.search(/[/?#]|$/)).lastIndexOf("@");
  const place = readPlace(rest.slice(byTheBook + 1));
  const isPlain = place && !place.path.includes("@") && !/(^|&)[^=]*@/.test(place.query);
  return isPlain ? byTheBook : rest.lastIndexOf("@");
}

export function parseAddress(text: string): Address {
  const scheme = schemeOf(text);
  if (!scheme) throw fault("must start with a scheme and ://");
  const rest = text.slice(text.indexOf("://") + 3);
  const at = endOfLogin(rest);
  const place = readPlace(rest.slice(at + 1));
  if (!place) throw fault("must name a host, with a port from 1 to 65535 if it has one, after any user:password@");
  const [, username = "", password = ""] = /^(\$\{[^}]*\}|[^:]*):?(.*)$/s.exec(rest.slice(0, Math.max(at, 0))) ?? [];
  return { scheme, username: decode(username), password: decode(password), ...place };
}

/** A user name or password that is a secret reference, in the braces that mark one inside an address. */
function referenceIn(text: string): string | undefined {
  const bare = /^\$\{(.*)\}$/s.exec(text)?.[1] ?? text;
  return isReference(bare) ? `\${${bare}}` : undefined;
}

const escapeLogin = (text: string) => referenceIn(text) ?? encodeURIComponent(text.toWellFormed());

const writeHosts = (hosts: Address["hosts"]) => hosts.map(({ host, port }) => (port ? `${host}:${port}` : host)).join();

/** With its user name and password escaped, so that every driver reads them alike. */
export function writeAddress({ scheme, username, password, hosts, path, query }: Address): string {
  const login = escapeLogin(username) + (password && `:${escapeLogin(password)}`);
  return `${scheme}://${login && `${login}@`}${writeHosts(hosts)}${path}${query && `?${query}`}`;
}

/** An address as it was pasted, in the one spelling that is kept. */
export function tidyAddress(kind: ConnectorKind, pasted: string): string {
  const { title, schemes, example } = connectorKinds[kind];
  const text = unwrapAddress(pasted);
  requireNoJdbc(text);
  const scheme = schemeOf(text);
  if (!scheme || !schemes.includes(scheme)) {
    const other = kindOfScheme(scheme ?? "");
    const starts = quoted(
      schemes.map((one) => `${one}://`),
      " or ",
    );
    const advice = other ? `. This one is for the kind "${other}"` : `, as in ${example}`;
    throw fault(`must start with ${starts} for ${title}${advice}`);
  }
  if (/[\r\n\0]/.test(text)) throw fault("must be on one line");
  const address = parseAddress(text);
  if ([address.username, address.password].includes("…") || /(^|[=&])…(&|$)/.test(address.query))
    throw fault("holds …, which stands for a hidden value. Give that value");
  return writeAddress(address);
}

// Options that say how to connect, and that an admin should see.
const plainOption =
  /^(ssl-?_?mode|ssl|tls|authSource|authMechanism|replicaSet|readPreference|mechanism|region|namespace|orgId)$/i;

/** As admins and the history see it. A name with no password beside it may be a token. */
export function displayAddress({ scheme, username, password, hosts, path, query }: Address): string {
  const name =
    looksRandom(username) || (!password && scheme.startsWith("http")) ? username && "…" : escapeLogin(username);
  const login = name + (password && `:${referenceIn(password) ?? "…"}`);
  const options = query.split("&").map((pair) => {
    const [option = ""] = pair.split("=", 1);
    return plainOption.test(option) ? pair : option === pair ? "…" : `${option}=…`;
  });
  return `${scheme}://${login && `${login}@`}${writeHosts(hosts)}${path}${query && `?${options.join("&")}`}`;
}

export function secretsOfAddress({ username, password, query }: Address): string[] {
  const inOptions = [...new URLSearchParams(query)].flatMap(([name, value]) =>
    plainOption.test(name) ? [] : secretsIn(name, value),
  );
  const inLogin =
    password && !referenceIn(password) ? [password, Buffer.from(`${username}:${password}`).toString("base64")] : [];
  return [...inLogin, ...(!password && looksRandom(username) ? [username] : []), ...inOptions];
}

/** Each host with its port, in one order. */
export function serversOf(kind: ConnectorKind, { scheme, hosts }: Address): string[] {
  const usual = connectorKinds[kind].port ?? { http: 80, https: 443 }[scheme];
  return hosts.map(({ host, port = usual }) => writeHosts([{ host, port }])).sort();
}
