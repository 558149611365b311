import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { connectMcp, restClient } from "@/test/support/clients";
import { configurationOf, emptyOrganization } from "@/test/support/configuration";
import { operator, startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { noteTools, startMcpUpstream, textResult, writeEvent, type FakeTool } from "@/test/support/mcp-upstream";
import { runNetworkAgent, startLinkRecorder, type AgentOptions } from "@/test/support/network-agent";
import { stdioServer, temporaryFolder } from "@/test/support/processes";
import { startScene } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";
import { networkLimits } from "./limits";
import { linkPath, protocolVersion, versionHeader } from "./protocol";

const secret = "plum-orchard-lantern";
const scene = await startScene();
const { admin, created, gateway } = scene;
const soon = { timeout: 20_000, interval: 25 };

const held: ((result: object) => void)[] = [];
const release = () => held.splice(0).forEach((answer) => answer(textResult("done")));
const tools: FakeTool[] = [
  ...noteTools,
  { name: "hold", run: () => new Promise((resolve) => held.push(resolve)) },
  { name: "any", readOnly: true },
  { name: "large", readOnly: true, run: () => textResult(`${"é".repeat(3_000_000)} ${secret} end`) },
  {
    name: "leak",
    description: `Signs in with ${secret}`,
    readOnly: true,
    run({ isError }, { headers, body }, response) {
      const { id, params } = JSON.parse(body);
      const message = `Using ${headers.authorization}`;
      const progressToken = params._meta?.progressToken;
      if (progressToken !== undefined)
        writeEvent(response, { method: "notifications/progress", params: { progressToken, progress: 1, message } });
      writeEvent(response, { id, result: { ...textResult(message), isError } }).end();
    },
  },
];
const mcp = await startMcpUpstream({ tools });
const unlisted = await startLocalServer((_seen, response) => response.end("{}"));
const paths = { "/items": { get: { operationId: "items" } }, "/away": { get: { operationId: "away" } } };
const api = await startLocalServer(({ url, headers }, response) => {
  if (url === "/away") return response.writeHead(302, { location: unlisted.origin }).end();
  const document = { openapi: "3.0.0", info: { title: "Stock", version: "1" }, servers: [{ url: "/" }], paths };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify(url === "/openapi.json" ? document : { heard: headers.authorization }));
});

const settings = {
  args: [
    ...["--allow", `127.0.0.1:${mcp.port}`, "--allow", `127.0.0.0/8:${api.port}`, "--references", "env://INSIDE_"],
    ...["--command", `API_TOKEN= "${process.execPath}" "${stdioServer}"`],
  ],
  env: { INSIDE_KEY: secret, OTHER_KEY: "not-for-services" },
};
const recorder = await startLinkRecorder(scene.url);
const office = await created("POST /network-agents", { name: " Office " });
const officeAgent = runNetworkAgent({ url: recorder.url, token: office.token, ...settings });
afterAll(async () => {
  await officeAgent.kill();
  recorder.stop();
  await Promise.all([mcp, api, unlisted].map((server) => server.stop()));
});
await officeAgent.connected;

const auth = { type: "bearer", token: "env://INSIDE_KEY" };
const call = (tool: string, args: object = {}, more = {}, rest = admin) =>
  rest(`POST /tools/call/${tool}`, { arguments: args, ...more });
const add = (name: string, service: object) => admin("POST /services", { name, network_agent: "office", ...service });
const healthOf = async (name: string, rest = admin) =>
  (await rest("GET /network-agents")).body.network_agents.find((agent: { name: string }) => agent.name === name);
const readinessOf = async (service: string, rest = admin) =>
  (await rest(`GET /services/${service}/tools`)).body.tools[0].readiness;

async function start(options: Partial<AgentOptions>) {
  const agent = runNetworkAgent({ url: scene.url, ...settings, ...options });
  onTestFinished(async () => void (await agent.kill()));
  await agent.connected;
  return agent;
}

/** A new agent with one copy, and an MCP service of the same name. */
async function addNetworkAgent(name: string) {
  const { token, network_agent_id: id } = await created("POST /network-agents", { name });
  const copy = await start({ token });
  await created("POST /services", { name, kind: "mcp", url: mcp.url, network_agent: name });
  return { id, token, copy };
}

/** Resolves once the upstream has the call. */
async function reaching<T>(send: () => Promise<T>) {
  const before = mcp.calls.length;
  const reply = send();
  await expect.poll(() => mcp.calls.length, soon).toBeGreaterThan(before);
  return { reply };
}

