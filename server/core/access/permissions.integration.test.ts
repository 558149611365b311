import { describe, expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent, addPerson } = await startScene();
const { call } = await connectMcp(url, operator.apiKey);
const me = await created("GET /me");
const { name } = await addService({ default_access: "admins" });

test("a batch answers each entry on its own, also when it comes as a string", async () => {
  const { user_id: target_user_id, run } = await addAgent();
  const operations = JSON.stringify([
    { type: "service", name, enabled: true },
    { type: "tool", name: `${name}_ecoh`, enabled: false },
    { type: "tool", name: `${name}_wait` },
    { type: "tool", name: `${name}_create`, enabled: false, expected: true },
    { type: "tool", name: `${name}_echo`, enabled: false },
  ]);
  const { results, ...counts } = await call("batch_set_user_permissions", { target_user_id, operations });
  expect(results.map(({ error }) => error?.code)).toEqual([
    undefined,
    "TOOL_NOT_FOUND",
    "INVALID_ARGUMENTS",
    "CONFLICT",
    undefined,
  ]);
  expect(counts).toEqual({ succeeded: 2, failed: 3 });

  expect([(await run(`${name}_list`)).status, (await run(`${name}_echo`)).status]).toEqual([200, 403]);
  expect((await call("list_user_tool_permissions", { target_user_id })).overrides).toMatchObject([
    { type: "service", name, enabled: true },
    { type: "tool", name: `${name}_echo`, enabled: false },
  ]);
  const { services } = await created("GET /services?kind=builtin");
  const builtinCount = services.reduce((sum, { tool_count }) => sum + tool_count, 0);
  const summary = await call("get_permission_summary", { target_user_id });
  expect(summary.enabled_tool_count).toBe(builtinCount + 3);
  expect(summary.services.find((one) => one.name === name)).toMatchObject({
    allowed: true,
    disabled_tools: [`${name}_echo`],
  });
});

test("reads only replaces a member's overrides in a service, and explains itself", async () => {
  const { user_id, key_id } = await addAgent({ scopes: ["integrations:read"] });
  await created(`PUT /users/${user_id}/tools/${name}_create`, { enabled: true });
  expect(await created(`PUT /users/${user_id}/services/${name}/preset`, { preset: "reads_only" })).toEqual({
    allowed_tool_count: 3,
    tool_count: 4,
  });
  expect(await call("explain_access", { target_user_id: user_id, tool_name: `${name}_create` })).toMatchObject({
    explanation: "Denied: the member's own rule denies its service.",
    overrides: [{ subject_type: "member", type: "service", enabled: false }],
  });
  const withKey = await call("explain_access", { target_user_id: user_id, tool_name: `${name}_list`, key_id });
  expect(withKey.explanation).toBe("Denied: the key lacks the scope tasks:create.");
});

test("reads only keeps the denials of single tools, and saves nothing over an unseen edit", async () => {
  const { user_id } = await addAgent();
  const { group_id } = await created("POST /groups", { name: "No lists" });
  await created(`PATCH /groups/${group_id}`, { add_user_ids: [user_id] });
  await created(`PUT /users/${group_id}/tools/${name}_list`, { enabled: false });
  const look = async () => (await created(`GET /users/${user_id}/access?query=${name}`)).access[0].overrides_digest;
  const apply = (expected) =>
    admin(`PUT /users/${user_id}/services/${name}/preset`, { preset: "reads_only", expected });
  const stale = await look();
  await created(`PUT /users/${user_id}/tools/${name}_echo`, { enabled: false });
  expect((await apply(stale)).status).toBe(409);
  expect((await apply(await look())).body.allowed_tool_count).toBe(1);
});

