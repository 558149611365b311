import { decodePaymentSignatureHeader, encodePaymentRequiredHeader } from "@x402/core/http";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { chains } from "@/server/providers/x402/chains";
import { connectMcp, signIn, trpcClient } from "@/test/support/clients";
import { connectAccount } from "@/test/support/connect-account";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startMcpUpstream } from "@/test/support/mcp-upstream";
import { stdioServer } from "@/test/support/processes";
import { sceneOf, startScene } from "@/test/support/scene";
import { stayWithinUtcDay } from "@/test/support/utc-day";
import { localToken } from "@/test/support/x402-chain";
import { quote, sellerAddress, startSeller } from "@/test/support/x402-seller";

await stayWithinUtcDay();
const scene = await startScene();
const { admin, created } = scene;
const seller = await startSeller();
afterAll(() => seller.stop());

const network = "eip155:84532";
const { usdc } = chains[network];
const key = generatePrivateKey();
const payer = privateKeyToAccount(key).address;
const stranger = "0x1111111111111111111111111111111111111111";

await created("POST /services", { name: "quotes", ...seller.apiService });
await created("POST /services", { name: "ticker", ...seller.mcpService });
await created("POST /services", { name: "plain", ...seller.apiService, kind: "http", spec: undefined });
await created("POST /payments/wallet", { network: " Base-Sepolia ", private_key: ` ${key.slice(2)}\n` });

const allow = (service: string, terms: object = {}) =>
  created(`PUT /payments/services/${service}`, { max_price_usdc: "0.05", ...terms });

let agent: Awaited<ReturnType<typeof scene.addAgent>>;
const call = async (tool = "quotes_get_quote", args = {}, more = {}) => (await agent.run(tool, args, more)).body;
const spentCents = async () => (await agent.rest("GET /wallet/limits")).body.spent_today_cents;
const limit = (limits: object) => created("PATCH /wallet/limits", { user_id: agent.user_id, ...limits });

beforeEach(async () => {
  seller.reset();
  agent = await scene.addAgent({ require_confirmation: false });
  for (const service of ["quotes", "ticker", "plain"]) await allow(service);
});

const offer = { scheme: "exact", network, asset: usdc, amount: "10000", payTo: sellerAddress, maxTimeoutSeconds: 60 };
const headerOf = (...offers: object[]) =>
  encodePaymentRequiredHeader({
    x402Version: 2,
    resource: { url: "/quote" },
    accepts: offers.map((changes) => ({ ...offer, extra: { name: "USDC", version: "2" }, ...changes }) as never),
  });

function demand(header: string) {
  seller.handler = (_seen, response) => response.writeHead(402, { "payment-required": header }).end("{}");
}

async function expectUnsigned(answer: { execution_id: string; payment?: object }) {
  expect(seller.signatures()).toEqual([]);
  expect(answer.payment).toBeUndefined();
  expect(await spentCents()).toBe(0);
}

