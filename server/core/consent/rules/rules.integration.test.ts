import { expect, test } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { overHundred, paymentTools } from "@/test/support/payment-tools";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent, addPerson } = await startScene();
const agent = await addAgent({ require_confirmation: false });
const manager = await addPerson({ role: "admin" });

async function addPayments(tools = paymentTools) {
  const { name, upstream } = await addService({}, { tools });
  const terms = { name: "Large", tool_name: `${name}_refund`, demand: "approval", conditions: [overHundred] };
  const addRule = async (rule = {}) => (await created("POST /consent-rules", { ...terms, ...rule })).rule_id;
  return { name, upstream, refund: terms.tool_name, balance: `${name}_balance`, terms, addRule };
}

async function addGroup(...add_user_ids) {
  const { group_id } = await created("POST /groups", { name: `Group ${crypto.randomUUID()}` });
  await created(`PATCH /groups/${group_id}`, { add_user_ids });
  return group_id;
}

const statusOf = async (tool, args = {}, rest = agent.rest) =>
  (await rest(`POST /tools/call/${tool}`, { arguments: args })).body.status;

async function expectEscalation(replying) {
  const { body } = await replying;
  expect(body.error).toMatchObject({ code: "PERMISSION_DENIED", details: { reason: "escalation" } });
}

test("a service's rule covers its writes, or all its calls, for its subject alone", async () => {
  const { name: service, refund, balance } = await addPayments();
  const rule = { name: "Payments", service, demand: "confirmation" };
  const { rule_id } = await created("POST /consent-rules", { ...rule, subject_id: await addGroup(agent.user_id) });
  expect((await agent.run(refund)).body.error.details).toMatchObject({ reason: "rule", rules: ["Payments"] });
  expect([await statusOf(balance), await statusOf(refund, {}, admin)]).toEqual(["success", "success"]);
  await created(`PUT /consent-rules/${rule_id}`, { ...rule, calls: "all", expected_version: 1 });
  expect(await statusOf(balance)).toBe("confirmation_required");
  expect((await admin(`PUT /consent-rules/${rule_id}`, { ...rule, expected_version: 1 })).status).toBe(409);
  await created(`DELETE /consent-rules/${rule_id}`);
  expect(await statusOf(refund)).toBe("success");
});

test("conditions judge the final arguments, to the last digit", async () => {
  const { refund, addRule } = await addPayments();
  await addRule({ conditions: [{ ...overHundred, if_omitted: false }] });
  expect(await statusOf(refund)).toBe("success");
  const exact = await agent.rest(`POST /tools/call/${refund}`, '{"arguments":{"amount":100.00000000000000000001}}');
  expect(exact.body.status).toBe("approval_required");
  const policy = { field_name: "amount", policy_type: "default_value", policy_value: { value: 500 } };
  await created(`PUT /users/${agent.user_id}/tools/${refund}/policies`, policy);
  expect(await statusOf(refund)).toBe("approval_required");
});

test("a change that removes a tested field leaves every call under the rule", async () => {
  const tools = structuredClone(paymentTools);
  const { name, refund, addRule } = await addPayments(tools);
  const rule_id = await addRule({ conditions: [{ ...overHundred, if_omitted: false }] });
  tools[0].inputSchema.properties = { total: { type: "number" } };
  await created(`POST /services/${name}/refresh`, {});
  const { changes } = await created(`GET /services/${name}/changes`);
  await created(`POST /services/${name}/changes/review`, {
    decision: "accept",
    change_ids: changes.map(({ change_id }) => change_id),
  });
  expect(await statusOf(refund, { total: 1 })).toBe("approval_required");
  expect((await created(`GET /consent-rules/${rule_id}`)).warnings.join()).toContain("no longer has `amount`");
});

