import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectMcp, postMcp } from "@/test/support/clients";
import { currentServer } from "@/test/support/current-server";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startMcpUpstream, textResult, writeEvent, type FakeTool } from "@/test/support/mcp-upstream";
import { sceneOf, startScene } from "@/test/support/scene";
import { createTestStorage } from "@/test/support/storage";

const scene = await startScene();
const agent = await scene.addAgent({ require_confirmation: false });
const eventually = (check: () => unknown) => vi.waitFor(check, 15_000);
const executing = (tool_name: string) => ({ name: "execute_tool", arguments: { tool_name } });

async function officialClient(revision: string) {
  const { client } = await connectMcp(scene.url, agent.api_key, { revision });
  onTestFinished(() => client.close());
  return client;
}

async function currentOverHttp() {
  const handler = createMcpHandler(() => currentServer(state), { legacy: "reject" });
  const state = { announce: () => handler.notify.toolsChanged() };
  const server = await startLocalServer(({ body }, response, request) =>
    toNodeHandler(handler)(request, response, JSON.parse(body)),
  );
  onTestFinished(() => server.stop());
  return { kind: "mcp", url: server.origin, allow_private_network: true };
}

const currentOverStdio = () => ({
  kind: "stdio",
  command: "node",
  args: [join(import.meta.dirname, "../../../test/support/current-server.js")],
});

describe.each([
  ["http", currentOverHttp],
  ["stdio", currentOverStdio],
])("the current revision over %s", (name, sourceOf) => {
  test("carries a timeout, a hang-up, progress and a list change", async () => {
    await scene.created("POST /services", { name, default_access: "everyone", ...(await sourceOf()) });
    const untilCancelled = (count: number) =>
      eventually(async () => expect((await agent.run(`${name}_cancelled`)).body.result).toBe(count));
    await untilCancelled(0);
    expect((await agent.run(`${name}_hang`, {}, { timeout_seconds: 1 })).body.error.code).toBe("UPSTREAM_TIMEOUT");
    await untilCancelled(1);

    const hangUp = new AbortController();
    const options = { signal: hangUp.signal, onprogress: () => hangUp.abort("enough") };
    await expect((await officialClient("2026")).callTool(executing(`${name}_hang`), options)).rejects.toThrow("enough");
    await untilCancelled(2);

    await agent.run(`${name}_grow`);
    await eventually(async () =>
      expect((await scene.admin(`GET /services/${name}`)).body.pending_change_count).toBe(1),
    );
  });
});

test("progress is passed on under the client's token, masked, and only to a client that asked", async () => {
  const run: FakeTool["run"] = (_args, request, response) => {
    const { id, params } = JSON.parse(request.body);
    const progressToken = params._meta?.progressToken;
    for (const progress of progressToken ? [1, 1, 2] : []) {
      const report = { progressToken, progress, total: 2, message: "Using secret-token-1" };
      writeEvent(response, { method: "notifications/progress", params: report });
    }
    writeEvent(response, { id, result: textResult("done") }).end();
  };
  const auth = { type: "bearer", token: "secret-token-1" };
  const { name } = await scene.addService({ auth }, { tools: [{ name: "work", run }, { name: "quiet" }] });
  const post = (tool: string, more: object) =>
    postMcp(scene.url, agent.api_key, {
      ...{ jsonrpc: "2.0", id: 7, method: "tools/call" },
      params: { ...executing(`${name}_${tool}`), ...more },
    });
  const _meta = { progressToken: "mine" };
  // With a field that the plain path doesn't know, the SDK answers.
  for (const more of [{ _meta }, { _meta, other: 1 }]) {
    const events = [...(await post("work", more)).text.matchAll(/^data: (.+)$/gm)].map(([, data = ""]) =>
      JSON.parse(data),
    );
    expect(events.map(({ params, id }) => params ?? id)).toEqual([
      ...[1, 2].map((progress) => ({ ..._meta, progress, total: 2, message: "Using [REDACTED]" })),
      7,
    ]);
  }
  for (const reply of [await post("work", {}), await post("quiet", { _meta })])
    expect(reply.headers.get("content-type")).toBe("application/json");
});

test("every type of content reaches REST and MCP callers", async () => {
  const blocks = [
    { type: "image", data: "//4AgA==", mimeType: "image/png" },
    { type: "audio", data: "AAEC", mimeType: "audio/wav", annotations: { audience: ["user"] } },
    { type: "resource_link", uri: "file:///a.txt", name: "a.txt" },
    { type: "resource", resource: { uri: "file:///b.txt", text: "b" } },
    { type: "resource", resource: { uri: "file:///c.bin", mimeType: "application/pdf", blob: "AA==" } },
  ];
  const run = () => ({ content: [{ type: "text", text: "Here" }, ...blocks] });
  const { name } = await scene.addService({}, { tools: [{ name: "mixed", run }] });
  expect((await agent.run(`${name}_mixed`)).body).toMatchObject({ result: "Here", attachments: blocks });
  const { content } = await (await officialClient("2025")).callTool(executing(`${name}_mixed`));
  expect(content.slice(1)).toEqual(blocks);
});

