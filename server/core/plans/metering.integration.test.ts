import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { connectMcp, restClient, signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { noteTools, textResult } from "@/test/support/mcp-upstream";
import { planOf } from "@/test/support/plans";
import { sceneOf, startScene } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

const scene = await startScene();
const { gateway, url, created, addAgent, addService, readLog } = scene;
const plan = await planOf(scene);
const held = heldTools();
const failing = { name: "fail", readOnly: true, run: () => ({ ...textResult("No such note"), isError: true }) };
const tools = [...noteTools, ...held.tools, failing];
const { name, upstream } = await addService({}, { tools });
const trusted = { require_confirmation: false, rate_limit_per_minute: 1_000_000 };
const [agent, careful] = [await addAgent(trusted), await addAgent({ rate_limit_per_minute: 1_000_000 })];
afterEach(() => plan.restore());

const outcomeOf = ({ body }) => body.error?.code ?? body.status;
const list = (more) => agent.run(`${name}_list`, {}, more);
const tally = (outcomes) => outcomes.reduce((counts, one) => ({ ...counts, [one]: (counts[one] ?? 0) + 1 }), {});

/** On a machine that stalls, a call may be told to retry. */
async function untilFinal(send) {
  const reply = await send();
  return reply.body.error?.details.reason === "quota_reserved" ? send() : reply;
}

test("a call past the allowance says when it resets, reaches no upstream and is recorded", async () => {
  await list();
  const { monthly_calls: limit } = await plan.leave(1);
  expect(outcomeOf(await list())).toBe("success");
  const sent = upstream.calls.length;

  const { status, body } = await list();
  const now = new Date();
  const resets_at = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1)).toISOString();
  expect([status, upstream.calls.length]).toEqual([402, sent]);
  expect(body.error).toMatchObject({
    ...{ code: "TOOL_CALL_LIMIT_EXCEEDED", fault: "caller", retryable: false },
    message: expect.stringMatching(`Enterprise plan's ${limit} calls.*resets on ${resets_at.slice(0, 10)}`),
    details: { reason: "quota_spent", limit, used: limit, resets_at },
  });
  expect((await agent.rest("GET /plan")).body.quota).toMatchObject({ used: limit, limit, remaining: 0, resets_at });
  expect((await agent.rest("GET /tools/search?query=notes")).status).toBe(200);

  await plan.restore();
  expect((await readLog(body.execution_id)).log).toMatchObject({ status: "failed", refused: true, billable: false });
});

test("the quota and the rate have their own codes, and a key has one rate on every interface", async () => {
  const slow = await addAgent();
  const { call } = await connectMcp(url, slow.api_key);
  await plan.edit({ calls_per_minute: 3, monthly_calls: 0 });
  const outcomes = [
    (await call("execute_tool", { tool_name: `${name}_list` })).error.code,
    outcomeOf(await slow.run(`${name}_list`)),
    (await slow.rest("GET /me")).status,
  ];
  expect(outcomes).toEqual(["TOOL_CALL_LIMIT_EXCEEDED", "TOOL_CALL_LIMIT_EXCEEDED", 200]);

  const waitOf = async () => {
    const { status, headers, body } = await slow.rest("GET /plans");
    expect([status, body.error.code]).toEqual([429, "RATE_LIMITED"]);
    expect(Number(headers.get("retry-after"))).toBe(body.error.details.retry_after_seconds);
    return body.error.details.retry_after_seconds;
  };
  const firstWait = await waitOf();
  await vi.waitFor(async () => expect(await waitOf()).toBeLessThan(firstWait), { timeout: 5000, interval: 250 });
});

test("a provider's error counts; a refusal, an unreachable service and a replay don't", async () => {
  const gone = await addService();
  await gone.upstream.stop();
  await plan.leave(3);
  const outcomes = [
    await agent.run(`${name}_missing`),
    await agent.run(`${name}_echo`, { message: 1 }),
    await careful.run(`${name}_create`, { text: "a" }),
    await agent.run(`${gone.name}_list`),
    await list({ request_id: "once" }),
    await list({ request_id: "once" }),
    await agent.run(`${name}_fail`),
    await list(),
    await list(),
    await list({ request_id: "once" }),
  ].map(outcomeOf);
  expect(outcomes).toEqual([
    ...["TOOL_NOT_FOUND", "INVALID_ARGUMENTS", "CONFIRMATION_REQUIRED", "UPSTREAM_ERROR", "success", "success"],
    ...["UPSTREAM_ERROR", "success", "TOOL_CALL_LIMIT_EXCEEDED", "success"],
  ]);
  await plan.expectCountToEqualRecords();
});

test("each entry of a batch takes one call", async () => {
  await plan.leave(3);
  const calls = Array(5).fill({ tool_name: `${name}_list` });
  const { results } = (await agent.rest("POST /tools/call/batch", { calls })).body;
  expect(tally(results.map((body) => outcomeOf({ body })))).toEqual({ success: 3, TOOL_CALL_LIMIT_EXCEEDED: 2 });
});

