import { expect, test } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { mailTools } from "@/test/support/mail-tools";
import { startScene } from "@/test/support/scene";

const scene = await startScene();
const { admin, created } = scene;
const organizationId = (await created("GET /me", undefined)).organization.organization_id;
const to = "team@example.com";

async function setUp(agentSettings = {}) {
  const { name, upstream } = await scene.addService({}, { tools: mailTools });
  const agent = await scene.addAgent({ require_confirmation: false, ...agentSettings });
  const route = (subject = agent.user_id, tool = "send") => `/users/${subject}/tools/${name}_${tool}/policies`;
  const put = (field_name, policy_type, policy_value, { subject, tool, as = admin, ...more } = {}) =>
    as(`PUT ${route(subject, tool)}`, { field_name, policy_type, policy_value, ...more });
  const set = async (...policy) => {
    const reply = await put(...policy);
    expect(reply.status, reply.text).toBe(200);
    return reply.body;
  };
  const run = async (args, tool = "send", more = {}) => (await agent.run(`${name}_${tool}`, args, more)).body;
  const group = async (label) => {
    const { group_id } = await created("POST /groups", { name: `${label} ${name}` });
    await created(`PATCH /groups/${group_id}`, { add_user_ids: [agent.user_id] });
    return group_id;
  };
  return { name, upstream, agent, route, put, set, run, group };
}

test.each([
  ["subject", "required_override", {}, "Hi", [undefined, null, "", " "], { minLength: 1 }],
  ["format", "allowlist", { values: ["text"] }, "text", ["html", "TEXT", 1], { enum: ["text"] }],
  ["labels", "allowlist", { values: ["a"] }, ["a"], [["a", "b"], '["b"]', [["a"]]], { items: { enum: ["a"] } }],
  ["subject", "denylist", { values: ["Secret"] }, "Hi", [" sECRET ", '["secret"]', 5], { not: { enum: ["Secret"] } }],
  ["cc", "denylist", { values: ["ceo@example.com"] }, to, [`${to}, Boss <CEO@example.com>`], { type: "string" }],
  [
    "cc",
    "domain_allowlist",
    { values: [" @Example.COM ", "*.bücher.example"] },
    'a@EXAMPLE.com, "Last, First" <b@shop.xn--bcher-kva.example>, Ünï (Sales) <c@de.bücher.example>',
    ["a@example.com, b@other.test", "a@sub.example.com", "a@bücher.example", "nobody", null],
    { description: expect.stringContaining("example.com") },
  ],
  [
    "labels",
    "pattern",
    { value: "^[a-z]+$" },
    ["ok"],
    [["ok", "No"], ["ok\n"], [1]],
    { items: { pattern: "^[a-z]+$" } },
  ],
  ["priority", "range", { max: 3 }, 3, [4, "3", [3]], { minimum: 1, maximum: 3 }],
  ["subject", "max_length", { value: 2 }, "🙂🙂", ["abc", 1], { maxLength: 2 }],
  ["labels", "max_items", { value: 1 }, ["a"], [["a", "b"], "a"], { maxItems: 1 }],
])("%s under %s", async (field, type, value, good, bad, shown) => {
  const { name, upstream, agent, set, run } = await setUp();
  await set(field, type, value);
  for (const refused of bad) {
    expect((await run({ to, [field]: refused })).error, JSON.stringify(refused)).toMatchObject({
      code: "POLICY_VIOLATION",
      details: { field, rule: type },
    });
  }
  expect(upstream.calls).toEqual([]);
  const allowed = await run({ to, [field]: good });
  expect(allowed.result).toEqual({ to, [field]: good });
  expect(allowed).not.toHaveProperty("policies_applied");
  expect((await agent.rest(`GET /tools/${name}_send/schema`)).body.inputSchema.properties[field]).toMatchObject(shown);
});

