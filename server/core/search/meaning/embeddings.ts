import type { Catalog, CatalogTool } from "../../catalog/catalog";
import type { Core } from "../../core";
import type { Hit } from "../ranking/ranking";

export const searchModes = ["keyword", "hybrid"] as const;

export interface Meaning {
  mode: (typeof searchModes)[number];
  /** Why an organization that has set an endpoint gets less than all of it. */
  note?: string;
  hits?: Hit[];
}

/** Tools' vectors, for organizations that have set an endpoint. */
export class Embeddings {
  core?: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.core = undefined;
  }

  nearest(
    _organizationId: string,
    _catalog: Catalog,
    _query: string,
    _isWanted: (tool: CatalogTool) => boolean,
  ): Promise<Meaning> {
    return Promise.resolve({ mode: "keyword" });
  }
}
