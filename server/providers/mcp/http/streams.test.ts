import type { ServerResponse } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { limits } from "@/server/platform/limits";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { startLocalServer } from "@/test/support/local-server";
import { noteTools, startMcpUpstream, textResult, writeEvent, type FakeTool } from "@/test/support/mcp-upstream";
import { connect, importMcp, targetOf } from "../testing/connect";

const eventually = (check: () => unknown) => vi.waitFor(check, 4000);
const listChanged = { method: "notifications/tools/list_changed" };
const gets = (server: { requests: { method: string }[] }) => server.requests.filter(({ method }) => method === "GET");

/** A server of the 2024 transport. Its one tool answers `{ id }` unless it is told to hang. */
async function startSseServer(endpointOf = (session: number) => `/messages?session=${session}`) {
  const streams: (ServerResponse | undefined)[] = [];
  const server = await startLocalServer(({ method: verb, url, body }, response) => {
    if (verb === "GET") {
      const endpoint = endpointOf(streams.push(writeEvent(response)) - 1);
      return response.write(`event: endpoint\ndata: ${endpoint}\n\n`);
    }
    const stream = streams[Number(/session=(\d+)/.exec(url)?.[1])];
    response.writeHead(stream ? 202 : 404).end();
    const { id, method, params } = JSON.parse(body);
    if (!stream || id === undefined || params.arguments?.hang) return;
    const result = {
      initialize: '{"protocolVersion":"2024-11-05","capabilities":{"tools":{"listChanged":true}}}',
      "tools/list": '{"tools":[{"name":"get","inputSchema":{}}]}',
      "tools/call": '{"structuredContent":{"id":9007199254740993}}',
    }[method as string];
    stream.write(`data: {"jsonrpc":"2.0","id":${id},"result":${result}}\n\n`);
  });
  return { ...server, streams };
}

test("legacy SSE is found by itself, and carries the credential, exact numbers, cancellation and list changes", async () => {
  const server = await startSseServer();
  const { call, onListChanged } = await connect(server, { type: "api_key", in: "query", name: "key", key: "k1" });
  expect((await call("get")).result).toEqual({ id: { text: "9007199254740993" } });
  await expect(call("get", { hang: true }, deadlineIn(0.2))).rejects.toMatchObject({ code: "UPSTREAM_TIMEOUT" });
  await eventually(() => expect(server.requests.at(-1)?.body).toContain("notifications/cancelled"));
  expect(server.requests.filter(({ url }) => !url.endsWith("key=k1"))).toEqual([]);
  writeEvent(server.streams[1]!, listChanged);
  await eventually(() => expect(onListChanged).toHaveBeenCalledOnce());

  server.streams[1] = undefined;
  await Promise.all([call("get"), call("get")]);
  expect(server.streams).toHaveLength(3);
  server.streams[2]!.end();
  await eventually(() => expect(server.streams).toHaveLength(4));
});

test.each(["http://127.0.0.1:PORT/messages", "//127.0.0.1:PORT/messages"])(
  "the endpoint %s, at another origin, gets nothing",
  async (endpoint) => {
    const other = await startLocalServer((_seen, response) => response.end());
    onTestFinished(() => other.stop());
    const server = await startSseServer(() => endpoint.replace("PORT", String(other.port)));
    const importing = importMcp(targetOf(server, { type: "bearer", token: "secret" }));
    await expect(importing).rejects.toThrow(`asks for its messages at ${other.origin}`);
    expect(other.requests).toEqual([]);
  },
);

test.each(["end", "destroy"] as const)(
  "a stream that stops (%s) is resumed, and the call is not repeated",
  async (stop) => {
    let id: number;
    const leave = (response: ServerResponse, eventId: string) =>
      writeEvent(response, undefined, `id: ${eventId}\nretry: 1`).write("\n", () => response[stop]());
    const run: FakeTool["run"] = (_args, request, response) => {
      ({ id } = JSON.parse(request.body));
      leave(response, "a");
    };
    const server = await startMcpUpstream({
      tools: [{ name: "work", run }],
      onGet({ headers }, response) {
        if (headers["last-event-id"] === "a") leave(response, "b");
        else if (headers["last-event-id"] === "b") writeEvent(response, { id, result: textResult("done") });
        else response.writeHead(405).end();
      },
    });
    expect(await (await connect(server)).call("work")).toEqual({ result: "done" });
    expect(server.calls).toHaveLength(1);
  },
);

