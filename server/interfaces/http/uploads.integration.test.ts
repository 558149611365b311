import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { signIn, trpcClient } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, created, addService, addAgent, addPerson } = await startScene();
const { name, upstream } = await addService();
const tool_name = `${name}_list`;

/** Sends the headers at once, and the body on `finish`. */
async function startPost(path, headers, body) {
  const request = httpRequest(url + path, {
    method: "POST",
    agent: false,
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      expect: "100-continue",
      ...headers,
    },
  });
  const replying = new Promise((resolve) => request.on("response", resolve).on("error", resolve));
  await once(request, "continue");
  // By the end of another request, the sender of this one has been looked up.
  await admin("GET /services");
  const finish = async () => {
    request.end(JSON.stringify(body));
    const reply = await replying;
    return { status: reply.statusCode, text: await text(reply) };
  };
  return { request, replying, finish };
}

const mcpCall = {
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "execute_tool", arguments: { tool_name } },
};

test.each([
  ["/mcp", mcpCall],
  [`/api/v1/tools/call/${tool_name}`, {}],
])("a denial or revocation holds for a body that reaches %s after it", async (path, body) => {
  const { api_key, key_id, user_id } = await addAgent();
  const start = () => startPost(path, { "x-api-key": api_key }, body);
  const [first, second] = [await start(), await start()];
  await created(`PUT /users/${user_id}/tools/${tool_name}`, { enabled: false });
  expect((await first.finish()).text).toContain("PERMISSION_DENIED");
  await created(`DELETE /keys/${key_id}`, {});
  expect((await second.finish()).status).toBe(401);
  expect(upstream.calls).toEqual([]);
});

test("so does the end of a session or of a SCIM token", async () => {
  const { login, user_id } = await addPerson();
  const { token } = await created("POST /scim/token", {});
  const posts = [
    await startPost("/api/trpc/execute_tool", { cookie: await signIn(url, login) }, JSON.stringify({ tool_name })),
    await startPost("/scim/v2/Groups", { authorization: `Bearer ${token}` }, { displayName: "Late" }),
  ];
  await created(`DELETE /users/${user_id}`, {});
  await created("DELETE /scim/token", {});
  for (const post of posts) expect((await post.finish()).status).toBe(401);
});

test("a stranger is answered before sending a large body", async () => {
  const statuses = { "/mcp": 401, "/api/v1/agents": 401, "/scim/v2/Users": 401, "/api/trpc/x": 413, "/sign-in": 413 };
  for (const [path, status] of Object.entries(statuses)) {
    const { request, replying } = await startPost(path, { "content-length": 5_000_000 });
    expect([path, (await replying).statusCode]).toEqual([path, status]);
    request.destroy();
  }
});

test("the dashboard's input has the nesting limit of the other interfaces", async () => {
  const dashboard = trpcClient(url, await signIn(url));
  const run = (depth) =>
    dashboard.mutate("execute_tool", {
      tool_name,
      arguments: JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`),
    });
  expect((await run(128)).success).toBe(true);
  expect((await run(129)).error.code).toBe("TOO_LARGE");
});

test("uploads to a page, whole or cut off, neither end the server nor hold up its stop", async () => {
  const path = "/api/auth/callback/credentials";
  for (const page of [path, "/sign-in", "/nowhere"]) {
    const { request, replying } = await startPost(page, { connection: "close" });
    request.end(Buffer.alloc(5_000_000));
    await replying;
  }
  const { request } = await startPost(path, { "content-length": 1000 });
  await new Promise((resolve) => request.write("{", resolve));
  request.destroy();
  await signIn(url);
  expect(await gateway.kill()).toBe(0);
});
