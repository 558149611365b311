import { afterEach, describe, expect, test } from "vitest";
import { connectMcp, signIn, trpcClient } from "@/test/support/clients";
import { planOf } from "@/test/support/plans";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

// Each of the gateway's tools over MCP: which plans have it, what it costs, and what is recorded.

const scene = await startScene();
const { gateway, url, created, addAgent, addService } = scene;
const plan = await planOf(scene);
const { name: service } = await addService({ auth: { type: "bearer", token: "some-token" } });
const member = { target_user_id: (await addAgent()).user_id };
const key = { name: "Billed", scopes: ["all"], require_confirmation: false, rate_limit_per_minute: 1_000_000 };
const { api_key, key_id } = await created("POST /keys", key);
const { client, call } = await connectMcp(url, api_key);
const { organization_id } = (await scene.admin("GET /me")).body.organization;
const moveTo = (name) => created(`PATCH /organizations/${organization_id}`, { plan: name });
afterEach(() => Promise.all([moveTo("enterprise"), plan.restore()]));

const tool_name = `${service}_echo`;
const echo = { tool_name, arguments: { message: "A private word" } };
const { execution_id: log_id } = await call("execute_tool", echo);

const recordsOfKey = () =>
  gateway.storage.query(
    `SELECT r.id, "toolName", status, billable, "billingReason", "errorCode", response FROM "CallRecord" r
     LEFT JOIN "CallPayload" p ON p.id = r.id WHERE "keyId" = '${key_id}'`,
  );

/** One call's answer, what it added to the month's count, and the records that it left. */
async function observe(name, args) {
  const [used, known] = [await plan.used(), new Set((await recordsOfKey()).map(({ id }) => id))];
  const { isError = false, content } = await client.callTool({ name, arguments: args });
  const records = (await recordsOfKey()).filter(({ id }) => !known.has(id));
  return {
    isError,
    error: JSON.parse(content[0].text).error,
    cost: (await plan.used()) - used,
    records: records.map((record) => ({ ...record, billable: Boolean(record.billable) })),
  };
}

const refusal = (toolName, code) => ({
  ...{ isError: true, error: { code }, cost: 0 },
  records: [{ toolName, status: "failed", billable: false, errorCode: code }],
});

const policy = { ...member, tool_name, field_name: "message", policy_type: "max_length" };

test.each(
  Object.entries({
    health_check: {},
    search_tools: { query: "notes" },
    list_service_tools: { service },
    get_tool_schema: { tool_name },
    list_connections: {},
    check_connection: {},
    list_services: {},
    list_user_tool_permissions: member,
    set_user_tool_permission: { ...member, tool_name, enabled: false },
    set_user_service_permission: { ...member, service_name: service, enabled: false },
    get_permission_summary: member,
    batch_set_user_permissions: { ...member, operations: [{ type: "service", name: service, enabled: true }] },
    set_tool_parameter_policy: { ...policy, policy_value: { value: 10 } },
    get_tool_parameter_policy: { ...member, tool_name },
    delete_tool_parameter_policy: { ...member, tool_name, field_name: "message", policy_type: "max_length" },
  }),
)("%s is on Free, costs nothing even with no calls left, and leaves one record", async (toolName, args) => {
  await created("PATCH /plans/free", { monthly_calls: 0 });
  await moveTo("free");
  expect(await observe(toolName, args)).toMatchObject({
    ...{ isError: false, error: undefined, cost: 0 },
    records: [{ toolName, status: "success", billable: false, billingReason: "tool_non_billable" }],
  });
});

test("execute_tool is on Free, and is counted and recorded as the tool that it ran", async () => {
  await created("PATCH /plans/free", { monthly_calls: 5000 });
  await moveTo("free");
  expect(await observe("execute_tool", echo)).toMatchObject({
    cost: 1,
    records: [{ toolName: tool_name, status: "success", billable: true, billingReason: "billable_execution" }],
  });
});

let skillCount = 0;
const newSkill = () => ({ name: `skill-${++skillCount}`, description: "Says how.", body: "Do it." });

async function ofSkill(args = {}) {
  const { skill_id } = await call("create_skill", newSkill());
  await call("write_skill_file", { skill_id, path: "notes/a.md", content: "A note" });
  return { skill_id, ...args };
}

const onPlus = {
  get_tool_usage: () => ({}),
  search_tool_logs: () => ({}),
  get_tool_log: () => ({ log_id, include_payload: true }),
  list_skills: () => ({}),
  get_skill: () => ofSkill(),
  create_skill: newSkill,
  update_skill: () => ofSkill({ summary: "Says how, better." }),
  delete_skill: () => ofSkill(),
  list_skill_files: () => ofSkill(),
  read_skill_file: () => ofSkill({ path: "notes/a.md" }),
  write_skill_file: () => ofSkill({ path: "b.md", content: "Another" }),
  delete_skill_file: () => ofSkill({ path: "notes/a.md" }),
  grep_skill: () => ofSkill({ pattern: "note" }),
  create_skill_folder: () => ofSkill({ path: "more" }),
  delete_skill_folder: () => ofSkill({ path: "notes" }),
  rename_skill_path: () => ofSkill({ from_path: "notes/a.md", to_path: "notes/b.md" }),
};

