import { setTimeout as sleep } from "node:timers/promises";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { socketGuard } from "@/server/platform/outbound/socket-guard";
import { placeCredential } from "../credential";
import { tidyAddress } from "./address";
import type { Connector, Site } from "./connector";
import { connectorLimits } from "./limits";
import type { ConnectorKind } from "./kinds";

export interface SiteSettings extends Pick<Site, "address" | "credential" | "caCertificate" | "policy"> {
  allowPrivateNetwork: boolean;
}

const closingMs = 3000;

async function openSite(kind: ConnectorKind, connector: Connector, { allowPrivateNetwork, ...settings }: SiteSettings) {
  const { caCertificate } = settings;
  const httpClients = new Map<string, OutboundClient>();
  const http = (origin: string) => {
    const client = httpClients.get(origin) ?? new OutboundClient({ origin, allowPrivateNetwork, caCertificate });
    httpClients.set(origin, client);
    return client;
  };
  // One that came from a secret reference is still as someone typed it.
  const address = tidyAddress(kind, settings.address);
  const placement = placeCredential(settings.credential);
  const client = await connector.open({
    ...settings,
    address,
    placement,
    guard: socketGuard(allowPrivateNetwork),
    http,
  });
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
