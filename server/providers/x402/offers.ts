import type { PaymentRequired } from "@x402/core/types";
import { ToolgateError } from "@/server/platform/errors";
import { shorten } from "@/server/platform/text";
import { isSameAddress, networkId, type Token } from "./chains";
import type { RawDemand } from "./demand";

/** One way to pay that a seller accepts, alike for both versions. */
export interface Offer {
  /** Its place in the demand's `accepts`. */
  index: number;
  scheme: string;
  network: string;
  asset: string;
  /** In the asset's smallest unit. For USDC that is a millionth of a dollar. */
  amount: bigint;
  payTo: string;
  transferMethod: unknown;
}

export interface Demand {
  form: RawDemand["form"];
  terms: PaymentRequired;
  offers: Offer[];
}

export const unreadableDemand = (why: string) =>
  new ToolgateError(
    "UPSTREAM_ERROR",
    `The service asks for an x402 payment in terms that can't be used: ${why}. Nothing was paid.`,
    {
      reason: "malformed_demand",
    },
  );

export async function readDemand({ form, terms }: RawDemand): Promise<Demand> {
  if (terms === null) throw unreadableDemand("its PAYMENT-REQUIRED header is not JSON in base64");
  const { parsePaymentRequired } = await import("@x402/core/schemas");
  const parsed = parsePaymentRequired(terms);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw unreadableDemand(shorten(`${issue?.path.join(".") || "the demand"}: ${issue?.message}`, 200));
  }
  const offers = parsed.data.accepts.flatMap((accepted, index) => {
    const { scheme, network, asset, payTo, extra } = accepted;
    const amount = "amount" in accepted ? accepted.amount : accepted.maxAmountRequired;
    if (!/^\d{1,78}$/.test(amount)) return [];
    const transferMethod = extra?.assetTransferMethod ?? "eip3009";
    return { index, scheme, network, asset, amount: BigInt(amount), payTo, transferMethod };
  });
  if (offers.length === 0) throw unreadableDemand("its amount is not a whole number of the asset's smallest unit");
  // As they came: the seller compares what is accepted with what it offered.
  return { form, terms: terms as unknown as PaymentRequired, offers };
}

interface Allowed extends Token {
  payTo: string | null;
}

// Any other scheme or way of transfer lets the seller choose the amount later, or needs a standing approval.
const conditions = {
  network: (offer, allowed) => networkId(offer.network) === allowed.network,
  asset: (offer, allowed) => isSameAddress(offer.asset, allowed.asset),
  scheme: ({ scheme, transferMethod }) => scheme === "exact" && transferMethod === "eip3009",
  payee: (offer, { payTo }) => payTo === null || isSameAddress(offer.payTo, payTo),
} satisfies Record<string, (offer: Offer, allowed: Allowed) => boolean>;

export type Condition = keyof typeof conditions;

/** The cheapest offer that is allowed, or the condition at which the last of them fell. */
export function chooseOffer(offers: Offer[], allowed: Allowed): { offer: Offer } | { unmet: Condition } {
  let left = offers;
  for (const condition of Object.keys(conditions) as Condition[]) {
    left = left.filter((offer) => conditions[condition](offer, allowed));
    if (left.length === 0) return { unmet: condition };
  }
  return { offer: left.reduce((best, offer) => (offer.amount < best.amount ? offer : best)) };
}