describe.each(Object.entries(onPlus))("%s", (toolName, argsOf) => {
  test("is refused on Free and with no calls left, and costs one call on Plus if it succeeds", async () => {
    const args = await argsOf();
    await moveTo("free");
    expect(await observe(toolName, args)).toMatchObject(refusal(toolName, "PLAN_UPGRADE_REQUIRED"));
    await moveTo("enterprise");
    await plan.leave(0);
    expect(await observe(toolName, args)).toMatchObject(refusal(toolName, "TOOL_CALL_LIMIT_EXCEEDED"));

    await moveTo("plus");
    expect(await observe(toolName, { ...args, colour: 1 })).toMatchObject(refusal(toolName, "INVALID_ARGUMENTS"));
    // Had a refused call run, one that creates, renames or deletes would now fail.
    expect(await observe(toolName, args)).toMatchObject({
      ...{ isError: false, error: undefined, cost: 1 },
      records: [{ toolName, status: "success", billable: true, billingReason: "billable_execution", response: null }],
    });
  });
});

// Routes with no tool, which do a tool's work.
const skillRoutes = {
  import_skill: () => ["POST", "import", "---\nname: imported\ndescription: Says how.\n---\nA private word"],
  download_skill: (id) => ["GET", `${id}/download`],
  download_skill_file: (id) => ["GET", `${id}/raw?path=SKILL.md`],
  upload_skill_file: (id) => ["PUT", `${id}/raw?path=b.md`, "A private word"],
  diff_skill_file: (id) => ["GET", `${id}/diff?path=notes/a.md&version=2`],
  restore_skill_revision: (id) => ["POST", `${id}/restore`, '{ "version": 1 }'],
};

test.each(Object.entries(skillRoutes))("%s is no way round the plan, the meter or the log", async (name, requestOf) => {
  const [method, path, body] = requestOf((await ofSkill()).skill_id);
  async function send() {
    const reply = await fetch(`${url}/api/v1/skills/${path}`, { method, body, headers: { "x-api-key": api_key } });
    const text = await reply.text();
    return reply.ok ? "ok" : JSON.parse(text).error.code;
  }
  await moveTo("free");
  expect(await send()).toBe("PLAN_UPGRADE_REQUIRED");
  await moveTo("enterprise");
  await plan.leave(1);
  expect([await send(), await send()]).toEqual(["ok", "TOOL_CALL_LIMIT_EXCEEDED"]);
  const logged = await gateway.storage.query(
    `SELECT request FROM "CallRecord" r JOIN "CallPayload" p ON p.id = r.id WHERE "toolName" = '${name}'`,
  );
  expect(logged).toEqual(Array(3).fill({ request: expect.not.stringMatching(/private word|bytes/) }));
});

test("Free still lists every tool, and its refusal comes before those for scope and input", async () => {
  const { api_key: narrow } = await created("POST /keys", { name: "Narrow", scopes: ["integrations:read"] });
  await moveTo("free");
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(onPlus)));
  expect((await (await connectMcp(url, narrow)).call("get_skill", {})).error).toMatchObject({
    ...{ code: "PLAN_UPGRADE_REQUIRED", fault: "caller", retryable: false },
    details: { plan: "free", feature: "skills" },
  });
});

test("on Free a person can still take skills and the log out", async () => {
  const { skill_id } = await ofSkill();
  const cookie = await signIn(url);
  await moveTo("free");
  const dashboard = trpcClient(url, cookie);
  expect((await dashboard.query("list_skills")).skills).toContainEqual(expect.objectContaining({ skill_id }));
  expect((await dashboard.query("get_skill", { skill_id })).error.code).toBe("PLAN_UPGRADE_REQUIRED");
  const statuses = [];
  for (const path of [`/skills/${skill_id}/download`, "/analytics/logs/export"])
    statuses.push((await fetch(`${url}/api/files${path}`, { headers: { cookie } })).status);
  expect(statuses).toEqual([200, 200]);
  expect((await fetch(`${url}/api/v1/analytics/logs/export`, { headers: { "x-api-key": api_key } })).status).toBe(402);
});

test("a failure gives its place back, and every page costs one call, an empty one too", async () => {
  await plan.leave(3);
  const missing = crypto.randomUUID();
  expect(await observe("get_skill", { skill_id: missing })).toMatchObject(refusal("get_skill", "NOT_FOUND"));
  expect(await observe("get_tool_log", { log_id: missing })).toMatchObject(refusal("get_tool_log", "LOG_NOT_FOUND"));

  const { next_cursor: cursor } = await call("search_tool_logs", { limit: 1 });
  expect((await call("search_tool_logs", { limit: 1, cursor })).logs).toHaveLength(1);
  expect((await call("search_tool_logs", { session_id: "none" })).logs).toEqual([]);
  expect((await call("search_tool_logs")).error.code).toBe("TOOL_CALL_LIMIT_EXCEEDED");
  await plan.expectCountToEqualRecords();
});

test("while the count can't be read, nothing billable runs, and the error says to retry", async () => {
  await plan.leave(5);
  const table = onPostgres ? "CallLease" : "CallCount";
  const rename = (from, to) => gateway.storage.query(`ALTER TABLE "${from}" RENAME TO "${to}"`);
  const skill = newSkill();
  await rename(table, "Elsewhere");
  const errors = [];
  try {
    for (const [name, args] of Object.entries({ create_skill: skill, get_tool_usage: {}, execute_tool: echo }))
      errors.push((await call(name, args)).error);
  } finally {
    await rename("Elsewhere", table);
  }
  expect(errors).toMatchObject(Array(3).fill({ code: "SUBSCRIPTION_UNAVAILABLE", fault: "gateway", retryable: true }));
  expect(await observe("create_skill", skill)).toMatchObject({ error: undefined, cost: 1 });
  await plan.expectCountToEqualRecords();
});
