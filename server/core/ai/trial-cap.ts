import { ToolgateError } from "@/server/platform/errors";
import type { Cap } from "./capped-uses";
import { aiLimits } from "./limits";

const limit = aiLimits.freeRuns;
/** A run is stored just after it takes its place. */
const startMs = 60_000;

/** The Free plan's successful runs with an AI tool, for good. */
export const trial: Cap = {
  period: "runs",
  limit,
  async findAbandoned(rows, held) {
    const ids = held.filter(({ takenAt }) => Date.now() - takenAt.getTime() > startMs).map(({ holderId }) => holderId);
    const where = { id: { in: ids }, status: { in: ["running", "waiting"] } };
    const live = await rows.workflowRun.findMany({ where, select: { id: true } });
    return ids.filter((id) => !live.some((run) => run.id === id));
  },
  refusal(used) {
    const isSpent = used === limit;
    const message = isSpent
      ? `You've used all ${limit} free AI-powered workflow runs, so nothing ran. They never reset. Ask the operator of this instance for another plan, or take the AI tools out of the workflow.`
      : `The last of the ${limit} free AI-powered workflow runs are held by runs that are under way, so nothing ran. Retry once they end: one that fails or is cancelled frees its place.`;
    const details = { reason: isSpent ? "ai_runs_spent" : "ai_runs_held", plan: "free", limit, used };
    return new ToolgateError("PLAN_UPGRADE_REQUIRED", message, details, { retryable: !isSpent });
  },
};
