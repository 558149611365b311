import { describe, expect, onTestFinished, test } from "vitest";
import { postMcp, restClient } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { startMcpUpstream, textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent, readLog } = await startScene();
const agent = await addAgent();
const withTool = (tool, service = {}) => addService(service, { tools: [{ name: "it", readOnly: true, ...tool }] });

test("a call is answered, and its record says who did what under which rule", async () => {
  const { name } = await addService({ auth: { type: "bearer", token: "the-service-token" } });
  const { body } = await agent.run(`${name}_echo`, { message: "hello" }, { session_id: "task 7" });
  expect(body).toEqual({
    status: "success",
    success: true,
    tool_name: `${name}_echo`,
    execution_id: expect.any(String),
    result: { message: "hello" },
  });
  const { log, payload } = await readLog(body.execution_id);
  expect(log).toMatchObject({
    ...{ status: "success", service: name, effect: "read", rule: "role_default", billable: true, session_id: "task 7" },
    ...{ user_id: agent.user_id, key_id: agent.key_id, channel: "rest", client: "node", source_address: "127.0.0.1" },
    connection_id: (await admin(`GET /services/${name}`)).body.connection_id,
  });
  expect(payload.request.value).toEqual({ message: "hello" });
  expect(payload.response.value).toEqual({ message: "hello" });
});

describe("a refusal is recorded and reaches no upstream", async () => {
  const open = await addService();
  const closed = await addService({ default_access: "admins" });
  test.each([
    ["TOOL_NOT_FOUND", 404, `${open.name}_ecoh`, {}, {}, `Try \`${open.name}_echo\``],
    ["TOOL_NOT_FOUND", 404, `${open.name}_ECHO`, {}, {}, `Try \`${open.name}_echo\``],
    ["TOOL_NOT_FOUND", 404, "nul%00name", {}, {}, "search_tools"],
    ["PERMISSION_DENIED", 403, `${closed.name}_list`, {}, {}, "for admins only"],
    ["CONNECTION_NOT_FOUND", 404, `${open.name}_list`, {}, { connection_id: "other" }, "no connection `other`"],
    ["INVALID_ARGUMENTS", 400, `${open.name}_echo`, { message: 1 }, {}, "`message` must be string"],
    ["INVALID_ARGUMENTS", 400, `${open.name}_echo`, { mesage: "a" }, {}, "the nearest is `message`"],
    ["INVALID_ARGUMENTS", 400, `${open.name}_list`, {}, { timeout_seconds: -1 }, "`timeout_seconds` must be"],
    ["INVALID_ARGUMENTS", 400, `${open.name}_list`, "{", {}, "holds no valid JSON"],
    ["INVALID_ARGUMENTS", 400, "x".repeat(257), {}, {}, "`tool_name` must be"],
    ["CONFIRMATION_REQUIRED", 428, `${open.name}_create`, { text: "a" }, {}, "Nothing ran"],
  ])("%s (%i) for %s %o", async (code, status, tool, args, more, message) => {
    const reply = await agent.run(tool, args, more);
    expect(reply).toMatchObject({
      status,
      body: { success: false, error: { code, fault: "caller", retryable: false } },
    });
    expect(reply.body.error.message).toContain(message);
    expect(reply.body.error.details.suggestions ?? []).not.toContain(`${closed.name}_echo`);
    const { log } = await readLog(reply.body.execution_id);
    expect(log).toMatchObject({ status: "failed", refused: true, billable: false, error_code: code });
    expect([...open.upstream.calls, ...closed.upstream.calls]).toEqual([]);
  });
});

test("a key without the scope is logged under the tool that it tried", async () => {
  const { name } = await addService({ auth: { type: "bearer", token: "the-service-token" } });
  const { api_key } = await created("POST /keys", { name: "Looks only", scopes: ["integrations:read"] });
  const args = { message: "the-service-token" };
  const { body } = await restClient(url, api_key)(`POST /tools/call/${name}_echo`, { arguments: args });
  const { log, payload } = await readLog(body.execution_id);
  expect(log).toMatchObject({
    tool_name: `${name}_echo`,
    service: name,
    refused: true,
    error_code: "PERMISSION_DENIED",
  });
  expect(payload.request.value).toEqual({ message: "[REDACTED]" });
});

test("an API's Location and Link, and a HEAD's headers, come back masked; a 303 ends a write", async () => {
  const headers = {
    location: "/jobs/1",
    link: ["<?page=2&key=the-key>", "<?page=9>"],
    etag: "v1",
    "set-cookie": "a=b",
  };
  const api = await startLocalServer(({ method }, response) =>
    response.writeHead(method === "POST" ? 303 : 200, headers).end(),
  );
  onTestFinished(() => api.stop());
  const spec = JSON.stringify({ openapi: "3.1.0", paths: { "/jobs": { post: {}, head: {} } } });
  const auth = { type: "api_key", in: "query", name: "key", key: "the-key" };
  await addService({ name: "api", kind: "openapi", url: api.origin, spec, auth });
  const told = { location: "/jobs/1", link: "<?page=2&key=[REDACTED]>, <?page=9>" };
  const written = await created("POST /tools/call/api_post_jobs", {});
  expect([written.upstream_headers, written.redaction.count, api.requests.length]).toEqual([told, 1, 1]);
  const { upstream_headers } = await created("POST /tools/call/api_head_jobs", {});
  expect(upstream_headers).toEqual({ ...told, etag: "v1", date: expect.any(String) });
});

