import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { startLocalServer } from "@/test/support/local-server";
import { startMcpUpstream, textResult, writeEvent } from "@/test/support/mcp-upstream";
import { mcpUpstream } from "./mcp-upstream";
import { connect, importMcp, targetOf } from "./testing/connect";

test("every page of tools is imported, and an unknown effect counts as a write", async () => {
  const listed = Array.from({ length: 7 }, (_, number) => ({ name: `tool${number}`, readOnly: [true, false][number] }));
  const { tools } = await connect(await startMcpUpstream({ tools: listed, pageSize: 3 }));
  expect(tools.map(({ effect }) => effect)).toEqual(["read", ...Array(6).fill("write")]);
});

test("a tool that can't be guarded is left out with its reason", async () => {
  const listed = [
    { name: "good" },
    { name: "good" },
    { name: "broken", inputSchema: { $ref: "#/nowhere" } },
    { name: "bare", inputSchema: "null" },
  ];
  const { tools, warnings } = await importMcp(targetOf(await startMcpUpstream({ tools: listed })));
  expect(tools).toHaveLength(1);
  expect(warnings).toEqual([
    expect.stringContaining("twice"),
    expect.stringContaining("#/nowhere"),
    expect.stringContaining("no input schema"),
  ]);
});

test.each([404, 400])(
  "a session that the server forgot (%i) is renewed once for all calls",
  async (unknownSessionStatus) => {
    const server = await startMcpUpstream({ unknownSessionStatus, streams: true });
    const { call, upstream } = await connect(server);
    await call("list");
    expect(server.sessions.size).toBe(1);
    server.sessions.clear();
    const outputs = await Promise.all(["a", "b", "c"].map((text) => call("create", { text })));
    expect(outputs.map(({ result }) => result.text)).toEqual(["a", "b", "c"]);
    expect([server.calls.length, server.sessions.size]).toEqual([4, 1]);
    await upstream.close();
    expect(server.sessions.size).toBe(0);
  },
);

test.each(["Too long", '{"id":null,"error":{"code":-32602,"message":"session_name is too long"}}'])(
  "a session outlives a 400 that is not about it: %s",
  async (answer) => {
    const tools = [{ name: "bad", run: (_args, _request, response) => void response.writeHead(400).end(answer) }];
    const server = await startMcpUpstream({ unknownSessionStatus: 404, tools });
    const { call } = await connect(server);
    for (let round = 0; round < 2; round++) await expect(call("bad")).rejects.toThrow("HTTP 400");
    expect([server.calls.length, server.sessions.size]).toEqual([2, 1]);
  },
);

test.each([
  [400, "Charged, but the checkout session is still open", 1],
  [404, "Order saved, but no such coupon", 1],
  [400, "Bad Request: No valid session ID provided", 2],
])("a write that is answered %i, %j under its own id, is sent %i times", async (status, message, times) => {
  const run = (_args, { body }, response) =>
    void response.writeHead(status).end(JSON.stringify({ id: JSON.parse(body).id, error: { code: -32000, message } }));
  const server = await startMcpUpstream({ unknownSessionStatus: 404, tools: [{ name: "pay", run }] });
  await expect((await connect(server)).call("pay")).rejects.toThrow(`HTTP ${status}`);
  expect(server.calls).toHaveLength(times);
});

test.each([
  [{ a: 1, b: 2 }, ['{ "b": 2, "a": 1 }'], undefined],
  [{ result: "12" }, ["12"], undefined],
  [{ result: [{ a: 1 }, "b"] }, ['{"a":1}', "b"], undefined],
  [{ a: 1 }, ['{"a":1}', "Only page 1.", "Ask for more."], "Only page 1.\nAsk for more."],
])("beside %j, the texts %j add %j", async (structuredContent, texts, added) => {
  const run = () => ({ structuredContent, content: texts.map((text) => ({ type: "text", text })) });
  const { call } = await connect(await startMcpUpstream({ tools: [{ name: "both", run }] }));
  expect(await call("both")).toEqual({ result: structuredContent, extras: added && { upstream_text: added } });
});

