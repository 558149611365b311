import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { mapInTurns } from "@/server/platform/pacing";
import type { CatalogTool } from "../../catalog/catalog";
import { listedRow, rowLister } from "../../catalog/listed-row";
import { catalogOf, isOfferedTo, requireVisibleTool } from "../../catalog/lookup";
import { pageFields, pageOf, pageSummary, summarizePage, toolNameField } from "../../operations/fields";
import { defineOperation, type OperationContext } from "../../operations/operation";
import type { Ledger } from "../../reliability/ledger";
import { readsFeedback } from "../fields";

const reasons = { together: "Frequently used together", popular: "Popular" } as const;

export const getRecommendations = defineOperation({
  name: "get_recommendations",
  group: "feedback",
  description:
    "List the tools that your organization uses together with one tool, then its popular ones. " +
    "For a task, use search_tools.",
  route: "GET /tools/recommendations",
  input: z.strictObject({ tool_name: toolNameField.optional(), ...pageFields(10, 50) }),
  output: z.object({
    recommendations: z.array(listedRow.extend({ reason: z.enum(Object.values(reasons)) })),
    ...pageSummary,
    warning: z.string().optional(),
  }),
  ...readsFeedback,
  async run(context, { tool_name, ...page }) {
    const { core, caller } = context;
    const catalog = await catalogOf(context);
    const anchor = tool_name === undefined ? undefined : requireVisibleTool(catalog, caller, tool_name);
    const [{ names, warning }, { byTool, readAtMs }] = await Promise.all([
      usedTogether(context, anchor),
      core.reliability.of(caller.organization.id, "patiently"),
    ]);
    const fitting = (name: string) => {
      const tool = catalog.tools.get(name);
      const isSound = tool && tool !== anchor && !tool.deprecated && !byTool.get(name)?.isFlagged;
      return isSound && isOfferedTo(caller, tool) ? tool : undefined;
    };
    const together = new Set(names.flatMap((name) => fitting(name) ?? []));
    const ranked = [...new Set([...together, ...(await popularAmong(byTool, fitting))])];
    const describe = await rowLister(context, "summary");
    const recommendations = pageOf(ranked, page).map((tool) => ({
      ...describe(tool),
      reason: together.has(tool) ? reasons.together : reasons.popular,
    }));
    const unread = readAtMs === undefined ? "The log is still being read, so popular tools may be missing." : undefined;
    return { recommendations, ...summarizePage(ranked.length, page), warning: warning ?? unread };
  },
});

async function usedTogether({ core, caller }: OperationContext, anchor: CatalogTool | undefined) {
  try {
    return { names: anchor ? await core.feedback.companions.of(caller, anchor.name) : [] };
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return { names: [], warning: "The log can't be read just now, so these are only the popular tools." };
  }
}

/** By how many members call it, and then by how often it worked. */
async function popularAmong(
  ledgers: ReadonlyMap<string, Ledger>,
  fitting: (name: string) => CatalogTool | undefined,
): Promise<CatalogTool[]> {
  const found: { tool: CatalogTool; callerCount: number; successes: number }[] = [];
  await mapInTurns(ledgers, ([name, { callerCount, successes }]) => {
    const tool = successes > 0 && fitting(name);
    if (tool) found.push({ tool, callerCount, successes });
  });
  found.sort(
    (a, b) => b.callerCount - a.callerCount || b.successes - a.successes || (a.tool.name < b.tool.name ? -1 : 1),
  );
  return found.map(({ tool }) => tool);
}