describe("a paid call", () => {
  test.each([
    ["quotes_get_quote", {}],
    ["quotes_order_report", {}],
    ["plain_request", { method: "GET", path: "/quote" }],
    ["ticker_quote", {}],
    ["ticker_quote_by_error", {}],
    ["ticker_quote_over_http", {}],
  ])("to %s is verified, settled, counted and recorded", async (tool, args) => {
    const answer = await call(tool, args);
    const [transfer] = seller.chain.transfers;
    expect(seller.chain.transfers).toMatchObject([{ from: payer, to: sellerAddress, value: 10_000n }]);
    expect(answer).toMatchObject({ status: "success", result: quote });
    expect(answer.payment).toEqual({
      ...{ status: "settled", amount_usdc: "0.01", network, asset: usdc, payer, pay_to: sellerAddress },
      ...{ nonce: transfer?.nonce, transaction: transfer?.transaction, valid_before: expect.any(String) },
    });
    expect((await scene.readLog(answer.execution_id)).payment).toEqual(answer.payment);
    expect(await spentCents()).toBe(1);
  });

  test("works over MCP, and a repeat of its request_id pays nothing", async () => {
    const mcp = await connectMcp(scene.url, agent.api_key);
    const input = { tool_name: "ticker_quote", arguments: {}, request_id: "one" };
    const [first, again] = [await mcp.call("execute_tool", input), await mcp.call("execute_tool", input)];
    expect(first.payment.status).toBe("settled");
    expect(again).toMatchObject({ replayed: true, payment: first.payment });
    expect(seller.signatures()).toHaveLength(1);
    await mcp.client.close();
  });

  test("works to a local program, whose echo of the signature is masked", async () => {
    const program = { command: "node", args: [stdioServer], env: { DEMAND: atob(headerOf({})) } };
    await created("POST /services", { name: "local", kind: "stdio", default_access: "everyone", ...program });
    await allow("local");
    const { payment, result } = await call("local_paid");
    expect(payment.status).toBe("settled");
    expect(result.payload).toMatchObject({ signature: "[REDACTED]", authorization: { from: payer, value: "10000" } });
  });

  test("may cost nothing", async () => {
    demand(headerOf({ amount: "0" }));
    expect((await call()).payment.amount_usdc).toBe("0.00");
    expect(await spentCents()).toBe(0);
  });

  test("keeps the receipt of a large MCP result", async () => {
    seller.goods = "word ".repeat(40_000);
    expect((await call("ticker_quote")).payment).toMatchObject({ status: "settled" });
  });

  test("is paid in version 1's form when it is asked so", async () => {
    const accepted = { ...offer, network: "base-sepolia", maxAmountRequired: "2500", resource: "/", description: "" };
    const terms = { ...accepted, extra: { name: "USDC", version: "2" } };
    seller.handler = async ({ headers }, response) => {
      if (!headers["x-payment"])
        return response.writeHead(402).end(JSON.stringify({ x402Version: 1, accepts: [terms] }));
      const payment = decodePaymentSignatureHeader(String(headers["x-payment"]));
      const receipt = await seller.chain.facilitator.settle(payment, terms as never);
      return response.writeHead(200, { "x-payment-response": btoa(JSON.stringify(receipt)) }).end("ok");
    };
    expect((await call()).payment).toMatchObject({ status: "settled", amount_usdc: "0.0025" });
    expect(seller.chain.transfers).toMatchObject([{ from: payer, value: 2500n }]);
  });

  test("may cost more than the packages' own cap of $1, and never touches credits", async () => {
    await created(`POST /wallets/${agent.user_id}/grants`, { amount_cents: 500 });
    await allow("quotes", { max_price_usdc: "$2.50" });
    seller.terms.price = "$2.50";
    expect((await call()).payment).toMatchObject({ status: "settled", amount_usdc: "2.50" });
    expect((await agent.rest("GET /wallet/balance")).body.balance_cents).toBe(500);
  });

  test("is valid for five minutes at most, whatever the seller asks", async () => {
    seller.terms.maxTimeoutSeconds = 10 ** 9;
    const { payment } = await call();
    expect(payment.status).toBe("settled");
    expect(Date.parse(payment.valid_before)).toBeLessThanOrEqual(Date.now() + 300_000);
  });

  test("takes the cheapest offer that is allowed", async () => {
    demand(headerOf({ amount: "1", network: "eip155:8453" }, { amount: "30000" }, { amount: "20000" }));
    expect((await call()).payment.amount_usdc).toBe("0.02");
  });
});

