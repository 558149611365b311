import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectMcp, restClient, signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { noteTools, startMcpUpstream, textResult } from "@/test/support/mcp-upstream";
import { sceneOf, startScene } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

const scene = await startScene();
const { url, gateway, created, addService, addAgent, readLog } = scene;
const trusted = { require_confirmation: false, rate_limit_per_minute: 100_000 };
const held = heldTools();
const tools = [
  ...noteTools,
  ...held.tools,
  { name: "mint", run: ({ ms = 0 }) => sleep(ms, textResult(`{"id":"${randomUUID()}","n":9007199254740993}`)) },
  { name: "jam", run: () => ({ ...textResult("Shelf 9 is locked"), isError: true }) },
  {
    name: "big",
    run: ({ size = 200_000 }) => textResult(JSON.stringify({ id: randomUUID(), text: "x".repeat(size) })),
  },
];
const auth = { type: "bearer", token: "some-long-token" };
const { name, upstream } = await addService({ auth }, { tools });
const once = () => ({ request_id: randomUUID() });
const longAgo = onPostgres ? "'2020-01-01'" : "0";

function countCalls(server = upstream) {
  const before = server.calls.length;
  return () => server.calls.length - before;
}

test("a repeat gets the first answer over REST, MCP and in a batch, and is logged as not billable", async () => {
  const agent = await addAgent(trusted);
  const [id, ran] = [once(), countCalls()];
  const first = await agent.run(`${name}_mint`, { a: 1, b: 2 }, id);
  const call = { tool_name: `${name}_mint`, arguments: { b: 2, a: 1 }, ...id };
  const replay = { ...first.body, replayed: true };

  const again = await agent.run(call.tool_name, call.arguments, id);
  expect(again.body).toEqual(replay);
  expect(again.text).toContain("9007199254740993");
  expect(await (await connectMcp(url, agent.api_key)).call("execute_tool", call)).toEqual(replay);
  expect((await agent.rest("POST /tools/call/batch", { calls: [call, call] })).body.results).toEqual([replay, replay]);
  expect([first.body.replayed, ran()]).toEqual([undefined, 1]);

  const sql = `SELECT "billingReason" AS why FROM "CallRecord" WHERE "memberId" = '${agent.user_id}' AND NOT billable`;
  expect(await gateway.storage.query(sql)).toEqual(Array(4).fill({ why: "replayed_request" }));
  const stored = JSON.stringify(await gateway.storage.query(`SELECT * FROM "CallRequest"`));
  expect(stored).not.toContain(first.body.result.id);
});

test("a failure is replayed too, and a timed-out write is never sent again", async () => {
  const agent = await addAgent(trusted);
  const [jam, slow, ran] = [once(), { ...once(), timeout_seconds: 0.2 }, countCalls()];
  const jammed = await agent.run(`${name}_jam`, {}, jam);
  expect(await agent.run(`${name}_jam`, {}, jam)).toMatchObject({ status: 502, body: jammed.body });
  const { error } = (await agent.run(`${name}_mint`, { ms: 2000 }, slow)).body;
  expect(error).toMatchObject({ code: "UPSTREAM_TIMEOUT", retryable: false, details: { effect_unknown: true } });
  const warning = expect.stringContaining("Check at the service");
  expect((await agent.run(`${name}_mint`, { ms: 2000 }, slow)).body).toMatchObject({ error, replayed: true, warning });
  expect(ran()).toBe(2);
});

test("another tool, connection or arguments is a conflict, but another member's id is their own", async () => {
  const [agent, other] = [await addAgent(trusted), await addAgent(trusted)];
  const { connection_id } = await created(`GET /services/${name}`, undefined as never);
  const [id, ran] = [once(), countCalls()];
  await agent.run(`${name}_mint`, { a: 1 }, id);
  for (const reply of [
    await agent.run(`${name}_mint`, { a: 2 }, id),
    await agent.run(`${name}_jam`, { a: 1 }, id),
    await agent.run(`${name}_mint`, { a: 1 }, { ...id, connection_id: randomUUID() }),
  ])
    expect([reply.status, reply.body.error.code]).toEqual([409, "CONFLICT"]);
  expect((await agent.run(`${name}_mint`, { a: 1 }, { ...id, connection_id })).body.replayed).toBe(true);
  expect(ran()).toBe(1);
  expect((await other.run(`${name}_mint`, { a: 1 }, id)).body).not.toHaveProperty("replayed");
  expect(ran()).toBe(2);
});