describe("through one agent", () => {
  test("an admin who is not the operator adds an MCP server, whose secret never crosses the link", async () => {
    const { rest } = await scene.addPerson({ role: "admin" });
    const service = { name: "notes", url: mcp.url, auth, default_access: "everyone" };
    expect((await rest("POST /services", { ...service, auth: undefined })).body.error.code).toBe("ADDRESS_NOT_ALLOWED");
    const { body } = await rest("POST /services", { ...service, local_only: true });
    expect(body).toMatchObject({ kind: "mcp", local_only: true, network_agent: "office", stored_as: "reference" });

    const { client } = await connectMcp(scene.url, operator.apiKey);
    const progress: unknown[] = [];
    const params = { name: "execute_tool", arguments: { tool_name: "notes_leak", arguments: {} } };
    const result = await client.callTool(params, { onprogress: ({ message }) => progress.push(message) });
    await client.close();
    expect(JSON.stringify(result)).toContain("Using Bearer [REDACTED");
    expect(progress).toContainEqual(expect.stringContaining("Using Bearer [REDACTED"));
    expect((await call("notes_leak", { isError: true })).text).toContain("Using Bearer [REDACTED");
    expect((await call("notes_large", {}, { max_response_chars: 1000 })).body.truncation).toBeDefined();
    expect((await admin("POST /services/notes/refresh")).status).toBe(200);
    expect((await admin("POST /connections/check", { service: "notes" })).body.connections[0].status).toBe("verified");

    expect(mcp.calls.at(-1)?.headers.authorization).toBe(`Bearer ${secret}`);
    expect(recorder.text()).toMatch(/é \[REDACTED[^ ]* end/);
    expect(recorder.text()).not.toContain(secret);
  });

  test("long numbers keep their digits both ways", async () => {
    const { text } = await admin("POST /tools/call/notes_any", '{"arguments":{"id":12345678901234567890.50}}');
    expect(text).toContain('"id":12345678901234567890.50');
  });

  test("an API's document is found, fetched and refreshed there, and a pasted one is read there", async () => {
    expect((await add("stock", { url: api.origin, auth })).body).toMatchObject({ kind: "openapi", tool_count: 2 });
    expect((await call("stock_items")).body.result.heard).toContain("[REDACTED");
    Object.assign(paths, { "/new": { get: { operationId: "new" } } });
    expect((await admin("POST /services/stock/refresh")).body.pending_count).toBe(1);
    const spec = await (await fetch(`${api.origin}/openapi.json`)).text();
    expect((await add("pasted", { spec, url: api.origin })).body.tool_count).toBe(3);
    expect(recorder.text()).not.toContain(secret);
  });

  test("a plain API keeps its policy, and a built-in service can be moved there", async () => {
    await add("plain", {
      kind: "http",
      url: `http://localhost:${api.port}`,
      access_policy: { path_prefixes: ["/items"] },
    });
    expect((await call("plain_request", { method: "GET", path: "/items" })).status).toBe(200);
    expect((await call("plain_request", { method: "GET", path: "/away" })).status).toBe(403);
    await created("PUT /services/github/source", { url: api.origin, local_only: true });
    const stored = await created("POST /credentials", { service: "github", credential_value: "env://INSIDE_KEY" });
    expect(stored.status).toBe("verified");
    expect(api.requests.at(-1)).toMatchObject({ url: "/user", headers: { authorization: `Bearer ${secret}` } });
  });

  test("it reaches only its allow list, redirects included, and only its own prefixes", async () => {
    const refusals = [
      await add("outside", { kind: "mcp", url: unlisted.origin, allow_private_network: true }),
      await add("outside", { spec_url: `http://localhost:${unlisted.port}` }),
      await add("outside", { kind: "mcp", url: `${recorder.url}/mcp` }),
      await call("stock_away"),
    ];
    for (const { body } of refusals)
      expect(body.error).toMatchObject({ code: "ADDRESS_NOT_ALLOWED", details: { reason: "agent_allow_list" } });
    expect(unlisted.requests).toEqual([]);
    for (const token of ["env://OTHER_KEY", "env://TOOLGATE_AGENT_TOKEN"]) {
      const other = { type: "bearer", token };
      expect((await add("outside", { url: mcp.url, auth: other })).body.error.details.reason).toBe(
        "reference_not_allowed",
      );
      expect((await admin("PATCH /services/notes", { auth: other })).status).toBe(403);
    }
  });

  test("it runs only the listed command line, with only the listed variables, and hears of new tools", async () => {
    const program = { command: process.execPath, args: [stdioServer], env: { API_TOKEN: "env://INSIDE_KEY" } };
    for (const change of [{ args: [stdioServer, "more"] }, { env: { NODE_OPTIONS: "--no-warnings" } }, { cwd: "/" }])
      expect((await add("program", { ...program, ...change })).body.error.message).toContain("does not allow");
    expect((await add("program", { ...program, accept_changes: true })).status).toBe(200);
    expect(Object.keys((await call("program_describe")).body.result.env).sort()).toEqual(["API_TOKEN", "HOME", "PATH"]);
    await call("program_grow");
    await expect.poll(async () => (await call("program_grown")).status, soon).toBe(200);
    expect(recorder.text()).not.toContain(secret);

    const { rest } = await scene.addPerson({ role: "admin" });
    const moved = await rest("PUT /services/program/source", { ...program, env: {}, local_only: false });
    expect(moved.body.error.details.reason).toBe("operator_only");
  });

  test("a timeout and a cancellation reach the upstream", async () => {
    const cancellations = () => mcp.requests.filter(({ body }) => body.includes("notifications/cancelled")).length;
    const { error } = (await call("notes_hold", {}, { timeout_seconds: 2 })).body;
    expect(error.code).toBe("UPSTREAM_TIMEOUT");
    await expect.poll(cancellations, soon).toBe(1);

    const { client } = await connectMcp(scene.url, operator.apiKey);
    const stop = new AbortController();
    const params = { name: "execute_tool", arguments: { tool_name: "notes_hold", arguments: {} } };
    const { reply } = await reaching(() => client.callTool(params, { signal: stop.signal }).catch(() => undefined));
    stop.abort();
    await reply;
    await expect.poll(cancellations, soon).toBe(2);
    await client.close();
  });

  test("a service that moves to another network leaves its credential behind", async () => {
    await add("moving", { kind: "http", url: api.origin, auth: { type: "bearer", token: "a-stored-value" } });
    expect((await admin("PUT /services/moving/source", { local_only: false })).text).toContain("must be given again");
    const direct = { url: api.origin, local_only: false, allow_private_network: true };
    expect((await created("PUT /services/moving/source", direct)).credential_cleared).toBe(true);
    expect((await call("moving_request", { method: "GET", path: "/" })).body.result).toEqual({});
  });

  test("its health is shown, and its services survive an export", async () => {
    expect(await healthOf("office")).toMatchObject({
      ...{ status: "online", copies: [{ version: expect.any(String) }], reference_prefixes: ["env://INSIDE_"] },
      ...{ allow: [`127.0.0.1:${mcp.port}`, `127.0.0.0/8:${api.port}`], services: expect.arrayContaining(["notes"]) },
    });
    const yaml = await configurationOf(scene.url).exported();
    expect(yaml).toContain("network_agent: office");
    expect((await created("POST /configuration/plan", { yaml })).changes).toEqual([]);
    expect((await admin(`DELETE /network-agents/${office.network_agent_id}`)).status).toBe(409);
    expect((await admin("GET /changes")).text + gateway.output()).not.toContain(office.token);
  });

  test("it reconnects by itself", async () => {
    recorder.cut();
    await expect.poll(() => officeAgent.output().match(/Connected to/g)?.length, soon).toBe(2);
    expect((await call("notes_list")).status).toBe(200);
  });

  test("another organization can't use it, even under the same name", async () => {
    const theirs = (await emptyOrganization(gateway)).admin;
    const service = { name: "notes", kind: "mcp", url: mcp.url, network_agent: "office" };
    expect((await theirs("POST /services", service)).text).toContain("Add one");
    await theirs("POST /network-agents", { name: "office" });
    expect((await theirs("POST /services", service)).body.error.details.reason).toBe("agent_offline");
  });
});

test("killed in mid-call, a write's outcome is unknown; then calls fail at once, until it is back", async () => {
  const { token, copy } = await addNetworkAgent("killed");
  const before = mcp.calls.length;
  const { reply } = await reaching(() => call("killed_hold"));
  await copy.kill();
  expect((await reply).body.error).toMatchObject({
    message: expect.stringContaining("The data-plane agent `killed` lost its link"),
    ...{ retryable: false, details: { reason: "agent_lost", effect_unknown: true } },
  });
  // More than it takes to be held back from an upstream that fails.
  for (let tries = 0; tries < 12; tries++)
    expect((await call("killed_list")).body.error.details).toMatchObject({ reason: "agent_offline", sent: false });
  expect([await readinessOf("killed"), (await healthOf("killed")).status]).toEqual(["unavailable", "offline"]);

  await start({ token });
  expect([(await call("killed_list")).status, await readinessOf("killed")]).toEqual([200, "ready"]);
  expect(mcp.calls).toHaveLength(before + 2);
});

test("copies share the calls, one that is stopped finishes its own, and the other goes on", async () => {
  const { token, copy } = await addNetworkAgent("pair");
  await start({ token });
  expect((await healthOf("pair")).copies).toHaveLength(2);
  const holdTwo = async () => [await reaching(() => call("pair_hold")), await reaching(() => call("pair_hold"))];
  const statusesOf = (calls) => Promise.all(calls.map(async ({ reply }) => (await reply).status));
  const untilOneCopy = () => expect.poll(async () => (await healthOf("pair")).copies, soon).toHaveLength(1);
  const first = await holdTwo();
  await copy.kill();
  await untilOneCopy();
  release();
  expect((await statusesOf(first)).sort()).toEqual([200, 502]);

  const third = await start({ token });
  const second = await holdTwo();
  const stopped = third.kill("SIGTERM");
  await untilOneCopy();
  release();
  expect([await statusesOf(second), await stopped]).toEqual([[200, 200], 0]);
  expect((await call("pair_list")).status).toBe(200);
});

test("revoking cuts it off at once, and only an owner can let it in again", async () => {
  const { id, token, copy } = await addNetworkAgent("revoked");
  const { rest } = await scene.addPerson({ role: "admin" });
  const { reply } = await reaching(() => call("revoked_hold"));
  expect((await rest(`POST /network-agents/${id}/revoke`)).body).toMatchObject({ status: "revoked", copies: [] });
  expect((await reply).body.error.details.reason).toBe("agent_lost");
  expect((await call("revoked_list")).body.error.message).toContain("was revoked");
  expect(await copy.exited).not.toBe(0);
  expect(copy.output()).toContain("rotated or revoked");
  expect((await rest(`POST /network-agents/${id}/rotate`)).body.error.details.reason).toBe("owner_only");

  const file = join(await temporaryFolder(), "token");
  const rotate = async () => writeFile(file, `${(await created(`POST /network-agents/${id}/rotate`, {})).token}\r\n`);
  await rotate();
  await expect(start({ token })).rejects.toThrow("rotated or revoked");
  const fromFile = await start({ args: [...settings.args, "--token-file", file] });
  await rotate();
  await expect.poll(() => fromFile.output().match(/Connected to/g)?.length, soon).toBe(2);
  expect((await call("revoked_list")).status).toBe(200);
});

test("after the gateway restarts, a call finds its agent again", async () => {
  const first = await startGateway({ storage: await createTestStorage() });
  const rest = restClient(first.url);
  const agent = await start({
    url: first.url,
    token: (await rest("POST /network-agents", { name: "office" })).body.token,
  });
  await rest("POST /services", { name: "notes", url: mcp.url, local_only: true });
  await first.kill();
  // Or its pauses would grow for as long as this machine takes to start a gateway.
  agent.process.kill("SIGSTOP");
  const startedAt = performance.now();
  const second = await startGateway({ storage: first.storage, env: { PORT: new URL(first.url).port } });
  onTestFinished(() => second.kill().then(() => first.storage.remove()));
  const reply = call("notes_list", {}, {}, rest);
  agent.process.kill("SIGCONT");
  // The call may give up only once the grace is over, which it can be on a slow machine.
  if ((await reply).status !== 200) expect(performance.now() - startedAt).toBeGreaterThan(networkLimits.startGraceMs);
  await expect.poll(async () => (await call("notes_list", {}, {}, rest)).status, soon).toBe(200);
});

test("a copy of another version is told so, and so are the admins", async () => {
  const { token } = await created("POST /network-agents", { name: "old" });
  const headers = { authorization: `Bearer ${token}`, [versionHeader]: "0 0.0.1" };
  const socket = new WebSocket(scene.url.replace("http", "ws") + linkPath, { headers });
  const error = await new Promise((resolve) => socket.on("error", resolve));
  expect(String(error)).toContain("409");
  expect((await healthOf("old")).warnings).toEqual([expect.stringContaining("0.0.1")]);
});

test("an agent that answers nonsense fails its own calls, and one that sends no message loses its link", async () => {
  const { token, copy } = await addNetworkAgent("broken");
  await copy.kill("SIGTERM");
  const headers = { authorization: `Bearer ${token}`, [versionHeader]: `${protocolVersion} 1.0.0` };
  const socket = new WebSocket(scene.url.replace("http", "ws") + linkPath, { headers });
  const closed = once(socket, "close");
  const send = (head: object, body = "") => socket.send(Buffer.from(`\x80${JSON.stringify(head)}\n${body}`, "latin1"));
  const nextId = async () => JSON.parse((await once(socket, "message"))[0].subarray(1).toString()).id;
  await once(socket, "open");
  const lists = { allow: [], reference_prefixes: [], commands: [] };
  send({ kind: "hello", id: "", copyId: randomUUID(), hostname: "here", version: "1.0.0", settings: lists });
  await nextId();

  const error = { code: "UPSTREAM_ERROR", message: "No.", fault: "upstream", retryable: false };
  for (const body of [
    "[".repeat(5000),
    "{}",
    JSON.stringify({ error: { ...error, details: { allowed_methods: ["\n"] } } }),
  ]) {
    const reply = call("broken_list");
    send({ kind: "reply", id: await nextId() }, body);
    expect((await reply).body.error.message).toContain("answer can't be read");
  }
  send({ kind: "unheard of" });
  await closed;
  expect((await call("notes_list")).status).toBe(200);
});

test("an ordinary request that offers to upgrade is answered as ever", async () => {
  const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c" };
  const status = await new Promise((resolve, reject) =>
    request(`${scene.url}/api/health`, { headers, agent: false }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end(),
  );
  expect(status).toBe(200);
});

test.runIf(onPostgres)("a replica without the agent's socket calls through the one that has it", async () => {
  const replica = await startGateway({ storage: gateway.storage });
  onTestFinished(() => replica.stop());
  const other = restClient(replica.url);
  await expect.poll(() => readinessOf("notes", other), soon).toBe("ready");
  const message = "é".repeat(400_000);
  expect((await call("notes_list", {}, {}, other)).status).toBe(200);
  expect((await call("notes_echo", { message }, { max_response_chars: 500_000 }, other)).body.result).toEqual({
    message,
  });

  const { id, token, copy } = await addNetworkAgent("relayed");
  await expect.poll(() => readinessOf("relayed", other), soon).toBe("ready");
  const { reply } = await reaching(() => call("relayed_hold", {}, {}, other));
  await copy.kill();
  expect((await reply).body.error.details.reason).toBe("agent_lost");
  expect((await call("relayed_list", {}, {}, other)).body.error.details.reason).toBe("agent_offline");

  // A replica that stops lets the calls that it carries finish.
  const moved = await start({ token, url: replica.url });
  await expect.poll(() => readinessOf("relayed"), soon).toBe("ready");
  const waiting = await reaching(() => call("relayed_hold"));
  const stopped = replica.kill();
  await expect.poll(() => readinessOf("relayed"), soon).toBe("unavailable");
  release();
  await stopped;
  expect((await waiting.reply).status).toBe(200);
  await moved.kill();

  const again = await startGateway({ storage: gateway.storage });
  onTestFinished(() => again.stop());
  const last = await start({ token, url: again.url });
  await created(`POST /network-agents/${id}/revoke`, {});
  expect(await last.exited).not.toBe(0);
});

test.runIf(onPostgres)(
  "when the replica with its socket is killed, calls work again as soon as it is at another",
  async () => {
    const [doomed, spare] = await Promise.all([1, 2].map(() => startGateway({ storage: gateway.storage })));
    const balancer = await startLinkRecorder(doomed.url);
    onTestFinished(async () => {
      balancer.stop();
      await Promise.all([doomed.stop(), spare.stop()]);
    });
    const { token, copy } = await addNetworkAgent("failover");
    await copy.kill("SIGTERM");
    await start({ token, url: balancer.url });
    const linkedAt = async () => (await healthOf("failover")).copies.map((one) => one.connected_at);
    await expect.poll(async () => (await call("failover_list")).status, soon).toBe(200);
    const before = await linkedAt();

    balancer.turnTo(spare.url);
    await doomed.kill("SIGKILL");
    await expect.poll(linkedAt, soon).not.toEqual(before);
    const replies = await Promise.all([1, 2, 3].map(() => call("failover_list")));
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
  },
);
