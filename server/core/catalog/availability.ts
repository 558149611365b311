import { ToolgateError } from "@/server/platform/errors";
import { quoted } from "@/server/platform/text";
import { accessDenied, decideAccess, type Verdict } from "../access/tool-access";
import type { Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";
import { toolFinderOf } from "../search/tool-finder";
import type { Catalog, CatalogTool } from "./catalog";
import { catalogOf, isOfferedTo, requireTool } from "./lookup";

const maxAlternatives = 5;

/** The tool of that exact name, if the caller can call it. */
export async function requireCallableTool(context: OperationContext, name: string): Promise<CatalogTool> {
  const [catalog, { caller }] = [await catalogOf(context), context];
  const tool = requireTool(catalog, caller, name);
  const verdict = decideAccess(caller, tool.service, tool);
  if (!verdict.allowed || !tool.isOffered) throw await whyNotCallable(catalog, caller, tool, verdict);
  return tool;
}

/** For a tool that is denied or not offered. The latter comes with the nearest ones that the caller may use. */
export async function whyNotCallable(
  catalog: Catalog,
  caller: Caller,
  tool: CatalogTool,
  verdict: Verdict,
): Promise<ToolgateError> {
  if (!verdict.allowed) return accessDenied(tool.name, verdict);
  const { name, service, settings } = tool;
  const finder = await toolFinderOf(catalog);
  const { hits } = finder.viewFor(caller).rank(`${tool.sourceName} ${tool.description.slice(0, 200)}`, {
    limit: maxAlternatives,
    weights: finder.weigh((other) => Number(other === service)),
  });
  const alternatives = [...new Set([...hits.map((hit) => hit.tool), ...service.tools])]
    .filter((other) => isOfferedTo(caller, other))
    .slice(0, maxAlternatives)
    .map((other) => other.name);
  const advice =
    alternatives.length > 0 ? `You may use ${quoted(alternatives)}.` : "Call search_tools to find another.";
  if (tool.isMissing) {
    const message = `\`${service.name}\` no longer offers \`${name}\`. Nothing ran. ${advice}`;
    return new ToolgateError(
      "TOOL_NOT_FOUND",
      message,
      { reason: "removed_upstream", alternatives },
      { fault: "upstream" },
    );
  }
  const { sunset_date, deprecation_message } = settings;
  const message = `\`${name}\` passed its sunset date, ${sunset_date}. Nothing ran. ${deprecation_message ?? advice}`;
  return new ToolgateError("TOOL_SUNSET", message, { sunset_date, deprecation_message, alternatives });
}
