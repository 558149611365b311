import { sellerAddress, startSeller } from "@/test/support/x402-seller";
import { callOverMcp, type Api } from "./clients";
import type { People } from "./seed-people";
import type { Upstreams } from "./upstreams";

/** A priced tool, and a seller that is really paid by x402, on a ledger in this process's memory. */
export async function seedSpending(owner: Api, url: string, { members }: People, upstreams: Upstreams): Promise<void> {
  const seller = await startSeller();
  seller.terms.price = "$0.025";
  await owner.add_service.mutate({ name: "quotes", display_name: "Share prices (sample)", ...seller.apiService });
  await owner.create_payment_wallet.mutate({ network: "base-sepolia" });
  await owner.set_service_payments.mutate({ service: "quotes", max_price_usdc: "0.05", pay_to: sellerAddress });

  const library = { ...seller.mcpService, url: upstreams.urlOf("wiki") };
  await owner.add_service.mutate({ name: "library", display_name: "Research library (sample)", ...library });
  await owner.set_tool_price.mutate({ tool_name: "library_search", price_per_call_cents: 15 });
  await owner.set_default_spending_limits.mutate({ max_per_call_cents: 100, monthly_limit_cents: 5000 });
  await owner.update_spending_limits.mutate({ user_id: members.member.user_id, daily_limit_cents: 50 });

  const { user_id } = await owner.get_me.query({});
  await owner.grant_credits.mutate({ user_id, amount_cents: 2500, note: "Sample budget" });
  for (const [spender, callCount] of [
    [members.admin, 5],
    // The last of these meets the member's limit.
    [members.member, 3],
  ] as const) {
    await owner.grant_credits.mutate({ user_id: spender.user_id, amount_cents: 1000, note: "Sample budget" });
    const call = (tool_name: string, args: object) =>
      callOverMcp(url, spender.api_key, "execute_tool", { tool_name, arguments: args });
    for (let count = 0; count < callCount; count++) {
      await call("quotes_get_quote", {});
      await call("library_search", { query: "refund" });
    }
  }
}
