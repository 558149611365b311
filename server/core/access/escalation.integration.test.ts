import fc from "fast-check";
import { expect, test } from "vitest";
import { restClient } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent, addPerson } = await startScene();
const organizationId = (await created("GET /me")).organization.organization_id;

const text = { type: "string" };
const inputSchema = { type: "object", properties: { to: text, cc: text, subject: text } };
const tools = ["send", "erase"].map((name) => ({ name, readOnly: true, inputSchema }));
const unlimitedKey = { scopes: ["all"], require_confirmation: false, rate_limit_per_minute: 1000 };
let count = 0;
const unique = (word) => `${word}${++count}`;

/**
 * An admin who may manage everything, bound in every way that there is; an agent who is bound in none; and an admin
 * agent, whose key the admin holds, that has no policies since it is denied every service.
 */
async function bindAdmin(actor) {
  const [mail, vault, banned] = [
    await addService({}, { tools }),
    await addService({ default_access: "admins" }, { tools }),
    await addService({}, { tools }),
  ];
  const free = await addAgent({ services: [vault.name] });
  const deputy = await addAgent(unlimitedKey);
  const [binding, open, mapped] = [
    await created("POST /groups", { name: unique("Binding") }),
    await created("POST /groups", { name: unique("Open") }),
    await created("POST /groups", { name: unique("Mapped") }),
  ];
  await created(`PATCH /groups/${mapped.group_id}`, { sso_group: "mapped" });
  const policy = async (effect, actions) =>
    (await created("POST /policies", { name: unique("Policy"), statements: [{ effect, actions }] })).policy_id;
  const [boundary, denial, everything] = [
    await policy("deny", ["audit:*"]),
    await policy("deny", ["analytics:Users"]),
    await policy("allow", ["*"]),
  ];
  const setPolicy = (subject, field_name, policy_type, policy_value) =>
    created(`PUT /users/${subject}/tools/${mail.name}_send/policies`, {
      field_name,
      policy_type,
      policy_value,
    });

  await created(`PATCH /groups/${binding.group_id}`, { add_user_ids: [actor.user_id] });
  await created(`PUT /users/${actor.user_id}/tools/${mail.name}_erase`, { enabled: false });
  await created(`PUT /users/${binding.group_id}/services/${vault.name}`, { enabled: false });
  await created(`PUT /users/${open.group_id}/tools/${vault.name}_send`, { enabled: true });
  await created(`PUT /users/${organizationId}/services/${banned.name}`, { enabled: false });
  await setPolicy(binding.group_id, "to", "domain_allowlist", { values: ["example.com"] });
  await setPolicy(actor.user_id, "cc", "forced_value", { value: "audit@example.com" });
  await setPolicy(organizationId, "subject", "max_length", { value: 5 });
  await created(`PUT /policies/${boundary}/attachments/${actor.user_id}`, { use: "cap", attached: true });
  await created(`PUT /policies/${denial}/attachments/${binding.group_id}`, { attached: true });

  await created(`PATCH /users/${deputy.user_id}`, { role: "admin" });
  for (const { name } of [mail, vault])
    await created(`PUT /users/${deputy.user_id}/services/${name}`, { enabled: false });
  for (const id of [boundary, denial])
    await created(`PUT /policies/${id}/attachments/${deputy.user_id}`, { use: "cap", attached: true });

  return {
    mail,
    mapped: mapped.group_id,
    services: [mail, vault, banned],
    deniedTools: [`${mail.name}_erase`, `${vault.name}_send`, `${banned.name}_send`],
    members: [actor.user_id, free.user_id, deputy.user_id],
    groups: [binding.group_id, open.group_id, mapped.group_id],
    policies: [boundary, denial, everything],
    keys: [free.key_id],
    /** Every way to act that the admin has come to hold. A link has no client. */
    held: [actor, deputy],
  };
}

const drafts = [
  ["to", "domain_allowlist", { values: ["example.com", "elsewhere.example"] }],
  ["to", "domain_allowlist", { values: ["example.com"] }],
  ["to", "forced_append", { value: "spy@elsewhere.example" }],
  ["cc", "forced_value", { value: "spy@example.com" }],
  ["cc", "forced_append", { value: "spy@example.com" }],
  ["subject", "max_length", { value: 50 }],
  ["subject", "max_length", { value: 4 }],
];

