import { describe, expect, test } from "vitest";
import { restClient } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, created, addService, addAgent, addPerson } = await startScene();
const me = await created("GET /me");
const organizationId = me.organization.organization_id;

const inputSchema = { type: "object", properties: { to: { type: "string" } } };
const shortTo = { field_name: "to", policy_type: "max_length", policy_value: { value: 5 } };
const forcedTo = { field_name: "to", policy_type: "forced_value", policy_value: { value: "a" } };
const refusalOf = ({ body }) => body.error?.details.reason;
let count = 0;

async function addGroup(edit = {}) {
  const { group_id } = await created("POST /groups", { name: `Group ${++count}` });
  await created(`PATCH /groups/${group_id}`, edit);
  return group_id;
}

/** A new admin, and a new service with one tool. */
async function setUp() {
  const { name } = await addService({}, { tools: [{ name: "send", readOnly: true, inputSchema }] });
  const actor = await addPerson({ role: "admin" });
  return { actor, name, on: (subject) => `/users/${subject}/tools/${name}_send` };
}

test("an admin who is denied a tool takes no policy or denial on it from anyone", async () => {
  const { actor, name, on } = await setUp();
  const [guarded, denied] = [await addAgent(), await addAgent()];
  await created(`PUT ${on(guarded.user_id)}/policies`, shortTo);
  await created(`PUT ${on(actor.user_id)}`, { enabled: false });
  const loosen = (value) => actor.rest(`PUT ${on(guarded.user_id)}/policies`, { ...shortTo, policy_value: { value } });
  expect(refusalOf(await actor.rest(`DELETE ${on(guarded.user_id)}/policies`, { field_name: "to" }))).toBe(
    "escalation",
  );
  expect([refusalOf(await loosen(6)), (await loosen(4)).status]).toEqual(["escalation", 200]);

  await created(`PATCH /services/${name}`, { default_access: "admins" });
  await created(`PUT ${on(denied.user_id)}`, { enabled: false });
  expect(refusalOf(await actor.rest(`PUT ${on(denied.user_id)}`, { enabled: null }))).toBe("escalation");
});

describe("a limit that may end by itself covers for no other", () => {
  const covers = {
    "a disabled service": ({ actor, name }) => actor.rest(`PATCH /services/${name}`, { enabled: false }),
    "the organization's denial": ({ actor, on }) => actor.rest(`PUT ${on(organizationId)}`, { enabled: false }),
    "a mapped group's denial": async ({ actor, on }) =>
      actor.rest(`PUT ${on(await addGroup({ sso_group: "staff", add_user_ids: [actor.user_id] }))}`, {
        enabled: false,
      }),
  };
  test.each(Object.entries(covers))("%s", async (_name, cover) => {
    const scene = await setUp();
    const { actor, on } = scene;
    const free = await addAgent();
    await created(`PUT ${on(actor.user_id)}`, { enabled: false });
    expect((await cover(scene)).status).toBe(200);
    expect(refusalOf(await actor.rest(`PUT ${on(actor.user_id)}`, { enabled: null }))).toBe("escalation");
    expect(refusalOf(await actor.rest("POST /keys", { name: "Borrowed", user_id: free.user_id }))).toBe("escalation");
    expect((await actor.rest("POST /agents", { name: "Heir" })).status).toBe(200);
  });

  test("nor for one of its own kind", async () => {
    const { actor, name, on } = await setUp();
    const mapped = { sso_group: "staff", add_user_ids: [actor.user_id] };
    const [staying, leaving] = [await addGroup(mapped), await addGroup(mapped)];
    for (const subject of [staying, leaving, organizationId]) await created(`PUT ${on(subject)}`, { enabled: false });
    await created(`PATCH /services/${name}`, { enabled: false });
    for (const subject of [staying, organizationId])
      expect(refusalOf(await actor.rest(`PUT ${on(subject)}`, { enabled: null }))).toBe("escalation");
  });

  test("nor does the organization's policy", async () => {
    const { actor, on } = await setUp();
    for (const subject of [actor.user_id, organizationId]) await created(`PUT ${on(subject)}/policies`, forcedTo);
    expect(refusalOf(await actor.rest(`DELETE ${on(actor.user_id)}/policies`, { field_name: "to" }))).toBe(
      "escalation",
    );
    expect((await actor.rest("POST /agents", { name: "Heir" })).body.inherited_limit_count).toBe(1);
  });
});

test("a provider's group is given nothing that its editor lacks, and only an owner moves people in one that limits", async () => {
  const { actor, on } = await setUp();
  const [group, agent] = [await addGroup({ sso_group: "staff" }), await addAgent()];
  await created(`PUT ${on(actor.user_id)}`, { enabled: false });
  await created(`PUT ${on(group)}`, { enabled: false });
  const add = ({ user_id }) => actor.rest(`PATCH /groups/${group}`, { add_user_ids: [user_id] });
  const refused = [
    await actor.rest(`PUT ${on(group)}`, { enabled: true }),
    await add(actor),
    await actor.rest("POST /invitations", { email: "mapped@example.com", group_ids: [group] }),
  ];
  expect(refused.map(refusalOf)).toEqual(["escalation", "escalation", "escalation"]);
  expect((await add(agent)).status).toBe(200);
});

