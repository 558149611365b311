import { expect, onTestFinished, test } from "vitest";
import { restClient } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { mailTools } from "@/test/support/mail-tools";
import { textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent, readLog } = await startScene();
const say = { name: "say", description: "Say it.", readOnly: true, run: ({ it }) => textResult(JSON.stringify(it)) };
const { name } = await addService({}, { tools: [...mailTools, say] });
const to = "team@example.com";
const idOf = async (calling) => (await calling).body.execution_id;
const detail = (log_id, more = {}) =>
  created("POST /analytics/logs/detail", { log_id, scope: "organization", ...more });
const sayIt = (it, more = {}) => idOf(admin(`POST /tools/call/${name}_say`, { arguments: { it }, ...more }));

test.each([
  [[1, 2, 3], {}, { output_type: "array", item_count: 3, truncated: false }],
  [{ items: [1] }, {}, { output_type: "object", item_count: null, truncated: false }],
  [Array(200).fill(1), { max_response_chars: 100 }, { output_type: "array", item_count: 200, truncated: true }],
  [Array(50_000).fill(1), {}, { output_type: "array", item_count: 50_000, truncated: true }],
])("a result's metadata is recorded (%#)", async (it, more, expected) => {
  expect((await detail(await sayIt(it, more))).log.execution.result_metadata).toMatchObject(expected);
});

test("payloads are there only on request, and the suggested query asks for them", async () => {
  const plain = await detail(await sayIt({ a: 1 }));
  expect(plain.availability).toEqual({ payload: "not_requested", payload_permission: "not_checked" });
  expect(plain.payload).toBeUndefined();
  const { total_ms, upstream_ms, gateway_ms } = plain.timings;
  expect(upstream_ms + gateway_ms).toBeCloseTo(total_ms, 1);

  expect(plain.next_steps).toMatchObject([{ tool: "get_tool_log" }]);
  const full = await created("POST /analytics/logs/detail", plain.next_steps[0].arguments);
  expect(full.availability).toEqual({
    payload: "requested",
    payload_permission: "granted",
    request: "available",
    response: "available",
  });
  expect(full.payload.response).toEqual({ state: "available", value: { a: 1 } });
  expect(full.next_steps).toEqual([]);
});

test("a payload's URLs keep only their host, unless the reader asks for more", async () => {
  const it = {
    link: "https://files.example.com/share/abc?view=1#top",
    text: 'See http://example.com/ and {"u":"https:\\/\\/example.com\\/reset\\/abc"}.',
    views: { "https://example.com/s/abc": 1, "https://example.com/s/def": 2 },
  };
  const id = await sayIt(it);
  expect((await readLog(id)).payload.response).toEqual({
    state: "available",
    redacted: true,
    value: {
      link: "https://files.example.com/[REDACTED]",
      text: 'See http://example.com/ and {"u":"https:\\/\\/example.com/[REDACTED]"}.',
      views: { "https://example.com/[REDACTED]": 1, "https://example.com/[REDACTED] (2)": 2 },
    },
  });
  expect((await detail(id, { include_payload: true, show_urls: true })).payload.response.value).toEqual(it);
  expect((await created(`GET /tools/executions/${id}/result`, undefined)).result).toEqual(it);
});

test("each field is bounded by itself, and says what became of it", async () => {
  const states = async (it) => (await detail(await sayIt(it), { include_payload: true })).availability;
  // With its quotes, this result is exactly 16 KB, and the request is more.
  expect(await states("é".repeat(8191))).toMatchObject({ request: "size_limit", response: "available" });
  expect(await states("é".repeat(8192))).toMatchObject({ response: "size_limit" });
  expect(await states("x ".repeat(40_000))).toMatchObject({ request: "size_limit", response: "size_limit" });
  expect(await states(`ghp_${"aB3dE6gH9".repeat(4)}`)).toMatchObject({ request: "available", response: "redacted" });
});

test("a failure too long to show keeps its message, and its status needs no payload", async () => {
  const server = await startLocalServer((_request, response) => response.writeHead(503).end("down ".repeat(5000)));
  onTestFinished(() => server.stop());
  await created("POST /services", { name: "shop", kind: "http", url: server.origin, allow_private_network: true });
  const id = await idOf(admin("POST /tools/call/shop_request", { arguments: { method: "GET", path: "/" } }));
  const { log, payload } = await readLog(id);
  expect(log).toMatchObject({
    upstream_status: 503,
    blocked_by: null,
    billing: { reason: "billable_failed_execution" },
  });
  expect(payload.response).toMatchObject({
    state: "unstructured_or_truncated",
    value: { error: { message: expect.stringContaining("503") } },
  });
});