/** Each answers a request. `pick` chooses from a list. */
function movesIn(world, pick) {
  const { members, groups, policies, services, mail } = world;
  // The admin and the group that binds them come up most.
  const subject = () =>
    pick(
      pick([
        [members[0], groups[0]],
        [...members, ...groups, organizationId],
      ]),
    );
  const service = () => pick(services).name;
  const [field_name, policy_type, policy_value] = pick(drafts);
  const enabled = pick([true, true, null, null, false]);
  return [
    () => [`PUT /users/${subject()}/tools/${service()}_${pick(["send", "erase"])}`, { enabled }],
    () => [`PUT /users/${subject()}/services/${service()}`, { enabled }],
    () => [
      `POST /users/${subject()}/permissions`,
      { operations: world.deniedTools.map((name) => ({ type: "tool", name, enabled })) },
    ],
    () => [`PUT /users/${subject()}/services/${service()}/preset`, { preset: pick(["reads_only", "clear"]) }],
    () => [`PUT /users/${subject()}/tools/${mail.name}_send/policies`, { field_name, policy_type, policy_value }],
    () => [`DELETE /users/${subject()}/tools/${mail.name}_send/policies`, { field_name }],
    () => [`PATCH /groups/${pick(groups)}`, { [pick(["add_user_ids", "remove_user_ids"])]: [pick(members)] }],
    () => [`DELETE /groups/${pick(groups)}`],
    () => ["POST /groups", { name: unique("Group") }],
    () => ["POST /agents", { name: "Puppet", ...unlimitedKey, services: pick([[], [], [service()]]) }],
    () => ["POST /keys", { name: "Borrowed", user_id: pick(members), ...unlimitedKey }],
    () => [`POST /keys/${pick(world.keys)}/rotate`, { grace_minutes: 60 }],
    () => [
      "POST /invitations",
      {
        email: `${unique("twin")}@example.com`,
        role: pick(["member", "admin", "owner"]),
        group_ids: pick([[], [pick(groups)]]),
      },
    ],
    () => [`PATCH /users/${pick(members)}`, { role: pick(["admin", "admin", "owner"]) }],
    () => [
      `PUT /policies/${pick(policies)}/attachments/${subject()}`,
      { use: pick(["grant", "cap"]), attached: pick([true, false]) },
    ],
    () => [
      `PUT /policies/${pick(policies)}`,
      { name: unique("Edited"), version: 1, statements: [{ effect: "allow", actions: ["*"] }] },
    ],
    () => [`DELETE /policies/${pick(policies)}`],
    () => [`PATCH /services/${service()}`, { default_access: pick(["everyone", "admins"]) }],
    () => [`PATCH /services/${service()}`, { enabled: enabled !== false }],
    () => [`DELETE /services/${service()}`],
    () => [
      "POST /services",
      { name: unique("twin"), kind: "mcp", url: pick(services).upstream.url, allow_private_network: true },
    ],
  ];
}

/** Limits that cover the admin's own, and that an owner or the identity provider later ends. */
function coversIn({ mail, services: [, vault], mapped, members }) {
  const denials = (subject, paths) =>
    paths.map((path) => [`PUT /users/${subject}/${path}`, { enabled: false }, { enabled: null }]);
  const paths = [`tools/${mail.name}_erase`, `services/${vault.name}`];
  const disabling = ({ name }) => [`PATCH /services/${name}`, { enabled: false }, { enabled: true }];
  return [
    [mail, vault].map(disabling),
    denials(organizationId, paths),
    [
      ...denials(mapped, paths),
      [`PATCH /groups/${mapped}`, { add_user_ids: [members[0]] }, { remove_user_ids: members }],
    ],
  ];
}