test("a refusal claims nothing, and a repeat needs no new confirmation", async () => {
  const agent = await addAgent();
  const [id, ran] = [once(), countCalls()];
  const create = async (args, more = {}) => (await agent.run(`${name}_create`, args, { ...id, ...more })).body;
  expect((await create({ text: 1 })).error.code).toBe("INVALID_ARGUMENTS");
  expect((await create({ text: "a" })).status).toBe("confirmation_required");
  expect((await create({ text: "b" })).status).toBe("confirmation_required");
  const first = await create({ text: "b", confirm: true });
  expect(await create({ text: "b" })).toEqual({ ...first, replayed: true });
  expect([first.status, ran()]).toEqual(["success", 1]);
});

test("repeats that race for one approval all get the answer of its one run", async () => {
  const [agent, service] = [await addAgent(trusted), await addService()];
  const tool_name = `${service.name}_create`;
  await created("POST /consent-rules", { name: "Notes", tool_name, demand: "approval" });
  const id = once();
  const { approval_id, confirm_token } = (await agent.run(tool_name, { text: "a" }, id)).body.error.details;
  await trpcClient(url, await signIn(url)).mutate("decide_approval", { approval_id, decision: "approve" });
  const racing = Array.from({ length: 8 }, () => agent.run(tool_name, { text: "a" }, { ...id, confirm_token }));
  expect((await Promise.all(racing)).map(({ body }) => body.result)).toEqual(Array(8).fill({ text: "a" }));
  expect(service.upstream.calls).toHaveLength(1);
});

test("a repeat is checked for access, but not against a policy that came since", async () => {
  const agent = await addAgent(trusted);
  const [id, tool_name] = [once(), `${name}_create`];
  const repeat = async (rest = agent.rest) =>
    (await rest(`POST /tools/call/${tool_name}`, { arguments: { text: "long" }, ...id })).body;
  await repeat();
  const policy = { tool_name, field_name: "text", policy_type: "max_length", policy_value: { value: 1 } };
  const { call } = await connectMcp(url, (await created("POST /keys", { name: "Admin", scopes: ["all"] })).api_key);
  expect(await call("set_tool_parameter_policy", { target_user_id: agent.user_id, ...policy })).not.toHaveProperty(
    "error",
  );
  expect((await repeat()).replayed).toBe(true);

  const narrow = await created("POST /keys", { name: "Narrow", user_id: agent.user_id, allowed_tools: [] });
  expect((await repeat(restClient(url, narrow.api_key))).error.details.rule).toBe("key");
  await created(`POST /keys/${agent.key_id}/pause`, {});
  expect((await repeat()).error.code).toBe("PAUSED");
  await created(`POST /keys/${agent.key_id}/resume`, {});
  await call("set_user_tool_permission", { target_user_id: agent.user_id, tool_name, enabled: false });
  expect((await repeat()).error.code).toBe("PERMISSION_DENIED");
});

test("a large answer is replayed whole, and a repeat that asks for other fields is told", async () => {
  const agent = await addAgent(trusted);
  const id = { ...once(), max_response_chars: 300_000 };
  const { body } = await agent.run(`${name}_big`, {}, id);
  expect((await agent.run(`${name}_big`, {}, id)).body).toEqual({ ...body, replayed: true });
  const narrower = (await agent.run(`${name}_big`, {}, { ...id, fields: ["id"] })).body;
  expect(narrower).toMatchObject({ result: body.result, warning: expect.stringContaining("fetch_result") });

  await gateway.storage.query(`DELETE FROM "StoredResult" WHERE "memberId" = '${agent.user_id}'`);
  expect((await agent.run(`${name}_big`, {}, id)).body.error).toMatchObject({
    code: "ANSWER_LOST",
    details: { outcome: "success", effect_unknown: false, first_execution_id: body.execution_id },
  });
});