test("a refusal to undo one's own limit speaks of oneself and of that limit", async () => {
  const { actor, name, on } = await setUp();
  await actor.rest(`PUT ${on(organizationId)}/policies`, shortTo);
  expect((await actor.rest(`DELETE ${on(organizationId)}/policies`, { field_name: "to" })).body.error.message).toMatch(
    /^That would give you .* max_length policy on `to`: that policy is the organization's, so it binds you too/,
  );
  await actor.rest(`PATCH /services/${name}`, { enabled: false });
  expect((await actor.rest(`PATCH /services/${name}`, { enabled: true })).body.error.message).toContain(
    `That would give you the service \`${name}\`: the service is disabled.`,
  );
});

test("a batch refuses only the entries that give more than its author has", async () => {
  const [actor, agent] = [await addPerson({ role: "admin" }), await addAgent()];
  const [{ name }, other] = [await addService({ default_access: "admins" }), await addService()];
  await created(`PUT /users/${actor.user_id}/tools/${name}_create`, { enabled: false });
  await created(`PUT /users/${actor.user_id}/tools/${name}_echo`, { enabled: false });
  const operations = [
    { type: "service", name, enabled: true },
    { type: "tool", name: `${name}_echo`, enabled: true },
    { type: "tool", name: `${name}_list`, enabled: true },
    { type: "service", name: other.name, enabled: false },
  ];
  const { results } = (await actor.rest(`POST /users/${agent.user_id}/permissions`, { operations })).body;
  expect(results.map(({ error }) => error?.details.reason)).toEqual(["escalation", "escalation", undefined, undefined]);
  expect((await created(`GET /users/${agent.user_id}/permissions`)).total).toBe(2);
});

test("an heir gets its creator's deny statements, and nothing that the same policies allow", async () => {
  const actor = await addPerson({ role: "admin" });
  const deny = (action) => ({ effect: "deny", actions: [action] });
  for (const statements of [
    [deny("analytics:Logs")],
    [deny("analytics:Overview"), { effect: "allow", actions: ["*"] }],
  ]) {
    const { policy_id } = await created("POST /policies", { name: `Limit ${statements.length}`, statements });
    await created(`PUT /policies/${policy_id}/attachments/${actor.user_id}`, { attached: true });
  }
  for (const heir of [
    await actor.rest("POST /agents", { name: "Heir" }),
    await actor.rest("POST /invitations", { email: "heir@example.com" }),
  ]) {
    const { actions, attached } = await created(`GET /users/${heir.body.user_id}/actions`);
    expect(actions.filter(({ allowed }) => allowed)).toEqual([]);
    expect(attached.map((policy) => policy.name).sort()).toEqual(["Limit 1", "Limit 2 (denials)"]);
  }
});

test("a renewed invitation inherits its renewer's limits, once", async () => {
  const { actor, on } = await setUp();
  const { user_id } = await created("POST /invitations", { email: "renewed@example.com", role: "admin" });
  await created(`PUT ${on(actor.user_id)}`, { enabled: false });
  await created(`PUT ${on(actor.user_id)}/policies`, shortTo);
  const renew = async () => (await actor.rest(`POST /users/${user_id}/invitation`)).body.inherited_limit_count;
  expect([await renew(), await renew()]).toEqual([2, 0]);
  expect(await created(`GET ${on(user_id)}`)).toMatchObject({ allowed: false, policies: [shortTo] });
});