describe("a demand is refused unsigned", () => {
  test("when its price is raised past the service's cap, as the caller's fault", async () => {
    seller.terms.price = "$0.050001";
    const { status, body } = await agent.run("quotes_order_report");
    expect(status).toBe(402);
    expect(body.error).toMatchObject({ code: "SPENDING_LIMIT_EXCEEDED", fault: "caller", retryable: false });
    expect(body.error.details).toMatchObject({ limit: "service", cost_cents: 5.0001, limit_cents: 5 });
    expect((await scene.readLog(body.execution_id)).log).toMatchObject({ refused: true, billable: false });
    await expectUnsigned(body);
  });

  test.each(["max_per_call_cents", "daily_limit_cents", "monthly_limit_cents"])(
    "past the caller's %s",
    async (name) => {
      await limit({ [name]: 2 });
      seller.terms.price = "$0.03";
      const answer = await call("ticker_quote");
      expect(answer.error).toMatchObject({ code: "SPENDING_LIMIT_EXCEEDED", fault: "caller" });
      await expectUnsigned(answer);
    },
  );

  test("once calls at the same time have used up a limit", async () => {
    await limit({ daily_limit_cents: 3 });
    const answers = await Promise.all(Array.from({ length: 10 }, () => call()));
    const paidCount = answers.filter(({ success }) => success).length;
    expect(seller.signatures()).toHaveLength(paidCount);
    expect(paidCount).toBe(3);
  });

  test("while payments are off, saying what is asked and who can turn them on", async () => {
    await created("DELETE /payments/services/ticker", {});
    const answer = await call("ticker_quote");
    expect(answer.error).toMatchObject({ code: "PAYMENT_REQUIRED", fault: "caller", details: { reason: "x402_off" } });
    expect(answer.error.message).toMatch(/\$0\.01 in USDC on Base Sepolia.*An admin can turn them on at http/);
    await expectUnsigned(answer);
  });

  test.each([
    ["network_not_allowed", { network: "eip155:8453", asset: chains["eip155:8453"].usdc }],
    ["asset_not_allowed", { asset: stranger }],
    ["scheme_not_allowed", { scheme: "upto" }],
    ["scheme_not_allowed", { extra: { assetTransferMethod: "permit2" } }],
    ["payee_not_allowed", { payTo: stranger }],
  ])("with %s", async (reason, changes) => {
    await allow("quotes", { pay_to: sellerAddress.toLowerCase() });
    demand(headerOf(changes));
    const answer = await call();
    expect(answer.error).toMatchObject({ code: "PAYMENT_REQUIRED", details: { reason } });
    await expectUnsigned(answer);
  });

  test.each([
    ["not base64", "!?"],
    ["no offers", headerOf()],
    ["a fraction", headerOf({ amount: "0.01" })],
    ["a negative amount", headerOf({ amount: "-5" })],
    ["no payee", headerOf({ payTo: "nobody" })],
    ["an unknown flow", headerOf({ extra: { paymentFlow: "later" } })],
    ["an unknown version", btoa('{"x402Version":3}')],
  ])("when it is malformed: %s", async (_name, header) => {
    demand(header);
    const answer = await call();
    expect(answer.error).toMatchObject({ fault: "upstream", details: { reason: "malformed_demand" } });
    await expectUnsigned(answer);
  });

  test("after the service has moved to another origin", async () => {
    const before = await startLocalServer((_seen, response) => response.end());
    await created("POST /services", { name: "mover", ...seller.apiService, url: before.origin });
    await allow("mover");
    await created("PUT /services/mover/source", {
      spec: seller.apiService.spec,
      url: seller.api.origin,
      allow_private_network: true,
    });
    const answer = await call("mover_get_quote");
    expect(answer.error.details.reason).toBe("service_moved");
    await expectUnsigned(answer);
    await before.stop();
  });

  test("when it answers the handshake, which no payment rides on", async () => {
    const upstream = await startMcpUpstream({ unknownSessionStatus: 404 });
    onTestFinished(() => upstream.stop());
    await created("POST /services", { name: "doorman", ...seller.mcpService, url: upstream.url });
    await allow("doorman");
    upstream.http.removeAllListeners("request").on("request", ({ headers }, response) => {
      response.writeHead(headers["mcp-session-id"] ? 404 : 402, { "payment-required": headerOf({}) }).end();
    });
    const answer = await call("doorman_list");
    expect(answer.error).toMatchObject({ code: "PAYMENT_REQUIRED", details: { sent: false } });
    await expectUnsigned(answer);
  });

  test("and an ordinary 402 is no demand", async () => {
    seller.handler = (_seen, response) => response.writeHead(402).end('{"error":"Out of credits"}');
    const answer = await call();
    expect(answer.error.code).toBe("UPSTREAM_PLAN_LIMIT");
    await expectUnsigned(answer);
  });
});