test("different credentials never share a session", async () => {
  const bearer = (token: string) => ({ auth: { type: "bearer", token } });
  const { name, upstream } = await scene.addService(bearer("first-token"), { unknownSessionStatus: 404 });
  const twin = await scene.addService({ url: upstream.url, ...bearer("second-token") });
  const callBoth = () => Promise.all([name, twin.name, name].map((service) => agent.run(`${service}_list`)));
  await Promise.all([callBoth(), scene.created(`PATCH /services/${name}`, bearer("third-token")), callBoth()]);
  await callBoth();
  await scene.created(`PATCH /services/${name}`, { auth: null });
  await callBoth();

  const credentialOf = new Map();
  for (const { "mcp-session-id": session, authorization } of upstream.requests.map(({ headers }) => headers)) {
    if (session && !credentialOf.has(session)) credentialOf.set(session, authorization);
    if (session) expect(authorization).toBe(credentialOf.get(session));
  }
  expect(new Set(credentialOf.values()).size).toBe(4);
});

test("a server that refuses connections and one that never answers hold up nothing, and work once they are back", async () => {
  const storage = await createTestStorage();
  const stops = [() => storage.remove()];
  onTestFinished(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  const start = async () => {
    const gateway = await startGateway({ storage });
    stops.push(() => gateway.stop());
    return sceneOf(gateway, stops);
  };
  const before = await start();
  const [refusing, silent, working] = [await before.addService(), await before.addService(), await before.addService()];
  await Promise.all([before.gateway.stop(), refusing.upstream.stop(), silent.upstream.stop()]);
  const blackHole = await startLocalServer(() => {}, silent.upstream.port);
  stops.push(() => blackHole.stop());

  const after = await start();
  const { run, api_key, rest } = await after.addAgent();
  expect((await rest("GET /tools/search?query=notes")).text).toContain(`${silent.name}_list`);
  expect((await postMcp(after.url, api_key, { jsonrpc: "2.0", id: 1, method: "tools/list" })).text).toContain(
    "search_tools",
  );
  expect((await run(`${working.name}_list`)).body.success).toBe(true);
  expect(blackHole.requests).toEqual([]);
  expect((await run(`${refusing.name}_list`)).body.error.code).toBe("UPSTREAM_ERROR");
  expect((await run(`${silent.name}_list`, {}, { timeout_seconds: 0.1 })).body.error.code).toBe("UPSTREAM_TIMEOUT");

  await blackHole.stop();
  for (const { name, upstream } of [refusing, silent]) {
    const back = await startMcpUpstream({ port: upstream.port });
    stops.push(() => back.stop());
    expect((await run(`${name}_list`)).body.success).toBe(true);
  }
});

test("a write that times out is cancelled, and not sent again", async () => {
  const { name, upstream } = await scene.addService({}, { tools: [{ name: "slow", run: () => undefined }] });
  const { error } = (await agent.run(`${name}_slow`, {}, { timeout_seconds: 1 })).body;
  expect(error).toMatchObject({ code: "UPSTREAM_TIMEOUT", retryable: false, details: { effect_unknown: true } });
  const cancel = { method: "notifications/cancelled", params: { requestId: JSON.parse(upstream.calls[0]!.body).id } };
  await eventually(() => expect(JSON.parse(upstream.requests.at(-1)!.body)).toMatchObject(cancel));
  expect(upstream.calls).toHaveLength(1);
});

// `long-calls.test.ts` shows the same on a fake clock, in every run.
test.runIf(process.env.TOOLGATE_TEST_SLOW)("a tool can take 75 real seconds", { timeout: 100_000 }, async () => {
  const { name } = await scene.addService(
    {},
    { tools: [{ name: "slow", run: () => sleep(75_000, textResult("done")) }] },
  );
  const everything = join(import.meta.dirname, "../../../node_modules/.bin/mcp-server-everything");
  await scene.created("POST /services", { name: "local", command: everything, default_access: "everyone" });
  const outcomes = [90, 5].flatMap((timeout_seconds) =>
    [`${name}_slow`, "local_trigger_long_running_operation"].map(async (tool) => {
      const { body } = await agent.run(tool, { duration: 75, steps: 1 }, { timeout_seconds });
      return body.error?.code ?? body.status;
    }),
  );
  expect(await Promise.all(outcomes)).toEqual(["success", "success", "UPSTREAM_TIMEOUT", "UPSTREAM_TIMEOUT"]);
});
