import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isSameAddress, isUsdc, networkLabel, usdcOn, type Token } from "@/server/providers/x402/chains";
import type { PrivateKey } from "@/server/providers/x402/signer";
import { requireAction } from "../access/actions";
import { adds, defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { addressField, managesPayments, networkField, requireChecksum, seesPayments } from "./fields";
import { findWallet, keyBinding, loadSigner, openKey, requireWallet } from "./organization-wallet";
import { paymentTopic } from "./payment-settings";
import { toUsdc, usdcField } from "./usdc";

const walletAnswer = z.object({
  wallet: z
    .object({
      address: z.string(),
      network: z.string(),
      network_name: z.string(),
      asset_address: z.string().describe("The contract of the token that it pays in."),
      created_at: z.string(),
    })
    .nullable(),
});

async function describeWallet({ rows }: OperationContext): Promise<z.output<typeof walletAnswer>> {
  const wallet = await findWallet(rows);
  if (!wallet) return { wallet };
  const { address, network, asset, createdAt } = wallet;
  return {
    wallet: {
      address,
      network,
      network_name: networkLabel(network),
      asset_address: asset,
      created_at: createdAt.toISOString(),
    },
  };
}

const tokenFields = {
  network: networkField,
  asset_address: addressField
    .optional()
    .describe(
      "A dollar token with 6 decimals and EIP-3009, which only an owner may name. Left out, the network's USDC.",
    ),
};

async function tokenOf({ caller }: OperationContext, network: string, given = usdcOn(network)): Promise<Token> {
  if (!given) throw invalidArgument("asset_address", `is needed, since Toolgate doesn't know the USDC of ${network}`);
  const token = { network, asset: await requireChecksum("asset_address", given) };
  // Its units count as millionths of a dollar, so a dearer token would loosen every limit.
  if (!isUsdc(token)) requireAction(caller, "owner");
  return token;
}

const ofWallet = { type: "payment_settings", targetId: "wallet" } as const;
const recorded = ({ address, network, asset }: Token & { address: string }) => ({
  name: "the on-chain wallet",
  address,
  network,
  asset_address: asset,
});

const getPaymentWallet = defineOperation({
  name: "get_payment_wallet",
  description: "Read the address and network of the organization's on-chain wallet, which x402 payments come from.",
  route: "GET /payments/wallet",
  input: z.strictObject({}),
  output: walletAnswer,
  ...seesPayments,
  annotations: reads,
  run: describeWallet,
});

const createPaymentWallet = defineOperation({
  name: "create_payment_wallet",
  description:
    "Give the organization an on-chain wallet, with a new key or an imported one. The key is sealed and never shown. " +
    "Nothing is paid until set_service_payments allows it for a service.",
  route: "POST /payments/wallet",
  input: z.strictObject({
    ...tokenFields,
    private_key: z
      .string()
      .trim()
      .regex(/^(0x)?[\da-f]{64}$/i, "must be 64 hexadecimal digits, with or without 0x. A recovery phrase won't do")
      .optional()
      .describe("Only an owner may import one. Left out, a new key is made."),
  }),
  output: walletAnswer,
  ...managesPayments,
  annotations: adds,
  async run(context, { network, asset_address, private_key }) {
    const { core, caller } = context;
    // Whoever knows the key can take all that the organization puts in.
    if (private_key) requireAction(caller, "owner");
    const token = await tokenOf(context, network, asset_address);
    const { addressOf, generatePrivateKey } = await loadSigner();
    const key: PrivateKey = private_key ? `0x${private_key.slice(-64)}` : generatePrivateKey();
    const address = addressOf(key);
    if (!address) throw invalidArgument("private_key", "is not a valid secp256k1 key");
    const organizationId = caller.organization.id;
    const data = { organizationId, address, ...token, sealedKey: core.keyring.seal(key, keyBinding(organizationId)) };
    await context.change([paymentTopic], async ({ rows, record }) => {
      if (await findWallet(rows))
        throw new ToolgateError("CONFLICT", "The organization has a wallet already. An owner must delete it first.");
      await rows.paymentWallet.create({ data });
      record({ ...ofWallet, after: recorded(data) });
    });
    return describeWallet(context);
  },
});

const updatePaymentWallet = defineOperation({
  name: "update_payment_wallet",
  description:
    "Pay on another network, or in another token, from now on. The address stays, and funds stay on the network that they are on.",
  route: "PATCH /payments/wallet",
  input: z.strictObject(tokenFields),
  output: walletAnswer,
  ...managesPayments,
  annotations: overwrites,
  async run(context, { network, asset_address }) {
    const token = await tokenOf(context, network, asset_address);
    await context.change([paymentTopic], async ({ rows, record }) => {
      const before = await requireWallet(rows);
      if (before.network === network && before.asset === token.asset) return;
      await rows.paymentWallet.updateMany({ data: token });
      record({ ...ofWallet, before: recorded(before), after: recorded({ ...before, ...token }) });
    });
    return describeWallet(context);
  },
});

const deletePaymentWallet = defineOperation({
  name: "delete_payment_wallet",
  description:
    "Destroy the wallet's key and turn payments off for every service. " +
    "What a generated wallet still holds is lost for good, so withdraw it in the dashboard first.",
  route: "DELETE /payments/wallet",
  input: z.strictObject({ address: addressField.describe("The wallet's own, to show that this is meant.") }),
  output: walletAnswer,
  scope: "admin",
  action: "owner",
  annotations: overwrites,
  async run(context, { address }) {
    await context.change([paymentTopic], async ({ rows, record }) => {
      const before = await requireWallet(rows);
      if (!isSameAddress(before.address, address))
        throw invalidArgument("address", "is not the address of the organization's wallet");
      await rows.paymentWallet.deleteMany();
      await rows.paidService.deleteMany();
      record({ ...ofWallet, before: recorded(before) });
    });
    return { wallet: null };
  },
});

// With no route, so that no key can empty the wallet.
const signWithdrawal = defineOperation({
  name: "sign_withdrawal",
  description:
    "Sign a transfer of USDC out of the organization's wallet. Any account can then submit it to the network.",
  input: z.strictObject({ to: addressField, amount_usdc: usdcField(1_000_000_000), network: networkField }),
  output: z.object({
    contract: z.string(),
    arguments: z
      .array(z.string())
      .describe("Of transferWithAuthorization: from, to, value, the two times, nonce, signature."),
    valid_before: z.string(),
  }),
  scope: "admin",
  action: "owner",
  annotations: { ...adds, destructiveHint: true },
  async run(context, { to, amount_usdc, network }) {
    const payee = await requireChecksum("to", to);
    const wallet = await requireWallet(context.rows);
    const key = openKey(context.core.keyring, wallet);
    const token = { network, asset: usdcOn(network) ?? wallet.asset };
    const signed = await (await loadSigner()).signWithdrawal(key, token, payee, amount_usdc);
    if (!signed) throw invalidArgument("network", "has no token that Toolgate knows how to withdraw");
    const { authorization, signature } = signed;
    const { from, value, validAfter, validBefore, nonce } = authorization;
    await context.change([], ({ record }) => {
      const amount = toUsdc(amount_usdc);
      const after = { name: `a withdrawal of ${amount} USDC`, from, to: payee, amount_usdc: amount, network, nonce };
      record({ type: "payment_settings", targetId: "withdrawal", after });
      return Promise.resolve();
    });
    return {
      contract: token.asset,
      arguments: [from, payee, value, validAfter, validBefore, nonce, signature],
      valid_before: new Date(Number(validBefore) * 1000).toISOString(),
    };
  },
});

export const paymentWalletOperations = [
  getPaymentWallet,
  createPaymentWallet,
  updatePaymentWallet,
  deletePaymentWallet,
  signWithdrawal,
] as const;
