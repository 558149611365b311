import { z } from "zod";
import { containing } from "@/server/platform/database/containing";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { Caller } from "../identity/caller";
import { lineField, pageFields, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, reads } from "../operations/operation";
import { termsOf } from "../skills/word-index";
import { readsWorkflows, workflowTool } from "./fields";
import { lastRunsOf } from "./runs/run-queries";
import { describeCard, workflowCard, type Listed } from "./views";

const scopes = ["mine", "org", "public", "all"] as const;

/** The parts of a list, in order. No workflow is in two. */
function shelvesOf({ organization, member }: Caller, scope: (typeof scopes)[number]): Prisma.WorkflowWhereInput[] {
  const mine = { ownerId: member.id };
  const org = { organizationId: organization.id, ownerId: { not: member.id }, visibility: { not: "private" } };
  const elsewhere = { visibility: "public", organizationId: { not: organization.id } };
  return { mine: [mine], org: [org], public: [{ visibility: "public" }], all: [mine, org, elsewhere] }[scope];
}

export const listWorkflows = defineOperation({
  name: "list_workflows",
  description: "List workflows: yours, then your colleagues' shared ones (org), then public ones.",
  route: "GET /workflows",
  input: z.strictObject({
    scope: z.enum(scopes).default("all"),
    query: lineField(200).default(""),
    ...pageFields(20, 100),
  }),
  output: z.object({ workflows: z.array(workflowCard), ...pageSummary }),
  ...readsWorkflows,
  ...workflowTool,
  annotations: reads,
  async run(context, { scope, query, ...page }) {
    const { caller, core, rows } = context;
    // Public ones are other tenants' rows, so each shelf names its own bounds.
    const { workflow } = core.database.client;
    const shelves = shelvesOf(caller, scope);
    const terms = termsOf(query).map((term) => ({ terms: { contains: ` ${term}` } }));
    const count = (matching: object) =>
      Promise.all(shelves.map((shelf) => workflow.count({ where: { ...shelf, ...matching } })));

    let matching: object = query && terms.length === 0 ? { name: containing(query) } : { AND: terms };
    let counts = await count(matching);
    // Only if none has every word do those with some of them show.
    if (terms.length > 1 && counts.every((found) => found === 0)) counts = await count((matching = { OR: terms }));

    const workflows: z.output<typeof workflowCard>[] = [];
    let skip = page.offset;
    for (const [index, shelf] of shelves.entries()) {
      const [size = 0, take] = [counts[index], page.limit - workflows.length];
      const found =
        skip < size && take > 0
          ? await workflow.findMany({
              ...{ where: { ...shelf, ...matching }, orderBy: { id: "desc" }, skip, take },
              omit: { sealedDefinition: true, terms: true },
            })
          : [];
      skip = Math.max(0, skip - size);
      const ids = found.map(({ id }) => id);
      const schedules = await rows.workflowSchedule.findMany({ where: { workflowId: { in: ids } } });
      const runs = await lastRunsOf(context, ids);
      for (const row of found) {
        const lists = { tags: JSON.parse(row.tags) as string[], toolNames: JSON.parse(row.toolNames) as string[] };
        const schedule = schedules.find(({ workflowId }) => workflowId === row.id) ?? null;
        workflows.push(await describeCard(context, { ...row, ...lists } as Listed, schedule, runs.get(row.id) ?? null));
      }
    }
    return {
      workflows,
      ...summarizePage(
        counts.reduce((sum, size) => sum + size),
        page,
      ),
    };
  },
});
