import { afterAll, expect, test } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";

const { admin, created, addAgent, addPerson, readLog } = await startScene();
const agent = await addAgent();
const elsewhere = await startLocalServer((_, response) => response.end());
const server = await startLocalServer(({ url }, response) => {
  const location = new URL(url, server.origin).searchParams.get("to");
  response.writeHead(location ? 307 : 200, location ? { location } : {}).end('{"ok":true}');
});
afterAll(() => Promise.all([server.stop(), elsewhere.stop()]));

let count = 0;
async function addApi(access_policy?: object) {
  const [name, auth] = [`shop${++count}`, { type: "api_key", name: "X-Shop-Key", key: "the-shops-secret-key" }];
  const service = { name, kind: "http", url: `${server.origin}/v1/`, auth, access_policy };
  await created("POST /services", { ...service, default_access: "everyone", allow_private_network: true });
  return { name, tool: `${name}_request` };
}
const asAdmin = (tool: string, args: object) => admin(`POST /tools/call/${tool}`, { arguments: args });
const orders = await addApi({ methods: ["get", "POST"], path_prefixes: ["/orders", "files/public/"] });

test("by default it only reads, and an edited policy holds from the next call", async () => {
  const { name, tool } = await addApi();
  const query = { tag: ["a&b", "c"], page: { size: 2 } };
  expect((await agent.run(tool, { method: "get", path: "orders/é 1", query })).body.result).toEqual({ ok: true });
  expect(server.requests.at(-1)).toMatchObject({
    url: "/v1/orders/%C3%A9%201?tag=a%26b&tag=c&page%5Bsize%5D=2",
    headers: { "x-shop-key": "the-shops-secret-key" },
  });
  const remove = { method: "DELETE", path: "/orders/1" };
  expect((await agent.run(tool, remove)).body.error).toMatchObject({
    code: "PERMISSION_DENIED",
    message: expect.stringContaining("`DELETE`"),
  });

  const access_policy = { methods: ["DELETE"], path_prefixes: ["/orders"] };
  expect(await created(`PATCH /services/${name}`, { access_policy })).toMatchObject({ access_policy });
  expect((await asAdmin(tool, remove)).status).toBe(200);
  expect(await created(`GET /tools/${tool}/settings`)).toMatchObject({
    effect: "write",
    description: expect.stringContaining("DELETE on paths under /orders"),
    inputSchema: { properties: { method: { enum: ["DELETE"] } } },
  });
});

test("a GET is a read and a POST a write, unless an admin makes both writes", async () => {
  const { tool } = await addApi({ methods: ["GET", "POST"] });
  const read = { method: "GET", path: "/orders" };
  expect((await readLog((await agent.run(tool, read)).body.execution_id)).log.effect).toBe("read");

  const headers = { "Content-Type": "application/x-www-form-urlencoded" };
  const write = { method: "POST", path: "/orders", headers, body: { guest: "A & B" } };
  await created(`PATCH /tools/${tool}/settings`, { effect: "read" });
  const { confirm_token } = (await agent.run(tool, write)).body.error.details;
  const { execution_id } = (await agent.run(tool, write, { confirm_token })).body;
  expect((await readLog(execution_id)).log.effect).toBe("write");
  expect(server.requests.at(-1)?.body).toBe("guest=A%20%26%20B");

  await created(`PATCH /tools/${tool}/settings`, { effect: "write" });
  expect((await agent.run(tool, read)).body.error.code).toBe("CONFIRMATION_REQUIRED");
});

test.each([
  ...["/admin", "/orders-admin", "/ORDERS", "/files", "/files%2Fpublic", "//orders", "http://localhost/orders"],
  ...["/orders/../admin", "/orders/%2e%2E/admin", "/orders/%252e%252e/admin", "/orders/..%2Fadmin", "/orders/．．/x"],
  ...["/orders/..\\admin", "/orders/..%5cadmin", "/orders/..;/admin", "/orders/..%3B/x", "/orders;a", "/orders/.\t./x"],
  ...["/orders/%c0%ae%c0%ae/x", "/orders/%u002e", "/orders/%00", "/orders?_method=DELETE", "/orders/.. /x"],
  ...["Authorization", "HOST", "X-HTTP-Method-Override", "x_method_override", "X-Original-URL", "x_shop_key"].map(
    (name) => ({ headers: { [name]: "DELETE" } }),
  ),
  ...[{ query: { _method: "DELETE" } }, { body: { _method: "DELETE" } }, { body: "a=1&%5Fmethod=DELETE" }],
])("%j is refused before any confirmation", async (dodge) => {
  const sentBefore = server.requests.length;
  const args = { method: "POST", path: "/orders", ...(typeof dodge === "string" ? { path: dodge } : dodge) };
  expect((await agent.run(orders.tool, args)).body.error).toMatchObject({
    code: "PERMISSION_DENIED",
    details: { rule: "access_policy" },
  });
  expect(server.requests.length).toBe(sentBefore);
});

test("a redirect is followed only within the policy", async () => {
  const via = async (to) => (await agent.run(orders.tool, { method: "GET", path: "/orders", query: { to } })).body;
  expect((await via("/v1/files/public/a%2Fb")).result).toEqual({ ok: true });
  for (const to of ["/v1/admin", "/orders", "/v1/orders/..%2Fadmin", `${elsewhere.origin}/v1/orders`]) {
    expect((await via(to)).error.code).toBe("PERMISSION_DENIED");
    expect(server.requests.at(-1)?.url).toContain("?to=");
  }
  expect(elsewhere.requests).toEqual([]);
});