describe("after signing", () => {
  const onPayment = (handler: NonNullable<typeof seller.handler>) =>
    (seller.handler = (seen, response) => (seen.headers["payment-signature"] ? handler : seller.sell)(seen, response));

  test("a second demand is not paid, and the first counts as spent", async () => {
    demand(headerOf({}));
    const answer = await call();
    expect(answer).toMatchObject({ payment: { status: "unconfirmed" }, error: { retryable: false } });
    expect(answer.error.details.reason).toBe("payment_rejected");
    expect(seller.api.requests).toHaveLength(2);
    expect(await spentCents()).toBe(1);
  });

  test("an empty wallet is named, and credits don't stand in", async () => {
    await created(`POST /wallets/${agent.user_id}/grants`, { amount_cents: 500 });
    seller.chain.balances.set(payer, 0n);
    const { error } = await call();
    expect(error).toMatchObject({ code: "INSUFFICIENT_BALANCE", fault: "caller" });
    expect((await agent.rest("GET /wallet/balance")).body.balance_cents).toBe(500);
  });

  test("a redirect takes the same signature along", async () => {
    onPayment((seen, response) =>
      seen.url === "/quote" ? response.writeHead(307, { location: "/moved" }).end() : seller.sell(seen, response),
    );
    expect((await call()).payment.status).toBe("settled");
    expect(seller.signatures()).toHaveLength(1);
  });

  test("a renewed token takes the same signature along", async () => {
    let issued = 0;
    seller.handler = (seen, response) => {
      const { pathname, searchParams: query } = new URL(seen.url, seller.api.origin);
      if (pathname === "/authorize")
        return response
          .writeHead(303, { location: `${query.get("redirect_uri")}?code=c&state=${query.get("state")}` })
          .end();
      if (pathname === "/token")
        return response
          .setHeader("content-type", "application/json")
          .end(JSON.stringify({ access_token: `access-${++issued}`, token_type: "Bearer", refresh_token: "refresh" }));
      const hasExpired = seen.headers["payment-signature"] && seen.headers.authorization === "Bearer access-1";
      return hasExpired ? response.writeHead(401).end() : seller.sell(seen, response);
    };
    await created("POST /services", { name: "signed", ...seller.apiService });
    await created("PUT /services/signed/oauth-app", {
      ...{ client_id: "id", client_secret: "the-secret", allow_private_network: true },
      ...{ authorize_url: `${seller.api.origin}/authorize`, token_url: `${seller.api.origin}/token` },
    });
    await connectAccount(scene.url, await signIn(scene.url), "", { service: "signed", shared: true });
    await allow("signed");
    expect((await call("signed_get_quote")).payment.status).toBe("settled");
    expect([issued, seller.signatures().length, await spentCents()]).toEqual([2, 1, 1]);
  });

  test.each([200, 500])("a payment that comes back in a %i is in no answer or log", async (status) => {
    const signatureIn = (header: unknown) => decodePaymentSignatureHeader(String(header)).payload.signature as string;
    onPayment(({ headers: { "payment-signature": header } }, response) =>
      response.writeHead(status).end(`Saw ${header} and ${signatureIn(header)}`),
    );
    const answer = await call();
    const shown = JSON.stringify([answer, await scene.readLog(answer.execution_id)]);
    const [header] = seller.signatures();
    expect(shown).toContain("Saw [REDACTED] and [REDACTED]");
    for (const secret of [header, signatureIn(header)]) expect(shown).not.toContain(secret);
  });

  test("a failure that shows only once a large result is read is not to be retried", async () => {
    seller.goods = `Rate limit exceeded. Retry in 5 seconds.${" word".repeat(40_000)}`;
    seller.failsWhenPaid = true;
    expect(await call("ticker_quote")).toMatchObject({
      payment: { status: "settled" },
      error: { code: "UPSTREAM_RATE_LIMITED", retryable: false },
    });
  });

  test("a failure counts as spent, and is not to be retried", async () => {
    onPayment((_seen, response) => response.writeHead(503).end());
    const answer = await call();
    expect(answer).toMatchObject({ payment: { status: "unconfirmed" }, error: { retryable: false } });
    expect(await spentCents()).toBe(1);
  });

  test("a paid read whose record can't be stored is not to be retried", async () => {
    const { storage } = scene.gateway;
    onTestFinished(async () => void (await storage.query(`ALTER TABLE "Elsewhere" RENAME TO "CallPayload"`)));
    onPayment(async (seen, response) => {
      await storage.query(`ALTER TABLE "CallPayload" RENAME TO "Elsewhere"`);
      return seller.sell(seen, response);
    });
    expect((await call()).error).toMatchObject({ code: "STORAGE_UNAVAILABLE", retryable: false });
  });

  test("a payment that could not be sent is not counted", async () => {
    const leaving = await startLocalServer((_seen, response) => {
      leaving.http.close();
      response.writeHead(402, { "payment-required": headerOf({}), connection: "close" }).end();
    });
    await created("POST /services", { name: "leaving", ...seller.apiService, url: leaving.origin });
    await allow("leaving");
    expect((await call("leaving_get_quote")).payment.status).toBe("not_sent");
    expect(await spentCents()).toBe(0);
  });

  test("a crash leaves the authorization in the log", async () => {
    const first = await startGateway();
    const own = sceneOf(first);
    await own.created("POST /services", { name: "quotes", ...seller.apiService });
    await own.created("POST /payments/wallet", { network });
    await own.created("PUT /payments/services/quotes", { max_price_usdc: 1 });
    const killed = new Promise((resolve) => onPayment(() => resolve(first.kill("SIGKILL"))));
    await Promise.allSettled([own.admin("POST /tools/call/quotes_get_quote", { arguments: {} }), killed]);

    const after = sceneOf(await startGateway({ storage: first.storage }));
    const { logs } = await after.created("POST /analytics/logs/search", { tool_names: ["quotes_get_quote"] });
    const { authorization } = decodePaymentSignatureHeader(String(seller.signatures()[0])).payload as any;
    expect((await after.readLog(logs[0].log_id)).payment).toMatchObject({
      status: "unconfirmed",
      nonce: authorization.nonce,
    });
    await after.gateway.stop();
    await first.stop();
  });
});

