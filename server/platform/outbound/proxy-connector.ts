import type { LookupAddress } from "node:dns";
import { isIP } from "node:net";
import { promisify } from "node:util";
import type { buildConnector } from "undici";
import { guardedLookup, mayReachPrivate, refusalOfHost, resolveIfQuick, type Resolver } from "./address-guard";
import { allowListLookup } from "./allow-list";
import { hostToAskFor } from "./proxy-route";
import { destinationOf, proxyFor, type Destination, type ProxySettings } from "./proxy-settings";
import { connectThrough } from "./tunnel";

export interface LinkOptions {
  ca?: string;
  isOwnLink?: boolean;
}

/** Puts a proxy before `direct`. No socket connects to the destination, so its checks are made here instead. */
export function proxyConnector(
  settings: ProxySettings,
  direct: buildConnector.connector,
  { resolve, allowPrivate, ca, isOwnLink }: LinkOptions & { resolve: Resolver; allowPrivate: boolean },
): buildConnector.connector {
  async function checkedAddressesOf(destination: Destination): Promise<string[]> {
    const { host } = destination;
    const refusal = refusalOfHost(host, allowPrivate);
    if (refusal) throw refusal;
    const leniently = (name: string) => resolveIfQuick(resolve, name);
    const lookup =
      (isOwnLink ? undefined : allowListLookup(destination, leniently)) ?? guardedLookup(leniently, allowPrivate);
    if (isIP(host)) return [host];
    return ((await promisify(lookup)(host, { all: true })) as LookupAddress[]).map(({ address }) => address);
  }

  return (target, callback) => {
    const destination = destinationOf(target);
    const proxy = proxyFor(settings, destination);
    if (!proxy) return direct(target, callback);
    const connecting = checkedAddressesOf(destination).then((addresses) => {
      const askFor = hostToAskFor(settings, destination, addresses, mayReachPrivate(allowPrivate));
      return askFor === undefined ? undefined : connectThrough(proxy, destination, { askFor, ca });
    });
    connecting.then(
      (socket) => (socket ? callback(null, socket) : direct(target, callback)),
      (error: unknown) => callback(error as Error, null),
    );
  };
}