test.each([{}, { unusual: true }])("an attachment with `priority: 1.0` is a content block: %j", async (more) => {
  const image = '{"type":"image","data":"AAAA","mimeType":"image/png","annotations":{"priority":1.0}}';
  const { name } = await withTool({ run: () => `{"content":[${image}]}` });
  const params = { name: "execute_tool", arguments: { tool_name: `${name}_it` }, ...more };
  const { body } = await postMcp(url, agent.api_key, { jsonrpc: "2.0", id: 1, method: "tools/call", params });
  expect(body.result.content[1]).toEqual(JSON.parse(image));
});

describe("numbers keep their digits", () => {
  const numbers = '{"id":9007199254740993,"price":1.10,"tiny":1e-400,"list":[-0,12345678901234567890.123456789]}';
  const inputSchema = '{"type":"object","properties":{"id":{"type":"integer","maximum":9007199254740993}}}';
  const overMcp = (tool, args, headers) =>
    postMcp(
      url,
      agent.api_key,
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute_tool","arguments":{"tool_name":"${tool}","arguments":${args}}${headers ?? ""}}}`,
    ).then(({ body }) => body.result.content[0].text);

  test.each([
    ["REST", (tool, args) => agent.rest(`POST /tools/call/${tool}`, `{"arguments":${args}}`).then(({ text }) => text)],
    ["MCP", overMcp],
    ["MCP through the SDK", (tool, args) => overMcp(tool, args, ',"unusual":true')],
    ["MCP, with the arguments in a string", (tool, args) => overMcp(tool, JSON.stringify(args))],
  ])("to the upstream, back, and into the record, over %s", async (_interface, run) => {
    const { name, upstream } = await withTool({ inputSchema });
    const text = await run(`${name}_it`, numbers);
    expect(upstream.calls[0].body).toContain(numbers);
    expect(text).toContain(`"result":${numbers}`);
    const record = await admin("POST /analytics/logs/detail", {
      log_id: JSON.parse(text).execution_id,
      scope: "organization",
      include_payload: true,
    });
    expect(record.text.split(numbers)).toHaveLength(3);
    expect(await run(`${name}_it`, '{"id":9007199254740994}')).toContain("must be at most 9007199254740993");
    expect((await agent.rest(`GET /tools/${name}_it/schema`)).text).toContain(inputSchema);
  });

  test("in structured content", async () => {
    const { name } = await withTool({ run: () => `{"content":[],"structuredContent":${numbers}}` });
    expect((await agent.run(`${name}_it`)).text).toContain(`"result":${numbers}`);
  });
});

test("NUL and half a surrogate pair are passed on and recorded", async () => {
  const { name } = await addService();
  const args = { message: "a\0b\ud800c" };
  const { body } = await agent.run(`${name}_echo`, args);
  expect(body.result).toEqual(args);
  expect((await readLog(body.execution_id)).payload.response.value).toEqual(args);
});

test("a large result is returned whole when asked for, and its record says that it was too large to keep", async () => {
  const text = "word ".repeat(90_000);
  const { name } = await withTool({ run: () => textResult(text) });
  const { body } = await agent.run(`${name}_it`, {}, { max_response_chars: 500_000 });
  expect(body.result).toBe(text);
  expect((await readLog(body.execution_id)).payload.response).toEqual({ state: "size_limit" });
});

describe("an upstream's failure", () => {
  const answers = (status, headers = {}) => ({
    run: (_args, _request, response) => void response.writeHead(status, headers).end("Not today"),
  });

  test.each([
    [
      { run: () => ({ ...textResult("Shelf 9 is locked"), isError: true }) },
      { code: "UPSTREAM_ERROR", message: "Shelf 9 is locked" },
    ],
    [answers(500), { code: "UPSTREAM_ERROR", fault: "upstream", details: { upstream_body: "Not today" } }],
    [
      answers(429, { "retry-after": "12" }),
      { code: "UPSTREAM_RATE_LIMITED", retryable: true, details: { retry_after_seconds: 12 } },
    ],
    [answers(401), { code: "AUTH_REQUIRED", details: { url: expect.stringContaining("/connections?service=notes") } }],
    [
      answers(200, { "content-type": "text/html" }),
      { code: "UPSTREAM_ERROR", message: expect.stringContaining("no MCP response") },
    ],
  ])("is passed on with its cause: %#", async (tool, error) => {
    const { name } = await withTool(tool);
    const { body } = await agent.run(`${name}_it`);
    expect(body.error).toMatchObject(error);
    expect((await readLog(body.execution_id)).log).toMatchObject({ status: "failed", refused: false, billable: true });
  });

  test("a dead one is named, holds up no other, and works again once it is back", async () => {
    const [dead, live] = [await addService(), await addService()];
    await dead.upstream.stop();
    const { status, body } = await agent.run(`${dead.name}_list`);
    expect([status, body.error.code]).toEqual([502, "UPSTREAM_ERROR"]);
    expect(body.error.message).toContain(`${dead.upstream.origin}: it refused the connection`);
    expect((await agent.run(`${live.name}_list`)).status).toBe(200);
    const back = await startMcpUpstream({ port: dead.upstream.port });
    expect((await agent.run(`${dead.name}_list`)).status).toBe(200);
    await back.stop();
  });

  test("a read that timed out may be retried; a write says that its effect is unknown, and is sent once", async () => {
    const hangs = () => undefined;
    const tools = [
      { name: "read", readOnly: true, run: hangs },
      { name: "write", run: hangs },
    ];
    const { name, upstream } = await addService({}, { tools });
    const run = async (tool) => (await admin(`POST /tools/call/${name}_${tool}`, { timeout_seconds: 0.7 })).body.error;
    expect(await run("read")).toMatchObject({ code: "UPSTREAM_TIMEOUT", retryable: true });
    expect(await run("write")).toMatchObject({
      code: "UPSTREAM_TIMEOUT",
      retryable: false,
      details: { effect_unknown: true },
    });
    expect(upstream.calls).toHaveLength(2);
  });
});
