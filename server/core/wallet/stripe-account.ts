import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import type { StripeSettings } from "@/server/platform/stripe-settings";

export const checkoutCurrency = "usd";

const timeoutSeconds = 20;
const createdSession = z.object({ id: z.string().min(1).max(255), url: z.url({ protocol: /^https?$/ }) });
const refusal = z.object({ error: z.object({ type: z.string(), code: z.string(), param: z.string() }).partial() });

function parseReply(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

/** The operator's account, as far as Checkout needs it. */
export class StripeAccount {
  private readonly client: OutboundClient;

  constructor(private readonly settings: StripeSettings) {
    this.client = new OutboundClient({ origin: settings.apiUrl, allowPrivateNetwork: true });
  }

  async createCheckout(order: { id: string; cents: number; title: string; returnUrl: string }) {
    const form = new URLSearchParams({
      mode: "payment",
      client_reference_id: order.id,
      success_url: `${order.returnUrl}?checkout=paid`,
      cancel_url: `${order.returnUrl}?checkout=cancelled`,
      // Else the payer may be charged in their own currency, and the webhook's amount would not be the order's.
      "adaptive_pricing[enabled]": "false",
      "line_items[0][quantity]": "1",
      "line_items[0][price_data][currency]": checkoutCurrency,
      "line_items[0][price_data][unit_amount]": String(order.cents),
      "line_items[0][price_data][product_data][name]": order.title,
    });
    const { status, body } = await this.client.send({
      url: new URL("/v1/checkout/sessions", this.settings.apiUrl),
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded", "idempotency-key": order.id },
      secretHeaders: { authorization: `Bearer ${this.settings.secretKey}` },
      body: form.toString(),
      deadline: deadlineIn(timeoutSeconds),
      followRedirects: false,
      maxReplyBytes: 1024 * 1024,
    });
    const reply = parseReply(body);
    const { data: session } = createdSession.safeParse(reply);
    if (status === 200 && session) return session;
    // Not its message, which may quote the key.
    logger.warn({ status, ...refusal.safeParse(reply).data?.error }, "Stripe made no checkout");
    const isPassing = status === 429 || status >= 500;
    const advice = isPassing ? "Try again later." : "Ask the operator to check Toolgate's Stripe key.";
    const message = `Stripe made no checkout link (HTTP ${status}). ${advice}`;
    throw new ToolgateError("UPSTREAM_ERROR", message, { upstream_status: status }, { retryable: isPassing });
  }

  /** The event that a webhook's body holds, if Stripe signed those bytes in the last five minutes. */
  async verifyEvent(body: Buffer, signature: string): Promise<unknown> {
    const { default: Stripe } = await import("stripe");
    try {
      return Stripe.webhooks.constructEvent(body, signature, this.settings.webhookSecret);
    } catch (error) {
      const problem =
        error instanceof Stripe.errors.StripeSignatureVerificationError
          ? "The Stripe-Signature header is missing, too old, or not made with TOOLGATE_STRIPE_WEBHOOK_SECRET."
          : "The body is no snapshot event of Stripe's.";
      throw new ToolgateError("INVALID_ARGUMENTS", `${problem} Nothing was credited.`);
    }
  }
}
