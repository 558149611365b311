import { createHmac } from "node:crypto";
import { toReply } from "./clients";
import { startLocalServer } from "./local-server";

const [secretKey, webhookSecret] = ["sk_test_standIn0123456789", "whsec_standIn0123456789"];

/** As much of Stripe as Checkout needs. It signs webhooks by the documented scheme, without Stripe's library. */
export async function startStripeStandIn() {
  const sessions: Record<string, unknown>[] = [];
  const control = { status: 200 };
  const server = await startLocalServer(({ url, headers, body }, response) => {
    const isKnown = url === "/v1/checkout/sessions" && headers.authorization === `Bearer ${secretKey}`;
    response.writeHead(isKnown ? control.status : 401, { "content-type": "application/json" });
    if (response.statusCode !== 200)
      return response.end(JSON.stringify({ error: { type: "api_error", message: `Bad key ${secretKey}` } }));
    const form = new URLSearchParams(body);
    const id = `cs_test_${sessions.length + 1}`;
    sessions.push({
      id,
      url: `https://checkout.example.com/c/pay/${id}`,
      amount_total: Number(form.get("line_items[0][price_data][unit_amount]")),
      currency: form.get("line_items[0][price_data][currency]"),
      payment_status: "unpaid",
    });
    return response.end(JSON.stringify(sessions.at(-1)));
  });
  let eventCount = 0;

  return {
    ...server,
    control,
    secretKey,
    env: {
      TOOLGATE_STRIPE_SECRET_KEY: secretKey,
      TOOLGATE_STRIPE_WEBHOOK_SECRET: webhookSecret,
      TOOLGATE_STRIPE_API_URL: server.origin,
    },

    /** The body of a new event that says the latest session is paid. */
    paidEvent(session: object = {}, type = "checkout.session.completed"): string {
      const object = { ...sessions.at(-1), payment_status: "paid", ...session };
      return JSON.stringify({ id: `evt_${++eventCount}`, object: "event", type, data: { object } }, null, 2);
    },

    sign(body: string, { secret = webhookSecret, seconds = Math.floor(Date.now() / 1000) } = {}): string {
      return `t=${seconds},v1=${createHmac("sha256", secret).update(`${seconds}.${body}`).digest("hex")}`;
    },

    deliver(gatewayUrl: string, body: string, signature?: string) {
      const headers = { "content-type": "application/json", ...(signature && { "stripe-signature": signature }) };
      return toReply(fetch(`${gatewayUrl}/api/stripe/webhook`, { method: "POST", headers, body }));
    },
  };
}
