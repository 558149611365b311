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

// Options that say how to connect, and that an admin should see. One that ran into the next has a stranger value.
const plainOption =
  /^(ssl-?_?mode|ssl|tls|secure|database|authSource|authMechanism|replicaSet|readPreference|mechanism|region|namespace|orgId)=[\w.$%-]*$/i;

// No message here repeats the address, which holds a password.
const fault = (problem: string) => invalidArgument("url", problem);

/** Without what comes along from a shell, a settings file or a provider's console. */
export function unwrapAddress(pasted: string): string {
  const bare = pasted.trim().replace(/^(export\s+)?[A-Z][A-Z\d_]*\s*=\s*|^(psql|mongosh|redis-cli\s+-u)\s+/, "");
  return /^(["'`]).*\1$/s.test(bare) ? bare.slice(1, -1).trim() : bare;
}

/** In lower case, and without the driver that SQLAlchemy names, as in `postgresql+psycopg`. */
function schemeOf(text: string): string | undefined {
  const scheme = /^([a-z][a-z\d+.-]{0,40}):\/\//i.exec(text)?.[1]?.toLowerCase();
  return scheme?.replace(/^(postgres(?:ql)?|mysql|mariadb)\+\w+$/, "$1");
}

export function requireNoJdbc(text: string): void {
  if (/^jdbc:/i.test(text))
    throw fault("is a JDBC address. Leave out `jdbc:` and its options, as in postgresql://user:password@host/database");
}

export const kindOfAddress = (pasted: string) => kindOfScheme(schemeOf(unwrapAddress(pasted)) ?? "");

function readHost(text: string): Address["hosts"][number] | undefined {
  const [, name, digits] = /^(\[[\da-f:.]+\]|[^\s:@/\\%#;=&[\]]+)(?::(\d{1,5}))?$/i.exec(text.trim()) ?? [];
  const host = name && URL.parse(`http://${name}`)?.hostname;
  const port = digits === undefined ? undefined : Number(digits);
  return host && port !== 0 && (port ?? 0) <= 65_535 ? { host, port } : undefined;
}

/** What follows the user name and password. */
function readPlace(text: string): Pick<Address, "hosts" | "path" | "query"> | undefined {
  const [, list = "", path = "", query = ""] = /^([^/?]*)([^?]*)(?:\?(.*))?$/s.exec(text) ?? [];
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

// Their values often hold an `@`, and no password holds their names.
const optionWithAt = /[?&](user(name)?|password|app(lication_)?name)=[^&]*/gi;

/** People leave `@`, `/`, `?` and `#` in a password unescaped, so it ends at the last `@`. */
function endOfLogin(rest: string): number {
  const last = rest.replace(optionWithAt, (option) => "_".repeat(option.length)).lastIndexOf("@");
  const byTheBook = rest.slice(0, rest.search(/[/?#]|$/)).lastIndexOf("@");
  if (last === byTheBook) return last;
  // A wrong guess would show a part of the password as the host, or send the password to a part of the path.
  const other = readPlace(rest.slice(byTheBook + 1));
  const mayBeInOption = other && !other.path.includes("@") && !/(^|&)[^=]*@/.test(other.query);
  if (mayBeInOption || /^(?!\$\{)[^:]*[/?#]/.test(rest.slice(0, Math.max(last, 0))) || other?.path.includes("/@"))
    throw fault(
      "can be read in two ways. Write @ as %40, / as %2F and ? as %3F in its password, and any later @ as %40",
    );
  return last;
}

const isRedis = (scheme: string) => kindOfScheme(scheme) === "redis";

export function parseAddress(text: string): Address {
  const scheme = schemeOf(text);
  if (!scheme) throw fault("must start with a scheme and ://");
  const rest = text.slice(text.indexOf("://") + 3);
  const at = endOfLogin(rest);
  const place = readPlace(rest.slice(at + 1));
  if (!place) throw fault("must name a host, with a port from 1 to 65535 if it has one, after any user:password@");
  const [, first = "", colon, second = ""] =
    /^(\$\{[^}]*\}|[^:]*)(:?)(.*)$/s.exec(rest.slice(0, Math.max(at, 0))) ?? [];
  // As redis-cli reads it, a login of one part is the password.
  const [username, password] = isRedis(scheme) && !colon ? [second, first] : [first, second];
  return { scheme, username: decode(username), password: decode(password), ...place };
}

/** A user name or password that is a secret reference, in the braces that mark one inside an address. */
function referenceIn(text: string): string | undefined {
  const bare = /^\$\{(.*)\}$/s.exec(text)?.[1] ?? text;
  return isReference(bare) ? `\${${bare}}` : undefined;
}

const escapeLogin = (text: string) => referenceIn(text) ?? encodeURIComponent(text.toWellFormed());

const writeHosts = (hosts: Address["hosts"]) => hosts.map(({ host, port }) => (port ? `${host}:${port}` : host)).join();

function joinAddress({ scheme, username, password, hosts, path, query }: Address): string {
  const login = password || (username && isRedis(scheme)) ? `${username}:${password}` : username;
  return `${scheme}://${login && `${login}@`}${writeHosts(hosts)}${path}${query && `?${query}`}`;
}

/** With its user name and password escaped, so that every driver reads them alike. */
export const writeAddress = (address: Address) =>
  joinAddress({ ...address, username: escapeLogin(address.username), password: escapeLogin(address.password) });

/** The databases' own clients also take the login as options. */
function withLoginOfOptions(address: Address): Address {
  const moved = { ...address };
  const others = address.query.split("&").filter((pair) => {
    const [, name, value = ""] = /^(user(?:name)?|password)=(.*)$/i.exec(pair) ?? [];
    if (!name) return true;
    const part = /^user/i.test(name) ? "username" : "password";
    if (moved[part]) throw fault(`gives its ${part} twice`);
    moved[part] = decode(value);
    return false;
  });
  // Else the rest of a password that holds `&` would be shown as an option's name.
  if (moved.password !== address.password && !others.every((pair) => plainOption.test(pair)))
    throw fault("has a password among its options. Give it as user:password@ before the host");
  return { ...moved, query: others.join("&") };
}

/** An address as it was pasted, in the one spelling that is kept. */
export function tidyAddress(kind: ConnectorKind, pasted: string): string {
  const { title, schemes, example, isDatabase } = connectorKinds[kind];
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
  const parsed = parseAddress(text);
  const address = isDatabase ? withLoginOfOptions(parsed) : parsed;
  // The path is shown, so it must not take in a command's further words, or options in another syntax.
  if (/[\s=;#]/.test(address.path))
    throw fault("has a space, =, ; or # after its host. Options start with ?, and a space in a name is written %20");
  if ([address.username, address.password].includes("…") || /(^|[=&])…(&|$)/.test(address.query))
    throw fault("holds …, which stands for a hidden value. Give that value");
  return writeAddress(address);
}

/** As admins and the history see it. A name with no password beside it may be a token. */
export function displayAddress(address: Address): string {
  const { scheme, username, password, query } = address;
  const mayBeToken = looksRandom(username) || (!password && scheme.startsWith("http"));
  const hideOption = (pair: string) => (plainOption.test(pair) ? pair : `${/^[\w.-]+=/.exec(pair)?.[0] ?? ""}…`);
  return joinAddress({
    ...address,
    username: mayBeToken ? username && "…" : escapeLogin(username),
    password: password && (referenceIn(password) ?? "…"),
    query: query && query.split("&").map(hideOption).join("&"),
  });
}

export function secretsOfAddress({ username, password, query }: Address): string[] {
  const inOptions = [...new URLSearchParams(query)].flatMap(([name, value]) =>
    plainOption.test(`${name}=${value}`) ? [] : secretsIn(name, value),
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
