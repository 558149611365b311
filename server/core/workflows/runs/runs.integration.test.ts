import { expect, test } from "vitest";
import { connectMcp, restClient, signIn, trpcClient } from "@/test/support/clients";
import { chainOf, eventually, runTools, untilStatus } from "@/test/support/run-tools";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, created, addService, addAgent, addPerson, readLog } = await startScene();
const owner = trpcClient(url, await signIn(url));
const fast = { require_confirmation: false, rate_limit_per_minute: 100_000 };

async function setUp(plan, agentTerms = fast) {
  const upstream = runTools();
  const { name } = await addService({}, { tools: upstream.tools });
  const agent = await addAgent(agentTerms);
  const steps = typeof plan === "function" ? plan(name) : chainOf(name, plan);
  const { workflow_id } = await created("POST /workflows", { name: `Chain of ${name}`, steps });
  await created(`POST /workflows/${workflow_id}/share`, {});
  const call = { workflow_id, inputs: { run: "a", hold: 0 } };
  const execute = async (more = {}, rest = agent.rest) =>
    (await rest("POST /workflows/execute", { ...call, ...more })).body;
  const hold = async (step) => {
    const { execution_id } = await execute({ inputs: { run: "a", hold: step }, wait_seconds: 0 });
    await upstream.untilHeld();
    return execution_id;
  };
  return { upstream, name, agent, call, execute, hold };
}

const statusesOf = (run) => run.step_results.map(({ status }) => status);
const read = async (rest, id, query = "") => (await rest(`GET /workflows/executions/${id}?${query}`)).body;
const cancel = (rest, id) => rest(`POST /workflows/executions/${id}/cancel`, {});
const change = (id, columns) => gateway.storage.query(`UPDATE "WorkflowRun" SET ${columns} WHERE "id" = '${id}'`);

test("a run wires its steps, answers alike on MCP and REST, and each step leads to its log row", async () => {
  const { upstream, agent, call } = await setUp(["read", "write", "read"]);
  const mcp = await connectMcp(url, agent.api_key);
  const run = await mcp.call("execute_workflow", call);
  expect(run).toMatchObject({ workflow_id: call.workflow_id, status: "success", error: null, output: null });
  expect(run.step_results.map(({ step, result }) => [step, result.after])).toEqual([
    [1, undefined],
    [2, 1],
    [3, 2],
  ]);
  expect(upstream.stepsOf("a")).toEqual([1, 2, 3]);
  expect(await read(agent.rest, run.execution_id)).toEqual(run);
  expect(await mcp.call("get_workflow_execution", { execution_id: run.execution_id })).toEqual(run);
  expect(await read(agent.rest, run.execution_id, "include_inputs=true")).toMatchObject({
    inputs: call.inputs,
    step_results: [{}, { arguments: { run: "a", after: 1 } }, {}],
  });

  const { logs } = await created("POST /analytics/logs/search", {
    scope: "organization",
    workflow_execution_id: run.execution_id,
  });
  expect(logs.map(({ log_id }) => log_id).sort()).toEqual(run.step_results.map(({ log_id }) => log_id).sort());
  expect(logs[0]).toMatchObject({ key_id: agent.key_id, channel: "mcp", billable: true });
  expect((await agent.rest("GET /workflows/executions")).body).toMatchObject({
    executions: [{ execution_id: run.execution_id, status: "success", steps_done: 3, step_count: 3 }],
    total: 1,
  });
  const [row] = await gateway.storage.query(`SELECT * FROM "WorkflowRun" WHERE "id" = '${run.execution_id}'`);
  expect(JSON.stringify(row)).not.toMatch(/\\"(run|after)\\"/);
});

test("inputs sent as JSON text keep their digits, and the log masks their secrets", async () => {
  const { name } = await addService({}, { tools: [{ name: "echo", readOnly: true }] });
  const steps = ["{{inputs.id}}", "{{steps.1.result.id}}"].map((id) => ({
    tool_name: `${name}_echo`,
    arguments: { id },
  }));
  const { workflow_id } = await created("POST /workflows", { name: "Exact", steps });
  const inputs = '{"id":12345678901234567891,"password":"open sesame"}';
  const { execution_id } = await created(`POST /workflows/${workflow_id}/execute`, { inputs });
  const { text } = await admin(`GET /workflows/executions/${execution_id}?include_inputs=true`);
  expect(text.match(/12345678901234567891/g)).toHaveLength(5);
  const { logs } = await created("POST /analytics/logs/search", { tool_names: ["execute_workflow"], limit: 1 });
  expect(text + JSON.stringify(await readLog(logs[0].log_id))).not.toContain("sesame");
});