test("values are set over MCP, shown in schemas, confirmed as final and recorded as sent", async () => {
  const { name, agent } = await setUp({ require_confirmation: true });
  const { api_key } = await created("POST /keys", { name: "Admin", scopes: ["all"] });
  const [manager, mcp] = [await connectMcp(scene.url, api_key), await connectMcp(scene.url, agent.api_key)];
  const tool_name = `${name}_send`;
  const target = { target_user_id: agent.user_id, tool_name };
  for (const [field_name, policy_type, value] of [
    ["to", "forced_value", to],
    ["format", "default_value", "text"],
    ["cc", "forced_append", "audit@example.com"],
    ["bcc", "forced_append", "audit@example.com"],
    ["body", "forced_append", "\nSent by an agent."],
  ]) {
    const policy_value = JSON.stringify({ value });
    const saved = await manager.call("set_tool_parameter_policy", { ...target, field_name, policy_type, policy_value });
    expect(saved.error).toBeUndefined();
  }
  const { inputSchema } = await mcp.call("get_tool_schema", { tool_name });
  expect(inputSchema.properties).not.toHaveProperty("to");
  expect(inputSchema).not.toHaveProperty("required");
  expect(inputSchema.properties.format.default).toBe("text");
  expect((await mcp.call("search_tools", { query: "send", service: name })).tools[0].inputSchema).toEqual(inputSchema);

  const sent = { to: "x@other.test", cc: "a@example.com", bcc: ["AUDIT@example.com"], body: "Hello." };
  const final = {
    ...sent,
    to,
    cc: "a@example.com, audit@example.com",
    body: "Hello.\nSent by an agent.",
    format: "text",
  };
  const { details } = (await mcp.call("execute_tool", { tool_name, arguments: sent })).error;
  expect(details.arguments).toEqual(final);
  const done = await mcp.call("execute_tool", { tool_name, arguments: sent, confirm_token: details.confirm_token });
  expect(done.result).toEqual(final);
  expect(Object.fromEntries(done.policies_applied.map((one) => [one.field_name, one.effect]))).toEqual({
    format: "filled",
    to: "replaced",
    cc: "appended",
    body: "appended",
  });
  expect((await scene.readLog(done.execution_id)).payload.request.value).toEqual(sent);
  const swallowing = await mcp.call("execute_tool", { tool_name, arguments: { cc: "a@example.com (" } });
  expect(swallowing.error.details).toEqual({ field: "cc", rule: "forced_append" });

  expect((await manager.call("delete_tool_parameter_policy", { ...target, field_name: "to" })).deleted).toHaveLength(1);
  expect((await manager.call("get_tool_parameter_policy", target)).policies).toHaveLength(4);
  expect((await mcp.call("get_tool_schema", { tool_name })).inputSchema.required).toEqual(["to"]);
});

test("constraints hold together, and the higher subject's value wins", async () => {
  const { name, set, put, run, group } = await setUp();
  const [first, second] = [await group("First"), await group("Second")];
  await set("subject", "forced_value", { value: "member" });
  await set("subject", "forced_append", { value: "!" });
  expect((await run({ to })).result.subject).toBe("member!");
  await set("subject", "forced_value", { value: "group" }, { subject: first });
  expect((await run({ to })).result.subject).toBe("group");
  expect((await put("subject", "forced_value", { value: "other" }, { subject: second })).text).toContain("is in both");
  await set("subject", "forced_value", { value: "organization" }, { subject: organizationId });
  expect((await run({ to })).result.subject).toBe("organization");
  expect((await set("subject", "forced_value", { value: "again" })).warnings[0]).toContain("no effect");
  expect(
    (await admin(`GET /tools/${name}_send/schema?include_denied=true`)).body.inputSchema.properties.subject,
  ).toBeDefined();

  await set("priority", "range", { min: 2 }, { subject: organizationId });
  await set("priority", "range", { max: 4 });
  const outcomes = await Promise.all([1, 3, 5].map((priority) => run({ to, priority })));
  expect(outcomes.map(({ success }) => success)).toEqual([false, true, false]);

  await set("message", "forced_value", { value: { to: "m@example.com", subject: "Mine" } }, { tool: "forward" });
  await set("message.to", "forced_value", { value: to }, { tool: "forward", subject: organizationId });
  expect((await run({}, "forward")).result).toEqual({ message: { to, subject: "Mine" } });
});

