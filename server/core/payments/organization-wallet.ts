import type { Keyring } from "@/server/platform/crypto/keyring";
import type { PaymentWallet } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { PrivateKey } from "@/server/providers/x402/signer";

type Rows = Pick<ScopedTransaction, "paymentWallet">;

export const findWallet = (rows: Rows) => rows.paymentWallet.findFirst();

export async function requireWallet(rows: Rows): Promise<PaymentWallet> {
  const wallet = await findWallet(rows);
  if (wallet) return wallet;
  const message = "The organization has no on-chain wallet. Set one up under Spending, or with create_payment_wallet.";
  throw new ToolgateError("CONFLICT", message, { reason: "no_wallet" });
}

export const keyBinding = (organizationId: string) => `payment wallet ${organizationId}`;

export const openKey = (keyring: Keyring, { sealedKey, organizationId }: PaymentWallet) =>
  keyring.open(sealedKey, keyBinding(organizationId)) as PrivateKey;

export const loadSigner = () => import("@/server/providers/x402/signer");
