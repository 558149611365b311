import { monthOf } from "@/server/platform/database/months";
import type { Hold, Period } from "@/server/platform/database/spending/moves";
import { ToolgateError } from "@/server/platform/errors";
import { dayMs } from "@/server/platform/limits";
import { formatMicros, toCents } from "./money";

export const spendingUrl = (publicUrl: string) => `${publicUrl}/spending`;

export function resetsOf(time: Date): Record<Period, string> {
  const ms = Number(time);
  return {
    daily: new Date(ms - (ms % dayMs) + dayMs).toISOString(),
    monthly: new Date(monthOf(ms).endMs).toISOString(),
  };
}

export function insufficientBalance({ toolName, micros }: Hold, balance: number, publicUrl: string): ToolgateError {
  const url = spendingUrl(publicUrl);
  return new ToolgateError(
    "INSUFFICIENT_BALANCE",
    `Insufficient credits: \`${toolName}\` costs ${formatMicros(micros)}, and your balance is ${formatMicros(balance)}. ` +
      `Nothing ran. Ask an admin to grant you credits at ${url}.`,
    { cost_cents: toCents(micros), balance_cents: toCents(balance), url },
  );
}

interface Excess {
  /** In micros, as are the limit and the balance. */
  cost: number;
  limit: number;
  balance: number;
  /** Absent for the limit on one call. */
  period?: { name: Period; spent: number; resetsAt: string };
  /** Whose limit it is, if not the caller's. */
  creator?: { id: string; name: string };
}

export function limitExceeded(toolName: string, { cost, limit, balance, period, creator }: Excess): ToolgateError {
  const named = `${period?.name ?? "per-call"} spending limit of ${formatMicros(limit)}`;
  const whose = creator ? `the ${named} that you share with ${creator.name}` : `your ${named}`;
  const standing = period
    ? `${formatMicros(period.spent)} of ${whose} is spent or held until ${period.resetsAt}`
    : `that is over ${whose}`;
  return new ToolgateError(
    "SPENDING_LIMIT_EXCEEDED",
    `This call of \`${toolName}\` costs ${formatMicros(cost)}, and ${standing}. Nothing was paid. Only an admin can raise the limit.`,
    {
      limit: period?.name ?? "per_call",
      cost_cents: toCents(cost),
      limit_cents: toCents(limit),
      spent_cents: period && toCents(period.spent),
      balance_cents: toCents(balance),
      resets_at: period?.resetsAt,
      shared_with: creator?.id,
      sent: false,
    },
  );
}