test("a call that worked becomes a named tool, which outlasts a move and can be deleted", async () => {
  const { name, tool } = await addApi({ methods: ["POST"] });
  const { body: called } = await asAdmin(tool, {
    ...{ method: "POST", path: "/orders/42/notes", query: { notify: true, v: "2" } },
    ...{ headers: { "X-Tenant": "north" }, body: { text: "Hello", kind: "internal" } },
  });
  const promotion = {
    ...{ name: "add_note", execution_id: called.execution_id, path_template: "/orders/{order}/notes" },
    arguments: [
      { in: "query", name: "notify", required: false },
      { in: "body", name: "text" },
    ],
  };
  const promoted = await created(`POST /services/${name}/tools`, promotion);
  expect(promoted).toMatchObject({ name: `${name}_add_note`, effect: "write" });
  expect(promoted.inputSchema).toEqual({
    type: "object",
    properties: { order: { type: "number" }, notify: { type: "boolean" }, text: { type: "string" } },
    required: ["order", "text"],
    additionalProperties: false,
  });
  expect((await admin(`POST /services/${name}/tools`, promotion)).status).toBe(409);

  await created(`PATCH /services/${name}`, { access_policy: { methods: ["GET"] } });
  expect(await created(`PUT /services/${name}/source`, { url: `${server.origin}/v2` })).toMatchObject({
    pending_count: 0,
  });
  expect((await asAdmin(promoted.name, { order: 7, text: "Bye", kind: "public" })).status).toBe(400);
  expect((await asAdmin(promoted.name, { order: 7, text: "Bye" })).status).toBe(200);
  expect(server.requests.at(-1)).toMatchObject({
    url: "/v2/orders/7/notes?v=2",
    headers: { "x-tenant": "north", "x-shop-key": "the-shops-secret-key" },
    body: '{"text":"Bye","kind":"internal"}',
  });

  expect((await admin(`DELETE /tools/${tool}`)).status).toBe(409);
  await created(`DELETE /tools/${promoted.name}`);
  expect((await asAdmin(promoted.name, {})).body.error.code).toBe("TOOL_NOT_FOUND");
});

test("a promoted tool's body can't override its method", async () => {
  const { name, tool } = await addApi({ methods: ["POST"] });
  const headers = { "Content-Type": "application/x-www-form-urlencoded" };
  const { execution_id } = (await asAdmin(tool, { method: "POST", path: "/orders", headers, body: "a=1" })).body;
  const promoted = await created(`POST /services/${name}/tools`, {
    name: "order",
    execution_id,
  });
  expect((await asAdmin(promoted.name, { body: "a=2" })).status).toBe(200);
  expect((await asAdmin(promoted.name, { body: "_method=DELETE" })).body.error.code).toBe("PERMISSION_DENIED");
});

test("a promotion that can't repeat its call is refused with the cause", async () => {
  const idOf = async (args) => (await asAdmin(orders.tool, { method: "POST", ...args })).body.execution_id;
  const request = { method: "GET", path: "/orders/1" };
  const faults = {
    "that worked": { execution_id: await idOf({ path: "/admin" }) },
    masked: { execution_id: await idOf({ path: "/orders", body: { password: "hunter2" } }) },
    "must be the call's path": { request, path_template: "/users/{id}" },
    "needs a `type`": { request, arguments: [{ in: "query", name: "page" }] },
    "not yours to set": { request: { ...request, headers: { Host: "localhost" } } },
    "and not both": {},
  };
  for (const [cause, input] of Object.entries(faults)) {
    const { body } = await admin(`POST /services/${orders.name}/tools`, { name: "bad", ...input });
    expect(body.error.message).toContain(cause);
  }
});

test("an admin can't promote a payload that they may not read, nor widen or promote where they are limited", async () => {
  const { name, tool } = await addApi({ path_prefixes: ["/orders"] });
  const person = await addPerson({ role: "admin" });
  const request = { method: "GET", path: "/orders/{id}" };
  const promote = async (input) => (await person.rest(`POST /services/${name}/tools`, input)).body;
  const edit = async (access_policy) => (await person.rest(`PATCH /services/${name}`, { access_policy })).body;
  const { execution_id } = (await agent.run(tool, { method: "GET", path: "/orders/1" })).body;
  expect((await promote({ name: "logged", execution_id })).error.message).toContain("analytics:ReadLogPayload");
  expect((await promote({ name: "get_order", request })).inputSchema.properties).toEqual({ id: { type: "string" } });

  await created(`PATCH /tools/${name}_get_order/settings`, { enabled: false });
  const refusals = [
    await promote({ name: "again", request }),
    await edit({ methods: ["GET", "PUT"] }),
    await edit({ path_prefixes: ["/"] }),
    (await person.rest(`DELETE /tools/${name}_get_order`)).body,
  ];
  expect(refusals.map(({ error }) => error?.details.reason)).toEqual(Array(4).fill("escalation"));
  const narrower = { methods: ["GET"], path_prefixes: ["/orders/open"] };
  expect((await edit(narrower)).access_policy).toEqual(narrower);
});
