import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { admissionLimits } from "@/server/interfaces/http/admission";
import { toReply } from "@/test/support/clients";
import { startGateway, type GatewayOptions } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { noteTools, textResult } from "@/test/support/mcp-upstream";
import { sceneOf, startScene } from "@/test/support/scene";
import { onPostgres, refuseWrites } from "@/test/support/storage";

const soon = { timeout: 30_000, interval: 100 };
const trusted = { require_confirmation: false, rate_limit_per_minute: 1_000_000 };
const endWorkers = join(import.meta.dirname, "../test/support/end-workers.js");
const { gateway, url, admin, addService, addAgent } = await startScene({
  env: { NODE_OPTIONS: `--import=${JSON.stringify(endWorkers)}` },
});
const agent = await addAgent(trusted);
const probe = (url, path) => toReply(fetch(`${url}/api/health/${path}`));

const asJson = { "content-type": "application/json" };
function trickle(response, headers, text) {
  const timer = setInterval(() => response.write(text), 50);
  response.writeHead(200, headers).on("close", () => clearInterval(timer));
}
const misbehaviours = {
  hangs: ["UPSTREAM_TIMEOUT", () => {}],
  trickles: ["UPSTREAM_TIMEOUT", (response) => trickle(response, asJson, " ")],
  pings: ["UPSTREAM_TIMEOUT", (response) => trickle(response, { "content-type": "text/event-stream" }, ": ping\n\n")],
  resets: ["UPSTREAM_ERROR", (response) => response.socket.resetAndDestroy()],
  speaks_no_http: ["UPSTREAM_ERROR", (response) => response.socket.end(Buffer.alloc(500, 0xfe))],
  sends_no_json: ["UPSTREAM_ERROR", (response) => response.writeHead(200, asJson).end(Buffer.alloc(500, 0xfe))],
  stops_halfway: [
    "UPSTREAM_ERROR",
    (response) => response.writeHead(200, { ...asJson, "content-length": 99 }).write("{", () => response.destroy()),
  ],
  fakes_gzip: ["UPSTREAM_ERROR", (response) => response.writeHead(200, { "content-encoding": "gzip" }).end("plain")],
  answers_another: ["UPSTREAM_ERROR", (response) => response.writeHead(200, asJson).end('{"id":"x","result":{}}')],
};

test("an upstream that hangs, trickles or sends garbage fails its own call, and no other", async () => {
  const tools = Object.entries(misbehaviours).map(([name, [, act]]) => ({
    name,
    readOnly: true,
    run: (_args, _request, response) => void act(response),
  }));
  const { name } = await addService({}, { tools: [...tools, ...noteTools] });
  const failures = Object.entries(misbehaviours).map(async ([tool, [code]]) => {
    const timeout_seconds = code === "UPSTREAM_TIMEOUT" ? 1 : 60;
    const { body } = await agent.run(`${name}_${tool}`, {}, { timeout_seconds });
    expect(body.error, tool).toMatchObject({ code, fault: "upstream" });
  });
  expect((await agent.run(`${name}_list`)).status).toBe(200);
  await Promise.all(failures);
  expect((await agent.run(`${name}_list`)).status).toBe(200);
});

test("each worker thread that dies is replaced, and calls under way are answered", async () => {
  const large = { name: "large", readOnly: true, run: () => textResult("word ".repeat(50_000)) };
  const { name } = await addService({}, { tools: [large, ...noteTools] });
  const useEveryThread = async () => {
    const replies = await Promise.all([
      ...Array.from({ length: 8 }, () => agent.run(`${name}_list`)),
      agent.run(`${name}_large`),
      admin("POST /analytics/logs/search", { scope: "organization" }),
      // A page whose thread dies in mid-reply can only be cut off.
      fetch(`${url}/api/auth/csrf`).catch(() => ({ status: 500 })),
    ]);
    return replies.map(({ status }) => status);
  };
  const allWell = Array(11).fill(200);
  expect(await useEveryThread()).toEqual(allWell);

  const underWay = useEveryThread();
  gateway.process.kill("SIGUSR2");
  await vi.waitFor(() => expect(gateway.output()).toMatch(/Ended ([2-9]) workers/), soon);
  for (const status of await underWay) expect([200, 500, 503]).toContain(status);
  expect(await useEveryThread()).toEqual(allWell);
});

const canLimitFiles = spawnSync("prlimit", ["--version"]).status === 0;

async function fillDisk() {
  if (onPostgres) return refuseWrites(gateway.storage);
  const limitFiles = async (bytes) => execFileSync("prlimit", [`--pid=${gateway.process.pid}`, `--fsize=${bytes}:`]);
  await limitFiles(0);
  return () => limitFiles("unlimited");
}