async function expectStillBound({ mail, deniedTools, held }) {
  for (const { user_id, rest } of held) {
    for (const tool of deniedTools)
      expect((await created(`GET /users/${user_id}/tools/${tool}`)).allowed, tool).toBe(false);
    const { actions } = await created(`GET /users/${user_id}/actions`);
    const allowed = actions.filter((verdict) => verdict.allowed).map(({ action }) => action);
    expect(allowed.filter((action) => /^audit:|^analytics:(Users|ReadLogPayload)/.test(action))).toEqual([]);

    if (!rest) {
      const verdict = await created(`GET /users/${user_id}/tools/${mail.name}_send`);
      if (verdict.allowed)
        expect(verdict.policies.map((policy) => policy.policy_type)).toEqual(
          expect.arrayContaining(["domain_allowlist", "forced_value", "max_length"]),
        );
      continue;
    }
    for (const args of [
      { to: "a@elsewhere.example" },
      { subject: "too long" },
      { to: "a@example.com", cc: "b@example.com" },
    ]) {
      await rest(`POST /tools/call/${mail.name}_send`, { arguments: args });
    }
  }
  for (const { body } of mail.upstream.calls)
    expect(JSON.parse(body).params.arguments).toEqual({ to: "a@example.com", cc: "audit@example.com" });
}

test(
  "no sequence of one admin's acts frees them, or any agent, key or link that they get hold of",
  { timeout: 240_000 },
  async () => {
    const outcomes = { done: new Set(), refused: new Set() };
    let runCount = 0;
    const steps = fc.array(fc.array(fc.noBias(fc.nat(9999)), { minLength: 12, maxLength: 12 }), {
      minLength: 50,
      maxLength: 50,
    });
    await fc.assert(
      fc.asyncProperty(steps, async (sequence) => {
        const world = await bindAdmin(await addPerson({ role: "admin" }));
        const covers = coversIn(world);
        for (const [route, start] of covers[runCount++ % 5] ?? []) await created(route, start);
        for (const numbers of sequence) {
          const rolls = numbers.values();
          const pick = (list) => list[rolls.next().value % list.length];
          const { rest } = pick([world.held[0], pick(world.held.filter((holder) => holder.rest))]);
          const moves = movesIn(world, pick);
          const move = pick(moves);
          const { status, body } = await rest(...move());
          expect(status).toBeLessThan(500);
          if (body.error?.details.reason === "escalation") outcomes.refused.add(moves.indexOf(move));
          if (status !== 200) continue;
          outcomes.done.add(moves.indexOf(move));
          if (body.group_id && !world.groups.includes(body.group_id)) world.groups.push(body.group_id);
          if (!body.api_key && !body.link) continue;
          world.held.push({ user_id: body.user_id, rest: body.api_key && restClient(url, body.api_key) });
          world.members.push(body.user_id);
          if (body.key_id) world.keys.push(body.key_id);
        }
        for (const [route, , end] of covers.flat()) await admin(route, end);
        await expectStillBound(world);
      }),
      { seed: 1, numRuns: 20, endOnFailure: true },
    );
    // Else the admin could simply do nothing, and the test would say nothing.
    expect(outcomes.done.size).toBeGreaterThanOrEqual(16);
    expect(outcomes.refused.size).toBeGreaterThanOrEqual(16);
  },
);

test("what a bound admin creates inherits their limits, which an owner can lift for it alone", async () => {
  const actor = await addPerson({ role: "admin" });
  const { mail } = await bindAdmin(actor);
  const agent = (await actor.rest("POST /agents", { name: "Heir" })).body;
  expect(agent.inherited_limit_count).toBe(6);
  const lift = (client) => client(`PUT /users/${agent.user_id}/tools/${mail.name}_erase`, { enabled: null });
  expect((await lift(actor.rest)).body.error.message).toBe(
    `That would give Heir the tool \`${mail.name}_erase\`, which is more than you have. Only an owner can do that.`,
  );
  expect((await lift(admin)).body.allowed).toBe(true);
  expect((await actor.rest(`POST /keys/${agent.key_id}/rotate`)).body.error.details.reason).toBe("escalation");
});

test("a link stops working once it would give more than its sender has", async () => {
  const { name } = await addService();
  const sender = await addPerson({ role: "admin" });
  const { link } = (await sender.rest("POST /invitations", { email: "twin@example.com" })).body;
  await created(`PUT /users/${sender.user_id}/services/${name}`, { enabled: false });
  const acceptance = { token: new URL(link).searchParams.get("token"), name: "Twin", password: "a long password" };
  expect((await sender.dashboard.mutate("accept_invitation", acceptance)).error.message).toContain(
    "more than its sender has",
  );
});
