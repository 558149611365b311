import { expect, onTestFinished, test, vi } from "vitest";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { chainOf, runTools, untilStatus } from "@/test/support/run-tools";
import { sceneOf } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

const plan = ["read", "write", "write", "read", "read", "write"];
const numbers = plan.map((_, index) => index + 1);
const writes = numbers.filter((step) => plan[step - 1] === "write");

async function setUp(env = {}) {
  const storage = await createTestStorage();
  const stops = [() => storage.remove()];
  onTestFinished(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  const start = async () => {
    const gateway = await startGateway({ storage, env });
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
    return another();
  }
  return { storage, gateway, scene, upstream, name, agent, workflow_id, begin, start, another, restart };
}

test("killed inside each step, a read is repeated and a write ends its run as unknown", async () => {
  const { gateway, upstream, begin, restart } = await setUp();
  const ids = await Promise.all(numbers.map((step) => begin(`in ${step}`, step)));
  await upstream.untilHeld(plan.length);
  await gateway.kill("SIGKILL");
  const rest = await restart();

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
  ? [`ALTER TABLE "WorkflowRun" ADD CONSTRAINT frozen CHECK (false) NOT VALID`, `ALTER TABLE "WorkflowRun" DROP CONSTRAINT frozen`]
  : [`CREATE TRIGGER frozen BEFORE UPDATE ON "WorkflowRun" BEGIN SELECT RAISE(ABORT, 'frozen'); END`, "DROP TRIGGER frozen"];

test("killed after each step's answer, before the run has stored it, every run goes on and no write is repeated", async () => {
  const { storage, gateway, upstream, begin, restart } = await setUp();
  const ids = await Promise.all(numbers.map((step) => begin(`after ${step}`, step)));
  await upstream.untilHeld(plan.length);
  await storage.query(freezeRuns);
  upstream.release();
  await vi.waitFor(async () => {
    const settled = await storage.query(`SELECT "id" FROM "CallRecord" WHERE "workflowRunId" IS NOT NULL AND "status" = 'success' AND "effect" = 'write'`);
    expect(settled).toHaveLength(numbers.flatMap((step) => writes.filter((one) => one <= step)).length);
  }, 15_000);
  await gateway.kill("SIGKILL");
  // No write left without its claim.
  for (const step of numbers) expect(upstream.stepsOf(`after ${step}`, "write")).toEqual(writes.filter((one) => one <= step));
  await storage.query(thawRuns);
  const rest = await restart();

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
  await vi.waitFor(() => expect(upstream.seen.length).toBeGreaterThan(100), { timeout: 15_000, interval: 1 });
  await gateway.kill("SIGKILL");
  const rest = await restart();

  for (const [index, id] of ids.entries()) {
    const { body } = await rest(`GET /workflows/executions/${id}?wait_seconds=20`);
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
  await vi.waitFor(
    async () => expect(await storage.query(`SELECT "id" FROM "WorkflowRun" WHERE "holder" IS NULL`)).toEqual([{ id: ids[0] }]),
    5000,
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
  await scene.created("POST /consent-rules", { ...rule, conditions: [{ field: "step", operator: "greater_than", value: 5 }] });
  const id = await begin("approved", 0);
  const { waiting } = await untilStatus(agent.rest, id, "waiting");
  await gateway.kill("SIGKILL");

  const { url } = await start();
  await trpcClient(url, await signIn(url)).mutate("decide_approval", { approval_id: waiting.approval_id, decision: "approve" });
  await untilStatus(restClient(url, agent.api_key), id, "success");
  expect(upstream.stepsOf("approved")).toEqual(numbers);
});

test.runIf(onPostgres)("a stalled replica loses its run to another, and sends nothing when it wakes", async () => {
  const { gateway, upstream, agent, begin, another } = await setUp();
  const rest = await another();
  const id = await begin("stalled", 5);
  await upstream.untilHeld();
  gateway.process.kill("SIGSTOP");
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