test("a call that sent nothing gives its id back", async () => {
  const agent = await addAgent(trusted);
  const down = await addService();
  const id = once();
  await down.upstream.stop();
  await agent.run(`${down.name}_list`);
  expect((await agent.run(`${down.name}_create`, { text: "a" }, id)).body.error.details.sent).toBe(false);
  const back = await startMcpUpstream({ port: down.upstream.port });
  onTestFinished(() => back.stop());
  expect((await agent.run(`${down.name}_create`, { text: "a" }, id)).body.status).toBe("success");
});

test("an id is free again after 24 hours", async () => {
  const agent = await addAgent(trusted);
  const [id, ran] = [once(), countCalls()];
  await agent.run(`${name}_mint`, {}, id);
  await gateway.storage.query(
    `UPDATE "CallRequest" SET "createdAt" = ${longAgo} WHERE "memberId" = '${agent.user_id}'`,
  );
  expect((await agent.run(`${name}_mint`, { other: 1 }, id)).body.status).toBe("success");
  expect(ran()).toBe(2);
});

test("past a member's total, the oldest answers go and their ids stay taken", async () => {
  const agent = await addAgent(trusted);
  const ids = Array.from({ length: 60 }, () => ({ ...once(), max_response_chars: 100_000 }));
  const run = async (id) => (await agent.run(`${name}_big`, { size: 60_000 }, id)).body;
  await run(ids[0]);
  const own = `WHERE "memberId" = '${agent.user_id}'`;
  await gateway.storage.query(`UPDATE "CallRequest" SET "answerBytes" = 270000000 ${own}`);
  for (const id of ids.slice(1)) await run(id);
  const ran = countCalls();
  expect((await run(ids[0])).error).toMatchObject({ code: "ANSWER_LOST", details: { outcome: "success" } });
  expect([(await run(ids.at(-1))).replayed, ran()]).toEqual([true, 0]);
});

test.each(["2025", "2026"])(
  "a call goes on when its %s client gives up, and the retry gets its answer",
  async (revision) => {
    const agent = await addAgent(trusted);
    const { client, call } = await connectMcp(url, agent.api_key, { revision });
    const [input, ran] = [{ tool_name: `${name}_held_write`, ...once() }, countCalls()];
    const giveUp = new AbortController();
    const first = client.callTool({ name: "execute_tool", arguments: input }, { signal: giveUp.signal });
    const running = await held.next();
    giveUp.abort();
    await expect(first).rejects.toThrow();
    const retry = call("execute_tool", input);
    await sleep(200);
    running.answer("done");
    expect([await retry, ran()]).toMatchObject([{ result: "done", replayed: true }, 1]);
    expect((await readLog((await retry).execution_id)).log.status).toBe("success");
  },
);

