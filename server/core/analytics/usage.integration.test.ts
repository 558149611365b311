import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { organizationIdOf, writeRecords } from "@/test/support/records";
import { sceneOf, startScene } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

const preload = (code) => ({ NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}` });

// Loaded into each of the server's threads. A tool's name in a query makes its worker die, or lose eleven seconds.
const env = preload(`import { parentPort } from "node:worker_threads";
const on = parentPort?.on.bind(parentPort);
if (on) parentPort.on = (event, listener) => on(event, (message) => {
  const order = message?.[1]?.input?.query?.filter.conditions.find(([dimension]) => dimension === "tool")?.[1][0];
  if (order === "die") process.exit(1);
  if (order === "dawdle") message[1].deadlineMs -= 11_000;
  listener(message);
});`);

const { gateway, url, admin, created, addService, addAgent } = await startScene({ env });
const { storage } = gateway;
const organizationId = await organizationIdOf(storage);
const { name } = await addService();
const held = heldTools();
const { name: slow } = await addService({}, { tools: held.tools });

const asker = (path) => (client, input) => client(`POST /analytics/${path}`, input).then(({ body }) => body);
const [usage, search] = [asker("usage"), asker("logs/search")];
const countsOf = ({ rows }) => rows.map(({ key, count }) => [key, count]);
const backfill = ({ user_id }, records) =>
  writeRecords(
    storage,
    records.map((record) => ({
      organizationId,
      memberId: user_id,
      startedAt: new Date(Date.now() - 60_000),
      ...record,
    })),
  );

test("a null filter is one left out, but not under an unknown name", async () => {
  const agent = await addAgent();
  await agent.run(`${name}_list`);
  const nulls = { service: null, days: null, cursor: null, scope: null, kind: "tools" };
  expect(countsOf(await usage(agent.rest, nulls))).toEqual([[`${name}_list`, 1]]);
  const { call } = await connectMcp(url, agent.api_key);
  expect(await call("search_tool_logs", nulls)).toMatchObject({ total_count: 1 });
  expect((await usage(agent.rest, { servce: null })).error.message).toContain("servce");
  expect((await call("get_tool_log", { log_id: null })).error.message).toContain("is required");
});

test("counts real calls, and each suggested query runs as given", async () => {
  const agent = await addAgent({ name: "Counted" });
  await Promise.all([agent.run(`${name}_list`), agent.run(`${name}_list`), agent.run(`${name}_echo`)]);
  await admin(`POST /tools/call/${name}_list`, {});
  const { call } = await connectMcp(url, agent.api_key, { query: "?prefix=hub" });
  await call("hub_execute_tool", { tool_name: " no\nsuch " });

  const answer = await call("hub_get_tool_usage");
  expect(answer).toMatchObject({
    response_version: 2,
    query_status: "success",
    totals: { count: 4, success: 2, failed: 2, refused: 2, unknown: 0, billable: 2, non_billable: 2 },
    statistics: { duration_ms: { sample_count: 4 }, errors: { auth_error: 0, invalid_input: 2, timeout: 0 } },
    period: { end_time: answer.as_of },
    next_cursor: null,
    complete: true,
    coverage: { retention: "unknown" },
    warnings: [],
  });
  expect(Date.parse(answer.as_of) - Date.parse(answer.period.start_time)).toBe(7 * 86_400_000);
  expect(answer.next_steps[0].tool).toBe("hub_search_tool_logs");
  expect((await call(answer.next_steps[0].tool, answer.next_steps[0].arguments)).total_count).toBe(2);

  for (const group_by of ["tool", "service", "day", "member", "key", "effect", "refusal_code"]) {
    for (const { count, logs_query } of (await call("hub_get_tool_usage", { group_by })).rows)
      expect((await call(logs_query.tool, logs_query.arguments)).total_count, group_by).toBe(count);
  }
  const byMember = await usage(admin, { scope: "organization", group_by: "member", tool_names: [`${name}_echo`] });
  expect(byMember.rows).toMatchObject([{ key: agent.user_id, name: "Counted", count: 1 }]);
});

test("a read is outside its own window, and inside the next", async () => {
  const agent = await addAgent();
  for (let reads = 0; reads < 20; reads++) {
    const { totals, period } = await usage(agent.rest, { tool_names: ["get_tool_usage"] });
    expect(totals).toMatchObject({ count: reads, billable: reads });
    expect((await search(agent.rest, { ...period, tool_names: ["get_tool_usage"] })).total_count).toBe(reads);
  }
});

test("later pages hold still while calls arrive, end and settle, on any replica", async () => {
  const agent = await addAgent({ require_confirmation: false });
  const replica = onPostgres ? await startGateway({ storage }) : undefined;
  onTestFinished(() => replica?.stop());
  const later = restClient(replica?.url ?? url, agent.api_key);
  const running = [agent.run(`${slow}_held_read`), agent.run(`${slow}_held_write`)];
  const calls = [await held.next(), await held.next()];
  for (let count = 0; count < 2; count++) await agent.run(`${name}_list`);

  const query = { kind: "tools", limit: 1 };
  const [groups, logs] = [await usage(agent.rest, query), await search(agent.rest, query)];
  for (const call of calls) call.answer("done");
  await Promise.all([...running, agent.run("missing")]);

  expect(await usage(later, { ...query, cursor: groups.next_cursor })).toMatchObject({
    totals: { count: 3, success: 2, unknown: 1 },
    rows: [{ key: `${slow}_held_write`, unknown: 1 }],
    as_of: groups.as_of,
    next_cursor: null,
  });
  expect(await search(later, { ...query, limit: 20, cursor: logs.next_cursor })).toMatchObject({
    total_count: 3,
    logs: [{ tool_name: `${name}_list` }, { tool_name: `${slow}_held_write`, status: "unknown", duration_ms: null }],
    next_cursor: null,
  });
  expect((await usage(later, query)).totals).toMatchObject({ count: 5, success: 4, unknown: 0 });
});

test("a slow call that ends after its time was packed is counted at once", async () => {
  const agent = await addAgent({ require_confirmation: false });
  const running = [agent.run(`${slow}_held_read`), agent.run(`${slow}_held_write`)];
  const calls = [await held.next(), await held.next()];
  const startedBy = Date.now();
  const packedUntil = async () => {
    await backfill({ user_id: "filler" }, Array(500).fill({ startedAt: new Date(startedBy - 1000) }));
    await usage(admin, { scope: "organization" });
    return Number((await storage.query(`SELECT max("toMs") AS ms FROM "RecordBlock"`))[0].ms);
  };
  await expect.poll(packedUntil, { timeout: 25_000, interval: 1400 }).toBeGreaterThan(startedBy);
  expect((await usage(agent.rest, { service: slow })).totals).toMatchObject({ count: 1, unknown: 1 });

  for (const call of calls) call.answer("done");
  await Promise.all(running);
  expect((await usage(agent.rest, { service: slow })).totals).toMatchObject({ count: 2, success: 2 });
  expect((await search(agent.rest, { service: slow, status: "success" })).logs).toHaveLength(2);
});

/** A database of its own, with one block that reaches from an hour ago until seconds ago. */
async function packedStorage(ownEnv?) {
  const own = await createTestStorage();
  const first = await startGateway({ storage: own, env: ownEnv });
  onTestFinished(() => first.stop().finally(() => own.remove()));
  const old = {
    organizationId: await organizationIdOf(own),
    memberId: "m",
    startedAt: new Date(Date.now() - 3_600_000),
  };
  await writeRecords(own, Array(600).fill(old));
  await usage(sceneOf(first).admin, {});
  await expect.poll(() => own.query(`SELECT id FROM "RecordBlock"`), { timeout: 20_000 }).toHaveLength(1);
  return { own, first };
}

test.each(["while it runs", "while it is stopped"])("calls count after the clock is set back %s", async (when) => {
  const folder = mkdtempSync(join(tmpdir(), "toolgate-clock-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const flag = join(folder, "set-back");
  const clock = preload(`import { existsSync } from "node:fs";
const real = Date.now;
Date.now = () => real() - (existsSync(${JSON.stringify(flag)}) ? 1_800_000 : 0);
globalThis.Date = new Proxy(Date, {
  construct: (target, given, own) => Reflect.construct(target, given.length ? given : [Date.now()], own),
});`);
  const { own, first } = await packedStorage(clock);
  const isRestarted = when === "while it is stopped";
  if (isRestarted) await first.stop();
  writeFileSync(flag, "");
  const running = isRestarted ? await startGateway({ storage: own, env: clock }) : first;
  onTestFinished(() => running.stop());
  const rest = sceneOf(running).admin;
  await rest("GET /services");
  await expect
    .poll(async () => (await search(rest, { tool_names: ["list_services"] })).total_count, { timeout: 10_000 })
    .toBe(1);
});

test("while packing lags, as after an upgrade, a log page may outlast the budget", async () => {
  const { own, first } = await packedStorage();
  await first.stop();
  await own.query(`UPDATE "RecordBlock" SET "recheckMs" = 1`);
  const restarted = await startGateway({ storage: own, env });
  onTestFinished(() => restarted.stop());
  const rest = sceneOf(restarted).admin;
  expect(await search(rest, { tool_names: ["dawdle"] })).toMatchObject({ total_count: 0 });
  expect((await usage(rest, { tool_names: ["dawdle"] })).error.code).toBe("READ_LIMIT_EXCEEDED");
});

test.each([
  ["America/New_York", "2024-03-10T05:00Z", 23],
  ["America/New_York", "2024-11-03T04:00Z", 25],
  // Midnight never comes, or comes twice.
  ["America/Santiago", "2024-09-08T04:00Z", 23],
  ["America/Havana", "2024-11-03T04:00Z", 25],
  ["Australia/Lord_Howe", "2024-10-05T13:30Z", 23.5],
  // The next day never came.
  ["Pacific/Apia", "2011-12-29T10:00Z", 24],
])("in %s, the day from %s has %d hours", async (timezone, start, hours) => {
  const agent = await addAgent();
  const [from, to] = [Date.parse(start), Date.parse(start) + hours * 3_600_000];
  await backfill(
    agent,
    [from - 1, from, to - 1, to].map((ms) => ({ startedAt: new Date(ms) })),
  );
  const between = (a, b) => ({ start_time: new Date(a).toISOString(), end_time: new Date(b).toISOString() });
  const { rows } = await usage(agent.rest, { ...between(from - 5, to + 5), group_by: "day", timezone });
  expect(rows).toMatchObject([
    { count: 2, logs_query: { arguments: between(from, to) } },
    { count: 1, logs_query: { arguments: between(from - 5, from) } },
    { count: 1, logs_query: { arguments: between(to, to + 5) } },
  ]);
  const overview = await agent.rest("POST /analytics/overview", { ...between(from, to), timezone });
  expect(overview.body.series).toHaveLength(Math.ceil(hours));
});

test.each([
  [" asia/tokyo ", "Asia/Tokyo"],
  ["America/New York", "America/New_York"],
  ["Asia/Kolkata", "Asia/Kolkata"],
  ["utc", "UTC"],
])("the zone %j is %s", async (timezone, understood) => {
  expect((await usage(admin, { timezone, group_by: "day" })).timezone).toBe(understood);
});

test("a deleted service's calls can still be counted", async () => {
  const agent = await addAgent();
  await backfill(agent, [{ service: "retired", toolName: "retired_list" }]);
  expect(countsOf(await usage(agent.rest, { service: " Retired " }))).toEqual([["retired_list", 1]]);
});

describe("an error", () => {
  /** Over both interfaces, and never charged. */
  async function expectError(agent, tool, input, error, status) {
    const path = { get_tool_usage: "usage", search_tool_logs: "logs/search", get_tool_log: "logs/detail" }[tool];
    const billed = () =>
      storage.query(`SELECT id FROM "CallRecord" WHERE "memberId" = '${agent.user_id}' AND billable`);
    const before = await billed();
    const { client } = await connectMcp(url, agent.api_key);
    const { isError, content } = await client.callTool({ name: tool, arguments: input });
    const reply = await agent.rest(`POST /analytics/${path}`, input);
    for (const body of [JSON.parse(content[0].text), reply.body])
      expect(body).toEqual({ query_status: "error", error: expect.objectContaining(error) });
    expect([isError, reply.status]).toEqual([true, status]);
    expect(await billed()).toHaveLength(before.length);
  }
  const queries = ["get_tool_usage", "search_tool_logs"];
  const january = { start_time: "2020-01-01T00:00:00Z", end_time: "2020-01-31T00:00:00Z" };

  test.each([
    [{ days: 0 }, "`days`"],
    [{ days: 91 }, "`days`"],
    [{ ...january, days: 1 }, "`days`"],
    [{ start_time: january.start_time }, "`end_time` is required"],
    [{ ...january, end_time: january.start_time }, "must be after"],
    [{ ...january, end_time: "2020-03-31T00:00:01Z" }, "within 90 days"],
    [{ start_time: "2999-01-01T00:00:00Z", end_time: "2999-01-02T00:00:00Z" }, "future"],
    [{ ...january, start_time: "2020-01-01T00:00:00" }, "offset"],
    [{ tool_names: Array(21).fill("a") }, "`tool_names`"],
    [{ limit: 101 }, "`limit`"],
    [{ group_by: "week" }, "`group_by`"],
    [{ refusal_code: "DENIED" }, "must be an error code"],
    [{ timezone: "Berlin" }, "such as Europe/Berlin"],
    [{ timezone: "BST" }, "IANA"],
    [{ organization_id: organizationId }, "not a known argument"],
  ])("INVALID_ARGUMENTS: %j", async (input, words) => {
    const error = { code: "INVALID_ARGUMENTS", message: expect.stringContaining(words) };
    await expectError(await addAgent(), "get_tool_usage", input, error, 400);
  });

  test.each(queries)("INVALID_SERVICE: %s", async (tool) => {
    await expectError(await addAgent(), tool, { service: "nowhere" }, { code: "INVALID_SERVICE" }, 400);
  });

  const lacking = (required_action) => ({
    code: "PERMISSION_DENIED",
    details: expect.objectContaining({ reason: "user_policy", required_action }),
  });

  test.each(queries)("PERMISSION_DENIED: %s of the organization", async (tool) => {
    const everyone = { scope: "organization" };
    await expectError(await addAgent({ scopes: ["all"] }), tool, everyone, lacking("analytics:Users"), 403);
    const details = expect.objectContaining({ reason: "scope", required_scope: "admin" });
    await expectError(await addAgent(), tool, everyone, { code: "PERMISSION_DENIED", details }, 403);
  });

  test.each([
    ["get_tool_usage", usage, "analytics:Overview"],
    ["search_tool_logs", search, "analytics:Logs"],
  ])("PERMISSION_DENIED: each page of %s is authorized anew", async (tool, ask, action) => {
    const agent = await addAgent();
    await backfill(agent, [{ toolName: "a" }, { toolName: "b" }]);
    const { next_cursor: cursor } = await ask(agent.rest, { limit: 1 });
    const statements = [{ effect: "deny", actions: [action] }];
    const { policy_id } = await created("POST /policies", { name: `No ${action}`, statements });
    await created(`PUT /policies/${policy_id}/attachments/${agent.user_id}`, { attached: true });
    await expectError(agent, tool, { limit: 1, cursor }, lacking(action), 403);
  });

  test("LOG_NOT_FOUND: another member's call is as missing as one that never was", async () => {
    const [{ id }] = await backfill({ user_id: "another" }, [{}]);
    for (const log_id of [id, "missing"])
      await expectError(await addAgent(), "get_tool_log", { log_id }, { code: "LOG_NOT_FOUND" }, 404);
  });

  test("INVALID_CURSOR: it belongs to one tool, one caller and one query", async () => {
    const agent = await addAgent();
    await backfill(agent, [{ toolName: "a" }, { toolName: "b" }]);
    const { next_cursor: cursor } = await usage(agent.rest, { limit: 1 });
    for (const [caller, tool, input] of [
      [agent, "get_tool_usage", { cursor: "made up" }],
      [agent, "get_tool_usage", { cursor, group_by: "service" }],
      [agent, "search_tool_logs", { cursor }],
      [await addAgent(), "get_tool_usage", { cursor }],
    ])
      await expectError(caller, tool, input, { code: "INVALID_CURSOR" }, 400);
  });

  test.each(queries)("READ_LIMIT_EXCEEDED: %s past its budget gives no partial answer", async (tool) => {
    await expectError(await addAgent(), tool, { tool_names: ["dawdle"] }, { code: "READ_LIMIT_EXCEEDED" }, 422);
  });

  test("ANALYTICS_UNAVAILABLE: while the worker or its database fails, and no longer", async () => {
    const agent = await addAgent();
    const error = { code: "ANALYTICS_UNAVAILABLE", fault: "gateway", retryable: true };
    await expectError(agent, "get_tool_usage", { tool_names: ["die"] }, error, 503);
    await storage.query(`ALTER TABLE "RecordBlock" RENAME TO "Mislaid"`);
    await expectError(agent, "search_tool_logs", {}, error, 503);
    await storage.query(`ALTER TABLE "Mislaid" RENAME TO "RecordBlock"`);
    expect((await usage(agent.rest, {})).statistics.errors.internal_error).toBe(4);
  });

  test("CURSOR_EXPIRED: a cursor outlives a restart, but not five minutes", async () => {
    const own = await createTestStorage();
    onTestFinished(() => own.remove());
    async function minutesLater(minutes, step) {
      const clock = preload(`const now = Date.now; Date.now = () => now() + ${minutes * 60_000};`);
      const restarted = await startGateway({ storage: own, env: clock });
      return step(sceneOf(restarted).admin).finally(() => restarted.stop());
    }
    const cursors = await minutesLater(0, async (rest) => {
      for (const route of ["GET /services", "GET /users"]) await rest(route);
      return [(await usage(rest, { limit: 1 })).next_cursor, (await search(rest, { limit: 1 })).next_cursor];
    });
    const resume = async (rest) => [
      await usage(rest, { cursor: cursors[0] }),
      await search(rest, { cursor: cursors[1] }),
    ];
    expect(await minutesLater(4, resume)).toMatchObject([{ rows: [{ key: "list_users" }] }, { total_count: 3 }]);
    expect(await minutesLater(5, resume)).toMatchObject(Array(2).fill({ error: { code: "CURSOR_EXPIRED" } }));
  });
});
