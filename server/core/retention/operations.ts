import { z } from "zod";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { letCallsFinish } from "@/server/platform/pacing";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { payloadsGoneBefore, prunedBefore } from "./marks";
import { cutoffOf, firstMoment, firstPartOf, retentionColumns, retentionLimits, type Retention } from "./retention";

const daysField = z.int().min(retentionLimits.minDays).max(retentionLimits.maxDays).nullable();

const settings = z.object({
  record_days: daysField.describe("How long a call stays in the log. null: for good."),
  payload_days: daysField.describe("How long its arguments and result stay. null: as long as its record."),
  stores_payloads: z.boolean().describe("false: new calls' arguments and results are not stored at all."),
});

const settingsOf = ({ recordDays, payloadDays, storesPayloads }: Retention): z.output<typeof settings> => ({
  record_days: recordDays,
  payload_days: payloadDays,
  stores_payloads: storesPayloads,
});

const readRetention = ({ rows, caller }: OperationContext) =>
  rows.organization.findUniqueOrThrow({ where: { id: caller.organization.id }, select: retentionColumns });

const getRetention = defineOperation({
  name: "get_retention",
  description: "Read how long the log keeps records and payloads, and whether it stores payloads at all.",
  route: "GET /organization/retention",
  input: z.strictObject({}),
  output: settings.extend({
    pruned_before: z.string().nullable().describe("Records that started before this have been deleted."),
  }),
  scope: null,
  // Whoever makes calls may know what is kept of them.
  action: null,
  annotations: reads,
  async run(context) {
    const pruned_before = (await prunedBefore(context.rows))?.toISOString() ?? null;
    return { ...settingsOf(await readRetention(context)), pruned_before };
  },
});

const updateRetention = defineOperation({
  name: "update_retention",
  description:
    "Set how long the log keeps records and payloads, or turn payload storage off. What you leave out stays. " +
    "What is older is deleted for good, so look with dry_run first.",
  route: "PATCH /organization/retention",
  input: z.strictObject({
    ...settings.partial().shape,
    dry_run: z.boolean().default(false).describe("Only say what would be deleted."),
  }),
  output: settings.extend({
    dry_run: z.boolean(),
    deletes: z.object({
      records: z.int(),
      payloads: z.int().describe("Calls whose record stays, and which lose any payload that they have."),
    }),
    warning: z.string().optional(),
  }),
  scope: "admin",
  action: "owner",
  annotations: overwrites,
  async run(context, { record_days, payload_days, stores_payloads, dry_run }) {
    const { core, caller } = context;
    const where = { id: caller.organization.id };
    const today = await readRetention(context);
    const wanted = {
      recordDays: record_days === undefined ? today.recordDays : record_days,
      payloadDays: payload_days === undefined ? today.payloadDays : payload_days,
      storesPayloads: stores_payloads ?? today.storesPayloads,
    };
    const deletes = await countDue(context.rows, wanted);
    const answerWith = (retention: Retention) => ({
      ...settingsOf(retention),
      dry_run,
      deletes,
      warning: warningOf(retention),
    });
    if (dry_run) return answerWith(wanted);

    const saved = await context.change(["access"], async ({ rows, record }) => {
      const before = await rows.organization.findUniqueOrThrow({ where, select: retentionColumns });
      const data = { recordDays: record_days, payloadDays: payload_days, storesPayloads: stores_payloads };
      const after = await rows.organization.update({ where, data, select: retentionColumns });
      record({ type: "organization", subjectId: where.id, before: settingsOf(before), after: settingsOf(after) });
      return after;
    });
    core.pruner.prune(where.id);
    return answerWith(saved);
  },
});

function warningOf({ storesPayloads, recordDays, payloadDays }: Retention): string | undefined {
  const days = Math.min(recordDays ?? Infinity, payloadDays ?? Infinity);
  if (storesPayloads || days === retentionLimits.minDays) return undefined;
  const howLong = days === Infinity ? "for good" : `for ${days} days`;
  return `The payloads that are already stored stay ${howLong}. Set payload_days to 1 to delete them once they are a day old.`;
}

async function countDue(rows: ScopedClient, { recordDays, payloadDays }: Retention) {
  const recordsTo = cutoffOf(recordDays) ?? firstMoment;
  const payloadsFrom = new Date(Math.max(Number(recordsTo), Number(await payloadsGoneBefore(rows))));
  return {
    records: await countCalls(rows, firstMoment, recordsTo),
    payloads: await countCalls(rows, payloadsFrom, cutoffOf(payloadDays) ?? firstMoment),
  };
}

const callsCountedInTurn = 20_000;

/** In turns, since one count of millions would hold up every call. */
async function countCalls(rows: ScopedClient, from: Date, to: Date): Promise<number> {
  let count = 0;
  for (let span; (span = await firstPartOf(rows, { from: span?.to ?? from, to }, callsCountedInTurn));) {
    count += await rows.callRecord.count({ where: { startedAt: { gte: span.from, lt: span.to } } });
    await letCallsFinish(0);
  }
  return count;
}

export const retentionOperations = [getRetention, updateRetention];