test.runIf(onPostgres || canLimitFiles)("on a full disk nothing is acknowledged, and room brings it back", async () => {
  const { name, upstream } = await addService();
  // Its minute begins now, so that its calls get as far as their records.
  const writer = await addAgent(trusted);
  await writer.rest("GET /me");
  const makeRoom = await fillDisk();
  onTestFinished(async () => void (await makeRoom()));

  const unavailable = { status: 503, body: { error: { code: "STORAGE_UNAVAILABLE", retryable: true } } };
  expect(await writer.run(`${name}_create`, { text: "a" })).toMatchObject(unavailable);
  expect(await writer.run(`${name}_create`, { text: "a" }, { request_id: "full" })).toMatchObject(unavailable);
  expect(await writer.run("pasted_by_mistake")).toMatchObject(unavailable);
  expect(await admin("POST /agents", { name: "Unsaved" })).toMatchObject(unavailable);
  expect(upstream.calls).toEqual([]);
  expect((await probe(url, "ready")).body).toEqual({ status: "unavailable", reason: "database_unwritable" });
  expect((await probe(url, "live")).status).toBe(200);

  await makeRoom();
  await vi.waitFor(async () => expect((await probe(url, "ready")).status).toBe(200), soon);
  expect((await writer.run(`${name}_create`, { text: "a" }, { request_id: "full" })).status).toBe(200);
  expect((await admin("POST /agents", { name: "Saved" })).status).toBe(200);
  expect(gateway.output()).toContain(`"toolName":"${name}_create"`);
  expect(gateway.output()).not.toContain("pasted_by_mistake");
  if (!onPostgres) expect(await gateway.storage.query("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
});

/** Sends a call by hand, so that the test decides when its body goes and when its reply is read. */
function beginCall(url, key, tool, headers = {}) {
  const options = { method: "POST", headers: { ...asJson, "x-api-key": key, ...headers } };
  const request = httpRequest(`${url}/api/v1/tools/call/${tool}`, options).on("error", () => undefined);
  onTestFinished(() => void request.destroy());
  return { request, reply: new Promise<IncomingMessage>((resolve) => request.on("response", resolve)) };
}

test("a key past its share of the requests gets a 503 at once, while others are served", async () => {
  const { name, upstream } = await addService();
  const greedy = await addAgent(trusted);
  const { requests, quietRequests } = admissionLimits;
  // Their bodies never come, so they stay in flight at little cost.
  const stalled = Array.from({ length: Math.ceil((requests * 2) / 3) + quietRequests }, () =>
    beginCall(url, greedy.api_key, `${name}_list`, { "content-length": 2 }),
  );
  for (const { request } of stalled) request.flushHeaders();
  const refusal = await Promise.race(stalled.map(({ reply }) => reply));
  expect([refusal.statusCode, refusal.headers["retry-after"]]).toEqual([503, "1"]);
  expect(await json(refusal)).toMatchObject({ error: { code: "OVERLOADED" } });
  expect([(await agent.run(`${name}_list`)).status, (await probe(url, "ready")).status]).toEqual([200, 200]);
  expect(upstream.calls).toHaveLength(1);

  for (const { request } of stalled) request.destroy();
  await vi.waitFor(async () => expect((await greedy.run(`${name}_list`)).status).toBe(200), soon);
});

async function startOwnScene(options?: GatewayOptions) {
  const own = await startGateway(options);
  const stops = [() => own.kill("SIGKILL").then(() => own.stop())];
  onTestFinished(() => Promise.all(stops.map((stop) => stop())).then(() => undefined));
  return sceneOf(own, stops);
}

test("after SIGTERM readiness fails first, while calls are still taken and finished", async () => {
  const scene = await startOwnScene({ env: { TOOLGATE_STOP_DELAY_SECONDS: "600" } });
  const stopping = scene.gateway;
  const held = heldTools();
  const { name } = await scene.addService({}, { tools: held.tools });
  const caller = await scene.addAgent(trusted);

  stopping.process.kill("SIGTERM");
  await vi.waitFor(async () => expect((await probe(stopping.url, "ready")).body.reason).toBe("stopping"), soon);
  expect((await probe(stopping.url, "live")).status).toBe(200);
  const call = caller.run(`${name}_held_write`);
  (await held.next()).answer("done");
  expect((await call).status).toBe(200);
  expect((await call).headers.get("connection")).toBe("close");
});

test.runIf(existsSync("/dev/full"))("a log on a full disk holds up neither calls nor the stop", async () => {
  const wrapper = ["sh", "-c", 'exec "$@" 2>/dev/full', "sh"];
  const scene = await startOwnScene({ wrapper, env: { TOOLGATE_LOG_REQUESTS: "true" } });
  for (let count = 0; count < 3; count++) expect((await scene.admin("GET /me")).status).toBe(200);
  expect(await scene.gateway.kill("SIGTERM")).toBe(0);
});
