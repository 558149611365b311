import { expect, test } from "vitest";
import { connectMcp, restClient, signIn, toReply, trpcClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { overHundred, paymentTools } from "@/test/support/payment-tools";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, created, addService, addAgent, addPerson, readLog } = await startScene();
const owner = trpcClient(url, await signIn(url));
const [manager, clerk] = [await addPerson({ role: "admin" }), await addPerson()];
const large = { charge: "ch_1", amount: 250 };

async function setUp(rule = {}, agent = undefined) {
  const { name, upstream } = await addService({}, { tools: paymentTools });
  const tool = `${name}_refund`;
  const terms = { name: "Large refunds", tool_name: tool, demand: "approval", conditions: [overHundred], ...rule };
  const { rule_id } = await created("POST /consent-rules", terms);
  const caller = agent ?? (await addAgent({ require_confirmation: false }));
  const run = async (args = large, more = {}) =>
    (await caller.rest(`POST /tools/call/${tool}`, { arguments: args, ...more })).body;
  const ask = async (args = large) => (await run(args)).error.details;
  return { tool, upstream, rule_id, terms, caller, run, ask };
}

const decide = (person, { approval_id }, decision = "approve", note = undefined) =>
  person.mutate("decide_approval", { approval_id, decision, note });
const idsIn = async (person, view) =>
  (await person.query("list_approvals", { view, limit: 100 })).approvals.map(({ approval_id }) => approval_id);
const expire = ({ approval_id }) =>
  gateway.storage.query(`UPDATE "Approval" SET "expiresAt" = "createdAt" WHERE id = '${approval_id}'`);

test.each(["REST", "MCP"])("%s: a call waits for a person, and runs once after the yes", async (channel) => {
  const { tool, upstream, caller, run: overRest } = await setUp();
  const mcp = await connectMcp(url, caller.api_key);
  const overMcp = (args, more) => mcp.call("execute_tool", { tool_name: tool, arguments: args, ...more });
  const run = channel === "MCP" ? overMcp : overRest;
  const check = async ({ approval_id }) =>
    channel === "MCP"
      ? mcp.call("check_approval", { approval_id })
      : (await caller.rest(`GET /approvals/${approval_id}`)).body;
  expect((await run({ amount: 100 })).status).toBe("success");

  const asked = await run(large);
  const { details } = asked.error;
  const { confirm_token } = details;
  expect(asked).toMatchObject({ status: "approval_required", error: { code: "APPROVAL_REQUIRED" } });
  expect(details).toMatchObject({ reason: "rule", rules: ["Large refunds"], tool_name: tool, arguments: large });
  for (const echo of [await run(large), await run(large, { confirm_token }), await run({ ...large, confirm: true })])
    expect(echo.error.details).toEqual(details);
  expect((await check(details)).state).toBe("pending");

  await decide(manager.dashboard, details, "approve", "Fine by me");
  expect(await check(details)).toMatchObject({ state: "approved", note: "Fine by me" });
  expect(upstream.calls).toHaveLength(1);
  const ran = await run(large, { confirm_token });
  expect(ran.result).toEqual(large);
  expect((await readLog(ran.execution_id)).log.approver_id).toBe(manager.user_id);
  expect((await run(large, { confirm_token })).error).toMatchObject({
    code: "CONFLICT",
    details: { state: "used", spent_on: ran.execution_id },
  });
  const again = (await run(large)).error.details;
  expect((await owner.query("get_approval", { approval_id: again.approval_id })).same_call_approved_at).not.toBeNull();
  expect(upstream.calls).toHaveLength(2);
  const { changes } = await created(`GET /changes?type=approval`);
  expect(changes[0]).toMatchObject({ after: { tool_name: tool, decision: "approved", note: "Fine by me" } });
});

