import { unescape } from "node:querystring";
import { messageOf, StartupError } from "../errors";
import { isLoopbackHost } from "../loopback-host";
import { listIn, type Variables } from "../reference-settings";
import { matchesHost, parseHostRule, type HostRule } from "./host-rules";

export interface Proxy {
  /** The variable that names it. */
  variable: string;
  /** With no credentials, so it may be shown. */
  url: URL;
  authorization?: string;
}

export interface ProxySettings {
  https?: Proxy;
  http?: Proxy;
  /** Hosts that are reached without it. */
  direct: HostRule[];
  /** Entries of NO_PROXY in some other program's form. */
  unreadable: string[];
  /** Names that the operator trusts it to look up. */
  resolvedByProxy: HostRule[];
}

/** Lower case wins, as it does for curl. */
function eitherCase(variables: Variables, name: string): [variable: string, value: string] {
  const variable = variables[name.toLowerCase()]?.trim() ? name.toLowerCase() : name;
  return [variable, variables[variable]?.trim() ?? ""];
}

function readProxy(variables: Variables, name: string): Proxy | undefined {
  const [variable, text] = eitherCase(variables, name);
  if (!text) return undefined;
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== "/") {
    throw new StartupError(
      `${variable} must be an http or https proxy, such as http://user:password@proxy.example.com:3128, with any / ? or # in the password percent-encoded.`,
    );
  }
  const credentials = Buffer.from(unescape(`${url.username}:${url.password}`)).toString("base64");
  return { variable, url: new URL(url.origin), authorization: url.username ? `Basic ${credentials}` : undefined };
}

/** A name there stands for those under it too. Empty for an entry that can't be read. */
function rulesOfNoProxy(entry: string): HostRule[] {
  const bare = entry.replace(/^\*?\./, "");
  try {
    const rule = parseHostRule(bare);
    return rule.range || rule.name === "*" ? [rule] : [rule, parseHostRule(`*.${bare}`)];
  } catch {
    return [];
  }
}

/** Undefined where no proxy is set. */
export function readProxySettings(variables: Variables): ProxySettings | undefined {
  const [https, http] = [readProxy(variables, "HTTPS_PROXY"), readProxy(variables, "HTTP_PROXY")];
  if (!https && !http) return undefined;
  const entries = listIn(eitherCase(variables, "NO_PROXY")[1]);
  const unreadable = entries.filter((entry) => rulesOfNoProxy(entry).length === 0);
  try {
    const resolvedByProxy = listIn(variables.TOOLGATE_PROXY_RESOLVES).map(parseHostRule);
    return { https, http, direct: entries.flatMap(rulesOfNoProxy), unreadable, resolvedByProxy };
  } catch (error) {
    throw new StartupError(`TOOLGATE_PROXY_RESOLVES: ${messageOf(error)}.`);
  }
}

let ofProcess: { settings?: ProxySettings } | undefined;

/** From the environment, which worker threads share. */
export const processProxySettings = () => (ofProcess ??= { settings: readProxySettings(process.env) }).settings;

export interface Destination {
  /** An IPv6 address has no brackets. */
  host: string;
  port: number;
  isSecure: boolean;
}

export function destinationOf(url: { protocol: string; hostname: string; port: string }): Destination {
  const isSecure = url.protocol === "https:" || url.protocol === "wss:";
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port) || (isSecure ? 443 : 80), isSecure };
}

/** By the host's text alone. */
export function proxyFor(settings: ProxySettings | undefined, destination: Destination): Proxy | undefined {
  const { host, isSecure } = destination;
  if (isLoopbackHost(host) || host === "::1" || settings?.direct.some((rule) => matchesHost(rule, destination)))
    return undefined;
  return isSecure ? settings?.https : settings?.http;
}
