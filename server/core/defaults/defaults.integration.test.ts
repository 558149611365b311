import { describe, expect, test } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const { url, created, addService, addAgent, addPerson } = await startScene();

const tool = (name, properties, required = []) => ({
  name,
  readOnly: true,
  inputSchema: { type: "object", properties, required, additionalProperties: false },
});
const [text, integer] = [{ type: ["string", "null"] }, { type: "integer" }];
const tools = [
  tool("list", { team: text, region: text, limit: integer, api_key: text }, ["team"]),
  tool("find", { team: text, region: text }),
  tool("count", { team: integer }),
  tool("ping", {}),
];

async function open(channel, service, apiKey) {
  const [rest, { call, client }] = [
    restClient(url, apiKey),
    await connectMcp(url, apiKey, { query: `?expose=${service}` }),
  ];
  const send = async (operation, named, route, input) =>
    channel === "MCP" ? call(operation, { ...named, ...input }) : (await rest(route, input)).body;
  function save(defaults, { action, scope } = {}) {
    const input = { defaults, scope, tool_name: action && `${service}_${action}` };
    return send("set_parameter_defaults", { service }, `PATCH /services/${service}/parameter-defaults`, input);
  }
  function run(action, args = {}) {
    const tool_name = `${service}_${action}`;
    return send("execute_tool", { tool_name }, `POST /tools/call/${tool_name}`, { arguments: args });
  }
  return { rest, call, client, save, run };
}

async function begin(channel = "REST") {
  const [{ name, upstream }, agent] = [await addService({}, { tools }), await addAgent()];
  const setPolicy = (field_name, policy_type, policy_value) =>
    created(`PUT /users/${agent.user_id}/tools/${name}_list/policies`, { field_name, policy_type, policy_value });
  const [me, owner] = [await open(channel, name, agent.api_key), await open(channel, name, operator.apiKey)];
  return { name, upstream, agent, me, owner, setPolicy };
}