test("an approval covers the confirmation, fits only its own call, and is judged again", async () => {
  const { tool, upstream, caller, run, ask } = await setUp({}, await addAgent());
  const first = await ask();
  await decide(owner, first);
  const changed = await run({ ...large, amount: 251 }, { confirm_token: first.confirm_token });
  expect(changed.error.message).toContain("not an approval of this call");
  expect(changed.error.details.approval_id).not.toBe(first.approval_id);
  const stranger = await (await addAgent()).run(tool, large, { confirm_token: first.confirm_token });
  expect(stranger.body.status).toBe("approval_required");

  await created(`PUT /users/${caller.user_id}/tools/${tool}`, { enabled: false });
  expect((await run()).error.code).toBe("PERMISSION_DENIED");
  expect(upstream.calls).toEqual([]);
  await created(`PUT /users/${caller.user_id}/tools/${tool}`, { enabled: true });
  expect((await run()).status).toBe("success");
});

test("a rejection carries its note, and repeating the call doesn't ask again at once", async () => {
  const { upstream, run, ask } = await setUp();
  const asked = await ask();
  await decide(owner, asked, "approve", "Yes");
  await decide(owner, asked, "reject", "Refunded by hand already");
  for (const { error } of [await run(), await run(large, { confirm_token: asked.confirm_token })]) {
    expect(error).toMatchObject({ code: "APPROVAL_DENIED", retryable: false, details: { state: "rejected" } });
    expect(error.message).toContain("Refunded by hand already");
  }
  expect((await decide(owner, asked)).error.code).toBe("CONFLICT");
  await expire(asked);
  expect((await run()).status).toBe("approval_required");
  expect(upstream.calls).toEqual([]);
});

test.each([false, true])("an approval expires (approved: %s)", async (isApproved) => {
  const { upstream, run, ask } = await setUp({ expires_after_minutes: 5 });
  const asked = await ask();
  expect(Date.parse(asked.expires_at)).toBeLessThanOrEqual(Date.now() + 300_000);
  if (isApproved) await decide(owner, asked);
  await expire(asked);
  expect((await decide(owner, asked)).error.message).toContain("expired");
  expect((await run(large, { confirm_token: asked.confirm_token })).error.details.state).toBe("expired");
  expect(await idsIn(owner, "past")).toContain(asked.approval_id);
  expect((await ask()).approval_id).not.toBe(asked.approval_id);
  expect(upstream.calls).toEqual([]);
});

test("no key can approve, by any interface", async () => {
  const { ask, run } = await setUp();
  const { approval_id } = await ask();
  const input = { approval_id, decision: "approve" };
  const { paths } = (await admin("GET /openapi.json")).body;
  const routes = Object.entries(paths).filter(([path]) => path.includes("approval"));
  expect(routes.map(([path, methods]) => [path, Object.keys(methods)])).toEqual([
    ["/approvals/{approval_id}", ["get"]],
  ]);
  await expect((await connectMcp(url, operator.apiKey)).call("decide_approval", input)).rejects.toThrow("Unknown tool");
  const headers = { authorization: `Bearer ${operator.apiKey}`, "content-type": "application/json" };
  const body = JSON.stringify(JSON.stringify(input));
  expect((await toReply(fetch(`${url}/api/trpc/decide_approval`, { method: "POST", headers, body }))).status).toBe(401);
  expect((await run()).status).toBe("approval_required");
});

test("only approvers see the exact arguments, which are sealed at rest", async () => {
  const { ask } = await setUp({}, clerk);
  const secret = "correct horse battery";
  const { approval_id, arguments: shown } = await ask({ amount: 500, password: secret });
  const read = (person) => person.query("get_approval", { approval_id });
  expect((await read(owner)).arguments.password).toBe(secret);
  const stored = await gateway.storage.query(`SELECT * FROM "Approval"`);
  const own = await read(clerk.dashboard);
  expect(own).toMatchObject({ arguments: { amount: 500 }, is_exact: false, can_approve: false });
  expect(JSON.stringify([shown, own, stored])).not.toContain(secret);
  expect(await idsIn(clerk.dashboard, "mine")).toContain(approval_id);
  expect((await read((await addPerson()).dashboard)).error.code).toBe("NOT_FOUND");
  expect((await manager.rest(`GET /approvals/${approval_id}`)).status).toBe(404);
});

test("a requester is left out, unless the rule says otherwise", async () => {
  const asked = await (await setUp({}, manager)).ask();
  expect(await idsIn(manager.dashboard, "waiting")).not.toContain(asked.approval_id);
  expect((await decide(manager.dashboard, asked)).error.message).toContain("someone else must decide");

  const lenient = await (await setUp({ allow_self_approval: true }, manager)).ask();
  expect(await idsIn(manager.dashboard, "waiting")).toContain(lenient.approval_id);
  expect((await decide(manager.dashboard, lenient)).state).toBe("approved");
});

