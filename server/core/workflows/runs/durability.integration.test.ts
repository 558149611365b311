import { expect, onTestFinished, test, vi } from "vitest";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { startMcpUpstream } from "@/test/support/mcp-upstream";
import { startModelUpstream } from "@/test/support/model-upstream";
import { runNetworkAgent } from "@/test/support/network-agent";
import { chainOf, eventually, runTools, untilStatus } from "@/test/support/run-tools";
import { sceneOf } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

// Each test starts two or three servers.
vi.setConfig({ testTimeout: 120_000 });

const plan = ["read", "write", "write", "read", "read", "write"];
const numbers = plan.map((_, index) => index + 1);
const writes = numbers.filter((step) => plan[step - 1] === "write");

async function setUp() {
  const storage = await createTestStorage();
  const stops = [() => storage.remove()];
  onTestFinished(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  const start = async () => {
    const gateway = await startGateway({ storage });
    stops.push(() => gateway.kill("SIGKILL"));
    return gateway;
  };
  const gateway = await start();
  const scene = sceneOf(gateway, stops);
  const upstream = runTools();
  const { name } = await scene.addService({}, { tools: upstream.tools });
  const agent = await scene.addAgent({ require_confirmation: false, rate_limit_per_minute: 1_000_000 });
  const { workflow_id } = (await agent.rest("POST /workflows", { name: "Chain", steps: chainOf(name, plan) })).body;
  const begin = async (run, hold) =>
    (await agent.rest("POST /workflows/execute", { workflow_id, inputs: { run, hold }, wait_seconds: 0 })).body
      .execution_id;
  const another = async () => restClient((await start()).url, agent.api_key);
  /** On PostgreSQL, it spares the test the wait for the dead replica's leases. */
  async function restart() {
    if (onPostgres) await storage.query(`UPDATE "WorkflowRun" SET "dueAt" = "startedAt" WHERE "holder" IS NOT NULL`);
    const { url } = await start();
    return { url, rest: restClient(url, agent.api_key) };
  }
  return { storage, gateway, scene, upstream, name, agent, workflow_id, begin, start, another, restart };
}

test("killed inside each step, a read is repeated and a write ends its run as unknown", async () => {
  const { gateway, upstream, begin, restart } = await setUp();
  const ids = await Promise.all(numbers.map((step) => begin(`in ${step}`, step)));
  await upstream.untilHeld(plan.length);
  await gateway.kill("SIGKILL");
  const { rest } = await restart();

  for (const step of numbers) {
    const isWrite = writes.includes(step);
    const run = await untilStatus(rest, ids[step - 1], isWrite ? "failed" : "success");
    expect(upstream.stepsOf(`in ${step}`, "write")).toEqual(writes.filter((one) => !isWrite || one <= step));
    expect(run.step_results.map(({ status }) => status)).toEqual(
      isWrite ? [...Array(step - 1).fill("success"), "unknown"] : plan.map(() => "success"),
    );
    if (!isWrite) continue;
    expect(run.error).toMatchObject({ retryable: false, details: { step, effect_unknown: true } });
    expect(run.error.message).toContain("whether it was made is unknown");
    const { log } = (await rest("POST /analytics/logs/detail", { log_id: run.step_results.at(-1).log_id })).body;
    expect(log).toMatchObject({ status: "unknown", workflow_execution_id: run.execution_id });
  }
});

const [freezeRuns, thawRuns] = onPostgres
  ? [
      `ALTER TABLE "WorkflowRun" ADD CONSTRAINT frozen CHECK (false) NOT VALID`,
      `ALTER TABLE "WorkflowRun" DROP CONSTRAINT frozen`,
    ]
  : [
      `CREATE TRIGGER frozen BEFORE UPDATE ON "WorkflowRun" BEGIN SELECT RAISE(ABORT, 'frozen'); END`,
      "DROP TRIGGER frozen",
    ];

test("killed after each step's answer, before the run has stored it, every run goes on and no write is repeated", async () => {
  const { storage, gateway, upstream, begin, restart } = await setUp();
  const ids = await Promise.all(numbers.map((step) => begin(`after ${step}`, step)));
  await upstream.untilHeld(plan.length);
  await storage.query(freezeRuns);
  upstream.release();
  await eventually(async () => {
    const settled = await storage.query(
      `SELECT "id" FROM "CallRecord" WHERE "workflowRunId" IS NOT NULL AND "status" = 'success' AND "effect" = 'write'`,
    );
    expect(settled).toHaveLength(numbers.flatMap((step) => writes.filter((one) => one <= step)).length);
  });
  await gateway.kill("SIGKILL");
  // No write left without its claim.
  for (const step of numbers)
    expect(upstream.stepsOf(`after ${step}`, "write")).toEqual(writes.filter((one) => one <= step));
  await storage.query(thawRuns);
  const { rest } = await restart();

  for (const step of numbers) {
    const run = await untilStatus(rest, ids[step - 1], "success");
    expect(upstream.stepsOf(`after ${step}`, "write")).toEqual(writes);
    expect(run.step_results.map(({ result }) => result.after)).toEqual([undefined, ...numbers.slice(0, -1)]);
  }
});

test("killed under load, every acknowledged run ends, and the upstream sees no write twice", async () => {
  const { gateway, upstream, begin, restart } = await setUp();
  const ids = await Promise.all(Array.from({ length: 40 }, (_, run) => begin(`load ${run}`, 1)));
  await upstream.untilHeld(ids.length);
  upstream.release();
  await vi.waitFor(() => expect(upstream.seen.length).toBeGreaterThan(100), { timeout: 25_000, interval: 1 });
  await gateway.kill("SIGKILL");
  const { rest } = await restart();

  for (const [index, id] of ids.entries()) {
    const { body } = await rest(`GET /workflows/executions/${id}?wait_seconds=60`);
    const sent = upstream.stepsOf(`load ${index}`, "write");
    expect(sent).toEqual(writes.slice(0, body.status === "success" ? undefined : sent.length));
    if (body.status !== "success") expect(body.step_results.at(-1).status).toBe("unknown");
  }
});

test("a clean stop hands a read over at once, and lets a write answer first", async () => {
  const { storage, gateway, upstream, begin, another } = await setUp();
  const ids = [await begin("reading", 4), await begin("writing", 2)];
  await upstream.untilHeld(2);
  const stopping = gateway.kill();
  await eventually(async () =>
    expect(await storage.query(`SELECT "id" FROM "WorkflowRun" WHERE "holder" IS NULL`)).toEqual([{ id: ids[0] }]),
  );
  upstream.release();
  expect(await stopping).toBe(0);
  expect(await storage.query(`SELECT "id" FROM "WorkflowRun" WHERE "holder" IS NOT NULL`)).toEqual([]);

  const rest = await another();
  for (const id of ids) await untilStatus(rest, id, "success");
  expect(upstream.stepsOf("reading")).toEqual([1, 2, 3, 4, 4, 5, 6]);
  expect(upstream.stepsOf("writing")).toEqual(numbers);
});

test("a run that waits for an approval outlives its server, and goes on where it is approved", async () => {
  const { gateway, scene, upstream, name, agent, begin, start } = await setUp();
  const rule = { name: "Last", tool_name: `${name}_write`, demand: "approval" };
  await scene.created("POST /consent-rules", {
    ...rule,
    conditions: [{ field: "step", operator: "greater_than", value: 5 }],
  });
  const id = await begin("approved", 0);
  const { waiting } = await untilStatus(agent.rest, id, "waiting");
  await gateway.kill("SIGKILL");

  const { url } = await start();
  await trpcClient(url, await signIn(url)).mutate("decide_approval", {
    approval_id: waiting.approval_id,
    decision: "approve",
  });
  await untilStatus(restClient(url, agent.api_key), id, "success");
  expect(upstream.stepsOf("approved")).toEqual(numbers);
});

test("a model's run keeps its conversation across a wait and a restart, and makes each write once", async () => {
  const { gateway, scene, upstream, name, restart } = await setUp();
  const model = await startModelUpstream();
  onTestFinished(() => model.stop());
  await scene.created("PUT /ai/model", { ...model.settings, provider: "anthropic" });
  const definition = { execution_mode: "instructions", instructions: "Restock.", allowed_tools: [`${name}_write`] };
  const { workflow_id } = await scene.created("POST /workflows", { name: "Restock", ...definition });
  const rule = { name: "Second", tool_name: `${name}_write`, demand: "confirmation" };
  await scene.created("POST /consent-rules", {
    ...rule,
    conditions: [{ field: "step", operator: "greater_than", value: 1 }],
  });
  const writing = (run, ...steps) => ({ calls: steps.map((step) => [`${name}_write`, { run, step, hold: 0 }]) });
  const begin = async (wait_seconds) =>
    (await scene.created("POST /workflows/execute", { workflow_id, wait_seconds })).execution_id;

  model.script(writing("waiting", 1, 2));
  const waitingId = await begin(60);
  model.script(writing("thinking", 1), new Promise(() => undefined));
  const thinkingId = await begin(0);
  await eventually(() => expect(model.prompts).toHaveLength(2));
  await gateway.kill("SIGKILL");
  model.script("Restocked.");
  const rest = restClient((await restart()).url);

  expect((await untilStatus(rest, thinkingId, "success")).output).toBe("Restocked.");
  const { confirm_token } = (await untilStatus(rest, waitingId, "waiting")).waiting;
  await rest("POST /workflows/execute", { confirm_token });
  await untilStatus(rest, waitingId, "success");
  expect(model.prompts.map(({ results }) => results.map((text) => JSON.parse(text).result.step))).toEqual([
    [1],
    [1, 2],
  ]);
  expect([upstream.stepsOf("thinking"), upstream.stepsOf("waiting")]).toEqual([[1], [1, 2]]);
});

test("a resumed run waits for its network agent to be back, and a new one fails at once", async () => {
  const { storage, gateway, scene, restart } = await setUp();
  const inside = runTools();
  const mcp = await startMcpUpstream({ tools: inside.tools });
  onTestFinished(() => mcp.stop());
  const { token } = await scene.created("POST /network-agents", { name: "office" });
  async function connect(url) {
    const copy = runNetworkAgent({ url, token, args: ["--allow", `127.0.0.1:${mcp.port}`] });
    onTestFinished(async () => void (await copy.kill()));
    await copy.connected;
    return copy;
  }
  const copy = await connect(gateway.url);
  await scene.created("POST /services", { name: "inside", kind: "mcp", url: mcp.url, network_agent: "office" });
  const { workflow_id } = await scene.created("POST /workflows", {
    name: "Inside",
    steps: chainOf("inside", ["write", "read", "write"]),
  });
  const call = { workflow_id, inputs: { run: "a", hold: 2 } };
  const { execution_id } = await scene.created("POST /workflows/execute", { ...call, wait_seconds: 0 });
  await inside.untilHeld();
  await gateway.kill("SIGKILL");
  await copy.kill();

  const { url } = await restart();
  const rest = restClient(url);
  await eventually(async () =>
    expect(
      await storage.query(`SELECT "id" FROM "WorkflowRun" WHERE "holder" IS NULL AND "progress" LIKE '%agentAwayMs%'`),
    ).toHaveLength(1),
  );
  expect((await rest("POST /workflows/execute", call)).body.error.details.reason).toBe("agent_offline");
  await connect(url);
  await untilStatus(rest, execution_id, "success");
  expect(inside.stepsOf("a", "write")).toEqual([1, 3]);
});

test.runIf(onPostgres)("a stalled replica loses its run to another, and sends nothing when it wakes", async () => {
  const { storage, gateway, upstream, agent, begin, another } = await setUp();
  const rest = await another();
  const id = await begin("stalled", 5);
  await upstream.untilHeld();
  // Stalled in a transaction, it would also hold that one's locks against the other replica.
  await eventually(async () => {
    gateway.process.kill("SIGSTOP");
    const open = await storage.query(
      "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND xact_start IS NOT NULL AND pid <> pg_backend_pid()",
    );
    if (open.length > 0) gateway.process.kill("SIGCONT");
    expect(open).toEqual([]);
  });
  upstream.release();
  const run = await untilStatus(rest, id, "success");

  gateway.process.kill("SIGCONT");
  expect((await agent.rest(`GET /workflows/executions/${id}?wait_seconds=5`)).body).toEqual(run);
  expect(await gateway.kill()).toBe(0);
  expect(upstream.stepsOf("stalled", "write")).toEqual(writes);
  expect(await untilStatus(rest, id, "success")).toEqual(run);
});

test.runIf(onPostgres)("two replicas make one run of a request_id, and either can cancel it", async () => {
  const { upstream, agent, workflow_id, begin, another } = await setUp();
  const replicas = [agent.rest, await another()];
  const call = { workflow_id, inputs: { run: "raced", hold: 0 }, request_id: "once" };
  const raced = await Promise.all([...replicas, ...replicas].map((rest) => rest("POST /workflows/execute", call)));
  expect(new Set(raced.map(({ body }) => `${body.status} ${body.execution_id}`)).size).toBe(1);
  expect(upstream.stepsOf("raced")).toEqual(numbers);

  const id = await begin("cancelled", 5);
  await upstream.untilHeld();
  expect((await replicas[1](`POST /workflows/executions/${id}/cancel`, {})).body.status).toBe("cancelled");
  upstream.release();
  expect((await agent.rest(`GET /workflows/executions/${id}?wait_seconds=10`)).body.status).toBe("cancelled");
  expect(upstream.stepsOf("cancelled")).toEqual([1, 2, 3, 4, 5]);
});
