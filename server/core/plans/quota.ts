import { z } from "zod";
import { monthOf } from "@/server/platform/database/months";
import type { Core } from "../core";
import type { PlanTerms } from "./plans";

export const quotaDescription = z.object({
  month: z.string().describe("The calendar month in UTC, such as 2027-01."),
  used: z.int().describe("Billable calls so far."),
  limit: z.int().nullable().describe("Null: no cap."),
  remaining: z.int().nullable(),
  starts_at: z.string(),
  resets_at: z.string(),
});

/** How much of this month's allowance is spent. It costs one small query. */
export async function quotaOf(
  core: Core,
  { id, terms: { monthlyCalls: limit } }: { id: string; terms: PlanTerms },
): Promise<z.output<typeof quotaDescription>> {
  const { name, startMs, endMs } = monthOf(Date.now());
  const used = (await core.meter.usedByEach([id], name)).get(id) ?? 0;
  return {
    month: name,
    used,
    limit,
    remaining: limit === null ? null : Math.max(0, limit - used),
    starts_at: new Date(startMs).toISOString(),
    resets_at: new Date(endMs).toISOString(),
  };
}
