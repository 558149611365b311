import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import type { Diagnosis } from "../../http-failure";
import type { ToolOutput } from "../../provider";
import { askedWait } from "../../retry-wait";
import type { Api, Reply, RequestParts } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt, type Shape } from "../shape";
import { identifier, instant, matching, paging, text, updateInput } from "../support/inputs";
import { keepMissingScope } from "../support/missing-scope";
import type { Page } from "../support/pages";
import { epochSeconds, isoTime } from "../support/times";

const customerId = identifier.describe("cus_…");
const invoiceId = identifier.describe("in_…");
const productId = identifier.describe("prod_…");
const subscriptionId = identifier.describe("sub_…");
const paymentId = matching(/^(pi|ch|py)_/, "must start with pi_, ch_ or py_").describe(
  "A payment intent (pi_…) or a charge (ch_…, py_…).",
);
const amount = z.int().describe("In the currency's smallest unit: 1050 is 10.50 USD, but 1,050 JPY.");
const currency = matching(/^[A-Za-z]{3}$/, "must be three letters, such as usd").toLowerCase();
const metadata = z
  .record(
    matching(/^[^[\]]{1,40}$/, "must be 1 to 40 characters, with no square brackets", z.string()),
    z.string().max(500),
  )
  .describe("Notes by key. Other keys are kept, and an empty value removes its key.");
const customerFields = {
  name: z.string().max(256),
  email: z.string().trim().max(512),
  phone: z.string().trim().max(20),
  description: z.string(),
  metadata,
};
const period = {
  created_after: instant.optional().describe("An ISO 8601 date or time, inclusive. A date is midnight UTC."),
  created_before: instant.optional().describe("Exclusive."),
};

type Listing = Page & { created_after?: string; created_before?: string };

function paged({ limit, cursor, created_after, created_before }: Listing, query?: RequestParts["query"]): RequestParts {
  const [from, to] = [created_after && epochSeconds(created_after), created_before && epochSeconds(created_before)];
  return { query: { ...query, "created[gte]": from, "created[lt]": to, limit, starting_after: cursor } };
}

const byPayment = (id?: string) => (id?.startsWith("pi_") ? { payment_intent: id } : { charge: id });

/** A string in Stripe's search language. */
const quoted = (words: string) => `"${words.replace(/["\\]/g, "\\$&")}"`;

const pageOf = (name: string, each: Shape): Shape => ({
  [name]: ["data", each],
  next_cursor: (list) => (at(list, "has_more") ? at(listAt(list, "data").at(-1), "id") : null),
});

const timeAt = (path: string): Shape => [path, (seconds) => isoTime(Number(seconds) * 1000)];
const record = (...names: string[]) => ({ ...keep("id", ...names), created: timeAt("created") });

const funds = keep("amount", "currency");
const customerRow = record("name", "email");
const customer = record(
  "name",
  "email",
  "phone",
  "description",
  "address",
  "balance",
  "currency",
  "delinquent",
  "metadata",
  "deleted",
);
const chargeRow = record(
  "amount",
  "amount_refunded",
  "currency",
  "status",
  "customer",
  "payment_intent",
  "description",
  "disputed",
  "failure_message",
);
const refund = record("amount", "currency", "status", "reason", "charge", "payment_intent", "failure_reason");
const product = record("name", "description", "active", "default_price");
const price = {
  ...keep("id", "product", "unit_amount", "currency", "active", "nickname"),
  recurring: ["recurring", keep("interval", "interval_count")] as const,
};
const invoice = {
  ...record("number", "status", "customer", "customer_email", "total", "amount_remaining", "currency"),
  due_date: timeAt("due_date"),
};
const payableInvoice = { ...invoice, ...keep("hosted_invoice_url", "invoice_pdf") };
const line = keep("id", "description", "amount", "currency", "quantity");
const subscription = {
  ...record("status", "customer", "cancel_at_period_end", "latest_invoice"),
  cancel_at: timeAt("cancel_at"),
  trial_end: timeAt("trial_end"),
  items: [
    "items.data",
    { quantity: "quantity", price: ["price", price], current_period_end: timeAt("current_period_end") },
  ] as const,
  more_items: (one: Json) => (at(one, "items.has_more") ? true : undefined),
};

