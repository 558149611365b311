import { afterAll, describe, expect, test } from "vitest";
import { connectMcp, postMcp, restClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";
import { expectStrictTool } from "@/test/support/strict-client";

const { url, addService, addAgent, created, readLog } = await startScene();
const text = { type: "string" };
const closed = (properties, required = []) => ({ type: "object", properties, required, additionalProperties: false });
const longName = "list_every_overdue_book_of_every_branch_in";
const tools = [
  {
    name: "find",
    inputSchema: {
      type: "object",
      oneOf: [closed({ isbn: text }, ["isbn"]), closed({ title: text, author: text }, ["title", "author"])],
    },
  },
  {
    name: "paint",
    inputSchema: closed({
      colours: { type: "array" },
      walls: { type: "array", items: closed({ "top coat": { type: "array" } }) },
    }),
  },
  { name: `${longName}_town` },
  { name: `${longName}_region` },
].map((tool) => ({ ...tool, readOnly: true }));
const lend = { name: "lend", inputSchema: closed({ isbn: text, confirm_token: text }) };
const { upstream } = await addService({ name: "library" }, { tools: [...tools, lend] });
await addService({ name: "search" }, { tools: [{ name: "tools", readOnly: true }] });

const api = await startLocalServer((request, response) => response.end(request.url));
afterAll(() => api.stop());
const parameters = ["price>", "price<", "$top"].map((name) => ({ name, in: "query", schema: { type: "integer" } }));
const paths = { "/items": { get: { operationId: "items", parameters } } };
await created("POST /services", {
  ...{ name: "shop", kind: "openapi", url: api.origin, allow_private_network: true, default_access: "everyone" },
  spec: JSON.stringify({ openapi: "3.0.0", info: { title: "Shop", version: "1" }, paths }),
});

async function connect(apiKey, query, revision = "2025") {
  const { client, call } = await connectMcp(url, apiKey, { query, revision });
  const listed = (await client.listTools()).tools;
  return { client, call, listed, named: (start) => listed.find(({ name }) => name.startsWith(start)) };
}

describe.each(["2025", "2026"])("with the official client of %s", async (revision) => {
  const agent = await addAgent({ require_confirmation: true });
  const policy = { field_name: "$top", policy_type: "range", policy_value: { max: 50 } };
  const { call: asOperator } = await connectMcp(url, operator.apiKey);
  await asOperator("set_tool_parameter_policy", { target_user_id: agent.user_id, tool_name: "shop_items", ...policy });
  const { call, listed, named } = await connect(agent.api_key, "?expose=Library, shop&expose=search", revision);

  test("odd arguments get aliases, and the upstream and the policies get the real names", async () => {
    const { properties } = named("shop_items").inputSchema;
    const [above, below, top] = Object.keys(properties);
    expect(properties[top]).toMatchObject({ maximum: 50, description: expect.stringContaining("`$top`") });
    const { result, execution_id } = await call("shop_items", { [above]: 1, [below]: 9, [top]: 5 });
    expect(decodeURIComponent(result)).toBe("/items?price>=1&price<=9&$top=5");
    expect((await readLog(execution_id)).log).toMatchObject({ tool_name: "shop_items", channel: "mcp" });
    expect((await call("shop_items", { [top]: 51 })).error.code).toBe("POLICY_VIOLATION");
    expect((await call("shop_items", { [top]: 5, $top: 51 })).error.message).toContain("given twice");
    const byRealName = await call("execute_tool", { tool_name: "shop_items", arguments: { "price>": 1 } });
    expect(decodeURIComponent(byRealName.result)).toBe("/items?price>=1");
  });

  test("a choice at the root is a plain object that states it, and is still checked", async () => {
    const { inputSchema, description } = named("library_find");
    expect(inputSchema).toEqual({ ...closed({ isbn: text, title: text, author: text }), required: undefined });
    expect(description).toContain("exactly one of: (`isbn`) or (`title` with `author`)");
    expect((await call("library_find", { author: "A" })).error.code).toBe("INVALID_ARGUMENTS");
    expect((await call("library_find", { isbn: "1" })).result).toEqual({ isbn: "1" });
  });

  test("an array with no items takes what it did, and an alias works at any depth", async () => {
    const { colours, walls } = named("library_paint").inputSchema.properties;
    const [coat] = Object.keys(walls.items.properties);
    expect(colours).toEqual({ type: "array", items: {} });
    const { result } = await call("library_paint", { colours: [1, "red"], walls: [{ [coat]: [null] }] });
    expect(result).toEqual({ colours: [1, "red"], walls: [{ "top coat": [null] }] });
  });

  test("a long name, or one that the gateway has, is listed under another that reaches its tool", async () => {
    const renamed = listed.filter(({ name }) => name.includes("__"));
    const reached = await Promise.all(renamed.map(async ({ name }) => (await call(name)).tool_name));
    expect(reached).toEqual([`library_${longName}_region`, `library_${longName}_town`, "search_tools"]);
    expect((await call("search_tools", { query: "paint" })).tools).not.toHaveLength(0);
  });

  test("a write says so, and is confirmed natively, beside its own confirm_token", async () => {
    const { annotations, inputSchema } = named("library_lend");
    expect([annotations.readOnlyHint, named("library_find").annotations.readOnlyHint]).toEqual([false, true]);
    const [, own, ours] = Object.keys(inputSchema.properties);
    const [args, before] = [{ isbn: "1", [own]: "theirs" }, upstream.calls.length];
    const { confirm_token } = (await call("library_lend", args)).error.details;
    expect(upstream.calls).toHaveLength(before);
    expect((await call("library_lend", { ...args, [ours]: confirm_token })).result).toEqual({
      isbn: "1",
      confirm_token: "theirs",
    });
  });
});

test.each(["", "acme", "seventeen_letters"])(
  "every listed tool, the gateway's own too, fits the strictest clients, with the prefix %j",
  async (prefix) => {
    const { listed } = await connect(operator.apiKey, `?expose=library,shop,search&prefix=${prefix}`);
    expect(new Set(listed.map(({ name }) => name)).size).toBe(listed.length);
    listed.forEach(expectStrictTool);
  },
);

test("schemas=full keeps every keyword but the header marks, and calls take the real names", async () => {
  const inputSchema = {
    type: "object",
    $defs: { price: { type: "number", minimum: 1 } },
    properties: { "price>": { $ref: "#/$defs/price" }, region: { type: "string" } },
    oneOf: [{ required: ["price>"] }, { required: ["region"] }],
  };
  const marked = JSON.stringify(inputSchema).replace('"string"', '"string","x-mcp-header":"Region"');
  const tools = [
    { name: "find", readOnly: true, inputSchema: marked.replace(":1}", ":1.0}") },
    { name: "redeem", inputSchema: { type: "object", properties: { confirm_token: { type: "string" } } } },
  ];
  await addService({ name: "whole" }, { tools });
  const { listed, call } = await connect(operator.apiKey, "?expose=whole&schemas=Full");
  const [find, redeem] = listed.slice(-2);
  expect(find.inputSchema).toEqual(inputSchema);
  expect(Object.keys(redeem.inputSchema.properties)).toEqual([expect.stringMatching(/^confirm_token__/)]);
  expect((await call("whole_find", { "price>": 2 })).result).toEqual({ "price>": 2 });
  await expect(connect(operator.apiKey, "?schemas=all")).rejects.toThrow("must be one of strict, full");
});

test("a long list comes in pages", async () => {
  await addService({ name: "many" }, { tools: Array.from({ length: 201 }, (_, index) => ({ name: `t${index}` })) });
  const { client } = await connectMcp(url, operator.apiKey, { query: "?expose=many" });
  const first = await client.request({ method: "tools/list", params: {} });
  const second = await client.request({ method: "tools/list", params: { cursor: first.nextCursor } });
  expect([second.tools.length, second.nextCursor]).toEqual([1, undefined]);
  const names = [...first.tools, ...second.tools].map(({ name }) => name).filter((name) => name.startsWith("many_"));
  expect(new Set(names).size).toBe(201);
});

test("only what the caller may use is listed, and an unknown or hidden service is a 400", async () => {
  const { api_key } = await created("POST /keys", { name: "Narrow", allowed_tools: ["library_find"] });
  const { listed, call } = await connect(api_key, "?expose=library");
  expect(listed.map(({ name }) => name).filter((name) => name.startsWith("library"))).toEqual(["library_find"]);
  await expect(call("shop_items")).rejects.toMatchObject({ code: -32602 });
  for (const service of ["shop", "libary"]) {
    await expect(connect(api_key, `?expose=${service}`)).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining(`no service named \`${service}\``),
    });
  }
  const blind = await created("POST /keys", { name: "Blind", scopes: ["tasks:create"] });
  await expect(connect(blind.api_key, "?expose=library")).rejects.toThrow("integrations:read");
});

