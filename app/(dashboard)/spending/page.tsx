import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { pageInput } from "@/components/api/paging";
import { msg } from "@/components/i18n/message";
import { ledgerInput, spendingParams, spendInput, tabOf, walletsInput } from "@/components/spending/spending-params";
import { SpendingView } from "@/components/spending/spending-view";

export const generateMetadata = titled(msg("Spending"));

export default async function SpendingPage({ searchParams }: PageProps<"/spending">) {
  const me = await requireMe();
  const params = await createLoader(spendingParams)(searchParams);
  const { q, page } = params;
  const tab = tabOf(me, params.tab);
  await Promise.all([
    preload(trpc.get_wallet_balance.queryOptions({})),
    preload(trpc.get_spending_limits.queryOptions({})),
    tab === "spend" && preload(trpc.get_spending.queryOptions(spendInput(me, params))),
    tab === "ledger" && preload(trpc.list_ledger_entries.queryOptions(ledgerInput(me, params))),
    tab === "wallets" && preload(trpc.list_wallets.queryOptions(walletsInput(q, page))),
    tab === "wallets" && preload(trpc.get_default_spending_limits.queryOptions({})),
    tab === "prices" && preload(trpc.list_tool_prices.queryOptions(pageInput(page))),
    tab === "funding" && preload(trpc.get_payment_wallet.queryOptions({})),
    tab === "funding" && preload(trpc.list_paid_services.queryOptions(pageInput(page))),
  ]);
  return (
    <WithQueries>
      <SpendingView />
    </WithQueries>
  );
}
