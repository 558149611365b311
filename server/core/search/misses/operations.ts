import { z } from "zod";
import type { SearchMiss } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { mapInTurns } from "@/server/platform/pacing";
import { decideAction } from "../../access/actions";
import { catalogOf } from "../../catalog/lookup";
import { idField, pageFields, pageSummary, summarizePage } from "../../operations/fields";
import { defineOperation, overwrites, reads } from "../../operations/operation";
import { managesSearch, readsSearch } from "../tuning/rights";
import { diagnoser, diagnosis } from "./diagnose";
import { suggester, suggestion } from "./suggest";

/** A miss is run again as this many of the members who asked last. */
const askersChecked = 3;

const missShape = z.object({
  miss_id: z.string(),
  query: z.string().describe("Its latest wording, with secrets masked."),
  service: z.string().optional().describe("The search was for this service only."),
  searches: z.int(),
  empty_searches: z.int().describe("Those with no rows at all. The others had only weak ones."),
  members: z.int().describe("How many asked. Who did is not shown."),
  last_searched_at: z.string(),
  ...diagnosis.shape,
  suggestions: z.array(suggestion).describe("For a missing tool. Needs services:Read."),
});

const listSearchMisses = defineOperation({
  name: "list_search_misses",
  description: "List the searches that found nothing, or only weak matches, and what would answer each.",
  route: "GET /search/misses",
  input: z.strictObject({
    state: z.enum(["open", "dismissed"]).default("open"),
    sort: z.enum(["members", "recent"]).default("members").describe("By how many asked and how often, or by when."),
    ...pageFields(50, 100),
  }),
  output: z.object({
    misses: z.array(missShape),
    ...pageSummary,
    is_recording: z.boolean().describe("false: the organization stores no payloads, so new searches are not kept."),
  }),
  ...readsSearch,
  annotations: reads,
  async run(context, input) {
    const { core, caller, rows } = context;
    await core.misses.save();
    const dismissed = await rows.searchMiss.groupBy({ by: ["missId"], where: { dismissedAt: { not: null } } });
    const [all] = await core.database.client.$queryRaw<[{ count: bigint }]>`
      SELECT COUNT(DISTINCT "missId") AS "count" FROM "SearchMiss" WHERE "organizationId" = ${caller.organization.id}`;
    const isOpen = input.state === "open";
    const groups = await rows.searchMiss.groupBy({
      by: ["missId"],
      having: { dismissedAt: { _count: isOpen ? { equals: 0 } : { gt: 0 } } },
      _count: { memberId: true },
      _sum: { searches: true, emptySearches: true },
      orderBy: [
        ...(input.sort === "members"
          ? ([{ _count: { memberId: "desc" } }, { _sum: { searches: "desc" } }] as const)
          : []),
        { _max: { lastAt: "desc" } },
        { missId: "asc" },
      ],
      skip: input.offset,
      take: input.limit,
    });
    const latest: SearchMiss[][] = [];
    for (const { missId } of groups)
      latest.push(
        await rows.searchMiss.findMany({ where: { missId }, orderBy: { lastAt: "desc" }, take: askersChecked }),
      );

    const catalog = await catalogOf(context);
    const diagnose = await diagnoser(context, catalog, latest.flat());
    const suggest = decideAction(caller, "services:Read").allowed ? suggester(catalog) : () => [];
    const misses = await mapInTurns(groups, ({ missId, _count, _sum }, position) => {
      const [last, ...earlier] = latest[position] ?? [];
      // It was pruned just now.
      if (!last) return [];
      const found = diagnose([last, ...earlier]);
      return {
        ...{ miss_id: missId, query: last.query, service: last.service || undefined },
        ...{ searches: _sum.searches ?? 0, empty_searches: _sum.emptySearches ?? 0, members: _count.memberId },
        last_searched_at: last.lastAt.toISOString(),
        ...found,
        suggestions: found.status === "missing" ? suggest(`${last.service} ${last.query}`) : [],
      };
    });
    return {
      misses: misses.flat(),
      ...summarizePage(isOpen ? Number(all.count) - dismissed.length : dismissed.length, input),
      is_recording: caller.organization.storesPayloads,
    };
  },
});

const named = z.strictObject({ miss_id: idField });

function requireFound({ count }: { count: number }, id: string): void {
  if (count === 0)
    throw new ToolgateError("NOT_FOUND", `No search has the id \`${id}\`. Call list_search_misses for the ids.`);
}

const dismissSearchMiss = defineOperation({
  name: "dismiss_search_miss",
  description: "Set a search that found nothing aside, or bring it back. It is still counted.",
  route: "POST /search/misses/{miss_id}/dismiss",
  input: named.extend({ dismissed: z.boolean().default(true) }),
  output: named.extend({ dismissed: z.boolean() }),
  ...managesSearch,
  annotations: overwrites,
  async run({ core, rows }, { miss_id, dismissed }) {
    await core.misses.save();
    const data = { dismissedAt: dismissed ? new Date() : null };
    requireFound(await rows.searchMiss.updateMany({ where: { missId: miss_id }, data }), miss_id);
    return { miss_id, dismissed };
  },
});

const deleteSearchMiss = defineOperation({
  name: "delete_search_miss",
  description: "Delete a search that found nothing, as when its text is private. To stop seeing one, dismiss it.",
  route: "DELETE /search/misses/{miss_id}",
  input: named,
  output: named,
  ...managesSearch,
  annotations: overwrites,
  async run(context, { miss_id }) {
    await context.core.misses.save();
    await context.change([], async ({ rows, record }) => {
      requireFound(await rows.searchMiss.deleteMany({ where: { missId: miss_id } }), miss_id);
      record({ type: "search_settings", targetId: "misses", before: { miss_id } });
    });
    return { miss_id };
  },
});

export const missOperations = [listSearchMisses, dismissSearchMiss, deleteSearchMiss] as const;
