import { describe, expect, test, vi } from "vitest";
import { connectMcp, postMcp } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const { url, addService, addAgent, readLog, created } = await startScene();
const agent = await addAgent();
const { name } = await addService();

describe.each(["2025", "2026"])("the official client of %s", (revision) => {
  test("searches, and runs what it found", async () => {
    const { client, call } = await connectMcp(url, agent.api_key, { revision });
    expect(client.getNegotiatedProtocolVersion().slice(0, 4)).toBe(revision);
    const [found] = (await call("search_tools", { query: "say a message", service: name })).tools;
    expect(found).toMatchObject({ name: `${name}_echo`, inputSchema: { required: ["message"] } });
    const { result, execution_id } = await call("execute_tool", {
      tool_name: found.name,
      arguments: { message: "hi" },
    });
    expect(result).toEqual({ message: "hi" });
    expect((await readLog(execution_id)).log).toMatchObject({
      channel: "mcp",
      client: revision === "2026" ? "test-client/1.0.0" : "node",
    });
  });

  test("is told of no capability but those that have something to list", async () => {
    const { client } = await connectMcp(url, agent.api_key, { revision });
    const extensions = { "io.modelcontextprotocol/skills": { directoryRead: true } };
    expect(client.getServerCapabilities()).toEqual({ tools: {}, resources: {}, extensions });
    expect((await client.listTools()).tools).not.toEqual([]);
    expect((await client.listResources()).resources).not.toEqual([]);
  });

  test("gets the protocol's own error for a name that is no MCP tool", async () => {
    const { call } = await connectMcp(url, agent.api_key, { revision });
    await expect(call(`${name}_echo`)).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("execute_tool"),
    });
  });

  test("gets an image as a block, and REST gets it in the JSON", async () => {
    const image = { type: "image", mimeType: "image/png", data: "AAEC" };
    const service = await addService(
      {},
      { tools: [{ name: "draw", readOnly: true, run: () => ({ content: [image, { type: "odd" }] }) }] },
    );
    const { client } = await connectMcp(url, agent.api_key, { revision });
    const { content } = await client.callTool({
      name: "execute_tool",
      arguments: { tool_name: `${service.name}_draw` },
    });
    expect(content.slice(1)).toEqual([image]);
    expect(JSON.parse(content[0].text).attachments).toEqual([
      { type: "image", mimeType: "image/png" },
      { type: "odd" },
    ]);
    expect((await agent.run(`${service.name}_draw`)).body.attachments).toEqual([image, { type: "odd" }]);
  });
});

const currentMeta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
  "io.modelcontextprotocol/clientInfo": { name: "by-hand", version: "1" },
};
const currentHeaders = (tool) => ({
  "mcp-protocol-version": "2026-07-28",
  "mcp-method": "tools/call",
  "mcp-name": tool,
});
const callOf = (params) => ({ jsonrpc: "2.0", id: "one", method: "tools/call", params });

describe.each([
  ["2025", undefined, () => ({ "mcp-protocol-version": "2025-06-18" })],
  ["2026", currentMeta, currentHeaders],
])("a %s call gets the same answer by hand and through the SDK", (_revision, _meta, headersFor) => {
  test.each([
    ["execute_tool", { tool_name: `${name}_echo`, arguments: { message: "é\n\0" } }],
    ["execute_tool", { tool_name: `${name}_echo`, arguments: [] }],
    ["execute_tool", { tool_name: "missing" }],
    ["list_services", undefined],
    ["list_users", {}],
  ])("%s %j", async (tool, args) => {
    const answer = async (extra) => {
      const { status, body } = await postMcp(
        url,
        agent.api_key,
        callOf({ name: tool, arguments: args, _meta, ...extra }),
        headersFor(tool),
      );
      return { status, body: JSON.parse(JSON.stringify(body).replace(/[0-9a-f-]{36}/g, "id")) };
    };
    const byHand = await answer({});
    expect(byHand.body.result.content[0].type).toBe("text");
    expect(await answer({ unusual: true })).toEqual(byHand);
  });
});

