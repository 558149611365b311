import { afterAll, describe, expect, test, vi } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";
import { backoffLimits } from "./backoff";

const { url, created, addService, addAgent, readLog } = await startScene();
const trusted = { require_confirmation: false, rate_limit_per_minute: 100_000 };

let next = { status: 200, body: "", headers: {} };
const api = await startLocalServer((_seen, response) => response.writeHead(next.status, next.headers).end(next.body));
afterAll(() => api.stop());
const operation = (operationId) => ({ operationId, parameters: [{ name: "q", in: "query" }], responses: {} });
const paths = { "/a": { get: operation("get"), post: operation("post") }, "/b": { get: operation("other") } };
const spec = JSON.stringify({ openapi: "3.0.0", info: { title: "Shop", version: "1" }, paths });
const open = { default_access: "everyone", allow_private_network: true };
await created("POST /services", { name: "shop", kind: "openapi", url: api.origin, spec, ...open });

const refuse = (_args, { body }, response) => {
  const message = { jsonrpc: "2.0", id: JSON.parse(body).id, error: { code: -32000, message: next.body } };
  response.setHeader("content-type", "application/json").end(JSON.stringify(message));
};
const tools = [
  { name: "fail", readOnly: true, run: () => ({ ...textResult(next.body), isError: true }) },
  { name: "refuse", readOnly: true, run: refuse },
  { name: "http", readOnly: true, run: (_args, _seen, reply) => void reply.writeHead(next.status).end(next.body) },
];
const { name } = await addService({}, { tools });

describe.each(["shop_get", `${name}_fail`, `${name}_refuse`, `${name}_http`])("%s", (tool_name) => {
  test.each([
    ["Rate limit exceeded. Try again in 17 seconds.", "UPSTREAM_RATE_LIMITED", "upstream", "17"],
    ["Too many requests", "UPSTREAM_RATE_LIMITED", "upstream", null],
    ["Monthly quota exceeded. Upgrade your plan.", "UPSTREAM_PLAN_LIMIT", "caller", null],
  ])("reads %j alike over REST and MCP", async (body, code, fault, retryAfter) => {
    const agent = await addAgent(trusted);
    next = { status: 429, body, headers: {} };
    const reply = await agent.run(tool_name);
    expect([reply.status, reply.headers.get("retry-after")]).toEqual([429, retryAfter]);
    expect(reply.body.error).toMatchObject({ code, fault, retryable: true });
    const { call } = await connectMcp(url, agent.api_key);
    expect((await call("execute_tool", { tool_name })).error).toEqual(reply.body.error);
  });

  test("takes an echo of the caller's words for no limit", async () => {
    next = { status: 400, body: "Can't search for rate limit exceeded", headers: {} };
    const { body } = await (await addAgent(trusted)).run(tool_name, { q: "rate limit exceeded" });
    expect(body.error).toMatchObject({ code: "UPSTREAM_ERROR", retryable: false });
  });
});

test("a write that meets a 5xx is sent once, and its effect is unknown", async () => {
  next = { status: 503, body: "", headers: { "retry-after": "3" } };
  const before = api.requests.length;
  const { body, headers } = await (await addAgent(trusted)).run("shop_post");
  expect(body.error).toMatchObject({ fault: "upstream", retryable: false, details: { effect_unknown: true } });
  expect([headers.get("retry-after"), api.requests.length - before]).toEqual(["3", 1]);
});

test("a tool that keeps failing is held back for its caller, who loses no token, and then works again", async () => {
  const [agent, bystander] = [await addAgent({ rate_limit_per_minute: 100_000 }), await addAgent(trusted)];
  const tokenOf = async (q) => (await agent.run("shop_post", { q })).body.error.details.confirm_token;
  const kept = { confirm_token: await tokenOf("kept"), request_id: "kept" };
  next = { status: 500, body: "", headers: {} };
  const before = api.requests.length;
  for (let count = 0; count < backoffLimits.failuresInARow; count++)
    await agent.run("shop_post", { q: "bad" }, { confirm_token: await tokenOf("bad") });

  const { body, headers } = await agent.run("shop_post", { q: "kept" }, kept);
  expect(body.error).toMatchObject({ retryable: true, details: { sent: false, retry_after_seconds: 1 } });
  expect([headers.get("retry-after"), api.requests.length - before]).toEqual(["1", backoffLimits.failuresInARow]);
  expect(JSON.stringify(await readLog(body.execution_id))).toContain('"refused":true');

  next = { status: 200, body: "", headers: {} };
  expect([(await agent.run("shop_other")).status, (await bystander.run("shop_post")).status]).toEqual([200, 200]);
  await vi.waitFor(async () => expect((await agent.run("shop_post", { q: "kept" }, kept)).status).toBe(200), 5000);
});
