import { z } from "zod";
import type { OperationContext } from "../operations/operation";
import { countSpent, hasAiCaps, type Cap } from "./capped-uses";
import { dailyCapAt } from "./daily-cap";
import { trial } from "./trial-cap";

const use = z.object({ used: z.int(), limit: z.int(), remaining: z.int() });

export const aiCapsShape = z
  .object({
    calls_today: use.extend({ resets_at: z.string() }).describe("Successful calls of the AI tools, in a UTC day."),
    workflow_runs: use.describe("Successful runs that used an AI tool. They never reset."),
  })
  .nullable()
  .describe("Null on every plan but Free.");

export async function describeAiCaps({ rows, caller }: OperationContext): Promise<z.output<typeof aiCapsShape>> {
  if (!hasAiCaps(caller)) return null;
  const describe = async ({ period, limit }: Cap) => {
    const used = await countSpent(rows, period);
    return { used, limit, remaining: limit - used };
  };
  const today = dailyCapAt(Date.now());
  return {
    calls_today: { ...(await describe(today)), resets_at: today.resetsAt },
    workflow_runs: await describe(trial),
  };
}
