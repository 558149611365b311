import { loadTerms } from "../../plans/plan-terms";
import type { PlanName } from "../../plans/plans";
import { quotaOf } from "../../plans/quota";
import { inFigures, inUtc, type Check, type Finding } from "../finding";

/** Two causes, so that dismissing the warning doesn't hide the stop. */
export async function findSpentQuota(check: Check): Promise<Finding[]> {
  const { core, organizationId: id, rows, settings, unresolved } = check;
  const { plan } = await rows.organization.findUniqueOrThrow({ where: { id }, select: { plan: true } });
  const terms = (await loadTerms(rows))[plan as PlanName];
  const limit = terms.monthlyCalls;
  if (limit === null) return [];
  const { month, used, resets_at } = await quotaOf(core, { id, terms });
  const detail = `${inFigures(used)} of ${inFigures(limit)} are used. The count starts again at ${inUtc(new Date(resets_at))}.`;
  const { quota_percent: percent } = settings;
  const finding = (level: string, title: string): Finding => ({
    ...{ kind: "quota", cause: `quota ${level} ${month}` },
    ...{ title, detail, path: "/usage" },
  });
  const warning = finding("warning", `${percent}% of the month's calls are spent`);
  if (used < limit) return used * 100 >= limit * percent ? [warning] : [];
  const stop = finding("stop", "The month's calls are spent, and more are refused");
  // It is too late to warn, and one who was warned must not hear that it is resolved.
  return unresolved.has(warning.cause) ? [warning, stop] : [stop];
}
