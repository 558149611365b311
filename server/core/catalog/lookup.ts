import { ToolgateError } from "@/server/platform/errors";
import { nearestNames, quoted } from "@/server/platform/text";
import { decideAccess } from "../access/tool-access";
import type { Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";
import type { Catalog, CatalogService, CatalogTool } from "./catalog";

export function catalogOf({ core, caller }: OperationContext): Promise<Catalog> {
  return core.catalogs.of(caller.organization.id);
}

export function mayUse(caller: Caller, tool: CatalogTool): boolean {
  return decideAccess(caller, tool.service, tool).allowed;
}

/** What search and listings show. */
export function isOfferedTo(caller: Caller, tool: CatalogTool): boolean {
  return tool.isOffered && mayUse(caller, tool);
}

/** A service shows if the caller may use any of its tools, or could if it had some. */
export function isVisible(caller: Caller, service: CatalogService): boolean {
  return decideAccess(caller, service).allowed || service.tools.some((tool) => isOfferedTo(caller, tool));
}

/** By exact name, whether or not the caller may use it. Suggestions name only what they may. */
export function requireTool(catalog: Catalog, caller: Caller, name: string): CatalogTool {
  return catalog.tools.get(name) ?? throwToolNotFound(catalog, caller, name);
}

/** One that the caller may not use gets the same answer as one that doesn't exist. */
export function requireVisibleTool(catalog: Catalog, caller: Caller, name: string): CatalogTool {
  const tool = catalog.tools.get(name);
  return tool && mayUse(caller, tool) ? tool : throwToolNotFound(catalog, caller, name);
}

function throwToolNotFound(catalog: Catalog, caller: Caller, name: string): never {
  const usable = [...catalog.tools.values()].filter((candidate) => isOfferedTo(caller, candidate));
  const suggestions = nearestNames(
    name,
    usable.map((candidate) => candidate.name),
    3,
  );
  throw new ToolgateError("TOOL_NOT_FOUND", `No tool is named \`${name}\`. ${advise(suggestions, "search_tools")}`, {
    suggestions,
  });
}

export function requireService(catalog: Catalog, caller: Caller, name: string): CatalogService {
  return catalog.services.get(name) ?? throwServiceNotFound(catalog, caller, name);
}

export function requireVisibleService(catalog: Catalog, caller: Caller, name: string): CatalogService {
  const service = catalog.services.get(name);
  return service && isVisible(caller, service) ? service : throwServiceNotFound(catalog, caller, name);
}

function throwServiceNotFound(catalog: Catalog, caller: Caller, name: string): never {
  const visible = [...catalog.services.values()].filter((service) => isVisible(caller, service));
  const suggestions = nearestNames(
    name,
    visible.map((service) => service.name),
    3,
  );
  throw new ToolgateError(
    "NOT_FOUND",
    `You have no service named \`${name}\`. ${advise(suggestions, "list_services")}`,
    { suggestions },
  );
}

function advise(suggestions: string[], finder: string): string {
  return suggestions.length > 0
    ? `Try ${quoted(suggestions, " or ")}, or call ${finder}.`
    : `Call ${finder} to find one.`;
}
