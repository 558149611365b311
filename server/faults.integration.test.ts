import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { toReply } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { noteTools, textResult } from "@/test/support/mcp-upstream";
import { sceneOf, startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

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
      fetch(`${url}/api/auth/csrf`),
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

test.runIf(!onPostgres && canLimitFiles)(
  "on a full disk nothing is acknowledged, and room brings it back",
  async () => {
    const { name, upstream } = await addService();
    const limitFiles = (bytes) => execFileSync("prlimit", [`--pid=${gateway.process.pid}`, `--fsize=${bytes}:`]);
    limitFiles(0);
    onTestFinished(() => void limitFiles("unlimited"));

    const unavailable = { status: 503, body: { error: { code: "STORAGE_UNAVAILABLE", retryable: true } } };
    expect(await agent.run(`${name}_create`, { text: "a" })).toMatchObject(unavailable);
    expect(await agent.run(`${name}_create`, { text: "a" }, { request_id: "full" })).toMatchObject(unavailable);
    expect(await admin("POST /agents", { name: "Unsaved" })).toMatchObject(unavailable);
    expect(upstream.calls).toEqual([]);
    expect((await probe(url, "ready")).body).toEqual({ status: "unavailable", reason: "database_unwritable" });
    expect((await probe(url, "live")).status).toBe(200);

    limitFiles("unlimited");
    await vi.waitFor(async () => expect((await probe(url, "ready")).status).toBe(200), soon);
    expect((await agent.run(`${name}_create`, { text: "a" }, { request_id: "full" })).status).toBe(200);
    expect((await admin("POST /agents", { name: "Saved" })).status).toBe(200);
    expect(await gateway.storage.query("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  },
);

test("after SIGTERM readiness fails first, while calls are still taken and finished", async () => {
  const stopping = await startGateway({ env: { TOOLGATE_STOP_DELAY_SECONDS: "600" } });
  const stops = [() => stopping.kill("SIGKILL").then(() => stopping.stop())];
  onTestFinished(() => Promise.all(stops.map((stop) => stop())).then(() => undefined));
  const scene = sceneOf(stopping, stops);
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
