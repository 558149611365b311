import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { connectMcp, postMcp, restClient } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent, addPerson } = await startScene();
const [first, second] = [await addService(), await addService()];

test("an agent's key starts with safe limits, is shown once, and works in either header", async () => {
  const agent = await addAgent();
  const { keys } = await created(`GET /keys?user_id=${agent.user_id}`);
  expect(keys).toMatchObject([{ require_confirmation: true, status: "active", hint: agent.api_key.slice(-4) }]);
  expect(keys[0].scopes).toEqual(["integrations:read", "tasks:create", "skills:read", "skills:write"]);
  expect(JSON.stringify(keys)).not.toContain(agent.api_key);
  for (const headers of [{ "x-api-key": agent.api_key }, { authorization: `bearer  ${agent.api_key} ` }]) {
    expect((await fetch(`${url}/api/v1/me`, { headers })).status).toBe(200);
    const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
    expect((await postMcp(url, "", ping, headers)).status).toBe(200);
  }
  const bare = await fetch(`${url}/api/v1/me`);
  expect([bare.status, bare.headers.get("www-authenticate")]).toEqual([401, expect.stringContaining("Bearer")]);
});

test.each(["POST /agents", "POST /agents/register"])(
  "%s takes an admin, and makes a plain member of their organization",
  async (route) => {
    const others = [restClient(url, ""), (await addAgent()).rest, (await addPerson()).rest];
    const replies = await Promise.all(others.map((rest) => rest(route, { name: "Newcomer" })));
    expect(replies.map(({ status }) => status)).toEqual([401, 403, 403]);

    const newcomer = restClient(url, (await created(route, { name: "Newcomer" })).api_key);
    const { organization_id } = (await created("GET /me")).organization;
    expect((await newcomer("GET /me")).body).toMatchObject({ role: "member", organizations: [{ organization_id }] });
    expect((await newcomer(`POST /tools/call/${first.name}_create`, { arguments: { text: "a" } })).status).toBe(428);
  },
);

test("a revoked key is refused on its next call, on both interfaces", async () => {
  const agent = await addAgent();
  expect((await agent.rest("GET /health")).status).toBe(200);
  await created(`DELETE /keys/${agent.key_id}`);
  expect((await agent.rest("GET /health")).status).toBe(401);
  expect((await postMcp(url, agent.api_key, { jsonrpc: "2.0", id: 1, method: "ping" })).status).toBe(401);
  expect(await created(`DELETE /keys/${agent.key_id}`)).toMatchObject({ status: "revoked" });
});

test("a key stops at its expiry", async () => {
  const expiry = Date.now() + 1500;
  const agent = await addAgent({ expires_at: new Date(expiry).toISOString() });
  await agent.rest("GET /me");
  await sleep(expiry + 10 - Date.now());
  expect((await agent.rest("GET /me")).body.error.message).toContain("expired");
});

test("a key has one budget across interfaces, and is told the true wait", async () => {
  const [agent, other] = [await addAgent({ rate_limit_per_minute: 2 }), await addAgent()];
  const { call } = await connectMcp(url, agent.api_key);
  expect((await call("health_check")).status).toBe("ok");
  expect((await agent.run(`${first.name}_list`)).status).toBe(200);
  await sleep(1100);
  const refused = await agent.rest("GET /services");
  expect(refused).toMatchObject({ status: 429, body: { error: { code: "RATE_LIMITED", retryable: true } } });
  expect(Number(refused.headers.get("retry-after"))).toBe(refused.body.error.details.retry_after_seconds);
  expect(refused.body.error.details.retry_after_seconds).toBeLessThan(60);
  expect(await call("execute_tool", { tool_name: "any" })).toMatchObject({
    status: "error",
    error: { code: "RATE_LIMITED" },
  });
  expect((await other.rest("GET /services")).status).toBe(200);
});

test.each([
  [{ scopes: ["integrations:read"] }, [403, 403, 403]],
  [{ scopes: [] }, [403, 403, 403]],
  [{ allowed_services: [first.name] }, [200, 200, 403]],
  [{ allowed_tools: [`${first.name}_list`] }, [200, 403, 403]],
  [{ allowed_services: [] }, [403, 403, 403]],
  [{ allowed_tools: [] }, [403, 403, 403]],
])("a key with %j is held to that", async (limits, statuses) => {
  const { run } = await addAgent(limits);
  const replies = [
    await run(`${first.name}_list`),
    await run(`${first.name}_echo`, { message: "" }),
    await run(`${second.name}_list`),
  ];
  expect(replies.map(({ status }) => status)).toEqual(statuses);
});

describe("a key can't mint a wider one", async () => {
  const expires_at = new Date(Date.now() + 3_600_000).toISOString();
  const limits = {
    scopes: ["admin", "tasks:create"],
    allowed_services: [first.name],
    allowed_tools: [`${first.name}_list`],
    expires_at,
  };
  const minter = restClient(url, (await created("POST /keys", { name: "Narrow", ...limits })).api_key);

  test.each([
    { scopes: ["all"] },
    { scopes: ["integrations:read"] },
    { allowed_services: [second.name] },
    { allowed_tools: [`${first.name}_echo`] },
    { require_confirmation: false },
    { expires_at: "2999-01-01T00:00:00Z" },
  ])("in %j, for itself or a new agent", async (wider) => {
    for (const route of ["POST /keys", "POST /agents"]) {
      const { body } = await minter(route, { name: "Wider", ...wider });
      expect(body.error).toMatchObject({ code: "PERMISSION_DENIED", details: { limit: Object.keys(wider)[0] } });
    }
  });

  test("by leaving limits out; but an owner's may give any rate", async () => {
    const { body } = await minter("POST /keys", { name: "Heir", rate_limit_per_minute: 2 ** 31 - 1 });
    expect(body).toMatchObject({ ...limits, scopes: ["tasks:create"], rate_limit_per_minute: 2 ** 31 - 1 });
  });
});

test.each([
  [{ allowed_tools: ["nothing_here"] }, "No tool is named"],
  [{ allowed_services: ["nothing"] }, "no service named"],
  [{ rate_limit_per_minute: 0 }, "must be at least 1"],
  [{ rate_limit_per_minute: 2 ** 31 }, "must be at most 2147483647"],
  [{ expires_at: "2020-01-01T00:00:00Z" }, "must be in the future"],
  [{ expires_at: "31/01/2030" }, "ISO 8601"],
  [{ name: "a\0b" }, "no control characters"],
])("%j is refused when the key is made", async (input, message) => {
  expect((await admin("POST /agents", { name: "Agent", ...input })).body.error.message).toContain(message);
});
