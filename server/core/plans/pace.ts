import { z } from "zod";
import type { Month } from "@/server/platform/database/months";
import { dayMs } from "@/server/platform/limits";

export const paceDescription = z
  .object({
    projected_calls: z.int().describe("By the month's end, at its average rate so far."),
    runs_out_at: z.string().nullable().describe("Null if the allowance lasts, or is spent already."),
  })
  .nullable()
  .describe("Null on a month's first day, which is too little to go by.");

export function paceOf(
  { used, limit }: { used: number; limit: number | null },
  { startMs, endMs }: Month,
  nowMs: number,
): z.output<typeof paceDescription> {
  const passedMs = nowMs - startMs;
  if (passedMs < dayMs) return null;
  const runsOutMs = limit !== null && used < limit ? startMs + (passedMs * limit) / used : Infinity;
  return {
    projected_calls: Math.round((used * (endMs - startMs)) / passedMs),
    runs_out_at: runsOutMs < endMs ? new Date(runsOutMs).toISOString() : null,
  };
}
