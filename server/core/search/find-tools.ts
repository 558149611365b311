import { z } from "zod";
import { limits } from "@/server/platform/limits";
import { mapInTurns } from "@/server/platform/pacing";
import type { CatalogTool } from "../catalog/catalog";
import { listedRow } from "../catalog/listed-row";
import { catalogOf, isOfferedTo, requireVisibleService } from "../catalog/lookup";
import { viewOf } from "../connections/connection-view";
import { serviceNameField } from "../operations/fields";
import type { OperationContext } from "../operations/operation";
import { searchModes } from "./meaning/embeddings";
import type { Hit } from "./ranking/ranking";
import { toolFinderOf } from "./tool-finder";

export const queryField = z.string().trim().max(limits.searchQueryCharacters);

export const filterFields = {
  service: serviceNameField.default("").describe("Only this service."),
  ready_only: z.boolean().default(false).describe("Only tools that need no connecting first."),
  min_success_rate: z.number().min(0).max(1).optional().describe("Drop tools with a lower 30-day rate."),
};

export const foundRow = listedRow.extend({
  match: z.enum(["strong", "weak"]).describe("weak: it only resembles the query."),
});

export const modeFields = {
  mode: z.enum(searchModes).describe("hybrid: ranked by meaning too."),
  mode_note: z.string().optional().describe("Why meaning was not used, or not for every tool."),
};

/** The tools that the caller may use and the filters leave, ready to be ranked or listed. */
export async function narrowTools(
  context: OperationContext,
  input: z.output<z.ZodObject<typeof filterFields>>,
  findService = requireVisibleService,
) {
  const { core, caller } = context;
  const organizationId = caller.organization.id;
  const catalog = await catalogOf(context);
  const service = input.service ? findService(catalog, caller, input.service) : undefined;
  // On the first search each of these takes a while.
  const [finder, ledgers] = await Promise.all([toolFinderOf(catalog), core.reliability.of(organizationId)]);
  const filters = { service, readyOnly: input.ready_only, minSuccessRate: input.min_success_rate };
  const weights = finder.weightsFor(context, await viewOf(context), ledgers, filters);
  const weightOf = (tool: CatalogTool) => finder.weightIn(weights, tool.name);
  const isWanted = (tool: CatalogTool) => weightOf(tool) > 0 && isOfferedTo(caller, tool);
  return {
    catalog,
    service,

    /** One page of hits. */
    async rank({ query, offset, limit }: { query: string; offset: number; limit: number }) {
      const favour = (tool: CatalogTool) => (isWanted(tool) ? weightOf(tool) : 0);
      const { hits: fuseWith, mode, note } = await core.embeddings.nearest(organizationId, catalog, query, favour);
      const nudges = await core.learning.nudgesFor(organizationId, catalog, query);
      const options = { limit: offset + limit, offset, weights, nudges, fuseWith };
      const { hits, total } = finder.viewFor(caller).rank(query, options);
      return { hits, total, mode, mode_note: note };
    },

    /** The most called first, then those that a search would favour, then by name. */
    async list(): Promise<Pick<Hit, "tool">[]> {
      const rated = await mapInTurns(
        service?.tools ?? catalog.tools.values(),
        (tool) =>
          isWanted(tool) && { tool, calls: ledgers.byTool.get(tool.name)?.ratedCalls ?? 0, weight: weightOf(tool) },
      );
      return rated.filter((one) => one !== false).sort((a, b) => b.calls - a.calls || b.weight - a.weight);
    },
  };
}
