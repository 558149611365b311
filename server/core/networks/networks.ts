import type { Config } from "@/server/platform/config";
import { parsePrefixes, prefixesOf, type Prefix } from "@/server/providers/references/prefixes";
import { SecretStores } from "@/server/providers/references/secret-stores";
import type { Core } from "../core";
import { Dispatcher } from "./dispatcher";
import { Home } from "./home";
import { Resolver } from "./resolver";
import type { Switchboard } from "./switchboard";

const advice = "The operator allows prefixes in TOOLGATE_REFERENCE_PREFIXES.";

/** What reaches a service that the gateway can't call with what it has stored: references, and data-plane agents. */
export class Networks {
  private readonly prefixes: Prefix[];
  private readonly stores: SecretStores;
  private readonly homes = new Map<string, Home>();
  private core!: Core;
  private dispatcher!: Dispatcher;

  constructor(private readonly config: Pick<Config, "references" | "stopGraceSeconds">) {
    this.prefixes = parsePrefixes(config.references.prefixes);
    this.stores = new SecretStores(config.references);
  }

  get switchboard(): Switchboard {
    return this.dispatcher.switchboard;
  }

  start(core: Core): void {
    this.core = core;
    this.dispatcher = new Dispatcher(core);
  }

  stop(): Promise<void> {
    return this.switchboard.stop(this.config.stopGraceSeconds * 1000);
  }

  async homeOf(organizationId: string): Promise<Home> {
    const known = this.homes.get(organizationId);
    if (known) return known;
    const { organization } = this.core.database.client;
    const first = this.prefixes.some((prefix) => !prefix.organization)
      ? await organization.findFirst({ orderBy: [{ createdAt: "asc" }, { id: "asc" }], select: { id: true } })
      : null;
    const prefixes = prefixesOf(this.prefixes, organizationId, first?.id);
    const home = new Home(organizationId, this.dispatcher, new Resolver(this.stores, { prefixes, advice }));
    this.homes.set(organizationId, home);
    return home;
  }
}