const { name: service, terms } = await addPayments();
test.each([
  [{ tool_name: undefined, conditions: [] }, "needs a `service` or a `tool_name`"],
  [{ tool_name: undefined, service }, "need a `tool_name`"],
  [{ conditions: [{ ...overHundred, field: "Amount" }] }, "Try `amount`"],
  [{ conditions: [{ ...overHundred, field: "charge" }] }, "`conditions.0.operator` can't be greater_than"],
  [{ conditions: [{ ...overHundred, value: "100" }] }, "`conditions.0.value` must be a number"],
  [{ conditions: [{ ...overHundred, value: null }] }, "`conditions.0.value`"],
  [{ conditions: [{ field: "charge", operator: "matches", value: "(?=a)" }] }, "no lookarounds"],
  [{ conditions: [{ field: "charge", operator: "one_of", value: "a" }] }, "`conditions.0.value`"],
  [{ conditions: [{ field: "notify", operator: "outside_domains", value: ["a@b.c"] }] }, "must be a domain"],
  [{ approver_ids: [agent.user_id] }, "An agent can't approve"],
  [{ subject_id: manager.user_id, approver_ids: [manager.user_id] }, "someone besides"],
  [{ demand: "confirmation", approver_ids: [manager.user_id] }, "must be approval"],
])("a bad rule is refused: %j", async (fault, message) => {
  expect((await admin("POST /consent-rules", { ...terms, ...fault })).body.error.message).toContain(message);
});

test("descriptions tell what a call will need, and a native tool takes the token", async () => {
  const { name, refund, balance, addRule } = await addPayments();
  await addRule({ demand: "confirmation" });
  await addRule({ tool_name: balance, conditions: [] });
  const when = "`amount` is greater than 100 or is left out";
  for (const route of [
    (tool) => agent.rest(`GET /tools/${tool}/description`),
    (tool) => admin(`GET /users/${agent.user_id}/tools/${tool}?key_id=${agent.key_id}`),
  ]) {
    expect((await route(refund)).body).toMatchObject({
      ...{ needs_confirmation: false, needs_approval: false },
      consent_rules: [{ name: "Large", demand: "confirmation", when }],
    });
    expect((await route(balance)).body).toMatchObject({ needs_confirmation: false, needs_approval: true });
  }
  const { client, call } = await connectMcp(url, agent.api_key, { query: `?expose=${name}` });
  const listed = (await client.listTools()).tools.find((tool) => tool.name === refund);
  expect(listed.description).toContain(`Needs a confirmation when ${when}.`);
  expect(listed.inputSchema.properties).toHaveProperty("confirm_token");
  const { confirm_token } = (await call(refund, { amount: 101 })).error.details;
  expect((await call(refund, { amount: 101, confirm_token })).result).toEqual({ amount: 101 });
});

test("a tool can ask everyone to confirm, and only an owner lifts that", async () => {
  const { balance } = await addPayments();
  const set = (rest, require_confirmation) => rest(`PATCH /tools/${balance}/settings`, { require_confirmation });
  await set(manager.rest, true);
  expect((await agent.run(balance)).body.error.details.reason).toBe("tool");
  await expectEscalation(set(manager.rest, false));
  await expectEscalation(set(manager.rest, null));
  await set(admin, null);
  expect(await statusOf(balance)).toBe("success");
});

test("an admin can tighten a rule that binds them, and loosen only one that doesn't", async () => {
  const { terms, balance, addRule } = await addPayments();
  const rule = `/consent-rules/${await addRule()}`;
  const loosenings = [
    { conditions: [{ ...overHundred, value: 101 }] },
    { conditions: [{ ...overHundred, if_omitted: false }] },
    { conditions: [overHundred, { field: "charge", operator: "equals", value: "x" }] },
    { demand: "confirmation" },
    { allow_self_approval: true },
    { approver_ids: [manager.user_id] },
    { tool_name: balance, conditions: [] },
  ];
  for (const edit of loosenings) await expectEscalation(manager.rest(`PUT ${rule}`, { ...terms, ...edit }));
  await expectEscalation(manager.rest(`DELETE ${rule}`));
  const tighter = { ...terms, name: "Renamed", conditions: [{ ...overHundred, value: 50 }] };
  expect((await manager.rest(`PUT ${rule}`, tighter)).status).toBe(200);

  const others = await (await addPayments()).addRule({ subject_id: agent.user_id });
  expect((await manager.rest(`DELETE /consent-rules/${others}`)).status).toBe(200);
});