test.each(["", "id: a"])("a stream that can't be resumed (%j) fails as sent", async (fields) => {
  const run: FakeTool["run"] = (_args, _request, response) => void writeEvent(response, undefined, fields).end();
  const server = await startMcpUpstream({ tools: [{ name: "work", run }] });
  const failure = { message: expect.stringContaining("it ended its stream"), details: { sent: true } };
  await expect((await connect(server)).call("work")).rejects.toMatchObject(failure);
  expect([server.calls.length, gets(server).length]).toEqual([1, fields ? 1 : 0]);
});

test("list changes are heard on a stream that is reopened when it breaks, and that takes no call's place", async () => {
  const streams: ServerResponse[] = [];
  const server = await startMcpUpstream({
    unknownSessionStatus: 404,
    onGet: ({ headers }, response) =>
      server.sessions.has(String(headers["mcp-session-id"]))
        ? streams.push(writeEvent(response))
        : response.writeHead(404).end(),
  });
  const { call, upstream, onListChanged } = await connect(server);
  await call("list");
  await eventually(() => expect(streams).toHaveLength(1));
  const bound = vi.spyOn(limits, "callsInFlightPerService", "get").mockReturnValue(1 as never);
  const outcomes = await Promise.allSettled([call("list"), call("list")]);
  bound.mockRestore();
  expect(outcomes).toMatchObject([{ status: "fulfilled" }, { reason: { code: "OVERLOADED" } }]);

  writeEvent(streams[0]!, listChanged, "id: 5").write("\n", () => streams[0]?.destroy());
  await eventually(() => expect(streams).toHaveLength(2));
  expect(server.requests.at(-1)?.headers["last-event-id"]).toBe("5");
  expect(onListChanged).toHaveBeenCalledOnce();

  // A server that has lost the session may have restarted with other tools.
  server.sessions.clear();
  streams[1]?.end();
  await vi.waitFor(() => expect(streams).toHaveLength(3), 10_000);
  expect(onListChanged).toHaveBeenCalledTimes(2);
  await upstream.close?.();
  await eventually(() => expect(streams[2]?.destroyed).toBe(true));
}, 15_000);

test.each([404, 405])("a server that has no stream to offer (%i) keeps its session", async (status) => {
  const server = await startMcpUpstream({
    unknownSessionStatus: 404,
    onGet: (_seen, response) => response.writeHead(status).end(),
  });
  const { call } = await connect(server);
  await call("list");
  await eventually(() => expect(gets(server)).toHaveLength(1));
  await call("wait", { ms: 400 });
  expect([gets(server).length, server.sessions.size]).toEqual([1, 1]);
});

test.each([
  [200, { error: { code: -32602, message: "Unknown tool: gone" } }, 1],
  [200, { result: { ...textResult("MCP error -32602: Tool gone not found"), isError: true } }, 1],
  [400, { error: { code: -32020, message: "A header is missing" } }, 1],
  [200, { error: { code: -32602, message: "Note 9 not found" } }, 0],
])("HTTP %i with %j asks for %i refresh", async (status, answer, refreshes) => {
  const run: FakeTool["run"] = (_args, request, response) =>
    void response.writeHead(status).end(JSON.stringify({ id: JSON.parse(request.body).id, ...answer }));
  const { call, onListChanged } = await connect(
    await startMcpUpstream({ tools: [...noteTools, { name: "gone", run }] }),
  );
  await expect(call("gone")).rejects.toMatchObject({ code: "UPSTREAM_ERROR" });
  expect(onListChanged).toHaveBeenCalledTimes(refreshes);
});

test("a server that drops every stream is asked ever more rarely", async () => {
  const askedAt: number[] = [];
  const server = await startMcpUpstream({
    onGet(_seen, response) {
      askedAt.push(performance.now());
      response.destroy();
    },
  });
  await (await connect(server)).call("list");
  await eventually(() => expect(askedAt).toHaveLength(3));
  expect(askedAt[2]! - askedAt[1]!).toBeGreaterThan(900);
});