test("of two admins who saw the same rule and change it differently, the second is told", async () => {
  const { user_id } = await addAgent();
  const replies = await Promise.all(
    [true, false].map((enabled) => admin(`PUT /users/${user_id}/tools/${name}_list`, { enabled, expected: null })),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
});

test("the organization can only deny", async () => {
  const { body } = await admin(`PUT /users/${me.organization.organization_id}/services/${name}`, { enabled: true });
  expect(body.error.message).toContain("default_access");
});

describe("management policies", () => {
  let count = 0;
  const write = async (effect, ...actions) =>
    (await created("POST /policies", { name: `Policy ${++count}`, statements: [{ effect, actions }] })).policy_id;
  const attach = (policy, subject, use = "grant", attached = true) =>
    created(`PUT /policies/${policy}/attachments/${subject}`, { use, attached });
  const ruleAgainst = async (client, route) => (await client(route)).body.error?.details.rule;

  test("a grant gives, a boundary and a control cap, and a denial wins", async () => {
    const agent = await addAgent({ scopes: ["all"] });
    const { group_id } = await created("POST /groups", { name: "Delegates" });
    await created(`PATCH /groups/${group_id}`, { add_user_ids: [agent.user_id] });
    expect(await ruleAgainst(agent.rest, "GET /users")).toBe("role_default");
    await attach(await write("allow", "TOOL-PERMISSIONS:*", "audit:Read"), group_id);
    expect(await ruleAgainst(agent.rest, "GET /users")).toBeUndefined();

    const limits = [
      ["boundary", await write("allow", "audit:*"), agent.user_id, "cap"],
      ["organization_control", await write("deny", "members:Read"), me.organization.organization_id, "cap"],
      ["explicit_deny", await write("deny", "mem*:Read"), agent.user_id, "grant"],
    ];
    for (const [rule, policy, subject, use] of limits) {
      await attach(policy, subject, use);
      expect([await ruleAgainst(agent.rest, "GET /users"), await ruleAgainst(agent.rest, "GET /changes")]).toEqual([
        rule,
        undefined,
      ]);
      await attach(policy, subject, use, false);
    }
  });

  test("a control binds owners too, but can't keep them from lifting it", async () => {
    const policy = await write("deny", "*");
    await attach(policy, me.organization.organization_id, "cap");
    expect(await ruleAgainst(admin, "GET /users")).toBe("organization_control");
    await created(`DELETE /policies/${policy}`);
    expect(await ruleAgainst(admin, "GET /users")).toBeUndefined();
  });

  test("a policy's attachments come in pages", async () => {
    const policy = await write("allow", "audit:Read");
    for (let made = 0; made < 12; made++) await attach(policy, (await addAgent()).user_id);
    const listed = (await created("GET /policies")).policies.find(({ policy_id }) => policy_id === policy);
    const rest = await created(`GET /policies/${policy}/attachments?offset=10`);
    const ids = new Set([...listed.attachments, ...rest.attachments].map(({ subject_id }) => subject_id));
    expect([listed.attachments.length, listed.attachment_count, ids.size]).toEqual([10, 12, 12]);
  });

  test("one that can never match is refused, and a stale edit is a conflict", async () => {
    const statements = [{ effect: "deny", actions: ["analytics:Log"] }];
    expect((await admin("POST /policies", { name: "Typo", statements })).body.error.message).toContain(
      "the nearest is `analytics:Logs`",
    );
    const policy = await write("allow", "audit:Read");
    const edit = (name) =>
      admin(`PUT /policies/${policy}`, { name, statements: [{ effect: "allow", actions: ["*"] }], version: 1 });
    expect((await Promise.all([edit("One"), edit("Other")])).map(({ status }) => status).sort()).toEqual([200, 409]);
  });

  test("a delegate manages permissions, but not an owner's", async () => {
    const [delegate, agent] = [await addPerson(), await addAgent()];
    await attach(await write("allow", "tool-permissions:ManageOthers"), delegate.user_id);
    const deny = (id) => delegate.rest(`PUT /users/${id}/tools/${name}_list`, { enabled: false });
    expect((await deny(agent.user_id)).status).toBe(200);
    expect((await deny(me.user_id)).body.error.details.reason).toBe("target_is_owner");
  });

  test("an auditor reads who could do what and who changed it, exports it, and changes nothing", async () => {
    const auditor = await addPerson();
    const agent = await addAgent({ name: '=SUM(A1), "so"', services: [name] });
    await attach(
      (await created("GET /policies")).policies.find((policy) => policy.name === "Auditor").policy_id,
      auditor.user_id,
    );

    const { changes } = (await auditor.rest(`GET /changes?subject_id=${agent.user_id}&type=access_rule`)).body;
    expect(changes).toMatchObject([
      {
        author_id: me.user_id,
        key_id: me.key.key_id,
        before: { enabled: null },
        after: { service: name, enabled: true },
      },
    ]);
    const { csv } = (await auditor.rest(`GET /tools/${name}_list/access/export?allowed=true&query=sum`)).body;
    expect(csv).toContain(`,"'=SUM(A1), ""so""",,agent,member,true,true,member_service,`);
    for (const route of ["GET /keys", "GET /groups", "GET /policies", `GET /services/${name}`])
      expect((await auditor.rest(route)).status).toBe(200);
    for (const route of [
      `DELETE /keys/${agent.key_id}`,
      `DELETE /services/${name}`,
      `DELETE /users/${agent.user_id}`,
    ]) {
      expect((await auditor.rest(route)).status).toBe(403);
    }
  });
});
