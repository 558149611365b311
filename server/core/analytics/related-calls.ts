import { z } from "zod";
import type { CallRecord, Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { notesOf } from "./call-notes";
import { callStatuses, statusOf } from "./log-row";

const relatedLimits = {
  /** Nothing indexes sessions, so this many of the member's calls are looked through on each side. */
  callsSearched: 2000,
  callsListed: 10,
};

export const relatedCall = z.object({
  relation: z.enum(["retry_origin", "retry", "batch", "session"]),
  log_id: z.string(),
  timestamp: z.string(),
  tool_name: z.string(),
  status: z.enum(callStatuses),
  refused: z.boolean(),
});
type RelatedCall = z.output<typeof relatedCall>;

/** The member's last call in the same session, leaving out those that ran beside it. */
export async function findPreviousCall(rows: ScopedClient, record: CallRecord): Promise<CallRecord | undefined> {
  const { sessionId } = record;
  if (!sessionId) return undefined;
  const { batchId } = notesOf(record);
  const earlier = await findNearby(rows, record, "before", { sessionId });
  return earlier.find((call) => !batchId || notesOf(call).batchId !== batchId);
}

/** The nearest ones on each side, oldest first. All are the same member's, so whoever sees one may see them. */
export async function findRelatedCalls(rows: ScopedClient, record: CallRecord): Promise<RelatedCall[]> {
  const { id, memberId, sessionId } = record;
  const { batchId, retryOf } = notesOf(record);
  const ties: Prisma.CallRecordWhereInput[] = [{ notes: { contains: retryOf ?? id } }];
  if (batchId) ties.push({ notes: { contains: batchId } });
  if (sessionId) ties.push({ sessionId });

  const origin = retryOf && (await rows.callRecord.findFirst({ where: { id: retryOf, memberId } }));
  const before = await findNearby(rows, record, "before", { OR: ties });
  const after = await findNearby(rows, record, "after", { OR: ties });
  if (origin && ![...before, ...after].some((call) => call.id === origin.id)) before.push(origin);

  function relationOf(call: CallRecord): RelatedCall["relation"] {
    if (call.id === retryOf) return "retry_origin";
    const notes = notesOf(call);
    if (notes.retryOf === (retryOf ?? id)) return "retry";
    return batchId && notes.batchId === batchId ? "batch" : "session";
  }
  return [...before.reverse(), ...after].map((call) => ({
    relation: relationOf(call),
    log_id: call.id,
    timestamp: call.startedAt.toISOString(),
    tool_name: call.toolName,
    status: statusOf(call),
    refused: call.refused,
  }));
}

const sides = {
  before: { order: "desc", from: "lte", to: "gte" },
  after: { order: "asc", from: "gte", to: "lte" },
} as const;

/** Nearest first. */
async function findNearby(
  { callRecord }: ScopedClient,
  { id, memberId, startedAt }: CallRecord,
  side: keyof typeof sides,
  matching: Prisma.CallRecordWhereInput,
): Promise<CallRecord[]> {
  const { order, from, to } = sides[side];
  const onSide = { memberId, startedAt: { [from]: startedAt }, NOT: { startedAt, id: { [to]: id } } };
  const orderBy = [{ startedAt: order }, { id: order }];
  const skip = relatedLimits.callsSearched;
  const horizon = await callRecord.findFirst({ where: onSide, orderBy, skip, select: { startedAt: true } });
  return callRecord.findMany({
    where: { AND: [onSide, matching, horizon ? { startedAt: { [to]: horizon.startedAt } } : {}] },
    orderBy,
    take: relatedLimits.callsListed,
  });
}
