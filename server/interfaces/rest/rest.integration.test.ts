import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { operations } from "@/server/core/operations/all-operations";
import { connectMcp, signIn, trpcClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService } = await startScene();
const { name } = await addService();

test("MCP, REST and tRPC give the same answers and the same errors", async () => {
  const { call } = await connectMcp(url, operator.apiKey);
  const dashboard = trpcClient(url, await signIn(url));
  for (const input of [
    { query: "notes", limit: 2 },
    { query: "notes", limit: 0 },
    { query: "notes", service: "nowhere" },
  ]) {
    const { body } = await admin(`GET /tools/search?${new URLSearchParams(input)}`);
    expect(await call("search_tools", input)).toEqual(body);
    expect(await dashboard.query("search_tools", input)).toEqual(body);
  }
});

test.each(
  [
    ["POST /agents", '{"name": ', 400, "not valid JSON"],
    ["POST /agents", "[]", 400, "must be a JSON object"],
    ["POST /agents", `{"name":"${"x".repeat(10 * 1024 * 1024)}"}`, 413, "limit of 10 MB"],
    ["GET /services?limit=many", undefined, 400, "`limit` must be"],
    ["GET /services?limit=1&limit=2", undefined, 400, "given twice"],
    ["GET /services?limt=1", undefined, 400, "the nearest is `limit`"],
    [`POST /tools/call/${name}_list`, '{"tool_name":"other"}', 400, "given twice"],
    [`POST /tools/call/${name}_list`, '{"arguments":"{"}', 400, "holds no valid JSON"],
    ["POST /keys", '{"name":"a","expires_at":"9999-12-31T23:00:00-05:00"}', 400, "years 1970 to 9999"],
    ["POST /analytics/logs/search", '{"start_time":"0000-01-01T00:00:00Z"}', 400, "years 1970 to 9999"],
    ["GET /users/a%00b", undefined, 400, "control characters"],
    ["GET /users/%ff", undefined, 404, "no route"],
    ["GET /nowhere", undefined, 404, "openapi.json lists them"],
    ["PUT /agents", "{}", 405, "takes POST"],
  ].map(([route, body, status, cause]) => ({ route, body, status, cause })),
)("$route names its cause: $cause", async ({ route, body, status, cause }) => {
  const reply = await admin(route, body);
  expect([reply.status, reply.body.error.message]).toEqual([status, expect.stringContaining(cause)]);
});

test("a body that is not UTF-8 is refused, not patched up", async () => {
  const body = Buffer.from('{"name":"café"}', "latin1");
  const reply = await fetch(`${url}/api/v1/agents`, {
    method: "POST",
    headers: { "x-api-key": operator.apiKey },
    body,
  });
  expect((await reply.json()).error.message).toContain("not UTF-8");
});

test("a whole number may be written as a float, as Python writes it", async () => {
  expect((await admin("POST /analytics/logs/search", '{"limit":1.0}')).body.logs).toHaveLength(1);
});

test("the generated OpenAPI document is valid, and has every operation that a key may call", async () => {
  const document = await (await fetch(`${url}/api/v1/openapi.json`)).json();
  const described = Object.values(document.paths).flatMap((methods) => Object.values(methods));
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(() => validator.resolveRefs()).not.toThrow();
  // Each of these takes a person who is signed in.
  expect(
    operations.map(({ name }) => name).filter((name) => !described.some((one) => one.operationId === name)),
  ).toEqual([
    ...["start_sign_in", "update_organization_context", "set_schedule_consent", "decide_workflow_step"],
    ...["get_ai_status", "sign_withdrawal", "list_approvals", "get_approval", "decide_approval"],
    ...[
      "list_identities",
      "unlink_identity",
      "get_authorization",
      "decide_authorization",
      "change_password",
      "get_latest_call",
      "switch_organization",
    ],
  ]);
});

test("the generated OpenAPI document describes routes that work when it is imported", async () => {
  const service = {
    name: "self",
    kind: "openapi",
    spec_url: `${url}/api/v1/openapi.json`,
    allow_private_network: true,
  };
  const { warnings } = await created("POST /services", {
    ...service,
    auth: { type: "bearer", token: operator.apiKey },
  });
  expect(warnings).toEqual([]);
  const { result } = await created("POST /tools/call/self_list_service_tools", {
    arguments: { service: name, limit: 1 },
  });
  expect(result).toMatchObject({ total: 4, tools: [{ name: `${name}_create` }] });
});