test("a failed run is a normal answer that names its step", async () => {
  const { upstream, agent, call } = await setUp(["write", "broken", "write"]);
  const { client } = await connectMcp(url, agent.api_key);
  const reply = await client.callTool({ name: "execute_workflow", arguments: call });
  const run = JSON.parse(reply.content[0].text);
  expect(reply.isError).toBeFalsy();
  expect(run).toMatchObject({
    status: "failed",
    error: { code: "UPSTREAM_ERROR", details: { step: 2 } },
    remaining_steps: [{ step: 3 }],
  });
  expect(run.error.message).toContain("The writes of earlier steps stand");
  expect(statusesOf(run)).toEqual(["success", "failed"]);
  expect(upstream.stepsOf("a")).toEqual([1]);
  expect((await agent.rest(`GET /workflows/executions/${run.execution_id}`)).status).toBe(200);
});

test("an unresolved reference fails its step unsent, and a missing input does so before any write", async () => {
  const { upstream, execute } = await setUp((name) => [
    { tool_name: `${name}_write`, arguments: { a: 1 } },
    { tool_name: `${name}_write`, arguments: { b: "{{steps.1.result.missing}}", c: "{{inputs.run}}" } },
  ]);
  const lacking = await execute({ inputs: {} });
  expect(lacking.step_results).toMatchObject([{ step: 2, status: "failed" }]);
  expect(upstream.seen).toEqual([]);
  const run = await execute();
  expect(run.error).toMatchObject({ code: "INVALID_ARGUMENTS", details: { step: 2, reason: "unresolved_reference" } });
  expect(upstream.seen).toHaveLength(1);
  expect((await readLog(run.step_results[1].log_id)).log.refused).toBe(true);
});

test("a later step reads a large result whole, and the answer reports its cut with a way to the rest", async () => {
  const { upstream, agent, execute } = await setUp((name) => [
    { tool_name: `${name}_rows`, arguments: { count: 40_000 } },
    { tool_name: `${name}_rows`, arguments: { count: 1000 } },
    {
      tool_name: `${name}_write`,
      arguments: { last: "{{steps.1.result.rows[39999]}}", all: "{{steps.2.result.rows}}" },
    },
  ]);
  const run = await execute({ inputs: {}, max_response_chars: 8000 });
  expect(run.status).toBe("success");
  expect(upstream.seen[0].last).toEqual({ id: 39_999, name: "Row 39999" });
  expect(upstream.seen[0].all).toHaveLength(1000);
  expect(JSON.stringify(run).length).toBeLessThan(8000);
  expect(run.truncation.cuts.map(({ step, total }) => [step, total])).toEqual([
    [1, 40_000],
    [2, 1000],
    [3, 1000],
  ]);
  const [{ log_id, path, offset }] = run.truncation.cuts;
  expect(run.step_results[0].result.rows).toHaveLength(offset);
  const rest = await agent.rest(`GET /tools/executions/${log_id}/result?path=${path}&offset=${offset}`);
  expect(rest.body.result[0].id).toBe(offset);

  await change(run.execution_id, `"dueAt" = "startedAt"`);
  await eventually(async () =>
    expect(await gateway.storage.query(`SELECT "position" FROM "WorkflowRunPiece"`)).toEqual([]),
  );
  const later = await read(agent.rest, run.execution_id, "max_response_chars=500000");
  expect(later.step_results[0].warning).toContain("too large to be kept");
  expect(later.step_results[1].result.rows).toHaveLength(1000);
});

test("a long run answers running, and a request_id makes one run", async () => {
  const { upstream, agent, execute } = await setUp(["write", "read"]);
  const call = { inputs: { run: "a", hold: 2 }, request_id: "r1", wait_seconds: 0.05 };
  const raced = await Promise.all([execute(call), execute(call), execute(call)]);
  expect(new Set(raced.map(({ status, execution_id }) => `${status} ${execution_id}`)).size).toBe(1);
  expect(raced[0].status).toBe("running");
  expect(raced.filter(({ replayed }) => replayed)).toHaveLength(2);
  expect((await execute({ request_id: "r1" })).error.code).toBe("CONFLICT");
  await upstream.untilHeld();
  await eventually(async () =>
    expect(statusesOf(await read(agent.rest, raced[0].execution_id))).toEqual(["success", "running"]),
  );
  upstream.release();
  expect((await execute({ ...call, wait_seconds: 20 })).status).toBe("success");
  expect(upstream.stepsOf("a")).toEqual([1, 2]);
});

