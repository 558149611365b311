import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import type { HeldCredential } from "@/server/providers/credential";
import type { ImportedTools, UpstreamEvents } from "@/server/providers/provider";
import { readRelayed } from "@/server/providers/relayed-reply";
import type { ApiSource } from "../catalog/import-api";
import type { Carrier, ServiceAccess } from "../catalog/service-link";
import type { ServiceSource } from "../catalog/service-source";
import { AgentLink, listingHead, readListing } from "./agent-link";
import type { Dispatcher, Errand } from "./dispatcher";
import { rereadResolved } from "./import-resolved";
import { networkLimits } from "./limits";
import { holdsReference, partsOf, type Resolver } from "./resolver";
import { ResolvingLink } from "./resolving-link";

const checkSeconds = 10;

/** One organization's ways to its services: its references and its data-plane agents, and never another's. */
export class Home {
  constructor(
    private readonly organizationId: string,
    private readonly dispatcher: Dispatcher,
    readonly resolver: Resolver,
  ) {}

  isUp(name: string): boolean {
    return this.dispatcher.switchboard.copies.serving({ organizationId: this.organizationId, name }).length > 0;
  }

  ask(name: string, errand: Omit<Errand, "deadline">, seconds: number = networkLimits.importSeconds): Promise<Buffer> {
    return this.dispatcher.ask(
      { organizationId: this.organizationId, name },
      { ...errand, deadline: deadlineIn(seconds) },
    );
  }

  carrierFor(access: ServiceAccess, events?: UpstreamEvents): Carrier {
    const name = access.source.networkAgent;
    return name
      ? new AgentLink(this.dispatcher, { organizationId: this.organizationId, name }, access, events)
      : new ResolvingLink(access, this.resolver, events);
  }

  async readApiAgain(source: ApiSource, credential?: HeldCredential): Promise<ImportedTools> {
    const name = source.networkAgent;
    if (!name) return (await rereadResolved(this.resolver, source, credential)).listing;
    return readListing(listingHead, await this.ask(name, { task: { name: "reread", source, credential } }));
  }

  /** A courtesy for whoever stores a reference. An agent that is down still checks it at each use. */
  async askAgentToCheck(source: ServiceSource, credential: HeldCredential): Promise<void> {
    const [name, parts] = [source.networkAgent, partsOf({ source, credential })];
    if (!name || !holdsReference({ credential }) || !this.isUp(name)) return;
    try {
      readRelayed(z.unknown(), await this.ask(name, { task: { name: "check", parts } }, checkSeconds));
    } catch (error) {
      if (!(error instanceof ToolgateError) || error.code === "PERMISSION_DENIED") throw error;
    }
  }
}
