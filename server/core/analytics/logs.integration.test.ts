import { expect, test } from "vitest";
import { restClient } from "@/test/support/clients";
import { organizationIdOf, writeRecords } from "@/test/support/records";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, created, addService, addAgent, readLog } = await startScene();
const { name } = await addService();
const search = (client, input) => client("POST /analytics/logs/search", input).then(({ body }) => body);

test("pages hold still while calls arrive, and miss nothing", async () => {
  const agent = await addAgent();
  const burst = () => Promise.all(Array.from({ length: 25 }, () => agent.run(`${name}_list`)));
  const made = (await burst()).map(({ body }) => body.execution_id);
  const pages = [await search(agent.rest, { limit: 10 })];
  await burst();
  while (pages.at(-1).next_cursor)
    pages.push(await search(agent.rest, { limit: 10, cursor: pages.at(-1).next_cursor }));

  expect(pages.map(({ total_count }) => total_count)).toEqual([25, 25, 25]);
  const logs = pages.flatMap((page) => page.logs);
  expect(logs.map(({ log_id }) => log_id).sort()).toEqual(made.sort());
  expect(logs.map(({ timestamp }) => timestamp)).toEqual(
    logs
      .map(({ timestamp }) => timestamp)
      .sort()
      .reverse(),
  );
  const cursor = pages[0].next_cursor;
  expect((await search(agent.rest, { status: "failed", cursor })).error.code).toBe("INVALID_CURSOR");
  expect((await search(admin, { cursor })).error.code).toBe("INVALID_CURSOR");
});

test("filters combine, and tell refusals and the gateway's own tools apart", async () => {
  const agent = await addAgent();
  await agent.run(`${name}_list`, {}, { session_id: "one" });
  await agent.run(`${name}_echo`);
  await agent.run("missing");
  await agent.rest("GET /services");
  await agent.rest("GET /users");
  const tools = async (filters) =>
    (await search(admin, { scope: "organization", user_id: agent.user_id, ...filters })).logs
      .map((log) => log.tool_name)
      .sort();

  expect(await tools({ refused: true })).toEqual(["list_users", "missing", `${name}_echo`]);
  expect(await tools({ kind: "tools", status: "failed" })).toEqual(["missing", `${name}_echo`]);
  expect(await tools({ kind: "gateway", status: "success" })).toEqual(["list_services"]);
  expect(await tools({ service: "unknown" })).toEqual(["missing"]);
  expect(await tools({ billing: "billable", session_id: "one", tool_names: [`${name}_list`] })).toEqual([
    `${name}_list`,
  ]);
  expect(await tools({ start_time: "2020-01-01T00:00:00+09:00", end_time: "2020-01-02T00:00:00Z" })).toEqual([]);
});

test.each([
  [{ service: "nowhere" }, "INVALID_SERVICE"],
  [{ days: 91 }, "INVALID_ARGUMENTS"],
  [{ start_time: "2020-01-01T00:00:00Z" }, "INVALID_ARGUMENTS"],
  [{ start_time: "2020-01-01T00:00:00Z", end_time: "2020-06-01T00:00:00Z" }, "INVALID_ARGUMENTS"],
  [{ start_time: "2020-01-01T00:00:00Z", end_time: "2020-01-02T00:00:00Z", days: 1 }, "INVALID_ARGUMENTS"],
  [{ cursor: "made up" }, "INVALID_CURSOR"],
])("%j is %s", async (input, code) => {
  expect(await search(admin, input)).toMatchObject({ query_status: "error", error: { code } });
});

test("a member sees only their own calls, and no payloads", async () => {
  const [agent, other] = [await addAgent({ scopes: ["all"] }), await addAgent()];
  const [own, foreign] = [await agent.run(`${name}_list`), await other.run(`${name}_list`)].map(
    ({ body }) => body.execution_id,
  );
  const detail = async (input) => (await agent.rest("POST /analytics/logs/detail", input)).body;

  expect((await search(agent.rest, { user_id: other.user_id })).logs).toEqual([]);
  expect((await search(agent.rest, { scope: "organization" })).error.details.required_action).toBe("analytics:Users");
  expect((await detail({ log_id: own })).log.status).toBe("success");
  expect((await detail({ log_id: foreign })).error.code).toBe("LOG_NOT_FOUND");
  expect((await detail({ log_id: own, include_payload: true })).error.details.required_action).toBe(
    "analytics:ReadLogPayload",
  );
});

test("payloads have their secret fields masked, and obey the reading key's limits", async () => {
  const { body } = await admin(`POST /tools/call/${name}_list`, { arguments: { user: "me", password: "hunter2" } });
  expect((await readLog(body.execution_id)).payload.request.value).toEqual({ user: "me", password: "[REDACTED]" });
  const narrow = restClient(
    url,
    (await created("POST /keys", { name: "Narrow", scopes: ["all"], allowed_services: [] })).api_key,
  );
  expect(
    (await narrow("POST /analytics/logs/detail", { log_id: body.execution_id, include_payload: true })).status,
  ).toBe(403);
});

test("only time bounds a query, and no count of records", { timeout: 120_000 }, async () => {
  const [agent, organizationId] = [await addAgent(), await organizationIdOf(gateway.storage)];
  const [count, firstMs] = [50_001, Date.now() - 3_600_000];
  const recordAt = (_, index) => ({ organizationId, memberId: agent.user_id, startedAt: new Date(firstMs + index) });
  await writeRecords(gateway.storage, Array.from({ length: count }, recordAt));
  const filters = { tool_names: ["notes_list"] };
  expect(await search(agent.rest, filters)).toMatchObject({ total_count: count, complete: true });
  expect((await agent.rest("POST /analytics/usage", filters)).body).toMatchObject({ totals: { count } });
});
