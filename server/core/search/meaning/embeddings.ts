import { setMaxListeners } from "node:events";
import type { ModelEndpoint } from "@/server/platform/database/generated/sqlite/client";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { Catalog, CatalogTool } from "../../catalog/catalog";
import type { Core } from "../../core";
import { findEndpoint, openEndpoint } from "../../models/endpoint";
import type { ScoredHit } from "../ranking/ranking";
import { maskedQuery } from "../tuning/masked-query";
import { Embedder, type EmbeddingOptions } from "./embedder";
import { nearestTools } from "./nearest";
import { QueryVectors, type Trouble } from "./query-vectors";
import { ToolVectors } from "./tool-vectors";
import { VectorStore } from "./vector-store";

export const searchModes = ["keyword", "hybrid"] as const;

export interface Meaning {
  mode: (typeof searchModes)[number];
  /** Why an organization that has set an endpoint gets less than all of it. */
  note?: string;
  hits?: ScoredHit[];
}

const unused: Meaning = Object.freeze({ mode: "keyword" });

// Any member reads these, so they hold no address, error or count of tools.
const notes: Record<Trouble | "unready" | "partial", string> = {
  slow: "The embeddings endpoint is too slow now, so this search went by words alone.",
  failing: "The embeddings endpoint is failing, so this search went by words alone.",
  refused: "The embeddings endpoint refused this query, so this search went by words alone.",
  unready: "The tools' vectors are still being computed, so this search went by words alone.",
  partial: "Some tools have no vector yet, and are found by their words alone.",
};

const warn = (error: unknown) => logger.warn({ cause: messageOf(error) }, "Search by meaning met a fault");

/** One saved endpoint at work. */
class Space {
  readonly tools: ToolVectors;
  readonly queries: QueryVectors;
  private readonly embedder: Embedder;
  private readonly closing = new AbortController();

  constructor(
    core: Core,
    readonly endpoint: ModelEndpoint,
  ) {
    const { signal } = this.closing;
    // Each request that is under way listens to it.
    setMaxListeners(0, signal);
    const store = new VectorStore(core, endpoint);
    const onFailure = (cause: unknown) => {
      if (signal.aborted) return;
      if (cause instanceof ToolgateError || typeof cause === "string") store.noteFailure(messageOf(cause)).catch(warn);
      else warn(cause);
    };
    const options = JSON.parse(endpoint.options) as EmbeddingOptions;
    this.embedder = new Embedder(openEndpoint(core.keyring, endpoint), options, signal);
    const loadCatalog = () => core.catalogs.of(endpoint.organizationId);
    this.tools = new ToolVectors(loadCatalog, this.embedder, store, signal, onFailure);
    this.queries = new QueryVectors(this.embedder, signal, onFailure);
    this.tools.update();
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.tools.stopped();
    this.embedder.close();
  }
}

/** Search by meaning, for the organizations that have set an endpoint. */
export class Embeddings {
  private core!: Core;
  private readonly spaces = new Map<string, { space?: Space; generation: number }>();
  private lastGeneration = 0;
  private isStopped = false;

  start(core: Core): void {
    this.core = core;
    const open = (organizationId: string) => void (this.isStopped || this.spaceOf(organizationId).catch(warn));
    core.tenants.onStale("search", open);
    core.tenants.onStale("catalog", (organizationId) => this.spaces.get(organizationId)?.space?.tools.update());
    core.database.client.modelEndpoint
      .findMany({ where: { purpose: "embeddings" }, select: { organizationId: true } })
      .then((endpoints) => endpoints.forEach(({ organizationId }) => open(organizationId)), warn);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([...this.spaces.values()].flatMap(({ space }) => space?.close() ?? []));
  }

  /** The endpoint's faults never fail a search. `weightOf` is 0 for a tool that this one may not show. */
  async nearest(
    organizationId: string,
    catalog: Catalog,
    query: string,
    weightOf: (tool: CatalogTool) => number,
  ): Promise<Meaning> {
    const space = await this.spaceOf(organizationId);
    if (!space) return unused;
    const { tools, queries } = space;
    if (tools.table.size === 0) return { mode: "keyword", note: tools.failures ? notes.failing : notes.unready };
    const vector = await queries.of(maskedQuery(query));
    if (typeof vector === "string") return { mode: "keyword", note: notes[vector] };
    const near = nearestTools(vector, tools.table, (id) => {
      const tool = catalog.toolsById.get(id);
      return tool ? weightOf(tool) : 0;
    });
    const hits = near.map(({ toolId, ...hit }) => ({ tool: catalog.toolsById.get(toolId) as CatalogTool, ...hit }));
    return { mode: "hybrid", note: tools.isBehind ? notes.partial : undefined, hits };
  }

  spaceOf(organizationId: string): Promise<Space | undefined> {
    return this.core.tenants.cached(organizationId, "search", "embeddings", async (rows) => {
      const generation = ++this.lastGeneration;
      const endpoint = await findEndpoint(rows, "embeddings");
      const held = this.spaces.get(organizationId) ?? { generation };
      // A later load has overtaken this one, which would bring back an endpoint that is gone.
      if (held.generation > generation || this.isStopped) return held.space;
      if (held.space?.endpoint.savedAt.getTime() === endpoint?.savedAt.getTime()) {
        // A change to the catalog may have gone unheard, as one to the endpoint might have.
        held.space?.tools.update();
      } else {
        void held.space?.close();
        held.space = endpoint ? new Space(this.core, endpoint) : undefined;
      }
      this.spaces.set(organizationId, { space: held.space, generation });
      return held.space;
    });
  }
}
