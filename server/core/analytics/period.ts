import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { dayMs } from "@/server/platform/limits";
import { timeField } from "../operations/fields";

const maxDays = 90;

export const periodFields = z.strictObject({
  days: z.int().min(1).max(maxDays).optional().describe("The last so many days. Default: 7."),
  start_time: timeField.optional().describe("ISO 8601. With end_time, in place of days."),
  end_time: timeField.optional(),
});

/** From `start`, up to but not including `end`. */
export function periodOf({ days, start_time, end_time }: z.output<typeof periodFields>, nowMs: number) {
  if (!start_time && !end_time) return { start: new Date(nowMs - (days ?? 7) * dayMs), end: new Date(nowMs) };
  if (!start_time) throw invalidArgument("start_time", "is required with `end_time`");
  if (!end_time) throw invalidArgument("end_time", "is required with `start_time`");
  if (days !== undefined) throw invalidArgument("days", "can't be given together with `start_time` and `end_time`");
  const [start, end] = [new Date(start_time), new Date(end_time)];
  if (end <= start) throw invalidArgument("end_time", "must be after `start_time`");
  if (end.getTime() > nowMs) throw invalidArgument("end_time", "must not be in the future");
  if (end.getTime() - start.getTime() > maxDays * dayMs)
    throw invalidArgument("end_time", `must be within ${maxDays} days of \`start_time\``);
  return { start, end };
}
