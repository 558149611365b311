import type { CallRecord, Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";

const select = { id: true, startedAt: true, memberId: true, toolName: true, rule: true, errorCode: true } as const;
export type PastCall = Pick<CallRecord, keyof typeof select>;

const chunkSize = 200;
/** Wide enough to need few queries, and narrow enough that none of them reads the index for long. */
const recordsScannedPerQuery = 5000;

/** Newest first, in chunks. No query looks at more than a few thousand records, however few of them match. */
export async function* readPastCalls(
  rows: ScopedClient,
  since: Date,
  memberId: string | undefined,
  matching: Prisma.CallRecordWhereInput,
): AsyncGenerator<PastCall[]> {
  const orderBy = [{ startedAt: "desc" }, { id: "desc" }] as const;
  const olderThan = (call?: Pick<PastCall, "startedAt" | "id">): Prisma.CallRecordWhereInput => ({
    memberId,
    startedAt: { gte: since, lte: call?.startedAt },
    NOT: call && { startedAt: call.startedAt, id: { gte: call.id } },
  });
  let position: Pick<PastCall, "startedAt" | "id"> | undefined;
  do {
    const where = olderThan(position);
    const [horizon] = await rows.callRecord.findMany({
      where,
      orderBy: [...orderBy],
      select: { id: true, startedAt: true },
      skip: recordsScannedPerQuery,
      take: 1,
    });
    const withinHorizon = horizon && {
      startedAt: { gte: horizon.startedAt },
      NOT: { startedAt: horizon.startedAt, id: { lt: horizon.id } },
    };
    const calls = await rows.callRecord.findMany({
      where: { AND: [where, matching, withinHorizon ?? {}] },
      orderBy: [...orderBy],
      select,
      take: chunkSize,
    });
    yield calls;
    position = calls.length === chunkSize ? calls.at(-1) : horizon;
  } while (position);
}
