import { expect, test } from "vitest";
import { startStandIn } from "@/test/support/stand-in";
import { failures, testFailures, testRefusals, testTools } from "@/test/support/tool-cases";

const { call, probe } = await startStandIn("stripe");

const [seconds, time] = [1_798_761_600, "2027-01-01T00:00:00Z"];
const list = (item, has_more = false) => ({ object: "list", data: [item], has_more });
const last = { next_cursor: null };
/** An object as Stripe gives it, and what a result keeps of it. */
const pair = (kept) => [
  { ...kept, object: "left out", client_secret: "left out", created: seconds },
  { ...kept, created: time },
];

const [customer, customerRow] = pair({ id: "cus_1", name: "A & B", email: "billing@example.com" });
const [charge, chargeRow] = pair({ id: "ch_1", amount: 1050, amount_refunded: 50, currency: "usd" });
const [intent, intentRow] = pair({ id: "pi_1", status: "requires_payment_method" });
const [refund, refundRow] = pair({ id: "re_1", amount: 50, status: "succeeded" });
const [product, productRow] = pair({ id: "prod_1", name: "Plan" });
const [invoice, invoiceRow] = pair({ id: "in_1", status: "open", total: 900, due_date: null });
const [movement, movementRow] = pair({ id: "txn_1", amount: 900, currency: "usd" });
const price = { id: "price_1", unit_amount: 900, recurring: { interval: "month" } };
const line = { id: "il_1", description: "Work", amount: 900 };
const payable = { hosted_invoice_url: "https://invoice.stripe.com/i/x" };
const subscription = {
  id: "sub_1",
  status: "active",
  items: list({ price, quantity: 2, current_period_end: seconds }),
};
const subscriptionRow = { id: "sub_1", status: "active", items: [{ price, quantity: 2, current_period_end: time }] };
const details = {
  name: "A & B",
  email: "billing@example.com",
  phone: "+1 555 0100",
  description: "Big",
  metadata: { plan: "a=b" },
};
const funds = { amount: 5, currency: "usd" };