test.each([
  ["UNAUTHENTICATED", ({ agent }) => created(`DELETE /keys/${agent.key_id}`)],
  ["UNAUTHENTICATED", ({ agent }) => created(`DELETE /users/${agent.user_id}`)],
  ["PAUSED", ({ agent }) => created(`POST /agents/${agent.user_id}/pause`, {})],
  [
    "PERMISSION_DENIED",
    ({ agent, name }) => created(`PUT /users/${agent.user_id}/tools/${name}_write`, { enabled: false }),
  ],
])("a change of rights stops a run that is under way: %s", async (code, takeAway) => {
  const scene = await setUp(["read", "write"]);
  const id = await scene.hold(1);
  await takeAway(scene);
  scene.upstream.release();
  expect((await untilStatus(admin, id, "failed")).error.code).toBe(code);
  expect(scene.upstream.stepsOf("a")).toEqual([1]);
});

test("a waiting run whose key is revoked leaves the inbox, and fails", async () => {
  const { agent, execute } = await setUp(["write"], {});
  const [listed, looked] = [await execute(), await execute()];
  await created(`DELETE /keys/${agent.key_id}`);
  expect((await untilStatus(admin, looked.execution_id, "failed")).error.code).toBe("UNAUTHENTICATED");
  const { executions } = await owner.query("list_workflow_executions", { view: "to_confirm" });
  expect(executions.map(({ execution_id }) => execution_id)).not.toContain(listed.execution_id);
});

test("a step that meets its key's rate waits, and doesn't fail", async () => {
  const { upstream, execute } = await setUp(["read", "read", "read"], { ...fast, rate_limit_per_minute: 3 });
  const { execution_id } = await execute({ wait_seconds: 0 });
  await eventually(async () => expect((await read(admin, execution_id)).message).toContain("rate limit"));
  expect((await read(admin, execution_id)).status).toBe("running");
  expect(upstream.stepsOf("a")).toEqual([1, 2]);
  expect((await cancel(admin, execution_id)).body.status).toBe("cancelled");
});

test("a run is cancelled in a read at once, and in a write once that has answered", async () => {
  const reading = await setUp(["read", "write"]);
  const { status, execution_id } = (await cancel(reading.agent.rest, await reading.hold(1))).body;
  expect(status).toBe("cancelled");
  await eventually(async () => expect(statusesOf(await read(admin, execution_id))).toEqual(["cancelled"]));

  const { upstream, agent, hold, execute } = await setUp(["write", "write"]);
  const id = await hold(1);
  expect((await cancel(agent.rest, id)).body).toMatchObject({
    status: "cancelled",
    message: expect.stringContaining("yet to answer"),
  });
  upstream.release();
  await eventually(async () => expect(statusesOf(await read(agent.rest, id))).toEqual(["success"]));
  expect([upstream.stepsOf("a"), reading.upstream.stepsOf("a")]).toEqual([[1], [1]]);
  expect((await cancel(agent.rest, (await execute()).execution_id)).status).toBe(409);
});

test("the same call with its confirm_token goes on with that run, a step at a time", async () => {
  const { upstream, name, agent, call, execute } = await setUp(["read", "write", "write"], {});
  const mcp = await connectMcp(url, agent.api_key);
  const first = await mcp.call("execute_workflow", call);
  const { execution_id, waiting } = first;
  const { confirm_token } = waiting;
  expect(first.status).toBe("waiting");
  expect(waiting).toMatchObject({
    for: "confirmation",
    step: 2,
    tool_name: `${name}_write`,
    arguments: { run: "a", after: 1 },
  });

  expect((await execute({ confirm_token, inputs: { run: "b" } })).error.code).toBe("CONFLICT");
  expect((await execute({ confirm_token: "tgc_other" })).error.code).toBe("INVALID_ARGUMENTS");
  expect((await execute({ confirm_token }, (await addAgent()).rest)).error.code).toBe("INVALID_ARGUMENTS");
  expect((await read(admin, execution_id)).waiting).not.toHaveProperty("confirm_token");
  expect((await agent.run(`${name}_write`, waiting.arguments, { confirm_token })).status).toBe(428);
  expect(upstream.stepsOf("a")).toEqual([1]);

  const raced = await Promise.all([1, 2, 3].map(() => mcp.call("execute_workflow", { ...call, confirm_token })));
  for (const second of raced) expect(second).toMatchObject({ execution_id, status: "waiting", waiting: { step: 3 } });
  expect(upstream.stepsOf("a")).toEqual([1, 2]);
  const last = await mcp.call("execute_workflow", { execution_id, confirm_token: raced[0].waiting.confirm_token });
  expect(last.status).toBe("success");
  expect(upstream.stepsOf("a")).toEqual([1, 2, 3]);
  expect((await agent.rest("GET /workflows/executions")).body.total).toBe(1);
});

