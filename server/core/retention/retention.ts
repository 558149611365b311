import type { Organization } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { dayMs } from "@/server/platform/limits";

export const retentionLimits = {
  /** A `request_id` and `fetch_result` look back a day, and both read the log. */
  minDays: 1,
  maxDays: 3650,
} as const;

export const retentionColumns = { recordDays: true, payloadDays: true, storesPayloads: true } as const;
export type Retention = Pick<Organization, keyof typeof retentionColumns>;

const hourMs = 60 * 60 * 1000;

/** What started before this is due. A whole hour, so that between two there is nothing new to look for. */
export function cutoffOf(days: number | null): Date | undefined {
  return days === null ? undefined : new Date(Math.floor((Date.now() - days * dayMs) / hourMs) * hourMs);
}

/** The calls that started from `from`, up to but not including `to`. */
export interface Span {
  from: Date;
  to: Date;
}

/** The start of `span` that holds about `size` records, or nothing if it holds none. It reads only the index. */
export async function firstPartOf(rows: ScopedClient, { from, to }: Span, size: number): Promise<Span | undefined> {
  const startOf = async (skip: number) => {
    const where = { startedAt: { gte: from, lt: to } };
    const select = { startedAt: true };
    return (await rows.callRecord.findFirst({ where, select, orderBy: { startedAt: "asc" }, skip }))?.startedAt;
  };
  if (from >= to || !(await startOf(0))) return undefined;
  const last = await startOf(size - 1);
  // Calls of the same millisecond go together.
  return { from, to: last ? new Date(last.getTime() + 1) : to };
}

export const firstMoment = new Date(0);