test("the current revision's call is cancelled by hanging up", async () => {
  const closed = vi.fn();
  const service = await addService(
    {},
    {
      tools: [{ name: "hang", readOnly: true, run: (_args, _request, response) => void response.on("close", closed) }],
    },
  );
  const hangUp = new AbortController();
  const calling = fetch(`${url}/mcp`, {
    method: "POST",
    signal: hangUp.signal,
    headers: {
      "x-api-key": agent.api_key,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...currentHeaders("execute_tool"),
    },
    body: JSON.stringify(
      callOf({ name: "execute_tool", arguments: { tool_name: `${service.name}_hang` }, _meta: currentMeta }),
    ),
  });
  await vi.waitFor(() => expect(service.upstream.calls).toHaveLength(1), 5000);
  hangUp.abort();
  await expect(calling).rejects.toThrow();
  await vi.waitFor(async () => {
    expect(closed).toHaveBeenCalled();
    const { logs } = await created("POST /analytics/logs/search", { scope: "organization", service: service.name });
    expect(logs).toMatchObject([{ error_code: "CANCELLED", client: "by-hand/1" }]);
  }, 5000);
});

describe("the tool list", () => {
  const listed = async (apiKey, query) => (await (await connectMcp(url, apiKey, { query })).client.listTools()).tools;
  const names = async (apiKey, query) => (await listed(apiKey, query)).map((tool) => tool.name);

  test("shows what the caller can use, or the groups that were asked for", async () => {
    expect(await names(agent.api_key)).toContain("search_tool_logs");
    expect(await names(agent.api_key)).not.toContain("set_user_tool_permission");
    expect(await names(operator.apiKey)).toContain("set_user_tool_permission");
    const asked = await names(operator.apiKey, "?tools=Analytics,");
    expect(asked).toEqual(expect.arrayContaining(["execute_tool", "get_tool_log"]));
    expect(asked).not.toContain("set_user_tool_permission");
  });

  test("takes a prefix, and refuses a query that it doesn't know", async () => {
    expect(await names(agent.api_key, "?prefix=acme")).toContain("acme_search_tools");
    const { call } = await connectMcp(url, agent.api_key, { query: "?prefix=acme" });
    expect(await call("acme_health_check")).toMatchObject({ status: "ok", user_id: agent.user_id });
    expect((await listed(agent.api_key, "?prefix=My-Co"))[1].description).toContain("My-Co_search_tools");
    expect(JSON.stringify(await listed(agent.api_key, "?prefix=acme"))).not.toContain(" execute_tool");
    for (const query of ["?tools=analytcs", "?tools=skills,analytcs"])
      await expect(names(agent.api_key, query)).rejects.toMatchObject({
        status: 400,
        message: expect.stringContaining("must be one of core"),
      });
    await expect(names(agent.api_key, "?tool=core")).rejects.toThrow("the nearest is `tools`");
  });
});

describe("a bad request names its cause", () => {
  const healthCheck = callOf({ name: "health_check" });
  const nestedCall = (depth) =>
    JSON.stringify(
      callOf({ name: "execute_tool", arguments: { tool_name: `${name}_list`, arguments: "here" } }),
    ).replace('"here"', `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);

  test.each([
    ["broken JSON", '{"jsonrpc":', {}, 400, "not valid JSON"],
    ["no JSON-RPC message", "[1]", {}, 400, "JSON-RPC"],
    ["null", "null", {}, 400, "JSON-RPC"],
    ["a body past 10 MB", callOf({ name: "x".repeat(10 * 1024 * 1024) }), {}, 413, "limit of 10 MB"],
    ["arguments nested past 128", nestedCall(129), {}, 413, "128 levels"],
    ["a wrong key", healthCheck, { "x-api-key": "wrong" }, 401, "wrong or was revoked"],
    ["two different keys", healthCheck, { authorization: "Bearer other" }, 401, "different keys"],
    ["an unknown revision", healthCheck, { "mcp-protocol-version": "1999-01-01" }, 400, "protocol version"],
    [
      "a header that contradicts the body",
      callOf({ name: "health_check", _meta: currentMeta }),
      currentHeaders("other"),
      400,
      "Mcp-Name",
    ],
    ["a client that takes no stream", healthCheck, { accept: "application/json" }, 406, "text/event-stream"],
  ])("%s", async (_case, message, headers, status, cause) => {
    const reply = await postMcp(url, agent.api_key, message, headers);
    expect([reply.status, reply.body.error.message]).toEqual([status, expect.stringContaining(cause)]);
  });

  test("and what is just inside the limits works, a byte-order mark included", async () => {
    expect((await postMcp(url, agent.api_key, `\ufeff${nestedCall(128)}\r\n`)).body.result.isError).toBeUndefined();
  });

  test("GET is a 405 with an Allow header", async () => {
    const reply = await fetch(`${url}/mcp`, { headers: { "x-api-key": agent.api_key, accept: "text/event-stream" } });
    expect([reply.status, reply.headers.get("allow")]).toEqual([405, "POST"]);
  });
});
