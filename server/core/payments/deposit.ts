import { assetLabel, networkLabel } from "@/server/providers/x402/chains";
import type { OperationContext } from "../operations/operation";
import { paymentSettingsOf } from "./payment-settings";

/** Where the organization's wallet is funded, if it has one. */
export async function depositOf(context: OperationContext) {
  const { wallet } = await paymentSettingsOf(context);
  if (!wallet) return undefined;
  return {
    deposit_address: wallet.address,
    network: wallet.network,
    network_name: networkLabel(wallet.network),
    asset: assetLabel(wallet),
    asset_address: wallet.asset,
  };
}
