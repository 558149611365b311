import { messageOf } from "../errors";
import { newId } from "../ids";
import { logger } from "../logger";
import type { Database, RecordEntry, RecordSink } from "./database";

/** From `from`, up to but not including `to`, in milliseconds since 1970. */
export interface Span {
  from: number;
  to: number;
}

/** Records are packed for analytics only once they are older than this, so one that is stored sooner is in its block. */
export const lateAfterMs = 3000;
const maxSpansInBatch = 16;
// A smaller step of the clock is within the margin that packing leaves.
const clockStepMs = 1000;

export async function markStale(write: Database["writeAside"], organizationId: string, spans: Span[]): Promise<void> {
  await write(
    `INSERT INTO "StaleSpan" ("id", "organizationId", "fromMs", "toMs") VALUES ${spans.map(() => "(?, ?, ?, ?)").join()}`,
    spans.flatMap(({ from, to }) => [newId(), organizationId, from, to]),
  );
}

function spansOf(entries: RecordEntry[]): Span[] {
  const spans = entries.map(({ record }) => ({ from: Number(record.startedAt), to: Number(record.startedAt) + 1 }));
  if (spans.length <= maxSpansInBatch) return spans;
  return [spans.reduce((all, { from, to }) => ({ from: Math.min(all.from, from), to: Math.max(all.to, to) }))];
}

/** Marks where slow calls' records went, before those calls are answered. Quick calls cost nothing more. */
export function markingLateRecords(sink: RecordSink, write: Database["writeAside"]): RecordSink {
  async function mark(late: RecordEntry[]): Promise<void> {
    try {
      for (const organizationId of new Set(late.map(({ record }) => record.organizationId))) {
        const own = late.filter(({ record }) => record.organizationId === organizationId);
        await markStale(write, organizationId, spansOf(own));
      }
    } catch (error) {
      // The records are stored, and their block is packed again once no call of its time can be running.
      logger.warn({ cause: messageOf(error) }, "Analytics will see a slow call's record late");
    }
  }
  /** After the clock was set back, new records fall into times that are packed already. */
  async function dropBlocksAfter(ms: number): Promise<void> {
    await write(`DELETE FROM "RecordBlock" WHERE "toMs" > ?`, [ms]).catch((error: unknown) =>
      logger.warn({ cause: messageOf(error) }, "The clock was set back, and analytics may miss calls"),
    );
  }
  let clockOffsetMs = Date.now() - performance.now();
  return {
    async write(entries, postings) {
      await sink.write(entries, postings);
      const nowMs = Date.now();
      const lateBefore = nowMs - lateAfterMs;
      const stepMs = nowMs - performance.now() - clockOffsetMs;
      clockOffsetMs += stepMs;
      if (stepMs < -clockStepMs) await dropBlocksAfter(lateBefore);
      const late = entries.filter(({ record }) => record.startedAt.getTime() < lateBefore);
      if (late.length > 0) await mark(late);
    },
    readTallies: (memberIds, names) => sink.readTallies(memberIds, names),
    findHolds: (ids) => sink.findHolds(ids),
    close: () => sink.close(),
  };
}