testTools(call, [
  [
    "get_balance",
    {},
    [["GET /v1/balance", { available: [{ ...funds, source_types: {} }], pending: [], livemode: false }]],
    { available: [funds], pending: [], livemode: false },
  ],
  [
    "list_balance_transactions",
    { type: "charge", payout_id: "po_1" },
    [["GET /v1/balance_transactions?type=charge&payout=po_1&limit=20", list({ ...movement, fee: 56 })]],
    { transactions: [{ ...movementRow, fee: 56 }], ...last },
  ],
  [
    "list_payouts",
    { status: "paid" },
    [["GET /v1/payouts?status=paid&limit=20", list({ ...movement, arrival_date: seconds })]],
    { payouts: [{ ...movementRow, arrival_date: time }], ...last },
  ],
  [
    "list_customers",
    {
      email: "a+b@example.com",
      created_after: "2027-01-01",
      created_before: "2027-01-01T01:00:10+01:00",
      limit: 1,
      cursor: "cus_0",
    },
    [
      [
        `GET /v1/customers?email=a+b@example.com&created[gte]=${seconds}&created[lt]=${seconds + 10}&limit=1&starting_after=cus_0`,
        list(customer, true),
      ],
    ],
    { customers: [customerRow], next_cursor: "cus_1" },
  ],
  [
    "search_customers",
    { query: 'a" OR b\\', cursor: "p1" },
    [
      [
        String.raw`GET /v1/customers/search?query=name~"a\" OR b\\" OR email~"a\" OR b\\"&limit=20&page=p1`,
        { data: [customer], next_page: "p2" },
      ],
    ],
    { customers: [customerRow], next_cursor: "p2" },
  ],
  [
    "get_customer",
    { customer_id: "cus_1" },
    [["GET /v1/customers/cus_1", { ...customer, balance: 0 }]],
    { ...customerRow, balance: 0 },
  ],
  ["create_customer", details, [["POST /v1/customers", customer, details]], customerRow],
  [
    "update_customer",
    { customer_id: "cus_1", phone: "", metadata: { plan: "" } },
    [["POST /v1/customers/cus_1", customer, { phone: "", metadata: { plan: "" } }]],
    customerRow,
  ],
  [
    "list_charges",
    { customer_id: "cus_1" },
    [["GET /v1/charges?customer=cus_1&limit=20", list(charge)]],
    { charges: [chargeRow], ...last },
  ],
  [
    "get_charge",
    { charge_id: "ch_1" },
    [
      [
        "GET /v1/charges/ch_1",
        {
          ...charge,
          payment_method_details: { type: "card", card: { brand: "visa", last4: "4242", fingerprint: "x" } },
        },
      ],
    ],
    { ...chargeRow, payment_method: { type: "card", brand: "visa", last4: "4242" } },
  ],
  [
    "get_payment_intent",
    { payment_intent_id: "pi_1" },
    [
      [
        "GET /v1/payment_intents/pi_1",
        { ...intent, last_payment_error: { code: "card_declined", payment_method: {} } },
      ],
    ],
    { ...intentRow, last_error: { code: "card_declined" } },
  ],
  [
    "list_refunds",
    { payment_id: "ch_1" },
    [["GET /v1/refunds?charge=ch_1&limit=20", list(refund)]],
    { refunds: [refundRow], ...last },
  ],
  [
    "create_refund",
    { payment_id: "pi_1", amount: 50, reason: "duplicate", metadata: { ticket: "4" } },
    [
      [
        "POST /v1/refunds",
        refund,
        { payment_intent: "pi_1", amount: "50", reason: "duplicate", metadata: { ticket: "4" } },
      ],
    ],
    refundRow,
  ],
  [
    "create_refund",
    { payment_id: "ch_1", amount: 50 },
    [["POST /v1/refunds", refund, { charge: "ch_1", amount: "50" }]],
    refundRow,
  ],
  [
    "list_disputes",
    { payment_id: "pi_1" },
    [["GET /v1/disputes?payment_intent=pi_1&limit=20", list({ ...movement, evidence_details: { due_by: seconds } })]],
    { disputes: [{ ...movementRow, evidence_due: time }], ...last },
  ],
  [
    "list_products",
    { active: false },
    [["GET /v1/products?active=false&limit=20", list(product)]],
    { products: [productRow], ...last },
  ],
  [
    "create_product",
    { name: "Plan", description: "All" },
    [["POST /v1/products", product, { name: "Plan", description: "All" }]],
    productRow,
  ],
  [
    "list_prices",
    { product_id: "prod_1" },
    [["GET /v1/prices?product=prod_1&active=true&limit=20", list(price)]],
    { prices: [price], ...last },
  ],
  [
    "create_price",
    { product_id: "prod_1", unit_amount: 900, currency: "USD", interval: "month" },
    [
      [
        "POST /v1/prices",
        price,
        { product: "prod_1", unit_amount: "900", currency: "usd", recurring: { interval: "month" } },
      ],
    ],
    price,
  ],
  [
    "create_price",
    { product_id: "prod_1", unit_amount: 0, currency: "usd" },
    [["POST /v1/prices", price, { product: "prod_1", unit_amount: "0", currency: "usd" }]],
    price,
  ],
  [
    "create_payment_link",
    { price_id: "price_1" },
    [
      [
        "POST /v1/payment_links",
        { id: "plink_1", url: "https://buy.stripe.com/x", active: true },
        { line_items: [{ price: "price_1", quantity: "1" }] },
      ],
    ],
    { id: "plink_1", url: "https://buy.stripe.com/x" },
  ],
  [
    "list_invoices",
    { customer_id: "cus_1", subscription_id: "sub_1", status: "open" },
    [["GET /v1/invoices?customer=cus_1&subscription=sub_1&status=open&limit=20", list(invoice)]],
    { invoices: [invoiceRow], ...last },
  ],
  [
    "get_invoice",
    { invoice_id: "in_1" },
    [
      [
        "GET /v1/invoices/in_1",
        { ...invoice, lines: list(line, true), parent: { subscription_details: { subscription: "sub_1" } } },
      ],
    ],
    { ...invoiceRow, subscription: "sub_1", lines: [line], more_lines: true },
  ],
  [
    "list_invoice_lines",
    { invoice_id: "in_1" },
    [["GET /v1/invoices/in_1/lines?limit=20", list(line)]],
    { lines: [line], ...last },
  ],
  [
    "create_invoice",
    { customer_id: "cus_1", currency: "eur", description: "May" },
    [
      [
        "POST /v1/invoices",
        invoice,
        {
          customer: "cus_1",
          currency: "eur",
          description: "May",
          days_until_due: "30",
          collection_method: "send_invoice",
          auto_advance: "false",
          pending_invoice_items_behavior: "exclude",
        },
      ],
    ],
    invoiceRow,
  ],
  [
    "add_invoice_line",
    { invoice_id: "in_1", customer_id: "cus_1", description: "Work", amount: 900, currency: "eur" },
    [
      [
        "POST /v1/invoiceitems",
        line,
        { invoice: "in_1", customer: "cus_1", description: "Work", amount: "900", currency: "eur" },
      ],
    ],
    line,
  ],
  [
    "finalize_invoice",
    { invoice_id: "in_1" },
    [["POST /v1/invoices/in_1/finalize", { ...invoice, ...payable }, { auto_advance: "false" }]],
    { ...invoiceRow, ...payable },
  ],
  [
    "send_invoice",
    { invoice_id: "in_1" },
    [["POST /v1/invoices/in_1/send", { ...invoice, ...payable }]],
    { ...invoiceRow, ...payable },
  ],
  ["void_invoice", { invoice_id: "in_1" }, [["POST /v1/invoices/in_1/void", invoice]], invoiceRow],
  [
    "list_subscriptions",
    { customer_id: "cus_1", status: "all" },
    [["GET /v1/subscriptions?customer=cus_1&status=all&limit=20", list(subscription)]],
    { subscriptions: [subscriptionRow], ...last },
  ],
  ["get_subscription", { subscription_id: "sub_1" }, [["GET /v1/subscriptions/sub_1", subscription]], subscriptionRow],
  [
    "cancel_subscription",
    { subscription_id: "sub_1", when: "now" },
    [["DELETE /v1/subscriptions/sub_1", subscription]],
    subscriptionRow,
  ],
  [
    "cancel_subscription",
    { subscription_id: "sub_1", when: "period_end" },
    [["POST /v1/subscriptions/sub_1", subscription, { cancel_at_period_end: "true" }]],
    subscriptionRow,
  ],
]);