test("an admin can't get out from under a rule by a group, an agent, a deletion or a reclassification", async () => {
  const { user_id, rest } = await addPerson({ role: "admin" });
  const { name, refund, addRule } = await addPayments();
  const [bound, approvers] = [await addGroup(user_id), await addGroup()];
  await addRule({ subject_id: bound, approver_ids: [approvers], tool_name: undefined, service: name, conditions: [] });

  await expectEscalation(rest(`PATCH /groups/${bound}`, { remove_user_ids: [user_id] }));
  await expectEscalation(rest(`DELETE /groups/${bound}`));
  await expectEscalation(rest(`PATCH /groups/${approvers}`, { add_user_ids: [user_id] }));
  await expectEscalation(rest(`PATCH /tools/${refund}/settings`, { effect: "read" }));
  await expectEscalation(rest(`DELETE /services/${name}`));
  await expectEscalation(rest("POST /keys", { name: "Borrowed", user_id: agent.user_id }));

  const heir = (await rest("POST /agents", { name: "Heir", require_confirmation: false })).body;
  expect(await statusOf(refund, {}, restClient(url, heir.api_key))).toBe("approval_required");
  const { rules } = await created(`GET /consent-rules?subject_id=${heir.user_id}`);
  expect(rules).toMatchObject([{ inherited: true }]);
  await expectEscalation(rest(`DELETE /consent-rules/${rules[0].rule_id}`));

  await created(`DELETE /groups/${bound}`);
  expect(await statusOf(refund, {}, rest)).toBe("success");
  expect((await admin("GET /consent-rules?limit=200")).text).not.toContain(bound);
});

test("an admin can't make or become a second approver of a rule that binds them", async () => {
  await (await addPayments()).addRule();
  await expectEscalation(manager.rest("POST /invitations", { email: "twin@example.com", role: "admin" }));
  const plain = await manager.rest("POST /invitations", { email: "plain@example.com" });
  expect(plain.status).toBe(200);
  await expectEscalation(manager.rest(`PATCH /users/${plain.body.user_id}`, { role: "admin" }));
  const { user_id } = await created("POST /invitations", { email: "second@example.com", role: "admin" });
  await expectEscalation(manager.rest(`POST /users/${user_id}/invitation`));
});

test("an admin can't grant a tool to an agent that is free of their own rule on it", async () => {
  const { user_id, rest } = await addPerson({ role: "admin" });
  const { name: service } = await addService({ default_access: "admins" }, { tools: paymentTools });
  await created("POST /consent-rules", { name: "Own", service, demand: "approval", subject_id: user_id });
  await expectEscalation(rest(`PUT /users/${agent.user_id}/tools/${service}_refund`, { enabled: true }));
  await expectEscalation(rest(`PATCH /services/${service}`, { default_access: "everyone" }));
});

test("a service whose rule binds an admin can't be added again under another name", async () => {
  const { upstream, addRule } = await addPayments();
  await addRule();
  // Only the operator may add a private address, so they are the admin here.
  const [{ user_id }, owner] = [await created("GET /me"), await addPerson({ role: "owner" })];
  await owner.rest(`PATCH /users/${user_id}`, { role: "admin" });
  const twin = { name: "twin", kind: "mcp", url: upstream.url, allow_private_network: true };
  const reply = await admin("POST /services", twin);
  await owner.rest(`PATCH /users/${user_id}`, { role: "owner" });
  await expectEscalation(reply);
});
