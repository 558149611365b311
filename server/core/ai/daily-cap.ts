import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { limits } from "@/server/platform/limits";
import type { OperationContext } from "../operations/operation";
import { holdUse, settleUse, type Cap } from "./capped-uses";
import { aiLimits } from "./limits";

const limit = aiLimits.freeCallsPerDay;
const dayMs = 86_400_000;
const longestCallMs = (limits.maxTimeoutSeconds + 60) * 1000;

/** The Free plan's successful calls of AI tools, on the day in UTC that `nowMs` is in. */
export function dailyCapAt(nowMs: number): Cap & { resetsAt: string } {
  const period = new Date(nowMs).toISOString().slice(0, 10);
  const resetsAt = new Date(Date.parse(period) + dayMs).toISOString();
  return {
    ...{ period, limit, resetsAt },
    findAbandoned: (_rows, held) =>
      held.filter(({ takenAt }) => takenAt.getTime() < nowMs - longestCallMs).map(({ holderId }) => holderId),
    refusal(used) {
      const isSpent = used === limit;
      const message = isSpent
        ? `Daily limit for the AI tools reached (${used}/${limit} today on the Free plan), so nothing ran. It resets at 00:00 UTC. For more before then, ask the operator of this instance.`
        : `The last of the Free plan's ${limit} AI tool calls for today are held by calls that are still running, so nothing ran. Retry once they end: one that fails frees its place.`;
      const reason = isSpent ? "ai_calls_spent" : "ai_calls_held";
      const details = { reason, plan: "free", limit, used, resets_at: resetsAt, sent: false };
      return new ToolgateError("TOOL_CALL_LIMIT_EXCEEDED", message, details, { retryable: !isSpent });
    },
  };
}

/** Runs one call of an AI tool on the Free plan. It counts on the day that it starts. */
export async function withinDailyCap<T>({ rows, caller }: OperationContext, run: () => Promise<T>): Promise<T> {
  const [nowMs, holderId] = [Date.now(), newId()];
  const cap = dailyCapAt(nowMs);
  await forgetPastDays(rows, nowMs);
  await holdUse(rows, caller.organization.id, cap, holderId);
  let hasSucceeded = false;
  try {
    const output = await run();
    hasSucceeded = true;
    return output;
  } finally {
    await settleUse(rows, cap.period, holderId, hasSucceeded);
  }
}

/** Yesterday stays, for a replica whose clock is behind. The runs' period sorts after any day. */
function forgetPastDays(rows: ScopedClient, nowMs: number) {
  return rows.aiUse.deleteMany({ where: { period: { lt: dailyCapAt(nowMs - dayMs).period } } });
}
