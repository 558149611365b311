import type { Keyring } from "@/server/platform/crypto/keyring";
import type { PaymentWallet } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { Network } from "@/server/providers/x402/chains";
import type { PrivateKey } from "@/server/providers/x402/signer";

export type OrganizationWallet = PaymentWallet & { network: Network };

type Rows = Pick<ScopedTransaction, "paymentWallet">;

export const findWallet = async (rows: Rows) => (await rows.paymentWallet.findFirst()) as OrganizationWallet | null;

export async function requireWallet(rows: Rows): Promise<OrganizationWallet> {
  const wallet = await findWallet(rows);
  if (wallet) return wallet;
  const message = "The organization has no on-chain wallet. Set one up under Spending, or with create_payment_wallet.";
  throw new ToolgateError("CONFLICT", message, { reason: "no_wallet" });
}

export const keyBinding = (organizationId: string) => `payment wallet ${organizationId}`;

export const openKey = (keyring: Keyring, { sealedKey, organizationId }: OrganizationWallet) =>
  keyring.open(sealedKey, keyBinding(organizationId)) as PrivateKey;

export const loadSigner = () => import("@/server/providers/x402/signer");
