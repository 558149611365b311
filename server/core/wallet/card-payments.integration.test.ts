import { afterAll, expect, test } from "vitest";
import { startGateway } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";
import { startStripeStandIn } from "@/test/support/stripe-stand-in";

const stripe = await startStripeStandIn();
const { url, gateway, addAgent } = await startScene({ env: stripe.env });
const replica = onPostgres ? await startGateway({ storage: gateway.storage, env: stripe.env }) : undefined;
afterAll(() => Promise.all([stripe.stop(), replica?.stop()]));

const deliver = (body: string, to = url) => stripe.deliver(to, body, stripe.sign(body));

async function startCheckout(amount_cents = 2500) {
  const { rest } = await addAgent();
  const reply = await rest("POST /wallet/fund", { method: "card_checkout", amount_cents });
  return { rest, reply, balance: async () => (await rest("GET /wallet/balance")).body.balance_cents };
}

test("a paid checkout is credited once, however often and under whatever number it is announced", async () => {
  const { rest, reply, balance } = await startCheckout();
  expect(reply.body).toMatchObject({ checkout_url: expect.stringContaining("/c/pay/cs_test_"), balance_cents: 0 });
  const event = stripe.paidEvent();
  const events = [event, event, stripe.paidEvent(), stripe.paidEvent({}, "checkout.session.async_payment_succeeded")];
  const replies = await Promise.all(events.flatMap((body) => [deliver(body), deliver(body, replica?.url)]));
  expect(replies.map(({ status }) => status)).toEqual(Array(8).fill(200));
  expect(replies.filter(({ body }) => body.credited)).toHaveLength(1);
  expect((await deliver(event)).body).toEqual({ credited: false });
  expect(await balance()).toBe(2500);
  expect((await rest("GET /spending/ledger")).body.entries).toMatchObject([
    { kind: "card", debit_account: "card", credit_account: "wallet", amount_micros: 25_000_000 },
  ]);
});

test("a wrongly signed webhook credits nothing, and leaves the checkout open for the true one", async () => {
  const { balance } = await startCheckout();
  const event = stripe.paidEvent();
  for (const signature of [
    undefined,
    "nonsense",
    stripe.sign(event, { secret: "whsec_another" }),
    stripe.sign(event, { seconds: Math.floor(Date.now() / 1000) - 3600 }),
    stripe.sign(JSON.stringify(JSON.parse(event))),
  ])
    expect((await stripe.deliver(url, event, signature)).status).toBe(400);
  expect((await deliver("not JSON")).status).toBe(400);
  expect(await balance()).toBe(0);
  await deliver(event);
  expect(await balance()).toBe(2500);
});

test("only the amount and currency that were asked for are credited, and only when paid", async () => {
  const { balance } = await startCheckout();
  for (const session of [{ amount_total: 250_000 }, { currency: "jpy" }])
    expect((await deliver(stripe.paidEvent(session))).status).toBe(409);
  for (const event of [
    stripe.paidEvent({ payment_status: "unpaid" }),
    stripe.paidEvent({ id: "cs_of_another_shop" }),
    stripe.paidEvent({}, "checkout.session.expired"),
  ])
    expect((await deliver(event)).body).toEqual({ credited: false });
  expect(await balance()).toBe(0);
  await deliver(stripe.paidEvent({}, "checkout.session.async_payment_succeeded"));
  expect(await balance()).toBe(2500);
});

test("Stripe's refusal is reported without the key", async () => {
  stripe.control.status = 401;
  const { reply } = await startCheckout();
  stripe.control.status = 200;
  expect(reply.body.error).toMatchObject({ code: "UPSTREAM_ERROR", message: expect.stringContaining("operator") });
  expect(reply.text + gateway.output()).not.toContain(stripe.secretKey);
});

test("a checkout needs an amount that Stripe takes, and a member gets only so many", async () => {
  const { rest } = await addAgent();
  const fund = async (amount_cents?: number) =>
    (await rest("POST /wallet/fund", { method: "card_checkout", amount_cents })).status;
  expect([await fund(), await fund(49), await fund(50.5)]).toEqual([400, 400, 400]);
  for (let count = 0; count < 20; count++) expect(await fund(50)).toBe(200);
  expect(await fund(50)).toBe(429);
});

test("a key with no webhook secret stops the start", async () => {
  await expect(startGateway({ env: { TOOLGATE_STRIPE_SECRET_KEY: stripe.secretKey } })).rejects.toThrow(
    "TOOLGATE_STRIPE_WEBHOOK_SECRET",
  );
});