test("nested fields can't be dodged, keep their digits and leave shared definitions alone", async () => {
  const { name, upstream, agent, route, set, run } = await setUp();
  await set("message.to", "domain_allowlist", { values: ["example.com"] }, { tool: "forward" });
  const range = '{"field_name":"files[].id","policy_type":"range","policy_value":{"max":9007199254740993}}';
  expect((await admin(`PUT ${route(undefined, "forward")}`, range)).status).toBe(200);
  const foreign = "x@other.test";
  for (const args of [
    { message: { to: foreign } },
    { message: { To: foreign } },
    { Message: { to: foreign } },
    { "message.to": foreign },
    { message: JSON.stringify({ to: foreign }) },
    { message: [{ to: foreign }] },
    { files: { id: 1 } },
    { files: [{ ID: 1 }] },
  ]) {
    expect((await run(args, "forward")).error?.code, JSON.stringify(args)).toBe("POLICY_VIOLATION");
  }
  const withId = (id) => agent.rest(`POST /tools/call/${name}_forward`, `{"arguments":{"files":[{"id":${id}}]}}`);
  expect((await withId("9007199254740994")).status).toBe(403);
  expect(upstream.calls).toEqual([]);
  expect((await withId("9007199254740993")).text).toContain('"id":9007199254740993');
  expect((await run({ original: { to: foreign } }, "forward")).success).toBe(true);
  const { properties, $defs } = (await agent.rest(`GET /tools/${name}_forward/schema`)).body.inputSchema;
  expect(properties.message.properties.to.description).toContain("example.com");
  expect($defs).toEqual(mailTools[1].inputSchema.$defs);

  await set("x.trace", "allowlist", { values: [] });
  expect((await run({ to, "x.trace": 1 })).error.details.rule).toBe("allowlist");
});

test("a rule that can't work is refused with its cause", async () => {
  const { put, set, route } = await setUp();
  await set("cc", "domain_allowlist", { values: ["example.com"] }, { subject: organizationId });
  await set("priority", "range", { max: 5 }, { subject: organizationId });
  for (const [field, type, value, cause] of [
    ["subjct", "max_length", { value: 1 }, "Try `subject`"],
    ["subject", "range", { min: 1 }, "can't be range"],
    ["priority", "range", { min: 3, max: 2 }, "min above its max"],
    ["priority", "range", { max: 0 }, "at least 1"],
    ["priority", "range", { min: 6 }, "share no number"],
    ["priority", "allowlist", { values: ["2"] }, "must be integer"],
    ["format", "denylist", { values: ["pdf"] }, "must be one of"],
    ["format", "forced_value", { value: "pdf" }, "must be one of"],
    ["subject", "pattern", { value: "(?=a)" }, "lookarounds"],
    ["subject", "allowlist", { value: "a" }, "is required"],
    ["cc", "domain_allowlist", { values: ["a@example.com"] }, "must be a domain"],
    ["cc", "forced_append", { value: "audit@other.test" }, "contradicts"],
  ]) {
    const { error } = (await put(field, type, value)).body;
    expect(error, `${field} ${type}`).toMatchObject({
      code: "INVALID_ARGUMENTS",
      message: expect.stringContaining(cause),
    });
  }
  expect((await admin(`GET ${route()}`)).body).toMatchObject({ policies: [], from_above: [{}, {}] });
});

test("a rule for everyone is saved despite a member's clashing value, with a warning", async () => {
  const { set, run } = await setUp();
  await set("format", "forced_value", { value: "html" });
  const { warnings } = await set("format", "allowlist", { values: ["text"] }, { subject: organizationId });
  expect(warnings).toEqual([expect.stringContaining("narrower policy")]);
  expect((await run({ to })).error.code).toBe("POLICY_VIOLATION");
});

test("an edit that another admin overtook is refused, and each change is recorded", async () => {
  const { name, agent, put, set } = await setUp();
  await set("subject", "max_length", { value: 5 }, { expected: [] });
  expect((await put("subject", "max_length", { value: 9 }, { expected: [] })).status).toBe(409);
  await set("subject", "max_length", { value: 9 }, { expected: [{ value: 5 }] });
  const { changes } = await created(`GET /changes?subject_id=${agent.user_id}&type=parameter_policy`, undefined);
  expect(changes[0]).toMatchObject({ before: { policy_value: { value: 5 } }, after: { policy_value: { value: 9 } } });
  const { policies } = await created(`GET /parameter-policies?query=${name}_`, undefined);
  expect(policies).toMatchObject([{ subject_id: agent.user_id, field_name: "subject", policy_value: { value: 9 } }]);
});

