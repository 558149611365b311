import { expect, onTestFinished, test } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { startMcpUpstream } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { gateway, admin, created, addService, addAgent } = await startScene();
const agent = await addAgent();

const document = `
openapi: 3.0.3
info: { title: The kitchen, version: "1" }
servers: [{ url: /kitchen/v2 }]
paths:
  /ovens/{id}:
    get:
      operationId: getOven
      summary: Read an oven's temperature.
      parameters: [{ name: id, in: path, required: true, schema: { type: integer } }]
      responses: { "200": { description: The oven. } }
`;

async function startKitchen() {
  const server = await startLocalServer(({ url }, response) => {
    if (url === "/openapi.yaml") return response.end(`\ufeff${document.replaceAll("\n", "\r\n")}`);
    response.setHeader("content-type", "application/json").end('{"degrees":180.0}');
  });
  onTestFinished(() => server.stop());
  return server;
}

test("an OpenAPI document becomes tools that can be found and called", async () => {
  const server = await startKitchen();
  const service = {
    name: "kitchen",
    kind: "openapi",
    spec_url: `${server.origin}/openapi.yaml`,
    default_access: "everyone",
  };
  const auth = { type: "bearer", token: "kitchen-token" };
  expect(await created("POST /services", { ...service, auth, allow_private_network: true })).toMatchObject({
    tool_count: 1,
    warnings: [],
  });

  const { tools } = (await agent.rest("GET /tools/search?query=oven+temperatures")).body;
  expect(tools).toMatchObject([
    { name: "kitchen_get_oven", source_name: "getOven", effect: "read", readiness: "ready" },
  ]);
  const { text } = await agent.rest("POST /tools/call/kitchen_get_oven", '{"arguments":{"id":9007199254740993}}');
  expect(text).toContain('"result":{"degrees":180.0}');
  expect(server.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ["/openapi.yaml", undefined],
    ["/kitchen/v2/ovens/9007199254740993", "Bearer kitchen-token"],
  ]);
});

test("a local address is refused without the operator's mark, before anything is sent", async () => {
  const server = await startKitchen();
  const sources = [
    { kind: "mcp", url: server.origin },
    { kind: "openapi", spec_url: `http://localhost:${server.port}/openapi.yaml` },
    { kind: "openapi", spec: document, url: server.origin },
  ];
  for (const source of sources) {
    const { body } = await admin("POST /services", { name: "local", ...source });
    expect(body.error).toMatchObject({ code: "ADDRESS_NOT_ALLOWED", details: { reason: "private_network" } });
  }
  expect(server.requests).toEqual([]);
});

test.each([
  [{ name: "My Notes" }, "`name` must be lower-case letters"],
  [{ url: undefined }, "`url` is required"],
  [{ url: "localhost:8080" }, "starts with http://"],
  [{ url: "https://me:secret@localhost" }, "give those as `auth`"],
  [{ kind: "soap" }, "`kind` must be one of mcp, stdio, openapi, http"],
  [{ auth: { type: "magic" } }, "`auth.type` must be one of bearer"],
  [{ kind: "openapi" }, "`spec` is required"],
  [{ kind: "openapi", spec: "openapi: 3.0.0\npaths: [}" }, "line 2"],
])("%j is refused with its cause", async (input, message) => {
  const { status, body } = await admin("POST /services", {
    name: "bad",
    kind: "mcp",
    url: "http://localhost",
    ...input,
  });
  expect([status, body.error.message]).toEqual([400, expect.stringContaining(message)]);
});