test("a sponsor decides for their agent, unless the rule binds them too", async () => {
  const { user_id, api_key } = (await manager.rest("POST /agents", { name: "Sponsored" })).body;
  const agent = { rest: restClient(url, api_key) };
  const binding = await (await setUp({}, agent)).ask();
  expect((await decide(manager.dashboard, binding)).error.message).toContain("your own agent");
  const agentsOnly = await (await setUp({ subject_id: user_id }, agent)).ask();
  expect((await decide(manager.dashboard, agentsOnly)).state).toBe("approved");
});

test("each matching rule must be satisfied, by its own approvers", async () => {
  const { group_id } = await created("POST /groups", { name: "Finance" });
  await created(`PATCH /groups/${group_id}`, { add_user_ids: [clerk.user_id] });
  const { terms, run, ask } = await setUp({ approver_ids: [group_id] });
  const early = await ask();
  expect((await decide(manager.dashboard, early)).error.code).toBe("NOT_FOUND");
  await decide(clerk.dashboard, early);

  await created("POST /consent-rules", { ...terms, name: "Second pair of eyes", approver_ids: [manager.user_id] });
  const asked = await ask();
  expect(asked.rules).toEqual(["Large refunds", "Second pair of eyes"]);
  expect((await decide(clerk.dashboard, asked)).state).toBe("pending");
  expect((await decide(clerk.dashboard, asked)).error.code).toBe("CONFLICT");
  expect(await idsIn(clerk.dashboard, "waiting")).not.toContain(asked.approval_id);
  expect((await run()).status).toBe("approval_required");
  expect((await decide(manager.dashboard, asked)).state).toBe("approved");
  expect((await run()).status).toBe("success");
});

test("an edit of the rule voids what was approved under it", async () => {
  const { rule_id, terms, run, ask } = await setUp();
  const asked = await ask();
  await decide(owner, asked);
  await created(`PUT /consent-rules/${rule_id}`, { ...terms, approver_ids: [clerk.user_id] });
  expect((await run(large, { confirm_token: asked.confirm_token })).error.details.state).toBe("voided");
  expect((await run()).status).toBe("approval_required");
});

test.each([
  ["member", ({ caller }) => `/users/${caller.user_id}`],
  ["key", ({ caller }) => `/keys/${caller.key_id}`],
  ["service", ({ tool }) => `/services/${tool.replace("_refund", "")}`],
])("an approval leaves the inbox with its %s", async (_part, pathOf) => {
  const [gone, staying] = [await setUp(), await (await setUp()).ask()];
  const asked = await gone.ask();
  await created(`DELETE ${pathOf(gone)}`, undefined as never);
  const waiting = await idsIn(owner, "waiting");
  expect([asked, staying].map(({ approval_id }) => waiting.includes(approval_id))).toEqual([false, true]);
  expect((await decide(owner, asked)).error.code).toBe("CONFLICT");
});

test("an approval doesn't carry over to a credential that is stored in its connection's place", async () => {
  const { tool, caller, run, ask, upstream } = await setUp();
  const store = async (credential_value) => {
    const input = { service: tool.replace("_refund", ""), credential_value };
    expect(await (await connectMcp(url, caller.api_key)).call("store_credential", input)).not.toHaveProperty("error");
  };
  await store("the-test-accounts-token");
  await decide(owner, await ask());
  await store("the-live-accounts-token");
  expect([(await run()).status, upstream.calls]).toEqual(["approval_required", []]);
});

test("one caller can leave only so much waiting", async () => {
  const { run, ask } = await setUp();
  expect((await run({ amount: 101, charge: "x".repeat(1_000_000) })).error.code).toBe("TOO_LARGE");
  for (let amount = 101; amount <= 150; amount++) await ask({ amount });
  expect((await run({ amount: 151 })).error).toMatchObject({ code: "RATE_LIMITED" });
  expect((await run({ amount: 150 })).status).toBe("approval_required");
});