describe("nothing reaches the upstream by name, natively, in a batch or over REST", () => {
  async function codesOf(apiKey, service, tool_name, args = {}) {
    const { call } = await connectMcp(url, apiKey);
    // By hand, since a client that may not see the service can no longer connect with it in the address.
    const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: tool_name, arguments: args } };
    const native = await postMcp(url, apiKey, message, {}, `?expose=${service}`);
    const entry = { tool_name, arguments: args };
    const answers = [
      await call("execute_tool", entry),
      JSON.parse(native.body.result.content[0].text),
      (await call("batch_execute_tools", { calls: [entry] })).results[0],
      (await restClient(url, apiKey)(`POST /tools/call/${tool_name}`, { arguments: args })).body,
    ];
    return [...new Set(answers.map(({ error }) => error?.code))];
  }

  test("once an admin disables a tool that an agent has listed", async () => {
    const service = await addService({}, { tools: [lend] });
    const tool = `${service.name}_lend`;
    const { api_key } = await addAgent({ require_confirmation: false });
    const { named, call } = await connect(api_key, `?expose=${service.name}`);
    await created(`PATCH /tools/${tool}/settings`, { enabled: false });
    expect((await call(named(tool).name)).error.code).toBe("PERMISSION_DENIED");
    expect(await codesOf(api_key, service.name, tool)).toEqual(["PERMISSION_DENIED"]);
    expect(service.upstream.calls).toEqual([]);
  });

  test("under a list that is empty, or whose only entry was deleted", async () => {
    const gone = await addService();
    const limits = [
      { allowed_tools: [] },
      { allowed_services: [] },
      { allowed_tools: [`${gone.name}_list`] },
      { allowed_services: [gone.name] },
    ];
    const keys = await Promise.all(limits.map((limit) => created("POST /keys", { name: "Limited", ...limit })));
    await created(`DELETE /services/${gone.name}`);
    const before = upstream.calls.length;
    for (const { api_key } of keys)
      expect(await codesOf(api_key, "library", "library_find", { isbn: "1" })).toEqual(["PERMISSION_DENIED"]);

    const agent = await addAgent();
    const { call } = await connectMcp(url, operator.apiKey);
    await call("set_tool_parameter_policy", {
      ...{ target_user_id: agent.user_id, tool_name: "library_find", field_name: "isbn" },
      ...{ policy_type: "allowlist", policy_value: { values: [] } },
    });
    expect(await codesOf(agent.api_key, "library", "library_find", { isbn: "1" })).toEqual(["POLICY_VIOLATION"]);
    expect(upstream.calls).toHaveLength(before);
  });
});
