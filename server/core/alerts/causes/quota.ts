import { loadTerms } from "../../plans/plan-terms";
import type { PlanName } from "../../plans/plans";
import { quotaOf } from "../../plans/quota";
import { inFigures, inUtc, type Check, type Finding } from "../finding";

/** Two causes, so that dismissing the warning doesn't hide the stop. */
export async function findSpentQuota({ core, organizationId: id, rows, settings }: Check): Promise<Finding[]> {
  const { plan } = await rows.organization.findUniqueOrThrow({ where: { id }, select: { plan: true } });
  const terms = (await loadTerms(rows))[plan as PlanName];
  const limit = terms.monthlyCalls;
  if (limit === null) return [];
  const { month, used, resets_at } = await quotaOf(core, { id, terms });
  const detail = `${inFigures(used)} of ${inFigures(limit)} are used. The count starts again at ${inUtc(new Date(resets_at))}.`;
  const { quota_percent: percent } = settings;
  return [
    { level: "warning", holds: used * 100 >= limit * percent, title: `${percent}% of the month's calls are spent` },
    { level: "stop", holds: used >= limit, title: "The month's calls are spent, and more are refused" },
  ]
    .filter(({ holds }) => holds)
    .map(({ level, title }) => ({ kind: "quota", cause: `quota ${level} ${month}`, title, detail, path: "/usage" }));
}