describe("the organization's wallet", () => {
  test("is what crypto funding names", async () => {
    const { body } = await agent.rest("POST /wallet/fund", { method: "crypto" });
    expect(body).toMatchObject({ deposit_address: payer, network });
  });

  test("pays on any network in a token that an owner names, and then in no other", async () => {
    const local = { network: localToken.network, asset_address: localToken.asset };
    const { rest } = await scene.addPerson({ role: "admin" });
    expect((await rest("PATCH /payments/wallet", local)).status).toBe(403);
    expect((await rest("PATCH /payments/wallet", { ...local, network })).status).toBe(403);
    expect((await admin("PATCH /payments/wallet", { network: local.network })).text).toContain("asset_address");
    onTestFinished(() => created("PATCH /payments/wallet", { network }));
    expect((await created("PATCH /payments/wallet", local)).wallet).toMatchObject(local);

    expect((await call()).error.details.reason).toBe("network_not_allowed");
    const price = { amount: "10000", asset: localToken.asset, extra: { name: "Test Dollar", version: "1" } };
    Object.assign(seller.terms, { network: local.network, price: { ...price, asset: usdc } });
    expect((await call()).error.details.reason).toBe("asset_not_allowed");
    seller.terms.price = price;
    expect((await call()).payment).toMatchObject({ status: "settled", amount_usdc: "0.01", ...localToken });
    expect(seller.chain.transfers).toMatchObject([{ from: payer, value: 10_000n }]);

    const owner = trpcClient(scene.url, await signIn(scene.url));
    const withdrawal = { to: stranger, amount_usdc: 1, network: local.network };
    expect((await owner.mutate("sign_withdrawal", withdrawal)).error.code).toBe("INVALID_ARGUMENTS");
  });

  test("pays out by a transfer that only a signed-in owner can sign", async () => {
    const input = { to: stranger, amount_usdc: "12.5", network };
    const { dashboard } = await scene.addPerson({ role: "admin" });
    expect((await dashboard.mutate("sign_withdrawal", input)).error.code).toBe("PERMISSION_DENIED");

    const signed = await trpcClient(scene.url, await signIn(scene.url)).mutate("sign_withdrawal", input);
    const [from, to, value, validAfter, validBefore, nonce, signature] = signed.arguments;
    const accepted = { ...offer, amount: "12500000", payTo: stranger, extra: { name: "USDC", version: "2" } } as never;
    const payload = { authorization: { from, to, value, validAfter, validBefore, nonce }, signature };
    await seller.chain.facilitator.settle({ x402Version: 2, accepted, payload }, accepted);
    expect(seller.chain.transfers).toMatchObject([{ from: payer, to: stranger, value: 12_500_000n }]);
  });

  test("refuses a second one, an admin's own key, and a mistyped payee or price", async () => {
    const { rest } = await scene.addPerson({ role: "admin" });
    expect((await admin("POST /payments/wallet", { network })).status).toBe(409);
    expect((await rest("POST /payments/wallet", { network, private_key: key })).status).toBe(403);
    expect((await admin("POST /payments/wallet", { network, private_key: "f".repeat(64) })).text).not.toContain("fff");
    const mistyped = { max_price_usdc: 1, pay_to: sellerAddress.replace("209", "208") };
    for (const terms of [
      mistyped,
      ...[0, -1, "1e3", "0.0000001", "1,5", 1001].map((max_price_usdc) => ({ max_price_usdc })),
    ])
      expect((await admin("PUT /payments/services/quotes", terms)).status).toBe(400);
  });

  test("never shows its key, and takes every service's allowance with it when it is deleted", async () => {
    const shown = await Promise.all(
      ["GET /payments/wallet", "GET /changes?type=payment_settings&limit=100"].map((route) => admin(route)),
    );
    expect(shown.map(({ status }) => status)).toEqual([200, 200]);
    expect(shown.map(({ text }) => text).join() + scene.gateway.output()).not.toContain(key.slice(2));
    expect((await admin("DELETE /payments/wallet", { address: stranger })).status).toBe(400);
    await created("DELETE /payments/wallet", { address: payer });
    await created("POST /payments/wallet", { network });
    expect((await admin("GET /payments/services")).body.total).toBe(0);
  });
});
