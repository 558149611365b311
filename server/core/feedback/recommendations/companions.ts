import { LRUCache } from "lru-cache";
import type { Usage } from "../../analytics/usage/usage";
import type { Caller } from "../../identity/caller";
import { coUseLimits } from "../limits";

/** The tools that are used together with each tool. The log is read when someone asks, so calls pay nothing. */
export class Companions {
  private readonly kept = new LRUCache<string, string[]>({
    maxSize: 50 * coUseLimits.companions,
    sizeCalculation: (companions) => companions.length + 10,
    ttl: coUseLimits.keptSeconds * 1000,
  });

  constructor(private readonly usage: Usage) {}

  async of(caller: Caller, toolName: string): Promise<string[]> {
    const key = `${caller.organization.id} ${toolName}`;
    const known = this.kept.get(key);
    if (known) return known;
    const { companions, callsRead } = await this.usage.ask(caller, "coUse", toolName);
    if (callsRead >= coUseLimits.callsToKeep) this.kept.set(key, companions);
    return companions;
  }
}