test("a client that can ask its user does, and its model gets no token", async () => {
  const { upstream, agent, call } = await setUp(["write", "write", "write"], {});
  const answers = ["accept", "cancel", "accept", "decline"];
  const mcp = await connectMcp(url, agent.api_key, { revision: "current", askUser: () => answers.shift() });
  const { execution_id, waiting } = await mcp.call("execute_workflow", call);
  expect(waiting.step).toBe(2);
  expect(waiting).not.toHaveProperty("confirm_token");
  expect((await mcp.call("execute_workflow", { execution_id })).error).toMatchObject({
    code: "APPROVAL_DENIED",
    details: { step: 3 },
  });
  expect(upstream.stepsOf("a")).toEqual([1, 2]);
});

test("an agent's sponsor confirms in the inbox, and nobody else does", async () => {
  const { upstream, execute } = await setUp(["write", "write"], {});
  const { execution_id, waiting } = await execute();
  const inbox = async (person) =>
    (await person.query("list_workflow_executions", { view: "to_confirm" })).executions.map((run) => run.execution_id);
  const decide = (person, wait_id, decision) =>
    person.mutate("decide_workflow_step", { execution_id, wait_id, decision });
  const other = (await addPerson({ role: "admin" })).dashboard;
  expect(await inbox(owner)).toContain(execution_id);
  expect(await inbox(other)).toEqual([]);
  expect((await decide(other, waiting.wait_id, "confirm")).error.code).toBe("PERMISSION_DENIED");

  await decide(owner, waiting.wait_id, "confirm");
  const second = await untilStatus(admin, execution_id, "waiting");
  expect((await readLog(second.step_results[0].log_id)).log.approver_id).not.toBeNull();
  expect((await decide(owner, waiting.wait_id, "confirm")).error.code).toBe("CONFLICT");
  await decide(owner, second.waiting.wait_id, "decline");
  expect((await untilStatus(admin, execution_id, "failed")).error.details).toMatchObject({
    state: "declined",
    step: 2,
  });
  expect(upstream.stepsOf("a")).toEqual([1]);
});

test("a confirmation lapses, is voided by an emergency stop, and covers only the arguments that were shown", async () => {
  const { upstream, name, agent, execute } = await setUp(["write"], {});
  const lapsed = await execute();
  await change(lapsed.execution_id, `"dueAt" = "startedAt"`);
  expect((await untilStatus(admin, lapsed.execution_id, "failed")).error.details.state).toBe("expired");

  const shown = await execute();
  await created(`PUT /users/${agent.user_id}/tools/${name}_write/policies`, {
    field_name: "run",
    policy_type: "forced_value",
    policy_value: { value: "b" },
  });
  const again = await execute({ confirm_token: shown.waiting.confirm_token });
  expect(again.waiting).toMatchObject({ step: 1, arguments: { run: "b" } });

  await created(`POST /keys/${agent.key_id}/pause`, {});
  expect((await untilStatus(admin, again.execution_id, "failed")).error.details.state).toBe("voided");
  expect(upstream.seen).toEqual([]);
});

test("each run has its own approval: it goes on by itself after a yes, and fails after a no or an expiry", async () => {
  const { upstream, name, agent, execute } = await setUp(["read", "write"]);
  await created("POST /consent-rules", { name: "Writes", tool_name: `${name}_write`, demand: "approval" });
  const [approved, rejected, expired, cancelled] = [await execute(), await execute(), await execute(), await execute()];
  const approvalOf = ({ waiting: { approval_id } }) => ({ approval_id });
  expect((await execute({ confirm_token: approved.waiting.confirm_token })).waiting.approval_id).toBe(
    approved.waiting.approval_id,
  );
  expect((await owner.query("get_approval", approvalOf(approved))).workflow).toMatchObject({
    execution_id: approved.execution_id,
    step: 2,
  });

  await owner.mutate("decide_approval", { ...approvalOf(rejected), decision: "reject", note: "Not today" });
  expect((await untilStatus(agent.rest, rejected.execution_id, "failed")).error.message).toMatch(
    /was rejected.*Not today/,
  );
  await gateway.storage.query(
    `UPDATE "Approval" SET "expiresAt" = "createdAt" WHERE "id" = '${expired.waiting.approval_id}'`,
  );
  await change(expired.execution_id, `"dueAt" = "startedAt"`);
  expect((await untilStatus(agent.rest, expired.execution_id, "failed")).error.details.state).toBe("expired");
  await cancel(agent.rest, cancelled.execution_id);
  await eventually(async () => expect((await owner.query("get_approval", approvalOf(cancelled))).state).toBe("voided"));
  expect(upstream.stepsOf("a", "write")).toEqual([]);

  await owner.mutate("decide_approval", { ...approvalOf(approved), decision: "approve" });
  await untilStatus(agent.rest, approved.execution_id, "success");
  expect(upstream.stepsOf("a", "write")).toEqual([2]);
});