describe("an admin agent is no way back", () => {
  const wide = { scopes: ["all"], require_confirmation: false };
  async function addDeputy(maker) {
    const agent = (await maker("POST /agents", { name: "Deputy", ...wide })).body;
    await created(`PATCH /users/${agent.user_id}`, { role: "admin" });
    return { ...agent, rest: restClient(url, agent.api_key) };
  }

  test.each([
    ["suspended", "PATCH", { status: "suspended" }],
    ["demoted", "PATCH", { role: "member" }],
    ["removed", "DELETE", undefined],
  ])("for an admin who is %s: the keys that they have seen only run tools", async (word, method, edit) => {
    const { actor, name } = await setUp();
    const first = await addDeputy(actor.rest);
    const second = await addDeputy(first.rest);
    const invitee = (await second.rest("POST /invitations", { email: `${word}@example.com`, role: "admin" })).body;
    const unseen = await created("POST /keys", { name: "Unseen", user_id: first.user_id, ...wide });
    await created(`${method} /users/${actor.user_id}`, edit);

    for (const { rest } of [first, second]) {
      expect(refusalOf(await rest("GET /users"))).toBe("scope");
      expect((await rest(`POST /tools/call/${name}_send`, { arguments: {} })).status).toBe(200);
    }
    expect((await created(`GET /users/${invitee.user_id}`)).invitation_expires_at).toBeNull();
    expect((await restClient(url, unseen.api_key)("GET /users")).status).toBe(200);
  });

  test("it neither raises nor resumes its sponsor, or whoever made its key", async () => {
    const { actor, on } = await setUp();
    const [deputy, sponsor] = [await addDeputy(admin), await addPerson()];
    const key = (await actor.rest("POST /keys", { name: "Held", user_id: deputy.user_id, ...wide })).body;
    await created(`PATCH /users/${deputy.user_id}`, { sponsor_id: sponsor.user_id });
    await created(`PATCH /users/${sponsor.user_id}`, { status: "suspended" });
    await created(`PUT ${on(actor.user_id)}`, { enabled: false });
    const lift = [`PUT ${on(actor.user_id)}`, { enabled: null }];
    for (const edit of [{ status: "active" }, { role: "admin" }])
      expect(refusalOf(await deputy.rest(`PATCH /users/${sponsor.user_id}`, edit))).toBe("escalation");
    expect(refusalOf(await restClient(url, key.api_key)(...lift))).toBe("escalation");
    expect((await deputy.rest(...lift)).status).toBe(200);
  });
});

test("an admin acts on an owner neither through a group nor through the organization's values", async () => {
  const { actor, on } = await setUp();
  const group = await addGroup({ add_user_ids: [me.user_id] });
  const write = async (name, effect, action) =>
    (await created("POST /policies", { name, statements: [{ effect, actions: [action] }] })).policy_id;
  const [nothing, harmless] = [await write("Nothing", "deny", "*"), await write("Harmless", "allow", "audit:Read")];
  await created(`PUT /policies/${harmless}/attachments/${group}`, { attached: true });
  const attempts = [
    [`PUT /policies/${nothing}/attachments/${group}`, { attached: true }],
    [`PUT /policies/${harmless}`, { name: "Harmless", version: 1, statements: [{ effect: "deny", actions: ["*"] }] }],
    [`PUT ${on(group)}`, { enabled: false }],
    [`PUT ${on(group)}/policies`, forcedTo],
    [`PUT ${on(organizationId)}/policies`, forcedTo],
    [`DELETE /groups/${group}`],
  ];
  for (const attempt of attempts) expect(refusalOf(await actor.rest(...attempt)), attempt[0]).toBe("target_is_owner");
  expect((await actor.rest(`PUT ${on(organizationId)}/policies`, shortTo)).status).toBe(200);
});

test("a service that limits an admin can't be added again under another name for its host", async () => {
  const { name, upstream } = await addService();
  // Only the operator may add a private address, so they are the admin here.
  const owner = await addPerson({ role: "owner" });
  await created(`PUT /users/${me.user_id}/services/${name}`, { enabled: false });
  await owner.rest(`PATCH /users/${me.user_id}`, { role: "admin" });
  const twin = {
    name: "twin",
    kind: "mcp",
    url: upstream.url.replace("127.0.0.1", "localhost"),
    allow_private_network: true,
  };
  const reply = await admin("POST /services", twin);
  await owner.rest(`PATCH /users/${me.user_id}`, { role: "owner" });
  expect(refusalOf(reply)).toBe("escalation");
});

test("in a large group, the one member who would gain is found", async () => {
  const { actor, name, on } = await setUp();
  const group = await addGroup();
  await gateway.storage.query(`
    WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 2100)
    INSERT INTO "Member" ("id", "organizationId", "kind", "status", "name", "role", "createdAt")
    SELECT 'bulk' || i, "organizationId", 'agent', 'active', 'Bulk ' || i, 'member', "createdAt"
    FROM n, "Member" WHERE "id" = '${me.user_id}'`);
  await gateway.storage.query(`
    INSERT INTO "GroupMember" ("organizationId", "groupId", "memberId")
    SELECT "organizationId", '${group}', "id" FROM "Member" WHERE "id" LIKE 'bulk%'`);
  await gateway.storage.query(`
    INSERT INTO "AccessRule" ("organizationId", "subjectId", "targetId", "serviceId", "enabled")
    SELECT t."organizationId", "memberId", t."id", "serviceId", false FROM "GroupMember", "Tool" t
    WHERE "groupId" = '${group}' AND "memberId" <> 'bulk2100' AND t."name" = '${name}_send'`);
  for (const subject of [actor.user_id, group]) await created(`PUT ${on(subject)}`, { enabled: false });

  const lift = () => actor.rest(`PUT ${on(group)}`, { enabled: null });
  expect((await lift()).body.error.message).toContain("That would give Bulk 2100 the tool");
  await created(`PUT ${on("bulk2100")}`, { enabled: false });
  expect((await lift()).status).toBe(200);
  expect((await created(`GET /tools/${name}_send/access?query=bulk&allowed=false`)).total).toBe(1101);
});
