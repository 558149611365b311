import { expect, onTestFinished, test, vi } from "vitest";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { operator, startGateway } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

const { gateway, url, admin, created, addAgent, addService } = await startScene();
const both = ["skills", "analytics"];

/** Another organization, with the dashboard and a key of its owner, who is the operator. */
async function addOrganization(settings) {
  const { organization_id } = await created("POST /organizations", settings);
  const dashboard = trpcClient(url, await signIn(url));
  await dashboard.mutate("switch_organization", { organization_id });
  const { api_key } = await dashboard.mutate("create_agent", { name: "Agent" });
  return { id: organization_id, dashboard, api_key, rest: restClient(url, api_key) };
}

test("the plans start with their figures, and an organization on Enterprise", async () => {
  const { rest } = await addAgent();
  expect((await rest("GET /plans")).body.plans.map(Object.values)).toEqual([
    ["free", 5000, 60, []],
    ["plus", 20_000, 300, both],
    ["pro", 50_000, 1000, both],
    ["team", 250_000, 2000, both],
    ["enterprise", null, 3000, both],
  ]);
  expect((await rest("GET /me")).body.organization).toMatchObject({ plan: "enterprise", features: both });
  expect((await rest("GET /plan")).body).toMatchObject({
    quota: { used: 0, limit: null, remaining: null },
    earlier_months: [],
  });
  expect((await created("POST /organizations", { name: "Plain" })).plan).toBe("enterprise");
});

test("an edit holds for every organization on the plan, on every replica, and is in the history", async () => {
  const other = await addOrganization({ name: "Edited", plan: " Pro " });
  const replica = onPostgres ? await startGateway({ storage: gateway.storage }) : undefined;
  onTestFinished(() => replica?.stop());
  const termsAt = async (at) => (await restClient(at, other.api_key)("GET /plan")).body;
  for (const at of [url, replica?.url ?? url]) expect((await termsAt(at)).monthly_calls).toBe(50_000);

  await created("PATCH /plans/pro", { monthly_calls: 7 });
  const after = { plan: "pro", monthly_calls: 7, calls_per_minute: 1000, features: ["skills"] };
  expect(await created("PATCH /plans/PRO", { features: ["skills", "skills"] })).toEqual(after);
  expect(await termsAt(url)).toMatchObject(after);
  await vi.waitFor(async () => expect(await termsAt(replica?.url ?? url)).toMatchObject(after), 5000);
  const { status, body } = await other.rest("POST /analytics/logs/search", {});
  expect([status, body.error.code]).toEqual([402, "PLAN_UPGRADE_REQUIRED"]);

  const [change] = (await admin("GET /changes?type=plan")).body.changes;
  expect(change).toMatchObject({ operation: "update_plan", target_id: "pro", before: { features: both }, after });
});

test("an operator whose key a plan's new rate has stopped can undo that with the same key", async () => {
  await created("PATCH /plans/enterprise", { calls_per_minute: 1 });
  await admin("GET /me");
  expect((await admin("GET /me")).status).toBe(429);
  await created("PATCH /plans/enterprise", { calls_per_minute: 3000 });
  expect((await admin("GET /me")).status).toBe(200);
});

test.each([
  ["PATCH /plans/gold", {}, "plan"],
  ["PATCH /plans/team", { monthly_calls: -1 }, "monthly_calls"],
  ["PATCH /plans/team", { calls_per_minute: 0 }, "calls_per_minute"],
  ["PATCH /plans/team", { features: ["wallet"] }, "features"],
  ["POST /organizations", { name: "Gold", plan: "gold" }, "plan"],
])("%s refuses %j", async (route, input, field) => {
  expect((await admin(route, input)).body.error).toMatchObject({
    code: "INVALID_ARGUMENTS",
    message: expect.stringContaining(field),
  });
});

test("the operator sets the plan of an organization that they have left, and its owner can't", async () => {
  const other = await addOrganization({ name: "Left" });
  const login = { email: "owner@example.com", password: "another long password" };
  const { link } = await other.dashboard.mutate("invite_user", { email: login.email, role: "owner" });
  const token = new URL(link).searchParams.get("token");
  await trpcClient(url).mutate("accept_invitation", { token, name: "Owner", password: login.password });
  const owner = trpcClient(url, await signIn(url, login));
  const { user_id } = await other.dashboard.query("get_me");
  expect((await owner.mutate("remove_user", { user_id })).error).toBeUndefined();

  expect(await created(`PATCH /organizations/${other.id}`, { plan: "free" })).toMatchObject({ plan: "free" });
  const { error } = await owner.mutate("set_organization_plan", { organization_id: other.id, plan: "enterprise" });
  expect(error.details.reason).toBe("operator_only");
  expect((await owner.query("get_me")).organization).toMatchObject({ plan: "free", features: [] });
  expect((await owner.query("list_changes", { type: "plan" })).changes).toMatchObject([
    {
      author_id: null,
      key_id: null,
      before: { plan: "enterprise" },
      after: { plan: "free", operator: operator.email },
    },
  ]);
  expect((await admin(`PATCH /organizations/${crypto.randomUUID()}`, { plan: "free" })).status).toBe(404);
});

test("the list of organizations is searched and paged, with each one's own members and calls", async () => {
  const { name } = await addService();
  await admin(`POST /tools/call/${name}_list`);
  const { id } = await addOrganization({ name: "Zürich 100%", plan: "team" });
  const listed = async (query) => (await admin(`GET /organizations?${new URLSearchParams(query)}`)).body;

  const row = { organization_id: id, plan: "team", member_count: 2, calls_this_month: 0, monthly_calls: 250_000 };
  for (const filter of [{ query: " ZÜRICH" }, { query: "%" }, { query: id }, { plan: "team" }])
    expect(await listed(filter)).toMatchObject({ organizations: [row], total: 1 });
  const { organizations, total } = await listed({});
  expect(organizations.map(({ calls_this_month }) => calls_this_month).filter(Boolean)).toEqual([1]);
  expect(await listed({ limit: 1, offset: total - 1 })).toMatchObject({ organizations: [row], has_more: false });
  expect((await listed({ limit: 1 })).has_more).toBe(true);
});
