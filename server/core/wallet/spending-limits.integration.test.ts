import { afterAll, expect, test } from "vitest";
import { restClient, type RestClient } from "@/test/support/clients";
import { configurationOf } from "@/test/support/configuration";
import { createFakeClock } from "@/test/support/fake-clock";
import { heldTools } from "@/test/support/held-tools";
import { noteTools } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const clock = createFakeClock("2031-03-30T12:00:00Z");
afterAll(clock.remove);
const { url, admin, created, addService, addAgent, addPerson } = await startScene({ env: clock.env });
const held = heldTools();
await addService({ name: "notes" }, { tools: [...noteTools, ...held.tools] });
for (const tool of ["list", "held_read"]) await created(`PUT /tools/notes_${tool}/price`, { price_per_call_cents: 10 });

const fund = (user_id: string) => created(`POST /wallets/${user_id}/grants`, { amount_cents: 1000 });
const setLimits = (rest: RestClient, limits: object) => rest("PATCH /wallet/limits", limits);
const setDefaults = (rest: RestClient, limits: object) => rest("PATCH /spending/default-limits", limits);
const limitsOf = async (rest: RestClient) => (await rest("GET /wallet/limits")).body;
const call = async (rest: RestClient) => (await rest("POST /tools/call/notes_list", {})).body.error;

async function limited<Member extends { user_id: string }>(adding: Promise<Member>, limits: object) {
  const member = await adding;
  await fund(member.user_id);
  await created("PATCH /wallet/limits", { user_id: member.user_id, ...limits });
  return member;
}

test("a call over the per-call limit is refused as the caller's fault, and a free one is not", async () => {
  const { rest, run } = await limited(addAgent(), { max_per_call_cents: 9.9999 });
  expect(await call(rest)).toMatchObject({
    code: "SPENDING_LIMIT_EXCEEDED",
    fault: "caller",
    details: { limit: "per_call", cost_cents: 10, limit_cents: 9.9999, balance_cents: 1000 },
  });
  await setLimits(rest, { max_per_call_cents: 0, daily_limit_cents: 0 });
  expect((await run("notes_echo", { message: "free" })).status).toBe(200);
  for (const cents of [-1, 0.00001, 1e15])
    expect((await setLimits(rest, { daily_limit_cents: cents })).status).toBe(400);
});

test("a member lowers their own limits, and can't raise, clear or pin them", async () => {
  const { rest, user_id } = await limited(addPerson(), { daily_limit_cents: 50 });
  expect((await setLimits(rest, { daily_limit_cents: 10, monthly_limit_cents: 500 })).status).toBe(200);
  for (const edit of [{ daily_limit_cents: 11 }, { daily_limit_cents: null }, { monthly_limit_cents: null, user_id }])
    expect((await setLimits(rest, edit)).body.error.code).toBe("PERMISSION_DENIED");
  expect((await rest("POST /agents/register", { name: "Way out" })).status).toBe(403);
  expect(await call(rest)).toBeUndefined();
  const secondKey = restClient(url, (await rest("POST /keys", { name: "Second" })).body.api_key);
  expect((await call(secondKey)).details).toMatchObject({ limit: "daily", spent_cents: 10 });

  await setDefaults(admin, { monthly_limit_cents: 200 });
  expect(await limitsOf(rest)).toMatchObject({ daily_limit_cents: 10, monthly_limit_cents: 200 });
  await setDefaults(admin, { monthly_limit_cents: null });
  await setLimits(admin, { user_id, daily_limit_cents: 20 });
  expect(await call(rest)).toBeUndefined();
});