describe.each(["MCP", "REST"])("over %s", (channel) => {
  test("saving merges, null removes a key, and the answer shows each layer", async () => {
    const { name, me, owner } = await begin(channel);
    await owner.save({ team: "org", region: "org", limit: 1 }, { scope: "organization" });
    await owner.save({ team: "org list", region: "org list" }, { scope: "organization", action: "list" });
    await me.save({ team: "mine" });
    await me.save({ region: "mine", limit: 5 });
    await me.save({ limit: null });
    await me.save({ team: "my list" }, { action: "list" });

    const tool_name = `${name}_list`;
    const effective = { team: "my list", region: "mine", limit: 1 };
    expect(await me.save({}, { action: "list" })).toEqual({
      service: name,
      tool_name,
      layers: [
        { scope: "organization", tool_name: null, defaults: { team: "org", region: "org", limit: 1 } },
        { scope: "organization", tool_name, defaults: { team: "org list", region: "org list" } },
        { scope: "self", tool_name: null, defaults: { team: "mine", region: "mine" } },
        { scope: "self", tool_name, defaults: { team: "my list" } },
      ],
      effective,
      warnings: [],
    });
    expect(await me.run("list")).toMatchObject({ result: effective, defaults_applied: ["team", "region", "limit"] });
    expect((await me.run("find")).result).toEqual({ team: "mine", region: "mine" });
    expect((await owner.run("list")).result).toEqual({ team: "org list", region: "org list", limit: 1 });
  });

  test("a default fills only what the tool declares and the call leaves out", async () => {
    const { me } = await begin(channel);
    await me.save({ team: "a", region: "b" });
    for (const answer of [await me.run("find", { team: "c", region: " " }), await me.run("ping")])
      expect(answer).not.toHaveProperty("defaults_applied");
    expect(await me.run("find", { team: "", region: null })).toMatchObject({
      result: { team: "a", region: "b" },
      defaults_applied: ["team", "region"],
    });
  });

  test("what can't be used is refused with the reason, and nothing is saved", async () => {
    const { me } = await begin(channel);
    const refusalOf = async (defaults, more) => (await me.save({ region: "fine", ...defaults }, more)).error.message;
    expect(await refusalOf({ teem: "a" })).toMatch(/`defaults.teem` is not an argument .* nearest is `team`/);
    expect(await refusalOf({ limit: 1 }, { action: "find" })).toMatch(/is not an argument of `\w+_find`/);
    expect(await refusalOf({ limit: "1" })).toMatch(/doesn't fit .* must be integer/);
    expect(await refusalOf({ api_key: "abc" })).toContain("looks like a secret");
    expect(await refusalOf({ team: "postgres://app:hunter2@db" })).not.toContain("hunter2");
    expect(await refusalOf({ team: "a".repeat(4000) })).toContain("4000 characters");
    expect(await refusalOf({}, { scope: "organization" })).toContain("scope `admin`");
    expect((await me.save({})).effective).toEqual({});
  });

  test("a default that doesn't fit one tool is left out there, and both answers say so", async () => {
    const { name, me } = await begin(channel);
    expect((await me.save({ team: "a" })).warnings).toEqual([expect.stringContaining(`\`team\` on \`${name}_count\``)]);
    expect(await me.run("count")).toMatchObject({
      result: {},
      defaults_skipped: [{ name: "team", reason: "it must be integer" }],
    });
  });

  test("policies judge a default, and it neither beats nor dodges one", async () => {
    const { me, setPolicy, upstream } = await begin(channel);
    await me.save({ team: "mine", region: "mine", limit: 500 }, { action: "list" });
    await setPolicy("team", "default_value", { value: "the admin's" });
    await setPolicy("region", "forced_value", { value: "forced" });
    expect(await me.run("list")).toMatchObject({
      result: { team: "the admin's", region: "forced", limit: 500 },
      defaults_applied: ["limit"],
    });

    await setPolicy("limit", "range", { max: 100 });
    const { error } = await me.run("list");
    expect(error).toMatchObject({ code: "POLICY_VIOLATION", details: { defaults_applied: ["limit"] } });
    expect((await me.save({ limit: 101 }, { action: "list" })).warnings[0]).toContain("is refused");
    await me.save({ limit: 50 }, { action: "list" });
    await setPolicy("limit", "required_override", {});
    expect((await me.run("list")).error.code).toBe("POLICY_VIOLATION");
    expect(upstream.calls).toHaveLength(1);
  });

  test("a key can't steer the tools that it may not call", async () => {
    const { name, owner } = await begin(channel);
    const other = await addService({}, { tools });
    await owner.save({ region: "hidden" }, { action: "find" });
    const { api_key } = await created("POST /keys", {
      name: "Narrow",
      scopes: ["all"],
      allowed_tools: [`${name}_list`],
    });
    const narrow = await open(channel, name, api_key);
    for (const more of [{}, { action: "find" }, { scope: "organization" }])
      for (const region of ["a", null]) expect((await narrow.save({ region }, more)).error.details.rule).toBe("key");
    expect((await narrow.rest(`DELETE /services/${name}/parameter-defaults`)).status).toBe(403);
    expect((await narrow.rest(`GET /services/${other.name}/parameter-defaults`)).status).toBe(404);
    expect((await narrow.save({ team: "a" }, { action: "list" })).effective).toEqual({ team: "a" });
    expect(JSON.stringify(await narrow.save({}))).not.toContain("hidden");
  });
});

test("the schema that a caller is shown doesn't demand what a default fills", async () => {
  const { name, me, owner } = await begin();
  const tool_name = `${name}_list`;
  await me.save({ team: "a" }, { action: "list" });
  for (const { inputSchema } of [
    await me.call("get_tool_schema", { tool_name }),
    await me.call("describe_tool", { tool_name }),
    (await me.call("search_tools", { query: tool_name })).tools.find((one) => one.name === tool_name),
    (await me.client.listTools()).tools.find((one) => one.name === tool_name),
  ])
    expect([inputSchema.required ?? [], inputSchema.properties.team.default]).toEqual([[], "a"]);
  expect((await owner.call("get_tool_schema", { tool_name })).inputSchema.required).toEqual(["team"]);
});

test("a confirmation shows the filled arguments, and is void once they change", async () => {
  const { name, agent, me } = await begin();
  await created(`PATCH /tools/${name}_list/settings`, { effect: "write" });
  await me.save({ team: "a" }, { action: "list" });
  const { details } = (await me.run("list")).error;
  expect(details.arguments).toEqual({ team: "a" });
  await me.save({ team: "b" }, { action: "list" });
  expect((await agent.run(`${name}_list`, {}, { confirm_token: details.confirm_token })).body.success).toBe(false);
});

test("REST reads and removes layers, numbers keep their digits, and changes are recorded", async () => {
  const { name, me, owner } = await begin();
  const route = `/services/${name}/parameter-defaults`;
  await me.rest(`PATCH ${route}`, '{"defaults":{"limit":9007199254740993}}');
  await owner.save({ region: "eu" }, { scope: "organization" });
  expect((await me.rest(`GET ${route}`)).text).toContain('"effective":{"region":"eu","limit":9007199254740993}');
  expect((await me.rest(`DELETE ${route}?scope=organization`)).status).toBe(403);
  expect((await me.rest(`DELETE ${route}`)).body.effective).toEqual({ region: "eu" });
  await owner.rest(`DELETE ${route}?scope=organization`);
  expect((await me.run("find")).result).toEqual({});
  const [last] = (await created("GET /changes?type=parameter_defaults")).changes;
  expect(last.before).toEqual({ service: name, tool_name: null, defaults: { region: "eu" } });
});

test("a member needs the action to set the organization's", async () => {
  const [{ name }, { api_key }] = [await begin(), await addPerson()];
  const { error } = await (await open("REST", name, api_key)).save({ team: "a" }, { scope: "organization" });
  expect(error.details.required_action).toBe("tool-permissions:ManageOthers");
});

test("they go with their member and their service", async () => {
  const { name, upstream, agent, me, owner } = await begin();
  await me.save({ region: "gone" });
  await created(`DELETE /users/${agent.user_id}`);
  const [last] = (await created("GET /changes?type=parameter_defaults")).changes;
  expect([last.before?.defaults, last.after ?? null]).toEqual([{ region: "gone" }, null]);

  await owner.save({ region: "gone" });
  await created(`DELETE /services/${name}`);
  await created("POST /services", { name, kind: "mcp", url: upstream.url, allow_private_network: true });
  expect((await owner.run("find")).result).toEqual({});
});
