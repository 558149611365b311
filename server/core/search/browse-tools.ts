import { z } from "zod";
import { findRefusal, requireAction } from "../access/actions";
import { detailField, rowLister } from "../catalog/listed-row";
import { requireService } from "../catalog/lookup";
import { requireMember } from "../identity/load-callers";
import { idField, pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { filterFields, foundRow, modeFields, narrowTools, queryField } from "./find-tools";
import type { Hit } from "./ranking/ranking";

export const browseTools = defineOperation({
  name: "browse_tools",
  description:
    "See what search_tools finds, for yourself or as another member, or with no query, all tools by their use. " +
    "It teaches search nothing, and is never listed as a search that found nothing.",
  route: "GET /tools",
  input: z.strictObject({
    query: queryField.default(""),
    ...filterFields,
    user_id: idField.optional().describe("Search as this member. Needs the scope admin and tool-permissions:Read."),
    ...pageFields(20, 100),
    detail: detailField.default("summary"),
  }),
  output: z.object({
    tools: z.array(foundRow.partial({ match: true })),
    ...pageSummary,
    ...z.object(modeFields).partial().shape,
  }),
  scope: "integrations:read",
  action: null,
  annotations: reads,
  async run(asker, input) {
    const context = input.user_id ? await asMember(asker, input.user_id) : asker;
    // For an admin, a service that is closed to the searcher has no tools, and is not unknown.
    const seesServices = !findRefusal(asker.caller, { scope: "admin", action: "services:Read" });
    const tools = await narrowTools(context, input, seesServices ? requireService : undefined);
    const listed: (Pick<Hit, "tool"> & Partial<Hit>)[] = input.query ? [] : await tools.list();
    const { hits, total, ...ranking } = input.query
      ? await tools.rank(input)
      : { hits: pageOf(listed, input), total: listed.length };
    const rowOf = await rowLister(context, input.detail);
    // Which accounts a member holds is not part of their permissions.
    const unseen = context !== asker && { connected_as: undefined, configuration_url: undefined };
    return {
      tools: hits.map(({ tool, match }) => ({ ...rowOf(tool), match, ...unseen })),
      ...summarizePage(total, input),
      ...ranking,
    };
  },
});

/** The asker's own key still narrows what shows. */
async function asMember(asker: OperationContext, memberId: string): Promise<OperationContext> {
  const { caller, rows } = asker;
  if (memberId === caller.member.id) return asker;
  requireAction(caller, "tool-permissions:Read");
  return { ...asker, caller: { ...(await requireMember(rows, memberId)), key: caller.key } };
}
