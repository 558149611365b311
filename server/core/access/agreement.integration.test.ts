import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";

const { url, created, addService, addAgent } = await startScene();
const { organization } = await created("GET /me");
const twoTools = ["one", "two"].map((name) => ({ name, description: "Shared words.", readOnly: true }));
const services = [await addService({}, { tools: twoTools }), await addService({}, { tools: twoTools })].map(
  ({ name }) => name,
);
const tools = services.flatMap((service) => [`${service}_one`, `${service}_two`]);
const groups = [await created("POST /groups", { name: "First" }), await created("POST /groups", { name: "Second" })];

const targets = [
  ...services.map((name) => ({ type: "service", name })),
  ...tools.map((name) => ({ type: "tool", name })),
];
const rulesOf = (...values) => fc.tuple(...targets.map(() => fc.constantFrom(...values)));
const worlds = fc.record({
  organization: rulesOf(...Array(9).fill(null), false),
  groups: fc.tuple(rulesOf(null, null, true, false), rulesOf(null, null, true, false)),
  member: rulesOf(null, null, null, null, true, false),
  isInGroup: fc.tuple(fc.boolean(), fc.boolean()),
  role: fc.constantFrom("member", "admin"),
  settings: fc.tuple(
    ...services.map(() =>
      fc.record({ default_access: fc.constantFrom("everyone", "admins"), enabled: fc.nat(7).map(Boolean) }),
    ),
  ),
  key: fc.record(
    { allowed_services: fc.subarray(services, { minLength: 1 }), allowed_tools: fc.subarray(tools, { minLength: 2 }) },
    { requiredKeys: [] },
  ),
});

async function build(world) {
  const agent = await addAgent(world.key);
  const setRules = async (id, values) => {
    const operations = targets.map((target, index) => ({ ...target, enabled: values[index] }));
    expect((await created(`POST /users/${id}/permissions`, { operations })).failed).toBe(0);
  };
  await setRules(organization.organization_id, world.organization);
  await setRules(agent.user_id, world.member);
  await created(`PATCH /users/${agent.user_id}`, { role: world.role });
  for (const [index, { group_id }] of groups.entries()) {
    await setRules(group_id, world.groups[index]);
    if (world.isInGroup[index]) await created(`PATCH /groups/${group_id}`, { add_user_ids: [agent.user_id] });
  }
  for (const [index, name] of services.entries()) await created(`PATCH /services/${name}`, world.settings[index]);
  return agent;
}

const namesIn = (rows = []) => rows.map(({ name }) => name).sort();

test(
  "search, listings, schema, execution, explain_access and the history always agree",
  { timeout: 120_000 },
  async () => {
    const rulesSeen = new Set();
    const moments = [];
    await fc.assert(
      fc.asyncProperty(worlds, async (world) => {
        const agent = await build(world);
        const { call } = await connectMcp(url, agent.api_key);
        const allowed = [];
        for (const tool_name of tools) {
          const verdict = await created(`GET /users/${agent.user_id}/tools/${tool_name}?key_id=${agent.key_id}`);
          rulesSeen.add(verdict.rule);
          if (verdict.allowed) allowed.push(tool_name);
          const denial = verdict.allowed ? undefined : { code: "PERMISSION_DENIED", rule: verdict.rule };
          for (const { error } of [
            await call("execute_tool", { tool_name }),
            await call("get_tool_schema", { tool_name }),
            (await agent.run(tool_name)).body,
          ]) {
            expect(error && { code: error.code, rule: error.details.rule }).toEqual(denial);
          }
        }
        const found = await call("search_tools", { query: "shared words" });
        expect([namesIn(found.tools), found.total]).toEqual([allowed.toSorted(), allowed.length]);
        const listings = await Promise.all(services.map((service) => call("list_service_tools", { service })));
        expect(namesIn(listings.flatMap((listing) => listing.tools ?? []))).toEqual(allowed.toSorted());
        expect((await call("list_services")).services.reduce((sum, { tool_count }) => sum + tool_count, 0)).toBe(
          allowed.length,
        );

        const { members } = await created(`GET /tools/${tools[0]}/access?limit=500`);
        const { allowed: withoutKey, rule } = await created(`GET /users/${agent.user_id}/tools/${tools[0]}`);
        expect(members.at(-1)).toMatchObject({ user_id: agent.user_id, allowed: withoutKey, rule });
        const other = (await created(`GET /tools/${tools[1]}/access?limit=500`)).members;
        moments.push({ at: new Date().toISOString(), members, other });
        await sleep(2);
      }),
      { seed: 1, numRuns: 30, endOnFailure: true },
    );
    expect([...rulesSeen].sort()).toEqual([
      "group_service",
      "group_tool",
      "key",
      "member_service",
      "member_tool",
      "organization",
      "role_default",
    ]);

    await created(`DELETE /groups/${groups[0].group_id}`);
    await created(`DELETE /services/${services[0]}`);
    for (const { at, members } of moments)
      expect((await created(`GET /tools/${tools[0]}/access?limit=500&at=${at}`)).members).toEqual(members);

    const review = await created(`GET /services/${services[0]}/access?limit=500`);
    for (const { at, members, other } of moments) {
      for (const [index, { user_id, allowed }] of members.entries()) {
        const spans = review.members.find((member) => member.user_id === user_id)?.spans ?? [];
        const span = spans.find(({ start_time, end_time }) => start_time <= at && at < end_time);
        expect(span?.tools).toBe([undefined, "some", "all"][allowed + other[index].allowed]);
      }
    }
  },
);
