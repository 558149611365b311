import { isIP, Socket, type LookupFunction } from "node:net";
import { ToolgateError } from "../errors";
import { guardedLookup, openPrivateAddresses, refusalOfHost, systemResolver, type Resolver } from "./address-guard";
import { matchesHost, type HostRule } from "./host-rules";
import { currentConnect, guardedConnect, type ConnectOptions } from "./socket-guard";

function notListed(host: string, port: number): ToolgateError {
  const place = `${host.includes(":") ? `[${host}]` : host}:${port}`;
  const message = `${place} is not in the data-plane agent's allow list. Whoever runs the agent can add it with --allow.`;
  return new ToolgateError("ADDRESS_NOT_ALLOWED", message, { reason: "agent_allow_list", hostname: host, sent: false });
}

/** The options to connect with, or a refusal. A name that is not listed itself must resolve into a listed range. */
export function confine(rules: HostRule[], options: ConnectOptions, resolve: Resolver): ConnectOptions {
  const { host, port } = options;
  const isListed = (one: string) => rules.some((rule) => matchesHost(rule, { host: one, port }));
  const isNamed = isListed(host);
  if (!isNamed && (isIP(host) || rules.every(({ range }) => !range))) throw notListed(host, port);
  const refusal = refusalOfHost(host, true);
  if (refusal) throw refusal;
  const lookup = guardedLookup(async (name) => {
    const listed = (await resolve(name)).filter(({ address }) => isNamed || isListed(address));
    if (listed.length === 0 && !isNamed) throw notListed(host, port);
    return listed;
  }, true);
  return { ...options, lookup, autoSelectFamily: true };
}

let allowList: HostRule[] | undefined;

/** For a connection that a proxy makes in place of this process. Nothing where there is no allow list. */
export function allowListLookup(options: ConnectOptions, resolve: Resolver): LookupFunction | undefined {
  return allowList && confine(allowList, options, resolve).lookup;
}

/**
 * From now on this process connects only to these hosts, private or not. It is checked where every socket connects, so
 * it holds for redirects and for the hosts that a driver discovers by itself.
 */
export function confineToAllowList(rules: HostRule[]): void {
  allowList = rules;
  openPrivateAddresses();
  Socket.prototype.connect = guardedConnect(
    (options) => (options.isOwnLink === true ? options : confine(rules, options, systemResolver)),
    currentConnect(),
  );
}
