import { z } from "zod";
import { defineOperation, overwrites, reads, type OperationContext } from "../../operations/operation";
import { managesSearch, readsSearch } from "../tuning/rights";

const learningShape = z.object({
  enabled: z.boolean(),
  lessons: z.int().describe("A lesson is one member's running a tool after a search."),
  tools: z.int().describe("Those that the lessons nudge."),
  members: z.int().describe("Those who taught them."),
  last_learned_at: z.string().nullable(),
  forgotten_at: z.string().nullable(),
});

async function describeLearning({ core, rows }: OperationContext): Promise<z.output<typeof learningShape>> {
  await core.learning.save();
  const { learns = true, forgottenAt } = (await rows.searchSettings.findFirst()) ?? {};
  const where = { lastAt: { gt: forgottenAt ?? undefined } };
  const { _count, _max } = await rows.searchLesson.aggregate({ where, _count: true, _max: { lastAt: true } });
  return {
    enabled: learns,
    lessons: _count,
    tools: (await rows.searchLesson.groupBy({ by: ["toolId"], where })).length,
    members: (await rows.searchLesson.groupBy({ by: ["memberId"], where })).length,
    last_learned_at: _max.lastAt?.toISOString() ?? null,
    forgotten_at: forgottenAt?.toISOString() ?? null,
  };
}

const getSearchLearning = defineOperation({
  name: "get_search_learning",
  description: "Read whether search learns from the calls that follow it, and how much it has learned.",
  route: "GET /search/learning",
  input: z.strictObject({}),
  output: learningShape,
  ...readsSearch,
  annotations: reads,
  run: describeLearning,
});

const updateSearchLearning = defineOperation({
  name: "update_search_learning",
  description: "Turn learning from use on or off. While it is off, what was learned is kept but nudges nothing.",
  route: "PATCH /search/learning",
  input: z.strictObject({ enabled: z.boolean() }),
  output: learningShape,
  ...managesSearch,
  annotations: overwrites,
  async run(context, { enabled: learns }) {
    const where = { organizationId: context.caller.organization.id };
    await context.change(["search/learning"], async ({ rows, record }) => {
      const before = (await rows.searchSettings.findFirst())?.learns ?? true;
      if (before === learns) return;
      await rows.searchSettings.upsert({ where, create: { ...where, learns }, update: { learns } });
      record({
        type: "search_settings",
        targetId: "learning",
        before: { enabled: before },
        after: { enabled: learns },
      });
    });
    return describeLearning(context);
  },
});

const forgetSearchLearning = defineOperation({
  name: "forget_search_learning",
  description: "Delete all that search has learned from use, for good.",
  route: "DELETE /search/learning",
  input: z.strictObject({}),
  output: learningShape,
  ...managesSearch,
  annotations: overwrites,
  async run(context) {
    const where = { organizationId: context.caller.organization.id };
    await context.core.learning.save();
    await context.change(["search/learning"], async ({ rows, record }) => {
      const forgottenAt = new Date();
      await rows.searchSettings.upsert({ where, create: { ...where, forgottenAt }, update: { forgottenAt } });
      const { count } = await rows.searchLesson.deleteMany();
      record({ type: "search_settings", targetId: "learning", before: { lessons: count }, after: { lessons: 0 } });
    });
    return describeLearning(context);
  },
});

export const learningOperations = [getSearchLearning, updateSearchLearning, forgetSearchLearning] as const;