/** A restricted key may not read its account, but the refusal names that account. */
async function nameAccount(api: Api): Promise<ToolOutput> {
  const account = await api.json("GET /account").catch(keepMissingScope);
  const [id, name] =
    account instanceof ToolgateError
      ? [/acct_\w+/.exec(account.message)?.[0]]
      : [textAt(account, "id"), textAt(account, "settings.dashboard.display_name")];
  const isTest = /^Bearer \w+?_test_/.test(api.target.credential.headers.authorization ?? "");
  return { result: { account: [name, id, isTest && "test mode"].filter(Boolean).join(", ") } };
}

function diagnose({ status, headers, body }: Reply): Diagnosis | undefined {
  // Its answer to a bad key quotes part of that key.
  if (status < 400 || status === 401) return undefined;
  const [code, says] = [textAt(body, "error.code"), textAt(body, "error.message")];
  if (code === "lock_timeout" || (status === 429 && code !== "rate_limit" && !headers["stripe-rate-limited-reason"]))
    return { kind: "upstream", says, retryable: true, retryAfterSeconds: 1, didNothing: true };
  // Its limits are by the second, and it names no wait.
  if (status === 429 || code === "rate_limit")
    return { kind: "rate_limit", says, retryAfterSeconds: askedWait(headers) ?? 1 };
  if (status === 403 && says?.includes("required permissions"))
    return { kind: "scope", says, missingScopes: says.match(/(?<=')\w+_(read|write)(?=')/g) ?? undefined };
  const advice = headers["stripe-should-retry"];
  const retryable = advice === undefined ? undefined : advice === "true";
  if (status === 424 || status >= 500) return { kind: "upstream", says, retryable };
  return { kind: "caller", says: [textAt(body, "error.decline_code"), says].filter(Boolean).join(": "), retryable };
}

