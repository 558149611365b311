import type { Change } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { formatLimit } from "@/components/spending/dollars";
import { limitLabels, limitNames } from "@/components/spending/limit-names";
import { formatCents } from "@/server/core/wallet/money";

/** A grant of credits, or a change of spending limits with the amounts that it set. */
export function describeSpending(t: Translate, { before, after, subject_name }: Change): string | undefined {
  if (!after) return undefined;
  const subject = subject_name ?? "";
  if (typeof after.amount_cents === "number") {
    const values = { amount: formatCents(Math.abs(after.amount_cents)), subject };
    return after.amount_cents > 0
      ? t("Granted {amount} of credits to {subject}", values)
      : t("Took {amount} of credits back from {subject}", values);
  }
  const changed = limitNames.filter((name) => (before?.[name] ?? null) !== (after[name] ?? null));
  if (changed.length === 0) return undefined;
  const limits = changed
    .map((name) => `${t(limitLabels[name])} ${formatLimit(t, typeof after[name] === "number" ? after[name] : null)}`)
    .join(" · ");
  // Only a member's record says whose limits theirs count toward.
  return "counts_toward" in after
    ? t("Set the spending limits of {subject}: {limits}", { subject, limits })
    : t("Set the default spending limits: {limits}", { limits });
}
