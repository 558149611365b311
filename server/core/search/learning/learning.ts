import type { Catalog, CatalogTool } from "../../catalog/catalog";
import type { Caller } from "../../identity/caller";
import type { Hit } from "../ranking/ranking";
import type { Core } from "../../core";

/** Which tools were run after which searches. */
export class Learning {
  core?: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.core = undefined;
  }

  nudgesFor(_organizationId: string, _catalog: Catalog, _query: string): Promise<Map<CatalogTool, number> | undefined> {
    return Promise.resolve(undefined);
  }

  noteSearch(_caller: Caller, _query: string, _shown: readonly Hit[]): void {}

  noteSuccess(_caller: Caller, _tool: CatalogTool): void {}
}