test("a call that the quota refuses keeps its confirmation, its approval and its request_id", async () => {
  const rule = { name: "Echo", tool_name: `${name}_echo`, demand: "approval", allow_self_approval: true };
  await created("POST /consent-rules", rule);
  const create = (more) => careful.run(`${name}_create`, { text: "a" }, { request_id: "kept", ...more });
  const echo = () => careful.run(`${name}_echo`, { message: "a" });
  const { confirm_token } = (await create()).body.error.details;
  const { approval_id } = (await echo()).body.error.details;
  await trpcClient(url, await signIn(url)).mutate("decide_approval", { approval_id, decision: "approve" });

  const both = async () => [await create({ confirm_token }), await echo()];
  await plan.leave(0);
  expect((await both()).map(outcomeOf)).toEqual(Array(2).fill("TOOL_CALL_LIMIT_EXCEEDED"));
  await plan.leave(2);
  expect((await both()).map(({ body }) => [body.status, body.replayed])).toEqual(Array(2).fill(["success", undefined]));
});

test("calls that wait for a confirmation or an approval hold no place", async () => {
  const guarded = `${(await addService()).name}_list`;
  await created("POST /consent-rules", { name: "Guarded", tool_name: guarded, demand: "approval" });
  await plan.leave(1);
  const waiting = await Promise.all(
    [1, 2, 3].flatMap((number) => [
      untilFinal(() => careful.run(`${name}_create`, { text: `Note ${number}` })),
      untilFinal(() => careful.run(guarded)),
    ]),
  );
  expect(tally(waiting.map(outcomeOf))).toEqual({ CONFIRMATION_REQUIRED: 3, APPROVAL_REQUIRED: 3 });
  expect(outcomeOf(await list())).toBe("success");
});

test("while a running call holds the last place, the refusal says to retry", async () => {
  await plan.leave(1);
  const running = agent.run(`${name}_held_read`);
  const call = await held.next();
  expect((await list()).body.error).toMatchObject({
    ...{ code: "TOOL_CALL_LIMIT_EXCEEDED", retryable: true },
    details: { reason: "quota_reserved" },
  });
  call.answer("done");
  expect(outcomeOf(await running)).toBe("success");
  expect((await list()).body.error.retryable).toBe(false);
});

test("the calls made while there was no cap count against one that comes back", async () => {
  const { monthly_calls } = await plan.leave(300);
  await list();
  await plan.restore();
  await Promise.all(Array.from({ length: 298 }, () => list()));
  await plan.edit({ monthly_calls });
  expect([await list(), await list()].map(outcomeOf)).toEqual(["success", "TOOL_CALL_LIMIT_EXCEEDED"]);
});

test("with 100 calls left and 1,000 racing, exactly 100 run, on two replicas where there can be two", async () => {
  const gone = await addService();
  await gone.upstream.stop();
  await plan.leave(100);
  const replica = onPostgres ? await startGateway({ storage: gateway.storage }) : undefined;
  onTestFinished(() => replica?.stop());
  const urls = [url, replica?.url ?? url];
  const sent = upstream.calls.length;
  // Two in five take a place and give it back: one for want of a confirmation, and one whose service is down.
  const send = (number) => {
    const [to, kind] = [urls[number % 2], number % 5];
    return kind === 0
      ? restClient(to, careful.api_key)(`POST /tools/call/${name}_create`, { arguments: { text: "" } })
      : restClient(to, agent.api_key)(`POST /tools/call/${kind === 1 ? gone.name : name}_list`);
  };
  const replies = await Promise.all(Array.from({ length: 1000 }, (_, number) => untilFinal(() => send(number))));
  const { success, ...refused } = tally(replies.map(outcomeOf));
  expect([success, upstream.calls.length - sent]).toEqual([100, 100]);
  expect(["CONFIRMATION_REQUIRED", "UPSTREAM_ERROR", "TOOL_CALL_LIMIT_EXCEEDED"]).toEqual(
    expect.arrayContaining(Object.keys(refused)),
  );
  await plan.expectCountToEqualRecords();
});

test.runIf(onPostgres)(
  "a replica gives up the block that it holds to a busier one, and hears of a new cap",
  async () => {
    await plan.leave(320);
    const replica = await startGateway({ storage: gateway.storage });
    onTestFinished(() => replica.stop());
    const listThere = () => restClient(replica.url, agent.api_key)(`POST /tools/call/${name}_list`);
    await listThere();
    const replies = await Promise.all(Array.from({ length: 330 }, () => untilFinal(list)));
    expect(tally(replies.map(outcomeOf))).toEqual({ success: 319, TOOL_CALL_LIMIT_EXCEEDED: 11 });

    expect(outcomeOf(await listThere())).toBe("TOOL_CALL_LIMIT_EXCEEDED");
    await plan.leave(1);
    await vi.waitFor(async () => expect(outcomeOf(await listThere())).toBe("success"), 5000);
  },
);