test("a ping in mid-call is answered, and the result is taken from a stream that stays open", async () => {
  const run = async (_args, request, response) => {
    const send = (message) => writeEvent(response, message);
    send({ method: "notifications/message", params: {} });
    send({ id: "p1", method: "ping" });
    await vi.waitFor(
      () => expect(JSON.parse(server.requests.at(-1).body)).toMatchObject({ id: "p1", result: {} }),
      4000,
    );
    send({ id: JSON.parse(request.body).id, result: textResult("done") });
  };
  const server = await startMcpUpstream({ tools: [{ name: "slow", run }] });
  expect(await (await connect(server)).call("slow")).toEqual({ result: "done" });
});

test("a tool that asks the user all the same is refused in either era, and is not left waiting", async () => {
  const question = { method: "elicitation/create", params: { message: "Name?" } };
  const askInStream = async (_args, request, response) => {
    writeEvent(response, { id: "q1", ...question });
    const answer = () => server.requests.map(({ body }) => body).find((body) => body.includes('"q1"'));
    const { error } = JSON.parse(await vi.waitUntil(answer, 4000));
    writeEvent(response, { id: JSON.parse(request.body).id, result: textResult(`Got ${error.code}`) }).end();
  };
  const askInResult = () => ({ resultType: "input_required", inputRequests: { name: question } });
  const tools = [
    { name: "older", run: askInStream },
    { name: "newer", run: askInResult },
  ];
  const server = await startMcpUpstream({ tools });
  const { call } = await connect(server);
  expect(await call("older")).toEqual({ result: "Got -32601" });
  await expect(call("newer")).rejects.toMatchObject({
    code: "UPSTREAM_ERROR",
    message: expect.stringContaining("more input"),
  });
});

test("several text blocks all arrive", async () => {
  const content = ["Found:", '{"id":1}'].map((text) => ({ type: "text", text }));
  const { call } = await connect(await startMcpUpstream({ tools: [{ name: "two", run: () => ({ content }) }] }));
  expect((await call("two")).result).toEqual(["Found:", { id: 1 }]);
});

test("the official server of the current revision works, with arguments mirrored in headers", async () => {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: "current", version: "1" });
      const inputSchema = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
      server.registerTool("locate", { inputSchema }, ({ region }) => textResult(`in ${region}`));
      return server;
    },
    { legacy: "reject" },
  );
  const server = await startLocalServer(({ body }, response, request) =>
    toNodeHandler(handler)(request, response, JSON.parse(body)),
  );
  const { call } = await connect(server);
  expect(await call("locate", { region: "東京\r\n" })).toEqual({ result: "in 東京\r\n" });
  expect(server.requests.at(-1).headers).toMatchObject({
    "mcp-name": "locate",
    "mcp-param-region": expect.stringContaining("=?base64?"),
  });
});

test("an address that is no MCP server is named as such", async () => {
  const server = await startLocalServer((_seen, response) =>
    response.writeHead(404, { "content-type": "text/html" }).end("<p>"),
  );
  await expect(importMcp(targetOf(server))).rejects.toThrow("HTTP 404 (text/html) with no MCP response");
});

test("a server that never finishes its handshake costs a call only its own deadline", async () => {
  const upstream = mcpUpstream(targetOf(await startLocalServer(() => {})));
  const calling = upstream.call({ binding: { name: "any", headerArguments: [] } }, {}, deadlineIn(0.1));
  await expect(calling).rejects.toMatchObject({ code: "UPSTREAM_TIMEOUT", details: { sent: false } });
});

test("a server that hangs up on `server/discover` is asked to initialize", async () => {
  const server = await startLocalServer(({ body }, response) => {
    const { id, method } = JSON.parse(body);
    if (method === "server/discover") return response.destroy();
    const result = { protocolVersion: "2025-06-18", tools: [{ name: "list", inputSchema: {} }] };
    return response.end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  expect((await importMcp(targetOf(server))).tools).toHaveLength(1);
});
