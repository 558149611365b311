import { expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { configurationOf } from "@/test/support/configuration";
import { heldTools } from "@/test/support/held-tools";
import { noteTools, textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent, addPerson, readLog } = await startScene();
const held = heldTools();
const failing = { name: "fail", run: () => ({ ...textResult("No."), isError: true }) };
const { upstream } = await addService({ name: "notes" }, { tools: [...noteTools, ...held.tools, failing] });

const setPrice = (tool: string, price_per_call_cents: number | null) =>
  created(`PUT /tools/notes_${tool}/price`, { price_per_call_cents });
for (const tool of ["list", "create", "fail", "held_read", "held_write"]) await setPrice(tool, 25);
const grant = (user_id: string, amount_cents: number, more = {}) =>
  admin(`POST /wallets/${user_id}/grants`, { amount_cents, ...more });

async function fundedAgent(cents: number, key: object = { require_confirmation: false }) {
  const agent = await addAgent(key);
  if (cents > 0) await grant(agent.user_id, cents);
  return { ...agent, balance: async () => (await agent.rest("GET /wallet/balance")).body.balance_cents };
}

test("a call is charged its price, which its row, its answer and its record show", async () => {
  const { rest, run } = await fundedAgent(100);
  const priced = { is_paid: true, price_per_call_cents: 25 };
  expect((await rest("GET /tools/search?query=notes_list")).body.tools[0]).toMatchObject(priced);
  expect((await rest("GET /tools/notes_list/description")).body).toMatchObject(priced);
  expect((await rest("GET /tools/notes_echo/description")).body).not.toHaveProperty("is_paid");

  const { body } = await run("notes_list");
  expect(body).toMatchObject({ success: true, cost_cents: 25 });
  expect(JSON.stringify(await readLog(body.execution_id))).toContain('"cost_cents":25');
  expect((await run("notes_echo", { message: "free" })).body).not.toHaveProperty("cost_cents");
  expect((await rest("GET /wallet/balance")).body).toMatchObject({
    balance_cents: 75,
    formatted: "$0.75",
    has_wallet: true,
  });
  expect((await rest("GET /spending/ledger")).body.entries).toMatchObject([
    { kind: "charge", debit_account: "wallet", credit_account: "tools", execution_id: body.execution_id },
    { kind: "grant", debit_account: "budget", credit_account: "wallet", amount_micros: 1_000_000 },
  ]);
});

test("a refusal gives the cost and the balance, reaches no upstream, and claims no request_id", async () => {
  const { run, user_id } = await fundedAgent(24);
  const sent = upstream.calls.length;
  const call = () => run("notes_create", { text: "a" }, { request_id: "once" });
  const { status, body } = await call();
  expect([status, upstream.calls.length]).toEqual([402, sent]);
  expect(body.error).toMatchObject({
    code: "INSUFFICIENT_BALANCE",
    fault: "caller",
    message: expect.stringMatching(/\$0\.25.*\$0\.24/),
    details: { cost_cents: 25, balance_cents: 24 },
  });
  expect(JSON.stringify(await readLog(body.execution_id))).toContain('"refused":true');
  await grant(user_id, 1);
  expect((await call()).body).toMatchObject({ success: true, cost_cents: 25 });
  expect((await call()).body).toMatchObject({ success: true, replayed: true });
});

test("a failure is free, but for a write that was sent and not waited for", async () => {
  const { run, balance } = await fundedAgent(100);
  expect((await run("notes_fail")).body.error.code).toBe("UPSTREAM_ERROR");
  expect((await run("notes_held_read", {}, { timeout_seconds: 0.05 })).body.error.code).toBe("UPSTREAM_TIMEOUT");
  expect(await balance()).toBe(100);
  expect((await run("notes_held_write", {}, { timeout_seconds: 1 })).body).toMatchObject({
    success: false,
    cost_cents: 25,
  });
  expect(await balance()).toBe(75);
});

test("a confirmation shows the price, holds only at that price, and is not spent on a call that can't be paid", async () => {
  const { run, balance, user_id } = await fundedAgent(100, {});
  const create = async (confirm_token?: string) => (await run("notes_create", { text: "a" }, { confirm_token })).body;
  const asked = (await create()).error.details;
  expect([asked.cost_cents, await balance()]).toEqual([25, 100]);

  await setPrice("create", 90);
  expect((await create(asked.confirm_token)).error).toMatchObject({
    code: "CONFIRMATION_REQUIRED",
    details: { cost_cents: 90 },
  });
  await setPrice("create", 25);
  await grant(user_id, -100);
  expect((await create(asked.confirm_token)).error.code).toBe("INSUFFICIENT_BALANCE");
  await grant(user_id, 25);
  expect((await create(asked.confirm_token)).success).toBe(true);
  expect(await balance()).toBe(0);
});

test("an approver is shown the price, and their yes holds only at that price", async () => {
  const { name } = await addService({});
  const reprice = (price_per_call_cents: number) =>
    created(`PUT /tools/${name}_create/price`, { price_per_call_cents });
  await reprice(25);
  await created("POST /consent-rules", { name: "Paid", tool_name: `${name}_create`, demand: "approval" });
  const { dashboard } = await addPerson({ role: "admin" });
  const { run, balance } = await fundedAgent(100);
  const create = async (confirm_token?: string) => (await run(`${name}_create`, { text: "a" }, { confirm_token })).body;
  const { approval_id, confirm_token } = (await create()).error.details;
  expect(await dashboard.query("get_approval", { approval_id })).toMatchObject({ cost_cents: 25 });
  await dashboard.mutate("decide_approval", { approval_id, decision: "approve" });

  await reprice(90);
  const { code, details } = (await create(confirm_token)).error;
  expect([code, details.cost_cents, await balance()]).toEqual(["APPROVAL_REQUIRED", 90, 100]);
  await reprice(25);
  expect(await create(confirm_token)).toMatchObject({ success: true, cost_cents: 25 });
  expect(await balance()).toBe(75);
  await reprice(0);
});

test("batches, native tools, workflow steps and the dashboard all pay", async () => {
  const person = await addPerson();
  await grant(person.user_id, 125);
  const questions: string[] = [];
  const mcp = await connectMcp(url, person.api_key, { query: "?expose=notes" });
  await mcp.client.callTool({ name: "notes_list", arguments: {} });
  expect((await person.dashboard.mutate("execute_tool", { tool_name: "notes_list" })).cost_cents).toBe(25);
  const { workflow_id } = await mcp.call("create_workflow", { name: "Paid", steps: [{ tool_name: "notes_list" }] });
  expect((await mcp.call("execute_workflow", { workflow_id })).status).toBe("success");
  const batch = await mcp.call("batch_execute_tools", { calls: Array(5).fill({ tool_name: "notes_list" }) });
  expect(batch).toMatchObject({ succeeded: 2, failed: 3 });
  expect((await mcp.call("execute_workflow", { workflow_id })).status).toBe("failed");
  expect((await mcp.call("get_wallet_balance")).balance_cents).toBe(0);

  const { api_key, rest } = await fundedAgent(100, {});
  const askUser = (question: string) => (questions.push(question), "accept" as const);
  const asking = await connectMcp(url, api_key, { revision: "current", askUser });
  await asking.call("execute_tool", { tool_name: "notes_create", arguments: { text: "a" } });
  expect(questions).toEqual([expect.stringContaining("for $0.25")]);
  const steps = [{ tool_name: "notes_create", arguments: { text: "b" } }];
  const writing = (await rest("POST /workflows", { name: "Paid write", steps })).body;
  const waiting = await (await connectMcp(url, api_key)).call("execute_workflow", { workflow_id: writing.workflow_id });
  expect(waiting.waiting.cost_cents).toBe(25);
});

test("grants take amounts past 2^31, happen once for a request_id, and take back no more than is left", async () => {
  const { user_id, balance, rest } = await fundedAgent(0);
  expect((await rest("GET /wallet/balance")).body).toMatchObject({ has_wallet: false, funding_methods: [] });
  const first = (await grant(user_id, 99_999_999_999, { request_id: "q1" })).body;
  expect((await grant(user_id, 99_999_999_999, { request_id: "q1" })).body).toEqual(first);
  expect((await grant(user_id, 5, { request_id: "q1" })).status).toBe(409);
  expect((await grant(user_id, -100_000_000_000)).body.error.code).toBe("INSUFFICIENT_BALANCE");
  for (const cents of [0, 1.5, 1e12]) expect((await grant(user_id, cents)).status).toBe(400);
  expect(await balance()).toBe(99_999_999_999);
  expect((await rest(`POST /wallets/${user_id}/grants`, { amount_cents: 5 })).status).toBe(403);
});

test("a method of funding that is not set up says so", async () => {
  for (const method of ["card_checkout", "crypto"]) {
    const { error } = (await admin("POST /wallet/fund", { method, amount_cents: 500 })).body;
    expect(error).toMatchObject({ message: expect.stringContaining("not set up"), details: { reason: "not_set_up" } });
  }
});

test("reports and the ledger outlive members and tools, and show a member only their own", async () => {
  await addService({ name: "gone" });
  await created("PUT /tools/gone_list/price", { price_per_call_cents: 7 });
  const { user_id, run, rest } = await fundedAgent(100, { name: "Leaver" });
  for (let count = 0; count < 3; count++) await run("gone_list");
  const figures = { credits_micros: 210_000, usdc_micros: 0, charges: 3 };
  expect((await rest("GET /spending")).body).toMatchObject({ total: figures, member_count: 1 });
  const other = await addAgent();
  for (const route of ["/spending", "/spending/ledger", "/wallet/balance", "/wallet/limits", "/agents/me"])
    expect((await other.rest(`GET ${route}?user_id=${user_id}`)).status).toBe(403);

  expect((await admin(`DELETE /users/${user_id}`)).status).toBe(200);
  expect((await admin("DELETE /services/gone")).status).toBe(200);
  const report = (await admin("GET /spending?tool_name=gone_list&days=7")).body;
  expect(report).toMatchObject({ members: [{ name: "Leaver", ...figures }], tools: [{ tool_name: "gone_list" }] });
  expect(report.days).toHaveLength(7);
  const page = (await admin(`GET /spending/ledger?user_id=${user_id}&limit=3`)).body;
  const next = (await admin(`GET /spending/ledger?user_id=${user_id}&cursor=${page.next_cursor}`)).body;
  expect(next).toMatchObject({ entries: [{ kind: "grant", user_name: "Leaver" }], next_cursor: null });

  const listed = async () => (await admin("GET /wallets?query=LEAVER")).body.wallets;
  expect(await listed()).toMatchObject([{ status: "removed", balance_cents: 79 }]);
  expect((await grant(user_id, 1)).status).toBe(404);
  await grant(user_id, -79);
  expect(await listed()).toEqual([]);
});

test("prices travel in the configuration file", async () => {
  const { exported, apply } = configurationOf(url);
  await setPrice("wait", 1234);
  await apply((await exported()).replace("price_per_call_cents: 1234", "price_per_call_cents: 4321"));
  const prices = async () => (await admin("GET /spending/prices")).body.prices;
  expect(await prices()).toContainEqual({ tool_name: "notes_wait", service: "notes", price_per_call_cents: 4321 });
  await setPrice("wait", 0);
  expect(await prices()).toHaveLength(5);
});