test("a step fails if the rule that it waits under is deleted, and is not sent unapproved", async () => {
  const { upstream, name, agent, execute } = await setUp(["write"]);
  const rule = { name: "Short-lived", tool_name: `${name}_write`, demand: "approval" };
  const { rule_id } = await created("POST /consent-rules", rule);
  const { execution_id } = await execute();
  await created(`DELETE /consent-rules/${rule_id}`);
  expect((await untilStatus(agent.rest, execution_id, "failed")).error).toMatchObject({
    code: "APPROVAL_DENIED",
    details: { state: "voided", step: 1 },
  });
  expect(upstream.seen).toEqual([]);
});

test.each(["[REDACTED]", "[REDACTED:email]"])("a write that is wired to %s waits, and says why", async (run) => {
  const { upstream, execute } = await setUp((name) => [
    { tool_name: `${name}_read`, arguments: { run: "{{inputs.run}}" } },
    { tool_name: `${name}_write`, arguments: { run: "To {{steps.1.result.run}}" } },
  ]);
  expect((await execute({ inputs: { run } })).waiting).toMatchObject({
    for: "confirmation",
    step: 2,
    warning: expect.stringContaining("The mask itself would be written"),
  });
  expect(upstream.seen).toHaveLength(1);
});

test("a run's payloads are its member's, within their key's limits, and others' only by the analytics actions", async () => {
  const { name, execute } = await setUp(["read", "write"]);
  const [person, colleague, manager] = [await addPerson(), await addPerson(), await addPerson({ role: "admin" })];
  const { execution_id } = await execute({}, person.rest);
  const resultsFor = async (rest) => (await read(rest, execution_id)).step_results.map(({ result }) => result?.step);
  const narrow = await person.dashboard.mutate("create_key", { name: "Narrow", allowed_tools: [`${name}_read`] });
  const narrowly = restClient(url, narrow.api_key);

  expect(await resultsFor(narrowly)).toEqual([1, undefined]);
  expect(await read(narrowly, execution_id, "include_inputs=true")).not.toHaveProperty("inputs");
  expect(await resultsFor(manager.rest)).toEqual([undefined, undefined]);
  expect(await resultsFor(admin)).toEqual([1, 2]);
  expect((await read(colleague.rest, execution_id)).error.code).toBe("NOT_FOUND");
  expect((await cancel(colleague.rest, execution_id)).status).toBe(404);
  expect((await colleague.rest("GET /workflows/executions?view=organization")).status).toBe(403);
  expect((await execute({}, narrowly)).error).toMatchObject({
    code: "PERMISSION_DENIED",
    details: { rule: "key", step: 2 },
  });
});

test("runs obey the organization's retention and its payload setting", async () => {
  const { agent, execute } = await setUp(["read", "broken"]);
  const [old, older] = [await execute(), await execute()];
  const longAgo = gateway.storage.env.DATABASE_URL ? "'2001-01-01'" : "1000";
  await change(old.execution_id, `"payloadsFrom" = ${longAgo}`);
  await change(older.execution_id, `"startedAt" = ${longAgo}`);
  await created("PATCH /organization/retention", { record_days: 30, payload_days: 1, stores_payloads: false });
  await eventually(async () => expect((await read(agent.rest, old.execution_id)).warning).toContain("not kept"));
  expect((await read(agent.rest, older.execution_id)).error.code).toBe("NOT_FOUND");

  const run = await execute();
  expect(run.step_results[0].result.step).toBe(1);
  const later = await read(agent.rest, run.execution_id);
  expect(later.error).toMatchObject({ code: "UPSTREAM_ERROR", details: { step: 2 } });
  expect(JSON.stringify(later)).not.toMatch(/shelf|"result"/);
  expect(
    await gateway.storage.query(
      `SELECT "sealedBrief", "sealedPayloads" FROM "WorkflowRun" WHERE "id" = '${run.execution_id}'`,
    ),
  ).toEqual([{ sealedBrief: null, sealedPayloads: null }]);
});