async function restartable() {
  const storage = await createTestStorage();
  const stops = [() => storage.remove()];
  onTestFinished(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  return async (env) => {
    const started = await startGateway({ storage, env });
    stops.push(() => started.kill());
    return sceneOf(started, stops);
  };
}

test("kill -9 leaks no reservation", async () => {
  const start = await restartable();
  const before = await start();
  const service = await before.addService({}, { tools });
  const { api_key, run } = await before.addAgent(trusted);
  await (await planOf(before)).leave(10);
  for (let calls = 0; calls < 4; calls++) await run(`${service.name}_list`);
  const cutOff = Promise.allSettled(
    ["read", "write"].flatMap((effect) => [1, 2, 3].map(() => run(`${service.name}_held_${effect}`))),
  );
  for (let calls = 0; calls < 6; calls++) await held.next();
  await before.gateway.kill("SIGKILL");
  await cutOff;

  const after = await start();
  const planAfter = await planOf(after);
  expect(await planAfter.used()).toBe(4);
  const replies = await Promise.all(
    Array.from({ length: 6 }, () => restClient(after.url, api_key)(`POST /tools/call/${service.name}_list`)),
  );
  expect(tally(replies.map(outcomeOf))).toEqual({ success: 6 });
  expect(outcomeOf(await after.admin(`POST /tools/call/${service.name}_list`))).toBe("TOOL_CALL_LIMIT_EXCEEDED");
  await planAfter.expectCountToEqualRecords();
});

/** Each SIGUSR2 moves the server's clock 32 days on, or back again. */
const movableClock = `
  let aheadMs = 0;
  process.on("SIGUSR2", () => (aheadMs = aheadMs ? 0 : 32 * 86_400_000));
  const now = ((real) => () => real() + aheadMs)(Date.now);
  globalThis.Date = new Proxy(Object.assign(Date, { now }), {
    construct: (Real, given, kind) => Reflect.construct(Real, given.length > 0 ? given : [now()], kind),
  });`;

test("a running server opens a new month, and a call that spans the turn belongs to the old one", async () => {
  const start = await restartable();
  const moved = await start({ NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(movableClock)}` });
  const service = await moved.addService({}, { tools });
  const { run, rest } = await moved.addAgent(trusted);
  await (await planOf(moved)).leave(2);
  const usage = async () => (await rest("GET /plan")).body;
  const outcomes = async (length) =>
    tally((await Promise.all(Array.from({ length }, () => run(`${service.name}_list`)))).map(outcomeOf));
  async function changeMonth() {
    const { month } = (await usage()).quota;
    moved.gateway.process.kill("SIGUSR2");
    await expect.poll(async () => (await usage()).quota.month, { timeout: 20_000 }).not.toBe(month);
    return month;
  }

  expect(await outcomes(1)).toEqual({ success: 1 });
  const spanning = run(`${service.name}_held_read`);
  const call = await held.next();
  const month = await changeMonth();
  call.answer("done");
  expect(outcomeOf(await spanning)).toBe("success");
  expect(await outcomes(1)).toEqual({ success: 1 });
  const { quota, earlier_months } = await usage();
  expect([quota.used, earlier_months.at(-1)]).toEqual([1, { month, used: 2 }]);

  await changeMonth();
  expect(await outcomes(3)).toEqual({ TOOL_CALL_LIMIT_EXCEEDED: 3 });
  await changeMonth();
  expect(await outcomes(3)).toEqual({ success: 1, TOOL_CALL_LIMIT_EXCEEDED: 2 });
});

test("the records of a version that kept no count are counted once, and the count outlives them", async () => {
  const start = await restartable();
  const first = await start();
  const { storage } = first.gateway;
  const service = await first.addService();
  const ids = [];
  for (const tool of ["list", "list", "list", "missing"])
    ids.push((await first.admin(`POST /tools/call/${service.name}_${tool}`)).body.execution_id);
  await first.gateway.kill();
  const now = new Date();
  const earlier = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1) - 1);
  const time = onPostgres ? `'${earlier.toISOString()}'` : earlier.getTime();
  await storage.query(`UPDATE "CallRecord" SET "startedAt" = ${time} WHERE id = '${ids[0]}'`);
  for (const table of ["CallCount", "FirstCount"]) await storage.query(`DELETE FROM "${table}"`);

  const upgraded = await start();
  await upgraded.admin(`POST /tools/call/${service.name}_list`);
  const counts = {
    quota: { used: 3 },
    earlier_months: [{ used: 0 }, { month: earlier.toISOString().slice(0, 7), used: 1 }],
  };
  expect((await upgraded.admin("GET /plan")).body).toMatchObject(counts);
  await upgraded.gateway.kill();
  await storage.query(`DELETE FROM "CallRecord"`);
  expect((await (await start()).admin("GET /plan")).body).toMatchObject(counts);
});