test("the rules applied are named, and so is the one that blocked a call", async () => {
  const agent = await addAgent();
  const tool = `${name}_send`;
  const policy = (field_name, policy_type, policy_value) =>
    created(`PUT /users/${agent.user_id}/tools/${tool}/policies`, { field_name, policy_type, policy_value });
  await policy("to", "domain_allowlist", { values: ["example.com"] });
  await policy("cc", "forced_value", { value: to });
  await agent.rest(`PATCH /services/${name}/parameter-defaults`, { defaults: { subject: "Hi" } });
  const blockerOf = async (args) => (await detail(await idOf(agent.run(tool, args)))).log.blocked_by;

  const { confirm_token } = (await agent.run(tool, { to })).body.error.details;
  expect((await detail(await idOf(agent.run(tool, { to }, { confirm_token })))).rules_applied).toEqual({
    access_rule: "role_default",
    access_group: null,
    blocked_by: null,
    defaults: ["subject"],
    policies: [{ field_name: "cc", policy_type: "forced_value", effect: "filled" }],
    consent: { demand: "confirmation", reason: "key", rules: [] },
  });

  expect(await blockerOf({ to })).toBe("confirmation:key");
  expect(await blockerOf({ to: "a@other.test" })).toBe("policy:domain_allowlist:to");
  // The caller's own text is a payload.
  expect(await blockerOf({ to, private_name: 1 })).toBe("policy:undeclared_argument");
  expect(await blockerOf({ to, priority: 0 })).toBeNull();
  await created("POST /consent-rules", { name: "All mail", tool_name: tool, demand: "approval" });
  expect(await blockerOf({ to })).toBe("consent:All mail");
  await created(`PUT /users/${agent.user_id}/tools/${tool}`, { enabled: false });
  expect(await blockerOf({ to })).toBe("access:member_tool");
  await created(`POST /agents/${agent.user_id}/pause`, {});
  expect((await detail(await idOf(agent.run(`${name}_search`)))).log.blocked_by).toBe("pause:agent");
});

test("a call leads to its session, its batch and its retries, and to no other member's", async () => {
  const [agent, other] = [await addAgent(), await addAgent()];
  const [search, session_id] = [`${name}_search`, "errand"];
  const first = await idOf(agent.run(search, {}, { session_id, request_id: "once" }));
  await other.run(search, {}, { session_id });
  await agent.run(search);
  const entry = { tool_name: `${name}_say`, arguments: { it: 1 }, session_id };
  const batch = await agent.rest("POST /tools/call/batch", { calls: [entry, entry] });
  const [one, two] = batch.body.results.map(({ execution_id }) => execution_id);
  await agent.run(search, {}, { request_id: "once" });
  const relationsOf = async (id) =>
    Object.fromEntries(
      (await detail(id, { include_related: true })).related_calls.map(({ log_id, relation }) => [log_id, relation]),
    );

  const groups = [];
  for (const id of [one, two]) {
    const { related_execution } = await detail(id);
    expect(related_execution).toMatchObject({ session_id, previous_tool: search, previous_log_id: first });
    groups.push(related_execution.parallel_group_id);
  }
  expect(groups).toEqual([expect.any(String), groups[0]]);
  expect(await relationsOf(one)).toEqual({ [first]: "session", [two]: "batch" });

  const related = await relationsOf(first);
  const retry = Object.keys(related).find((id) => related[id] === "retry");
  expect(related).toEqual({ [one]: "session", [two]: "session", [retry]: "retry" });
  expect((await detail(retry)).related_execution.retry_of).toBe(first);
  expect(await relationsOf(retry)).toEqual({ [first]: "retry_origin" });
});

test("the account is named, but not to a key that may not list it", async () => {
  const service = await addService({ auth: { type: "bearer", token: "a-token-of-the-service" } });
  const { log, account } = await detail(await idOf(admin(`POST /tools/call/${service.name}_list`, {})));
  expect(account).toMatchObject({ connection_id: log.connection_id, ownership: "shared" });
  expect((await detail(await sayIt(1))).account).toBeNull();

  for (const [limits, ownership] of [
    [{}, "shared"],
    [{ allowed_services: [name] }, null],
    [{ scopes: ["tasks:create"] }, null],
  ]) {
    const { api_key } = await created("POST /keys", { name: "Reader", ...limits });
    const { body } = await restClient(url, api_key)("POST /analytics/logs/detail", { log_id: log.log_id });
    expect(body.account).toMatchObject({ connection_id: log.connection_id, ownership });
  }
});