test("names the API version", async () => {
  const { sent } = await call("get_balance", {}, { body: {} });
  expect(sent[0].headers["stripe-version"]).toBe("2026-09-30.endive");
});

testRefusals(call, [
  ["create_refund", { payment_id: "pi_1" }, "`amount` is required"],
  ["create_refund", { payment_id: "pi_1", amount: 10.5 }, "`amount`"],
  ["create_refund", { payment_id: "in_1", amount: 1 }, "`payment_id`"],
  ["update_customer", { customer_id: "cus_1", metadata: { "a][b": "c" } }, "no square brackets"],
  ["update_customer", { customer_id: "cus_1" }, "must change one of"],
]);

const failing = (status, error, headers = {}) => ({ status, headers, body: { error } });
const forbidden = (advice) =>
  failing(403, {
    message: `The provided key 'rk_test_***' does not have the required permissions for this endpoint on account 'acct_1A'. ${advice}`,
  });

testFailures(call, "create_refund", { payment_id: "pi_1", amount: 50 }, [
  [
    "a decline",
    failing(402, { type: "card_error", decline_code: "insufficient_funds", message: "Declined." }),
    failures.callers("insufficient_funds: Declined."),
  ],
  [
    "a rate limit",
    failing(429, { message: "Too many" }, { "stripe-rate-limited-reason": "global-rate" }),
    failures.rateLimited(1),
  ],
  ["a rate limit as a 400", failing(400, { code: "rate_limit" }), failures.rateLimited(1)],
  ["a lock timeout", failing(429, { code: "lock_timeout" }), failures.upstreams(true, { retry_after_seconds: 1 })],
  ["a 429 with no reason", failing(429, {}), failures.upstreams(true, { retry_after_seconds: 1 })],
  ["a bad key", failing(401, { message: "Invalid API Key provided" }), failures.rejectedCredential],
  [
    "a missing permission",
    forbidden("Having the 'rak_charge_write' permission would allow this request to continue."),
    failures.missingScope("rak_charge_write"),
  ],
  [
    "a bad request",
    failing(400, { code: "charge_already_refunded", message: "Already refunded." }),
    failures.callers("Already refunded."),
  ],
]);

testFailures(call, "get_balance", {}, [
  ["a failure that may pass", failing(500, { type: "api_error" }), failures.upstreams(true)],
  [
    "a failure that won't",
    failing(500, { type: "api_error" }, { "stripe-should-retry": "false" }),
    failures.upstreams(false),
  ],
]);

test("the probe names the account, also for a key that may not read it", async () => {
  const account = { id: "acct_1A", settings: { dashboard: { display_name: "Acme" } } };
  expect(await probe({ body: account })).toMatchObject({ status: "verified", connected_as: "Acme, acct_1A" });
  expect(await probe(forbidden(""))).toMatchObject({ status: "verified", connected_as: "acct_1A" });
  expect((await probe(failing(401, {}))).status).toBe("reauth_required");
});
