import type { PaymentWallet } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { shorten } from "@/server/platform/text";
import { assetLabel, isUsdc, networkLabel } from "@/server/providers/x402/chains";
import { x402Limits } from "@/server/providers/x402/limits";
import { chooseOffer, type Condition, type Offer } from "@/server/providers/x402/offers";
import type { CatalogService } from "../catalog/catalog";
import { toCents } from "../wallet/money";
import { hasMoved, whyNotPayable, type PaymentSettings } from "./payment-settings";
import { toUsdc } from "./usdc";

interface Asked {
  service: CatalogService;
  offers: Offer[];
  /** Who asked, if not the service itself. */
  foreignOrigin?: string;
}

/** The offer to pay, by the organization's settings alone. It throws the refusal. The caller's limits come next. */
export function decidePayment(
  { wallet, services }: PaymentSettings,
  asked: Asked,
  publicUrl: string,
): { wallet: PaymentWallet; offer: Offer } {
  const { service, offers, foreignOrigin } = asked;
  const url = `${publicUrl}/services/${service.name}?tab=settings`;
  const refuse = (reason: string, why: string) => refusal("PAYMENT_REQUIRED", asked, why, { reason, url });

  const obstacle = whyNotPayable(service);
  if (obstacle) throw refuse("not_payable", obstacle);
  if (foreignOrigin)
    throw refuse("foreign_origin", `The demand came from ${foreignOrigin}, and only the service's own origin is paid.`);
  const terms = services.get(service.id);
  if (!wallet || !terms)
    throw refuse("x402_off", `Payments are off for this service. An admin can turn them on at ${url}`);
  if (hasMoved(terms, service))
    throw refuse(
      "service_moved",
      `Its address has changed since payments were allowed. An admin can allow them again at ${url}`,
    );

  const choice = chooseOffer(offers, { network: wallet.network, asset: wallet.asset, payTo: terms.payTo });
  if ("unmet" in choice) {
    const label = networkLabel(wallet.network);
    const why: Record<Condition, string> = {
      network: `The organization's wallet pays only on ${label}.`,
      asset: `The organization's wallet pays only in ${assetLabel(wallet)} on ${label}.`,
      scheme: "Toolgate pays only by the scheme `exact`, as an EIP-3009 transfer.",
      payee: `Only ${terms.payTo} may be paid for this service. If its payee has really changed, an admin can say so at ${url}`,
    };
    throw refuse(`${choice.unmet}_not_allowed`, why[choice.unmet]);
  }
  const { offer } = choice;
  if (offer.amount > terms.maxPriceMicros) {
    const why = `That is over the $${toUsdc(terms.maxPriceMicros)} that it may be paid for a call. An admin can raise that at ${url}`;
    const details = {
      limit: "service",
      cost_cents: toCents(offer.amount),
      limit_cents: toCents(terms.maxPriceMicros),
      url,
    };
    throw refusal("SPENDING_LIMIT_EXCEEDED", { service, offers: [offer] }, why, details);
  }
  return { wallet, offer };
}

const clipped = (text: string) => shorten(text, 100);

function describeOffer(offer: Offer): string {
  const price = isUsdc(offer) ? `$${toUsdc(offer.amount)} in USDC` : `${offer.amount} units of ${clipped(offer.asset)}`;
  return `${price} on ${clipped(networkLabel(offer.network))}`;
}

function refusal(code: ToolgateError["code"], { service, offers }: Asked, why: string, details: object) {
  const shown = offers.slice(0, x402Limits.shownOffers);
  const prices = [...new Set(shown.map(describeOffer))].join(", or ");
  return new ToolgateError(
    code,
    `\`${service.name}\` asks for an x402 payment of ${prices}. Nothing was paid. ${why}`,
    {
      ...details,
      offers: shown.map(({ scheme, network, asset, amount, payTo }) => ({
        scheme: clipped(scheme),
        network: clipped(network),
        asset: clipped(asset),
        amount: String(amount),
        pay_to: clipped(payTo),
      })),
      offer_count: offers.length,
      sent: false,
    },
  );
}