test("a dry run lists the tools and stores nothing; of two adds under one name, one wins", async () => {
  const upstream = await startMcpUpstream();
  onTestFinished(() => upstream.stop());
  const service = { name: "twice", kind: "mcp", url: upstream.url, allow_private_network: true };
  expect((await created("POST /services", { ...service, dry_run: true })).tools).toContainEqual(
    expect.objectContaining({ name: "twice_create", effect: "write" }),
  );
  expect((await admin("GET /services/twice")).status).toBe(404);

  const replies = await Promise.all([admin("POST /services", service), admin("POST /services", service)]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect((await admin("GET /services/twice")).body).toMatchObject({ tool_count: 4, default_access: "admins" });
  const reserved = await admin("POST /services", { ...service, name: "github" });
  expect(reserved.body.error).toMatchObject({ code: "CONFLICT", details: { suggested_name: "github_api" } });
});

test("a newcomer never takes a name that another service's tool holds", async () => {
  await addService({ name: "shop" }, { tools: [{ name: "orders_list" }] });
  await addService({ name: "shop_orders" }, { tools: [{ name: "list", description: "With a NUL: \0" }] });
  const nameIn = async (service) => (await created(`GET /services/${service}/tools`)).tools[0].name;
  expect(await nameIn("shop")).toBe("shop_orders_list");
  expect(await nameIn("shop_orders")).toMatch(/^shop_orders_list_[0-9a-f]{6}$/);
  await addService({ name: "till_orders" }, { tools: [{ name: "list" }] });
  await addService({ name: "till" }, { tools: [{ name: "orders_list" }] });
  expect(await nameIn("till")).toMatch(/^till_orders_list_[0-9a-f]{6}$/);
});

test("lists are paged with totals, and a limit out of range is an error", async () => {
  const { name } = await addService();
  expect(await created(`GET /services/${name}/tools?limit=3`)).toMatchObject({ total: 4, has_more: true });
  expect(await created(`GET /services/${name}/tools?limit=3&offset=3`)).toMatchObject({
    tools: [{ name: `${name}_wait` }],
    has_more: false,
  });
  expect((await admin(`GET /services/${name}/tools?limit=201`)).body.error.message).toBe(
    "`limit` must be at most 200.",
  );
  const empty = await addService({}, { tools: [] });
  expect((await agent.rest("GET /services")).body.services).toContainEqual(
    expect.objectContaining({ name: empty.name, tool_count: 0 }),
  );
});

test("services are found by name or description, and only `detail` changes a row", async () => {
  const found = async (query) => (await agent.rest(`GET /services?${query}`)).body;
  const { name } = await addService({ display_name: "Payroll desk" });
  await addService({ name: "payroll", default_access: "admins" });
  expect(await found("query=PAYROLL")).toMatchObject({ total: 1, services: [{ name }] });

  const [github] = (await found("query=github&limit=1")).services;
  expect((await found(`query=${encodeURIComponent(github.description)}`)).services).toEqual([github]);
  expect((await found("limit=500")).services).toContainEqual(github);
  expect((await found("query=github&detail=compact")).services).toEqual([{ ...github, description: undefined }]);
});

test("a service's tools come with what it takes to connect it, until it is connected", async () => {
  const { name: service } = await addService();
  const listed = async () => (await agent.rest(`GET /services/${service}/tools`)).body;
  const setRule = (rule) => created(`PUT /services/${service}/connection-rule`, { rule });
  await setRule("shared");
  expect(await listed()).toMatchObject({ needs_configuration: true, credential_schema: [] });

  await setRule("personal");
  const { url, credential_schema } = (await agent.run(`${service}_list`)).body.error.details;
  expect(credential_schema[0]).toMatchObject({ type: "bearer", fields: [{ name: "token" }] });
  expect(await listed()).toMatchObject({ needs_configuration: true, configuration_url: url, credential_schema });
  await agent.rest("POST /credentials", { service, credential_value: "the-agents-own-token" });
  expect(Object.keys(await listed())).toEqual(["tools", "service", "total", "offset", "limit", "has_more"]);
});

test("search puts an exact name first, and gives a schema whole or by reference", async () => {
  const large = { type: "object", description: "x".repeat(24_000) };
  const tools = [
    { name: "report", inputSchema: large },
    ...["a", "b", "c"].map((name) => ({ name: `report_${name}`, description: "report report" })),
  ];
  const { name } = await addService({}, { tools });
  const found = await created(`GET /tools/search?query=${name}_report&service=${name}`);
  expect(found.tools.map((tool) => tool.schemaRef ?? tool.inputSchema)).toEqual([
    `${name}_report`,
    { type: "object" },
    { type: "object" },
    found.tools[3].name,
  ]);
  expect((await created(`GET /tools/${name}_report/schema`)).inputSchema).toEqual(large);
  expect((await admin(`GET /tools/search?query=${"a".repeat(2001)}`)).status).toBe(400);
});

test("a disabled service is denied to owners too; a deleted one leaves its log and its history", async () => {
  const { name } = await addService({ auth: { type: "bearer", token: "some-token" } });
  await created(`PATCH /services/${name}`, { enabled: false });
  expect((await admin(`POST /tools/call/${name}_list`)).body.error.details).toEqual({ rule: "organization" });
  expect((await created(`GET /services/${name}/tools?include_denied=TRUE`)).tools[0].readiness).toBe("unavailable");

  expect(await created(`DELETE /services/${name}`)).toEqual({ name, deleted_tool_count: 4 });
  expect((await admin(`POST /tools/call/${name}_list`)).body.error.code).toBe("TOOL_NOT_FOUND");
  expect((await created("POST /analytics/logs/search", { service: name })).total_count).toBe(1);
  const changes = await gateway.storage.query(
    `SELECT operation FROM "ChangeRecord" WHERE coalesce("after", "before") LIKE '%"${name}"%' AND "type" = 'service' ORDER BY id`,
  );
  expect(changes.map(({ operation }) => operation)).toEqual(["add_service", "update_service", "delete_service"]);
});