describe("raced", () => {
  test("from many callers, an id runs once and all that match get one answer", { timeout: 120_000 }, async () => {
    const replica = onPostgres ? await startGateway({ storage: gateway.storage }) : undefined;
    onTestFinished(() => replica?.stop());
    const urls = [url, replica?.url ?? url];
    const agents = { confirming: await addAgent({ rate_limit_per_minute: 100_000 }), trusted: await addAgent(trusted) };
    const doorsOf = async ({ api_key }) => {
      const doors = urls.map(async (at) => {
        const [rest, { call }] = [restClient(at, api_key), await connectMcp(at, api_key)];
        return [
          async ({ tool_name, ...input }) => (await rest(`POST /tools/call/${tool_name}`, input)).body,
          (input) => call("execute_tool", input),
          async (input) => (await rest("POST /tools/call/batch", { calls: [input] })).body.results[0],
        ];
      });
      return (await Promise.all(doors)).flat();
    };
    const doors = { confirming: await doorsOf(agents.confirming), trusted: await doorsOf(agents.trusted) };
    const racer = fc.record({ door: fc.nat(5), delayMs: fc.nat(15), isOdd: fc.nat(4).map((n) => n === 0) });
    const racers = fc.array(racer, { minLength: 2, maxLength: 16, size: "max" });

    const race = fc.asyncProperty(
      fc.constantFrom("confirming", "trusted"),
      racers,
      fc.nat(30),
      async (who, all, ms) => {
        const call = { tool_name: `${name}_mint`, arguments: { ms }, ...once() };
        const confirm_token =
          who === "confirming" ? (await doors[who][0](call)).error.details.confirm_token : undefined;
        const ran = countCalls();
        const racing = [...all, { door: 0, delayMs: 5, isOdd: false }];
        const answers = await Promise.all(
          racing.map(async ({ door, delayMs, isOdd }) => {
            await sleep(delayMs);
            return doors[who][door]({ ...call, confirm_token, arguments: isOdd ? { ms, odd: true } : { ms } });
          }),
        );
        const firsts = answers.filter(({ success, replayed }) => success && !replayed);
        expect([ran(), firsts.length]).toEqual([1, 1]);
        const winner = racing[answers.indexOf(firsts[0])];
        for (const [index, answer] of answers.entries()) {
          if (racing[index].isOdd === winner.isOdd) expect(answer).toMatchObject(firsts[0]);
          else expect(answer.error.code).toMatch(/^(CONFLICT|CONFIRMATION_REQUIRED)$/);
        }
      },
    );
    await fc.assert(race, { seed: 6, numRuns: 30 });
  });

  test("ids that share a commit each run once, and get their own answers", async () => {
    const [agent, ran] = [await addAgent(trusted), countCalls()];
    const texts = Array.from({ length: 120 }, (_, index) => `note ${index % 40}`);
    const replies = await Promise.all(texts.map((text) => agent.run(`${name}_create`, { text }, { request_id: text })));
    expect(replies.map(({ body }) => body.result.text)).toEqual(texts);
    expect(ran()).toBe(40);
  });
});

test("after a crash, an ended call is replayed, one that was cut off is not run again, and old ids go", async () => {
  const storage = await createTestStorage();
  const stops: (() => Promise<unknown>)[] = [() => storage.remove()];
  onTestFinished(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  const before = await startGateway({ storage });
  stops.push(() => before.kill());
  const own = sceneOf(before, stops);
  const service = await own.addService({}, { tools });
  const agent = await own.addAgent(trusted);
  const calls = ["mint", "held_write", "held_read"].map((tool) => [`POST /tools/call/${service.name}_${tool}`, once()]);
  const ended = (await agent.rest(...calls[0])).body;
  const cutOff = Promise.allSettled(calls.slice(1).map((call) => agent.rest(...call)));
  await vi.waitFor(() => expect(service.upstream.calls).toHaveLength(3));
  await before.kill("SIGKILL");
  await cutOff;
  await storage.query(
    `INSERT INTO "CallRequest" ("id", "organizationId", "memberId", "executionId", "callDigest", "state", "createdAt", "aliveAt")
     VALUES ('expired', 'o', 'm', 'e', 'd', 'ended', ${longAgo}, ${longAgo})`,
  );

  const after = await startGateway({ storage });
  stops.push(() => after.kill());
  const repeats = await Promise.all([...calls, calls[1]].map((call) => restClient(after.url, agent.api_key)(...call)));
  const lost = { error: { code: "ANSWER_LOST", retryable: false, details: { effect_unknown: true } } };
  expect(repeats.map(({ body }) => body)).toMatchObject([{ ...ended, replayed: true }, lost, lost, lost]);
  expect(service.upstream.calls).toHaveLength(3);
  await expect.poll(() => storage.query(`SELECT id FROM "CallRequest"`), { timeout: 5000 }).toHaveLength(3);
  held.forget();
});

test.runIf(onPostgres)("a repeat on another replica waits for as long as the first call lives", async () => {
  const replica = await startGateway({ storage: gateway.storage });
  onTestFinished(() => replica.stop());
  const agent = await addAgent(trusted);
  const call = [`POST /tools/call/${name}_held_write`, once()] as const;
  const first = agent.rest(...call);
  const running = await held.next();
  const repeat = restClient(replica.url, agent.api_key)(...call);
  // Longer than it takes for a silent replica to be given up.
  await sleep(6500);
  running.answer("done");
  expect((await repeat).body).toEqual({ ...(await first).body, result: "done", replayed: true });
});
