import { CatalogTool, type Catalog, type CatalogService } from "../../catalog/catalog";
import { requireService, requireTool } from "../../catalog/lookup";
import { definitionOf } from "../../catalog/stored-definition";
import type { Caller } from "../../identity/caller";
import { followsFromAnother } from "./plan";

type ToolParts = Pick<CatalogTool, "id" | "name" | "stored" | "settings" | "isMissing">;

export function rowOf({ id, name, stored, settings, isMissing }: ToolParts, serviceId: string, organizationId: string) {
  const now = new Date();
  return {
    ...{ ...definitionOf(stored), id, name, serviceId, organizationId },
    ...{ settings: JSON.stringify(settings), missingSince: isMissing ? now : null, updatedAt: now },
  };
}

/** The catalog as a plan will leave it, which is what the file's rules are checked against. */
export class Outcome implements Catalog {
  readonly lineage = {};
  readonly services: Map<string, CatalogService>;
  readonly tools: Map<string, CatalogTool>;
  /** With those that the plan deletes, since the guard against escalation meets their rules. */
  readonly toolsById: Map<string, CatalogTool>;
  /** Those whose entries have a fault, so that their tools are not known. */
  readonly unreadServices: string[] = [];

  constructor(
    catalog: Catalog,
    private readonly author: Caller,
  ) {
    this.services = new Map(catalog.services);
    this.tools = new Map(catalog.tools);
    this.toolsById = new Map(catalog.toolsById);
  }

  putTool(parts: ToolParts, service: CatalogService): CatalogTool {
    const tool = new CatalogTool(rowOf(parts, service.id, this.author.organization.id), service);
    this.tools.set(tool.name, tool);
    this.toolsById.set(tool.id, tool);
    return tool;
  }

  removeService({ name, tools }: CatalogService): void {
    this.services.delete(name);
    for (const tool of tools) this.tools.delete(tool.name);
  }

  requireService(name: string): CatalogService {
    if (!this.services.has(name) && this.unreadServices.includes(name)) throw followsFromAnother;
    return requireService(this, this.author, name);
  }

  requireTool(name: string): CatalogTool {
    if (!this.tools.has(name) && this.unreadServices.some((service) => name.startsWith(`${service}_`)))
      throw followsFromAnother;
    return requireTool(this, this.author, name);
  }
}
