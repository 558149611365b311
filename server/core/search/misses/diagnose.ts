import { z } from "zod";
import type { SearchMiss } from "@/server/platform/database/generated/sqlite/client";
import { decideAction } from "../../access/actions";
import { decideAccess, explainVerdict } from "../../access/tool-access";
import type { Catalog, CatalogTool } from "../../catalog/catalog";
import { mayUse } from "../../catalog/lookup";
import type { Caller } from "../../identity/caller";
import { limitsOfRow } from "../../identity/key-rows";
import type { OperationContext } from "../../operations/operation";
import { searchIndexOf, type SearchIndex, type SearchView } from "../search-index";
import { toolFinderOf } from "../tool-finder";

export const diagnosis = z.object({
  status: z
    .enum(["missing", "not_allowed", "answered"])
    .describe("By words, today. not_allowed: a tool fits, but not all who asked may use it. answered: they find one."),
  tool: z.string().optional().describe("The tool that fits, if you may see it."),
  reason: z.string().optional().describe("Why it is not allowed. Needs tool-permissions:Read."),
});
type Diagnosis = z.output<typeof diagnosis>;

const wholeViews = new WeakMap<SearchIndex, SearchView>();

/** Each member with the limits of the key that they searched with. One who is gone or suspended is left out. */
async function askersOf({ core, rows }: OperationContext, asked: SearchMiss[]): Promise<Map<SearchMiss, Caller>> {
  const where = { id: { in: [...new Set(asked.map(({ keyId }) => keyId))] }, revokedAt: null };
  const keys = new Map((await rows.apiKey.findMany({ where })).map((key) => [key.id, key]));
  const askers = new Map<SearchMiss, Caller>();
  for (const row of asked) {
    const [asker, key] = [await core.callers.ofMember(row.organizationId, row.memberId), keys.get(row.keyId)];
    if (asker?.member.status === "active")
      askers.set(row, { ...asker, key: key && { id: key.id, ...limitsOfRow(key) } });
  }
  return askers;
}

/** Answers a function that runs one miss again: as each member of some of `asked`, and over the whole catalog. */
export async function diagnoser(context: OperationContext, catalog: Catalog, asked: SearchMiss[]) {
  const [index, finder] = [await searchIndexOf(catalog), await toolFinderOf(catalog)];
  const whole = wholeViews.get(index) ?? index.viewOf((tool) => tool.isOffered);
  wholeViews.set(index, whole);
  const askers = await askersOf(context, asked);
  const reader = context.caller;
  const may = (action: "services:Read" | "tool-permissions:Read") => decideAction(reader, action).allowed;
  const nameOf = (tool: CatalogTool) => (may("services:Read") || mayUse(reader, tool) ? tool.name : undefined);

  return (rows: [SearchMiss, ...SearchMiss[]]): Diagnosis => {
    const [{ query, service }] = rows;
    const weights = service ? finder.weigh(({ name }) => (name === service ? 1 : 0)) : undefined;
    const fitting = (view: SearchView) =>
      view.rank(query, { limit: 10, weights }).hits.flatMap(({ tool, match }) => (match === "strong" ? tool : []));
    const callers = rows.flatMap((row) => askers.get(row) ?? []);
    const found = callers.map((caller) => fitting(finder.viewFor(caller))[0]);
    const unanswered = callers.find((_, position) => !found[position]);
    if (!unanswered) {
      const tool = found[0] ?? fitting(whole)[0];
      return tool ? { status: "answered", tool: nameOf(tool) } : { status: "missing" };
    }
    const tool = fitting(whole).find((one) => !mayUse(unanswered, one));
    if (!tool) return { status: "missing" };
    const verdict = decideAccess(unanswered, tool.service, tool);
    const reason = may("tool-permissions:Read") ? explainVerdict(verdict) : undefined;
    return { status: "not_allowed", tool: nameOf(tool), reason };
  };
}
