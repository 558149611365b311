import type { IncomingMessage, ServerResponse } from "node:http";
import type { Core } from "@/server/core/core";
import { creditCheckout } from "@/server/core/wallet/credit-checkout";
import { walletLimits } from "@/server/core/wallet/limits";
import { ToolgateError } from "@/server/platform/errors";
import { methodNotAllowed, readBody, sendJson } from "../http/messages";

export const stripeWebhookPath = "/api/stripe/webhook";

/** It takes no key: the signature is its proof. */
export async function serveStripeWebhook(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { stripe } = core.wallets;
  if (!stripe) throw new ToolgateError("NOT_FOUND", "Stripe is not set up on this instance.");
  if (request.method !== "POST") throw methodNotAllowed(request, ["POST"]);
  const body = await readBody(request, walletLimits.webhookBytes);
  const event = await stripe.verifyEvent(body, String(request.headers["stripe-signature"] ?? ""));
  sendJson(response, 200, await creditCheckout(core, event));
}