test("an admin can tighten their own policy, and can loosen neither it nor their agent's copy", async () => {
  const { route, put, set } = await setUp();
  const person = await scene.addPerson({ role: "admin" });
  const own = { subject: person.user_id, as: person.rest };
  await set("priority", "range", { max: 5 }, { subject: person.user_id });
  await set("priority", "range", { max: 4 }, own);
  expect((await put("priority", "range", { max: 5 }, own)).status).toBe(403);
  const heir = (await person.rest("POST /agents", { name: "Heir" })).body.user_id;
  expect(heir).toBeDefined();
  expect((await person.rest(`DELETE ${route(heir)}?field_name=priority`)).status).toBe(403);
  expect((await admin(`DELETE ${route(heir)}?field_name=priority`)).body.deleted).toHaveLength(1);
});

test("a domain rule is offered for like fields, previewed, and saved all or nothing", async () => {
  const { name, agent, route } = await setUp();
  const { siblings } = (await admin(`GET ${route()}/siblings?field_name=to`)).body;
  expect(siblings.map(({ field_name }) => field_name)).toEqual(["cc", "bcc", "message.to", "original.to"]);
  const rule = {
    tool_name: `${name}_send`,
    policy_type: "domain_allowlist",
    policy_value: { values: ["example.com"] },
  };
  const policies = ["to", "cc"].map((field_name) => ({ ...rule, field_name }));
  const { trial } = await created(`POST ${route()}/preview`, { policies, arguments: { to, cc: "x@other.test" } });
  expect(trial.refusal.details).toEqual({ field: "cc", rule: "domain_allowlist" });
  const save = (list) => admin(`POST /users/${agent.user_id}/parameter-policies`, { policies: list });
  expect((await save([...policies, { ...rule, field_name: "bcc", expected: [{ values: [] }] }])).status).toBe(409);
  expect((await admin(`GET ${route()}`)).body.policies).toEqual([]);
  expect((await save(policies)).body.policies).toHaveLength(2);
});

test("replay tells what a draft would have done, and shows values only to those who may read them", async () => {
  const { name, agent, run, group } = await setUp({ rate_limit_per_minute: 1000 });
  const groupId = await group("Mailers");
  await (await scene.addAgent({ require_confirmation: false })).run(`${name}_send`, { to: "outsider@other.test" });
  await run({ to: "x@other.test" });
  await run({ to });
  await run({ to, body: "x".repeat(70_000) });
  await run({ password: "not for the log" }, "search");
  // More than one chunk of records.
  for (let round = 0; round < 21; round++)
    await Promise.all(Array.from({ length: 10 }, () => run({ to, cc: "audit@example.com" })));

  const tool_name = `${name}_send`;
  const policies = [
    { tool_name, field_name: "to", policy_type: "domain_allowlist", policy_value: { values: ["example.com"] } },
    { tool_name, field_name: "cc", policy_type: "forced_append", policy_value: { value: "audit@example.com" } },
    { tool_name: `${name}_search`, field_name: "password", policy_type: "max_length", policy_value: { value: 12 } },
  ];
  const route = `POST /users/${groupId}/replay`;
  const counts = { blocked: 1, changed: 1, allowed: 0, unchanged: 210, not_stored: 1, masked: 1 };
  expect(await created(route, { policies })).toMatchObject({
    counts,
    examples: [
      { outcome: "changed", arguments: { to }, final_arguments: { to, cc: "audit@example.com" } },
      { outcome: "blocked", user_id: agent.user_id, reason: expect.stringContaining("other.test") },
    ],
  });
  const withoutPayloads = await (await scene.addPerson({ role: "admin" })).rest(route, { policies });
  expect(withoutPayloads.body).toMatchObject({ counts, shows_values: false, total: 2 });
  expect(withoutPayloads.text).not.toMatch(/other\.test|team@/);

  const narrowKey = await created("POST /keys", { name: "Narrow", scopes: ["admin"], allowed_tools: [] });
  const outsideKey = await restClient(scene.url, narrowKey.api_key)(route, { policies });
  expect(outsideKey.body).toMatchObject({ counts, shows_values: false });
  expect(outsideKey.text).not.toMatch(/other\.test|team@/);

  const denial = await created(route, { access_rule: { type: "service", name, enabled: false }, limit: 1 });
  expect(denial).toMatchObject({ counts: { blocked: 214 }, has_more: true, examples: [{ outcome: "blocked" }] });
});
