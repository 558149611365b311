import { afterAll, expect, test, vi } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";

const { url, created, addAgent, addService } = await startScene();

// Each token says how the stand-in answers it.
const held = [];
const github = await startLocalServer(({ headers }, response) => {
  const [kind, login] = headers.authorization.replace("Bearer token-", "").split("-");
  const send = (status, body = { message: "No" }, more = {}) =>
    response.writeHead(status, { "content-type": "application/json", ...more }).end(JSON.stringify(body));
  if (kind === "held") return held.push(() => send(200, { login }));
  if (kind === "scope") return send(403, undefined, { "x-accepted-oauth-scopes": "read:user", "x-oauth-scopes": "" });
  return kind === "ok"
    ? send(200, { login })
    : send(Number(kind), undefined, kind === "429" ? { "retry-after": "7" } : {});
});
afterAll(() => github.stop());
await created("PUT /services/github/source", { url: github.origin, allow_private_network: true });

/** An admin stores its tokens, which probes nothing. */
async function agentWith(...tokens) {
  const agent = await addAgent();
  for (const token of tokens)
    await created("POST /connections", {
      service: "github",
      user_id: agent.user_id,
      credential: { type: "bearer", token: `token-${token}` },
    });
  return { ...agent, check: async (input = {}) => (await agent.rest("POST /connections/check", input)).body };
}

test.each([
  ["ok-ada", { status: "verified", connected_as: "ada", probe: "github_get_current_user" }],
  ["401", { status: "reauth_required", configuration_url: expect.stringContaining("&connection=") }],
  ["scope", { status: "insufficient_permissions", missing_scopes: ["read:user"] }],
  ["429", { status: "rate_limited", retry_after_seconds: 7 }],
  ["503", { status: "temporarily_unavailable" }],
  ["400", { status: "verification_failed" }],
])("the token %s is checked as %o, and the list remembers it", async (token, expected) => {
  const agent = await agentWith(token);
  expect((await agent.check()).connections).toMatchObject([expected]);
  expect((await agent.rest("GET /connections")).body.connections).toMatchObject([
    { status: expected.status, checked_at: expect.any(String) },
  ]);
  const [row] = (await agent.rest("GET /services/github/tools")).body.tools;
  expect([row.readiness, row.connected_as]).toEqual([
    token === "401" ? "needs_credential" : "ready",
    expected.connected_as,
  ]);
});

test("a call that lacks a scope names it, and its link asks for it", async () => {
  const { body } = await (await agentWith("scope")).run("github_get_current_user");
  expect(body).toMatchObject({ status: "auth_required", error: { message: expect.stringContaining("`read:user`") } });
  expect(new URL(body.error.details.url).searchParams.get("scopes")).toBe("read:user");
});

test("a caller who can't sign in is told what an admin must do", async () => {
  const agent = await agentWith();
  const adviceOn = async (tool) => (await agent.run(tool)).body.error.message;
  expect(await adviceOn("github_get_current_user")).toContain("ask an admin to connect an account for you");
  expect(await adviceOn("gmail_list_labels")).toContain("an admin sets up its OAuth app");
});

test("a denied probe, a service with no probe and a service with no connection send nothing", async () => {
  const [denied, other] = [await agentWith("ok-ada"), await agentWith()];
  await created(`PUT /users/${denied.user_id}/tools/github_get_current_user`, { enabled: false });
  const plain = {
    name: "plain",
    kind: "http",
    url: github.origin,
    allow_private_network: true,
    default_access: "everyone",
  };
  await created("POST /services", { ...plain, auth: { type: "bearer", token: "token-ok-x" } });
  const before = github.requests.length;
  expect((await denied.check({ service: "github" })).connections).toMatchObject([{ status: "permission_denied" }]);
  expect((await other.check({ service: "plain" })).connections).toMatchObject([{ status: "unsupported" }]);
  expect((await other.check({ service: "github" })).connections).toMatchObject([
    { status: "not_connected", connection_id: null },
  ]);
  expect(github.requests).toHaveLength(before);

  await created("PATCH /services/plain", { auth: { type: "bearer", token: "token-401" } });
  const [{ name }] = (await other.rest("GET /services/plain/tools")).body.tools;
  expect((await other.run(name, { method: "GET", path: "/" })).body.status).toBe("auth_expired");
  expect((await other.check({ service: "plain" })).connections).toMatchObject([{ status: "reauth_required" }]);
  await created("DELETE /services/plain", {});
});

test("an MCP server is probed by listing, and a check is one free call that needs both scopes", async () => {
  const { name } = await addService({ auth: { type: "bearer", token: "some-token" } });
  const agent = await agentWith("ok-a", "ok-b");
  const { connections } = await (await connectMcp(url, agent.api_key)).call("check_connection");
  expect(connections.map(({ status, probe }) => `${status} ${probe}`)).toEqual([
    ...Array(2).fill("verified github_get_current_user"),
    "verified tools/list",
  ]);
  const { logs } = (await agent.rest("POST /analytics/logs/search", {})).body;
  expect(logs).toMatchObject([{ tool_name: "check_connection", billable: false }]);
  const { api_key } = await created("POST /keys", { name: "Narrow", scopes: ["tasks:create"] });
  expect((await restClient(url, api_key)("POST /connections/check", {})).body.error.details.required_scope).toBe(
    "integrations:read",
  );
  await created(`DELETE /services/${name}`, {});
});

test("three probes run at a time, a page at a time, and one that never answers is given up after 30 seconds", async () => {
  const agent = await agentWith(...Array.from({ length: 7 }, (_, index) => `held-${index}`));
  expect((await agent.check({ limit: 21 })).error.code).toBe("INVALID_ARGUMENTS");
  const checking = agent.check({ service: "github", limit: 6 });
  for (const started of [3, 4, 5, 6]) {
    await vi.waitFor(() => expect(held.length).toBeGreaterThanOrEqual(started), 10_000);
    // A round trip, in which a probe too many would have arrived.
    await agent.rest("GET /connections");
    expect(held).toHaveLength(started);
    held[started - 2]();
  }
  held[5]();
  const { connections, total, has_more } = await checking;
  expect([total, has_more]).toEqual([7, true]);
  const failed = connections.filter(({ status }) => status !== "verified");
  expect(failed).toMatchObject([
    { status: "temporarily_unavailable", message: expect.stringContaining("within 30 s") },
  ]);
}, 60_000);