export default defineProvider({
  name: "stripe",
  displayName: "Stripe",
  summary: "Customers, payments, refunds, invoices and subscriptions in Stripe.",
  logo: "simple-icons:stripe",
  baseUrl: "https://api.stripe.com/v1",
  headers: { "stripe-version": "2026-09-30.endive" },
  bodyFormat: "form",
  auth: {
    key: {
      label: "Restricted key",
      help: "Create a restricted key (rk_…) with Read on what agents may see, and Write only on what they may change. A test key reaches test data only.",
      url: "https://dashboard.stripe.com/apikeys",
    },
  },
  probe: {
    action: "name_account",
    connectedAs: "account",
    unlisted: tool({
      action: "name_account",
      description: "Tell whose key this is.",
      effect: "read",
      input: z.strictObject({}),
      run: nameAccount,
    }),
  },
  diagnose,
  tools: [
    tool({
      action: "get_balance",
      description:
        "Read the account's available and pending funds. Every Stripe amount is in its currency's smallest unit, such as cents.",
      effect: "read",
      input: z.strictObject({}),
      request: "GET /balance",
      result: { available: ["available", funds], pending: ["pending", funds], livemode: "livemode" },
    }),
    tool({
      action: "list_balance_transactions",
      description: "List money in and out with Stripe's fees, newest first, or what made up one automatic payout.",
      effect: "read",
      input: z.strictObject({
        type: identifier.optional().describe("Such as charge, refund or payout."),
        payout_id: identifier.optional().describe("po_…"),
        ...period,
        ...paging,
      }),
      request: "GET /balance_transactions",
      send: (args) => paged(args, { type: args.type, payout: args.payout_id }),
      result: pageOf("transactions", record("type", "amount", "fee", "net", "currency", "source", "description")),
    }),
    tool({
      action: "list_payouts",
      description: "List payouts to the account's bank, newest first.",
      effect: "read",
      input: z.strictObject({
        status: z.enum(["pending", "paid", "failed", "canceled"]).optional(),
        ...period,
        ...paging,
      }),
      request: "GET /payouts",
      send: (args) => paged(args, { status: args.status }),
      result: pageOf("payouts", {
        ...record("amount", "currency", "status", "failure_message"),
        arrival_date: timeAt("arrival_date"),
      }),
    }),
    tool({
      action: "list_customers",
      description:
        "List customers, newest first. To find one by part of a name or email address, use stripe_search_customers.",
      effect: "read",
      input: z.strictObject({
        email: identifier.optional().describe("Exact, and letter case counts."),
        ...period,
        ...paging,
      }),
      request: "GET /customers",
      send: (args) => paged(args, { email: args.email }),
      result: pageOf("customers", customerRow),
    }),
    tool({
      action: "search_customers",
      description:
        "Find or look up customers by part of their name or email address. A change takes about a minute to show here.",
      effect: "read",
      input: z.strictObject({ query: identifier.min(3).describe("Plain text."), ...paging }),
      request: "GET /customers/search",
      send: ({ query, limit, cursor }) => ({
        query: { query: `name~${quoted(query)} OR email~${quoted(query)}`, limit, page: cursor },
      }),
      result: { customers: ["data", customerRow], next_cursor: "next_page" },
    }),
    tool({
      action: "get_customer",
      description: "Read one customer: contact details, balance and metadata.",
      effect: "read",
      input: z.strictObject({ customer_id: customerId }),
      request: "GET /customers/{customer_id}",
      result: customer,
    }),
    tool({
      action: "create_customer",
      description: "Create a customer. Stripe allows duplicates, so search first.",
      effect: "write",
      input: z.strictObject(customerFields).partial().required({ name: true }),
      request: "POST /customers",
      result: customerRow,
    }),
    tool({
      action: "update_customer",
      description: "Change a customer's details. What is left out stays as it is, and empty text clears a field.",
      effect: "write",
      input: updateInput({ customer_id: customerId }, customerFields),
      request: "POST /customers/{customer_id}",
      result: customer,
    }),
    tool({
      action: "list_charges",
      description: "List recent payments, failed ones too, newest first, with how much of each was refunded.",
      effect: "read",
      input: z.strictObject({ customer_id: customerId.optional(), ...period, ...paging }),
      request: "GET /charges",
      send: (args) => paged(args, { customer: args.customer_id }),
      result: pageOf("charges", chargeRow),
    }),
    tool({
      action: "get_charge",
      description: "Read one charge: its payment method, receipt, and why it failed if it did.",
      effect: "read",
      input: z.strictObject({ charge_id: identifier.describe("ch_… or py_…") }),
      request: "GET /charges/{charge_id}",
      result: {
        ...chargeRow,
        ...keep("captured", "receipt_url", "metadata"),
        outcome: ["outcome", keep("type", "reason", "risk_level", "seller_message")],
        payment_method: ["payment_method_details", { type: "type", brand: "card.brand", last4: "card.last4" }],
      },
    }),
    tool({
      action: "get_payment_intent",
      description: "Read where one payment stands, and its latest charge or error.",
      effect: "read",
      input: z.strictObject({ payment_intent_id: identifier.describe("pi_…") }),
      request: "GET /payment_intents/{payment_intent_id}",
      result: {
        ...record(
          "amount",
          "amount_received",
          "currency",
          "status",
          "customer",
          "description",
          "latest_charge",
          "metadata",
        ),
        last_error: ["last_payment_error", keep("code", "decline_code", "message")],
      },
    }),
    tool({
      action: "list_refunds",
      description: "List refunds, newest first.",
      effect: "read",
      input: z.strictObject({ payment_id: paymentId.optional(), ...period, ...paging }),
      request: "GET /refunds",
      send: (args) => paged(args, byPayment(args.payment_id)),
      result: pageOf("refunds", refund),
    }),
    tool({
      action: "create_refund",
      description: "Refund part or all of a payment, in its own currency. This moves money and can't be undone.",
      effect: "write",
      input: z.strictObject({
        payment_id: paymentId,
        // Stripe would refund everything without it, which no rule on the amount would see.
        amount: amount.min(1),
        reason: z
          .enum(["requested_by_customer", "duplicate", "fraudulent"])
          .optional()
          .describe("fraudulent also blocks the card and email address."),
        metadata: metadata.optional(),
      }),
      request: "POST /refunds",
      send: ({ payment_id, ...rest }) => ({ form: { ...byPayment(payment_id), ...rest } }),
      result: refund,
    }),
    tool({
      action: "list_disputes",
      description: "List disputes (chargebacks), newest first, with when their evidence is due.",
      effect: "read",
      input: z.strictObject({ payment_id: paymentId.optional(), ...period, ...paging }),
      request: "GET /disputes",
      send: (args) => paged(args, byPayment(args.payment_id)),
      result: pageOf("disputes", {
        ...record("amount", "currency", "status", "reason", "charge"),
        evidence_due: timeAt("evidence_details.due_by"),
      }),
    }),
    tool({
      action: "list_products",
      description: "List what the account sells.",
      effect: "read",
      input: z.strictObject({ active: z.boolean().optional(), ...paging }),
      request: "GET /products",
      send: (args) => paged(args, { active: args.active }),
      result: pageOf("products", product),
    }),
    tool({
      action: "create_product",
      description: "Create a product. Then give it a price with stripe_create_price.",
      effect: "write",
      input: z.strictObject({ name: text, description: text.optional(), metadata: metadata.optional() }),
      request: "POST /products",
      result: product,
    }),
    tool({
      action: "list_prices",
      description: "List prices, of all products or of one.",
      effect: "read",
      input: z.strictObject({ product_id: productId.optional(), active: z.boolean().default(true), ...paging }),
      request: "GET /prices",
      send: (args) => paged(args, { product: args.product_id, active: args.active }),
      result: pageOf("prices", price),
    }),
    tool({
      action: "create_price",
      description: "Give a product a one-time or recurring price.",
      effect: "write",
      input: z.strictObject({
        product_id: productId,
        unit_amount: amount.min(0),
        currency,
        interval: z.enum(["day", "week", "month", "year"]).optional().describe("Without it, the price is paid once."),
      }),
      request: "POST /prices",
      send: ({ product_id, interval, ...rest }) => ({
        form: { product: product_id, ...rest, recurring: { interval } },
      }),
      result: price,
    }),
    tool({
      action: "create_payment_link",
      description: "Create a page where anyone with its link can pay a price, or subscribe to it.",
      effect: "write",
      input: z.strictObject({ price_id: identifier.describe("price_…"), quantity: z.int().min(1).default(1) }),
      request: "POST /payment_links",
      send: ({ price_id, quantity }) => ({ form: { line_items: [{ price: price_id, quantity }] } }),
      result: keep("id", "url"),
    }),
    tool({
      action: "list_invoices",
      description: "List invoices, newest first. The unpaid ones are open.",
      effect: "read",
      input: z.strictObject({
        customer_id: customerId.optional(),
        subscription_id: subscriptionId.optional(),
        status: z.enum(["draft", "open", "paid", "uncollectible", "void"]).optional(),
        ...period,
        ...paging,
      }),
      request: "GET /invoices",
      send: (args) =>
        paged(args, { customer: args.customer_id, subscription: args.subscription_id, status: args.status }),
      result: pageOf("invoices", invoice),
    }),
    tool({
      action: "get_invoice",
      description:
        "Read one invoice, with its payment page, PDF and first lines. If it has more_lines, use stripe_list_invoice_lines.",
      effect: "read",
      input: z.strictObject({ invoice_id: invoiceId }),
      request: "GET /invoices/{invoice_id}",
      result: {
        ...payableInvoice,
        ...keep("description", "subtotal", "amount_paid", "collection_method", "metadata"),
        subscription: "parent.subscription_details.subscription",
        lines: ["lines.data", line],
        more_lines: "lines.has_more",
      },
    }),
    tool({
      action: "list_invoice_lines",
      description: "List all the lines of an invoice.",
      effect: "read",
      input: z.strictObject({ invoice_id: invoiceId, ...paging }),
      request: "GET /invoices/{invoice_id}/lines",
      send: (args) => paged(args),
      result: pageOf("lines", line),
    }),
    tool({
      action: "create_invoice",
      description:
        "Start an empty draft invoice. It is never sent or charged by itself: add lines with stripe_add_invoice_line, then send it.",
      effect: "write",
      input: z.strictObject({
        customer_id: customerId,
        currency,
        days_until_due: z.int().min(0).default(30),
        description: text.max(1500).optional().describe("A memo that the customer sees."),
        metadata: metadata.optional(),
      }),
      request: "POST /invoices",
      send: ({ customer_id, ...rest }) => ({
        form: {
          customer: customer_id,
          ...rest,
          collection_method: "send_invoice",
          auto_advance: false,
          pending_invoice_items_behavior: "exclude",
        },
      }),
      result: invoice,
    }),
    tool({
      action: "add_invoice_line",
      description: "Add a line to a draft invoice. A negative amount lowers its total.",
      effect: "write",
      input: z.strictObject({ invoice_id: invoiceId, customer_id: customerId, description: text, amount, currency }),
      request: "POST /invoiceitems",
      send: ({ invoice_id, customer_id, ...rest }) => ({
        form: { invoice: invoice_id, customer: customer_id, ...rest },
      }),
      result: line,
    }),
    tool({
      action: "finalize_invoice",
      description:
        "Give a draft invoice its number and payment page, without emailing or charging anyone. Its lines can't change afterwards.",
      effect: "write",
      input: z.strictObject({ invoice_id: invoiceId }),
      request: "POST /invoices/{invoice_id}/finalize",
      send: () => ({ form: { auto_advance: false } }),
      result: payableInvoice,
    }),
    tool({
      action: "send_invoice",
      description: "Email an invoice to its customer, for the first time or again. A draft is finalized.",
      effect: "write",
      input: z.strictObject({ invoice_id: invoiceId }),
      request: "POST /invoices/{invoice_id}/send",
      result: payableInvoice,
    }),
    tool({
      action: "void_invoice",
      description: "Cancel an open invoice, so that it can't be paid. This can't be undone.",
      effect: "write",
      input: z.strictObject({ invoice_id: invoiceId }),
      request: "POST /invoices/{invoice_id}/void",
      result: invoice,
    }),
    tool({
      action: "list_subscriptions",
      description: "List subscriptions, newest first.",
      effect: "read",
      input: z.strictObject({
        customer_id: customerId.optional(),
        status: z
          .enum(["active", "trialing", "past_due", "unpaid", "paused", "incomplete", "canceled", "all"])
          .optional()
          .describe("Without it, all but the canceled."),
        ...period,
        ...paging,
      }),
      request: "GET /subscriptions",
      send: (args) => paged(args, { customer: args.customer_id, status: args.status }),
      result: pageOf("subscriptions", subscription),
    }),
    tool({
      action: "get_subscription",
      description: "Read one subscription: its status, prices and when it renews.",
      effect: "read",
      input: z.strictObject({ subscription_id: subscriptionId }),
      request: "GET /subscriptions/{subscription_id}",
      result: { ...subscription, ...keep("collection_method", "cancellation_details", "metadata") },
    }),
    tool({
      action: "cancel_subscription",
      description: "Cancel a subscription when its paid period ends, or now. Now can't be undone, and refunds nothing.",
      effect: "write",
      input: z.strictObject({ subscription_id: subscriptionId, when: z.enum(["period_end", "now"]) }),
      async run(api, { when }) {
        const canceled = await (when === "now"
          ? api.json("DELETE /subscriptions/{subscription_id}")
          : api.json("POST /subscriptions/{subscription_id}", { form: { cancel_at_period_end: true } }));
        return { result: pick(canceled, subscription) };
      },
    }),
  ],
});
