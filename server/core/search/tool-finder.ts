import { LRUCache } from "lru-cache";
import { isAiService } from "../ai/ai-service";
import type { Catalog, CatalogService } from "../catalog/catalog";
import { isOfferedTo } from "../catalog/lookup";
import { usableConnections } from "../connections/connection-access";
import type { ConnectionView } from "../connections/connection-view";
import { readinessOf } from "../connections/readiness";
import type { Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";
import type { Ledgers } from "../reliability/ledgers";
import { rightsKeyOf } from "./rights-key";
import { searchIndexOf, type SearchIndex, type SearchView } from "./search-index";

const weights = {
  /** Every organization has the built-in services, and those that a caller has not connected must not bury its own. */
  unconnectedBuiltIn: 0.5,
  needsCredential: 0.85,
  deprecated: 0.8,
};

const maxViews = 256;
const maxWeightings = 64;

export interface Filters {
  service?: CatalogService;
  readyOnly: boolean;
  minSuccessRate?: number;
}

/** The services that rank lower for one caller, for want of a connection. */
interface Unconnected {
  connections: ConnectionView;
  services: Map<CatalogService, { weight: number; isReady: boolean }>;
  /** The same for callers to whom the same applies. */
  key: string;
}

/** One catalog's index, with what its searches would else work out each time: who sees which tool, and how it weighs. */
export class ToolFinder {
  private readonly positions = new Map<string, number>();
  private readonly positionsOfService = new Map<CatalogService, number[]>();
  private readonly deprecated: number[] = [];
  /** Those still to come, soonest first. */
  private sunsetsMs: number[] = [];
  private readonly views = new LRUCache<string, SearchView>({ max: maxViews });
  private readonly weightings = new LRUCache<string, Float32Array>({ max: maxWeightings });
  private readonly unconnected = new WeakMap<Caller, Unconnected>();

  constructor(private readonly index: SearchIndex) {
    index.tools.forEach(({ name, service, deprecated, settings }, position) => {
      this.positions.set(name, position);
      if (!this.positionsOfService.get(service)?.push(position)) this.positionsOfService.set(service, [position]);
      if (deprecated) this.deprecated.push(position);
      if (settings.sunset_date) this.sunsetsMs.push(Date.parse(settings.sunset_date));
    });
    this.sunsetsMs.sort((a, b) => a - b);
  }

  /** Only the tools that the caller may use. */
  viewFor(caller: Caller): SearchView {
    const nowMs = Date.now();
    if ((this.sunsetsMs[0] ?? Infinity) <= nowMs) {
      this.sunsetsMs = this.sunsetsMs.filter((ms) => ms > nowMs);
      this.views.clear();
    }
    const key = rightsKeyOf(caller);
    let view = this.views.get(key);
    if (!view) this.views.set(key, (view = this.index.viewOf((tool) => isOfferedTo(caller, tool))));
    return view;
  }

  /** Gives each tool its service's weight. */
  weigh(weightOf: (service: CatalogService) => number): Float32Array {
    const weighting = new Float32Array(this.index.tools.length);
    for (const [service, positions] of this.positionsOfService) {
      const weight = weightOf(service);
      if (weight > 0) for (const position of positions) weighting[position] = weight;
    }
    return weighting;
  }

  /** Readiness, deprecation and reliability as a factor for each tool, and 0 for one that the filters leave out. */
  weightsFor(context: OperationContext, connections: ConnectionView, ledgers: Ledgers, filters: Filters): Float32Array {
    const { service: only, readyOnly, minSuccessRate } = filters;
    const unconnected = this.unconnectedFor(context, connections);
    const key = `${ledgers.version} ${only?.name ?? ""} ${readyOnly} ${unconnected.key}`;
    let weighting = this.weightings.get(key);
    if (!weighting) {
      weighting = this.weigh((service) => {
        const { weight = 1, isReady = true } = unconnected.services.get(service) ?? {};
        return (only && service !== only) || (readyOnly && !isReady) ? 0 : weight;
      });
      for (const position of this.deprecated) (weighting[position] as number) *= weights.deprecated;
      for (const [name, weight] of ledgers.weights) this.scale(weighting, name, weight);
      this.weightings.set(key, weighting);
    }
    if (!minSuccessRate) return weighting;
    const filtered = weighting.slice();
    for (const [name, { rate }] of ledgers.failing) if ((rate ?? 1) < minSuccessRate) this.scale(filtered, name, 0);
    return filtered;
  }

  weightIn(weighting: Float32Array, toolName: string): number {
    return weighting[this.positions.get(toolName) ?? -1] ?? 0;
  }

  private scale(weighting: Float32Array, toolName: string, factor: number): void {
    const position = this.positions.get(toolName);
    if (position !== undefined) (weighting[position] as number) *= factor;
  }

  private unconnectedFor(context: OperationContext, connections: ConnectionView): Unconnected {
    const { caller } = context;
    const known = this.unconnected.get(caller);
    if (known?.connections === connections) return known;
    const services: Unconnected["services"] = new Map();
    for (const service of this.positionsOfService.keys()) {
      const isReady = readinessOf(context, connections, service).readiness === "ready";
      const isConnected = isAiService(service) ? isReady : usableConnections(connections, caller, service).length > 0;
      if (service.kind === "builtin" && !isConnected)
        services.set(service, { weight: weights.unconnectedBuiltIn, isReady });
      else if (!isReady) services.set(service, { weight: weights.needsCredential, isReady });
    }
    const key = Array.from(services, ([{ name }, { weight, isReady }]) => `${name} ${weight} ${isReady}`).join();
    const unconnected = { connections, services, key };
    this.unconnected.set(caller, unconnected);
    return unconnected;
  }
}

const finders = new WeakMap<SearchIndex, ToolFinder>();

export async function toolFinderOf(catalog: Catalog): Promise<ToolFinder> {
  const index = await searchIndexOf(catalog);
  let finder = finders.get(index);
  if (!finder) finders.set(index, (finder = new ToolFinder(index)));
  return finder;
}
