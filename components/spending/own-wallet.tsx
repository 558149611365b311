import type { Outputs } from "@/components/api/types";
import { Figure, Figures } from "@/components/charts/figure";
import { Meter } from "@/components/charts/meter";
import { useT } from "@/components/i18n/use-t";
import { formatCents } from "@/server/core/wallet/money";
import { formatLimit } from "./dollars";
import { spendingHref } from "./spending-params";

interface OwnWalletProps {
  balance: Outputs["get_wallet_balance"];
  limits: Outputs["get_spending_limits"];
}

export function OwnWallet({ balance, limits }: OwnWalletProps) {
  const t = useT();
  const href = spendingHref({ tab: "ledger", member: balance.user_id });
  const periods = [
    { label: t("You spent today"), spent: limits.spent_today_cents, limit: limits.daily_limit_cents },
    { label: t("You spent this month"), spent: limits.spent_this_month_cents, limit: limits.monthly_limit_cents },
  ];
  return (
    <Figures className="grid-cols-2 @2xl:grid-cols-4">
      <Figure label={t("Your credits")} value={formatCents(balance.balance_cents)} href={href}>
        {balance.held_cents > 0
          ? t("{amount} held for running calls", { amount: formatCents(balance.held_cents) })
          : t("For priced tools")}
      </Figure>
      <Figure label={t("Your limit per call")} value={formatLimit(t, limits.max_per_call_cents)} href={href} />
      {periods.map(({ label, spent, limit }) => (
        <Figure key={label} label={label} value={formatCents(spent)} href={href}>
          <div className="flex flex-col gap-1">
            {limit === null ? t("No limit") : t("of {limit}|caption", { limit: formatCents(limit) })}
            {limit !== null && <Meter label={label} used={spent} limit={limit} format={formatCents} />}
          </div>
        </Figure>
      ))}
    </Figures>
  );
}