test("an admin with limits can't get past them by any road", async () => {
  const { rest, user_id, api_key } = await limited(addPerson({ role: "admin" }), { daily_limit_cents: 20 });
  const other = await limited(addAgent(), { daily_limit_cents: 5 });
  const free = await addAgent({ name: "Free" });
  const owner = (await admin("GET /agents/me")).body;
  const refusals = [
    await setLimits(rest, { daily_limit_cents: 21 }),
    await setLimits(rest, { user_id: other.user_id, daily_limit_cents: 21 }),
    await setLimits(rest, { user_id: other.user_id, daily_limit_cents: null }),
    await setLimits(rest, { user_id: owner.user_id, daily_limit_cents: 1 }),
    await rest("POST /keys", { name: "Borrowed", user_id: free.user_id }),
    await rest("PUT /tools/notes_list/price", { price_per_call_cents: 9 }),
    await rest("PATCH /tools/notes_list/settings", { price_per_call_cents: null }),
  ];
  expect(refusals.map(({ status }) => status)).toEqual(Array(7).fill(403));
  expect((await setLimits(rest, { user_id: other.user_id, daily_limit_cents: 20 })).status).toBe(200);
  expect((await setDefaults(rest, { daily_limit_cents: 15 })).status).toBe(200);
  expect((await setDefaults(rest, { daily_limit_cents: null })).status).toBe(403);
  await setDefaults(admin, { daily_limit_cents: null });

  const invited = (await rest("POST /invitations", { email: "friend@example.com" })).body;
  expect((await admin(`GET /wallet/limits?user_id=${invited.user_id}`)).body.daily_limit_cents).toBe(20);
  const file = await configurationOf(url).exported();
  await configurationOf(url, api_key).apply(file.replace(/^agents:\n/m, "agents:\n  - name: Filed\n"));
  expect((await admin("GET /wallets?query=filed")).body.wallets).toMatchObject([{ shares_limits: true }]);

  const made = (await rest("POST /agents/register", { name: "Helper", operator_email: "Ops@Example.com " })).body;
  const agent = restClient(url, made.api_key);
  await fund(made.agent_id);
  expect((await agent("GET /agents/me")).body).toMatchObject({
    kind: "agent",
    operator_email: "ops@example.com",
    sponsor: { user_id },
    spending_limits: { daily_limit_cents: 20, counts_toward: [{ user_id }] },
  });
  expect([await call(rest), await call(agent)]).toEqual([undefined, undefined]);
  expect((await call(agent)).details).toMatchObject({ limit: "daily", shared_with: user_id });
  expect((await call(rest)).details.limit).toBe("daily");
  expect((await setLimits(rest, { user_id: made.agent_id, own_budget: true })).status).toBe(403);
  expect((await setLimits(admin, { user_id: made.agent_id, daily_limit_cents: 99 })).body.warning).toContain(
    "own_budget",
  );
  await setLimits(admin, { user_id: made.agent_id, own_budget: true });
  expect(await call(agent)).toBeUndefined();
});

test("an owner raises their own limits, but not with a key that lacks the admin scope", async () => {
  const narrow = restClient(url, (await created("POST /keys", { name: "Narrow" })).api_key);
  await setLimits(narrow, { daily_limit_cents: 5 });
  expect((await setLimits(narrow, { daily_limit_cents: 6 })).status).toBe(403);
  expect((await setLimits(admin, { daily_limit_cents: null })).body.daily_limit_cents).toBeNull();
});

test("days and months turn at midnight UTC, and a call belongs to the day that it started on", async () => {
  const { rest, run } = await limited(addAgent(), { daily_limit_cents: 10, monthly_limit_cents: 20 });
  const running = run("notes_held_read");
  const upstreamCall = await held.next();
  expect((await call(rest)).details).toMatchObject({ limit: "daily", resets_at: "2031-03-31T00:00:00.000Z" });
  upstreamCall.answer("done");
  await running;

  clock.set("2031-03-31T23:59:00Z");
  const overnight = run("notes_held_read", {}, { timeout_seconds: 120 });
  const lateCall = await held.next();
  expect((await call(rest)).details).toMatchObject({ limit: "monthly", resets_at: "2031-04-01T00:00:00.000Z" });
  clock.set("2031-04-01T00:00:01Z");
  lateCall.answer("done");
  await overnight;
  expect(await limitsOf(rest)).toMatchObject({ spent_today_cents: 0, spent_this_month_cents: 0 });
  expect(await call(rest)).toBeUndefined();
  const { days } = (await rest("GET /spending?from=2031-03-29")).body;
  expect(days.map(({ charges }: { charges: number }) => charges)).toEqual([0, 1, 1, 1]);
});
