import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { adds, defineOperation, type OperationContext } from "../operations/operation";
import { depositOf } from "../payments/deposit";
import { balanceOf } from "./balances";
import { balanceShape } from "./fields";
import { walletLimits } from "./limits";
import { formatCents, toCents, toMicros } from "./money";
import { requireRoomFor } from "./post-funds";
import { spendingUrl } from "./refusals";

export const fundingMethods = ["card_checkout", "crypto"] as const;
type Method = (typeof fundingMethods)[number];

const hourMs = 60 * 60 * 1000;

export async function methodsSetUp(context: OperationContext): Promise<Method[]> {
  const setUp = { card_checkout: context.core.wallets.stripe, crypto: await depositOf(context) };
  return fundingMethods.filter((method) => setUp[method]);
}

function notSetUp({ core }: OperationContext, method: Method, cure: string): ToolgateError {
  const url = spendingUrl(core.publicUrl);
  const message = `Funding by ${method} is not set up: ${cure}. An admin can grant you credits at ${url}.`;
  return new ToolgateError("CONFLICT", message, { reason: "not_set_up", method, url });
}

async function requireFewCheckouts({ rows, caller }: OperationContext): Promise<void> {
  const where = { memberId: caller.member.id, createdAt: { gt: new Date(Date.now() - hourMs) } };
  const { _count, _min } = await rows.checkout.aggregate({ where, _count: true, _min: { createdAt: true } });
  if (_count < walletLimits.checkoutsPerHour) return;
  const retry_after_seconds = Math.ceil((Number(_min.createdAt) + hourMs - Date.now()) / 1000);
  const message = `You have asked for ${_count} checkout links in the last hour. Use one of them, or retry in ${retry_after_seconds} seconds.`;
  throw new ToolgateError("RATE_LIMITED", message, { retry_after_seconds });
}

async function startCheckout(context: OperationContext, cents: number | undefined) {
  const { core, caller, rows } = context;
  const { stripe } = core.wallets;
  if (!stripe) throw notSetUp(context, "card_checkout", "the operator has given Toolgate no Stripe key");
  if (cents === undefined) throw invalidArgument("amount_cents", "is required with card_checkout");
  await requireFewCheckouts(context);
  await requireRoomFor(rows, cents);
  const { organization, member } = caller;
  const id = newId();
  const title = `Toolgate credits for ${member.name} (${organization.name})`;
  const session = await stripe.createCheckout({ id, cents, title, returnUrl: spendingUrl(core.publicUrl) });
  const owner = { organizationId: organization.id, memberId: member.id };
  await rows.checkout.create({
    data: { id, ...owner, sessionId: session.id, micros: toMicros(cents), createdAt: new Date() },
  });
  const message = `Send your user to checkout_url. Your balance rises by ${formatCents(cents)} once they have paid.`;
  return { checkout_url: session.url, amount_cents: cents, message };
}

async function showDeposit(context: OperationContext) {
  const deposit = await depositOf(context);
  if (!deposit)
    throw notSetUp(context, "crypto", "no admin has made the organization's wallet (create_payment_wallet)");
  const message =
    "This is the organization's wallet, which pays upstreams that ask for x402. " +
    "Send it any amount of that asset, on that network only. It adds nothing to your credits.";
  return { ...deposit, message };
}

export const fundAgentWallet = defineOperation({
  name: "fund_agent_wallet",
  group: "wallet",
  description:
    "Only if your user asks. card_checkout gives a link where they buy you credits; " +
    "crypto gives the address of the organization's USDC wallet.",
  route: "POST /wallet/fund",
  input: z.strictObject({
    method: z.enum(fundingMethods),
    amount_cents: z
      .int()
      .min(walletLimits.checkoutCents.least)
      .max(walletLimits.checkoutCents.most)
      .optional()
      .describe("For card_checkout."),
  }),
  output: z.object({
    method: z.enum(fundingMethods),
    message: z.string(),
    checkout_url: z.string().optional(),
    amount_cents: z.int().optional(),
    deposit_address: z.string().optional(),
    network: z.string().optional(),
    network_name: z.string().optional(),
    asset: z.string().optional(),
    asset_address: z.string().optional(),
    balance_cents: balanceShape.balance_cents.describe("Your credits now."),
  }),
  scope: "tasks:create",
  action: null,
  annotations: { ...adds, openWorldHint: true },
  async run(context, { method, amount_cents }) {
    const answer = await (method === "crypto" ? showDeposit(context) : startCheckout(context, amount_cents));
    return { method, ...answer, balance_cents: toCents(await balanceOf(context.rows, context.caller.member.id)) };
  },
});
