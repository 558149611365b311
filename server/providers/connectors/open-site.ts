import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { guardedConnect, socketGuard, type SocketGuard } from "@/server/platform/outbound/socket-guard";
import { placeCredential } from "../credential";
import { parseAddress, tidyAddress } from "./address";
import type { Connector, Site } from "./connector";
import { connectorKinds, type ConnectorKind } from "./kinds";
import { connectorLimits } from "./limits";

export interface SiteSettings extends Pick<Site, "address" | "credential" | "caCertificate" | "policy"> {
  allowPrivateNetwork: boolean;
}

const closingMs = 3000;

/** Each host gets the guard that `mayBePrivate` picks for it. */
function guardBy(mayBePrivate: (host: string) => boolean): SocketGuard {
  const [lenient, strict] = [socketGuard(true), socketGuard(false)];
  const guardOf = (host: string) => (mayBePrivate(host) ? lenient : strict);
  const check: SocketGuard["check"] = (host, port) => guardOf(host).check(host, port);
  const lookup: SocketGuard["lookup"] = (host, options, callback) => guardOf(host).lookup(host, options, callback);
  const connect = guardedConnect((options) => {
    check(options.host, options.port);
    return { ...options, lookup, autoSelectFamily: true };
  });
  return { check, lookup, socket: () => Object.assign(new Socket(), { connect }) };
}

const bare = (host: string) => host.replace(/^\[|\]$/g, "").toLowerCase();

async function openSite(kind: ConnectorKind, connector: Connector, { allowPrivateNetwork, ...settings }: SiteSettings) {
  // One that came from a secret reference is still as someone typed it.
  const address = tidyAddress(kind, settings.address);
  const ownHosts = parseAddress(address).hosts.map(({ host }) => bare(host));
  const mayBePrivate = (host: string) =>
    allowPrivateNetwork && (connectorKinds[kind].namesItsHosts ?? ownHosts.includes(bare(host)));
  const httpClients = new Map<string, OutboundClient>();
  function http(origin: string): OutboundClient {
    const scope = {
      origin,
      caCertificate: settings.caCertificate,
      allowPrivateNetwork: mayBePrivate(new URL(origin).hostname),
    };
    const client = httpClients.get(origin) ?? new OutboundClient(scope);
    httpClients.set(origin, client);
    return client;
  }
  const placement = placeCredential(settings.credential);
  const client = await connector.open({ ...settings, address, placement, guard: guardBy(mayBePrivate), http });
  const close = () => Promise.all([connector.close(client), ...[...httpClients.values()].map((one) => one.close())]);
  return { client, close };
}

/** A system's client, which is opened on first use and closed once nobody has used it for a while. */
export class LazySite {
  users = 0;
  private opening: ReturnType<typeof openSite> | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private isRetired = false;

  constructor(
    private readonly kind: ConnectorKind,
    private readonly settings: SiteSettings,
  ) {}

  /** Pair it with `release`, even if it rejects. */
  async acquire(connector: Connector): Promise<unknown> {
    this.users++;
    clearTimeout(this.idleTimer);
    const opening = (this.opening ??= openSite(this.kind, connector, this.settings));
    try {
      return (await opening).client;
    } catch (error) {
      if (this.opening === opening) this.opening = undefined;
      throw error;
    }
  }

  release(): void {
    if (--this.users > 0) return;
    if (this.isRetired) void this.close();
    else this.idleTimer = setTimeout(() => void this.close(), connectorLimits.idleSeconds * 1000).unref();
  }

  /** Calls in flight finish first. */
  async retire(): Promise<void> {
    this.isRetired = true;
    if (this.users === 0) await this.close();
  }

  private async close(): Promise<void> {
    const { opening } = this;
    this.opening = undefined;
    clearTimeout(this.idleTimer);
    // A driver may wait without end for a server that has gone silent.
    const closed = opening?.then((site) => site.close()).catch(() => undefined);
    await Promise.race([closed, sleep(closingMs, undefined, { ref: false })]);
  }
}
