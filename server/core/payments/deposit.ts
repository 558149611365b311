import { chains } from "@/server/providers/x402/chains";
import type { OperationContext } from "../operations/operation";
import { paymentSettingsOf } from "./payment-settings";

/** Where the organization's wallet is funded, if it has one. */
export async function depositOf(context: OperationContext) {
  const { wallet } = await paymentSettingsOf(context);
  if (!wallet) return undefined;
  const { label, usdc } = chains[wallet.network];
  return {
    deposit_address: wallet.address,
    network: wallet.network,
    network_name: label,
    asset: "USDC",
    asset_address: usdc,
  };
}
