import { expect, onTestFinished, test } from "vitest";
import { restClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { textResult } from "@/test/support/mcp-upstream";
import { organizationIdOf, writeRecords } from "@/test/support/records";
import { sceneOf, startScene } from "@/test/support/scene";
import { createTestStorage } from "@/test/support/storage";

const { url, admin, created, addService, addAgent, addPerson } = await startScene();

const inputSchema = { type: "object", properties: { fail: { type: "string" }, team: { type: "string" } } };
const run = ({ fail }) => (fail ? { ...textResult(fail), isError: true } : textResult("done"));
const tools = ["a1", "b1"].map((name) => ({ name, description: "Tune the harp.", readOnly: true, inputSchema, run }));

const describeTool = async (name, rest = admin) => (await rest(`GET /tools/${name}/description`)).body;
async function repeat(count, step) {
  for (let n = 0; n < count; n++) await step(n);
}

test("only the upstream's faults count, from the next search on", async () => {
  const { name: service } = await addService({}, { tools });
  const [shaky, sound] = tools.map(({ name }) => `${service}_${name}`);
  const agent = await addAgent({ rate_limit_per_minute: 10_000 });
  const search = async (more = "") => (await agent.rest(`GET /tools/search?query=harp&service=${service}${more}`)).body;
  expect((await search()).tools.map(({ reliability }) => reliability)).toEqual([undefined, undefined]);

  await repeat(25, () => agent.run(sound, { fail: 5 }));
  await repeat(9, () => agent.run(sound, {}));
  await repeat(20, (n) => agent.run(shaky, n % 2 ? { fail: "The string snapped." } : {}));
  const { tools: rows } = await search();
  expect(rows.map(({ name, reliability }) => [name, reliability])).toEqual([
    [
      sound,
      { calls_30d: 9, success_rate_30d: null, p50_seconds: expect.any(Number), last_error_class: null, flagged: false },
    ],
    [
      shaky,
      {
        calls_30d: 20,
        success_rate_30d: 0.5,
        p50_seconds: expect.any(Number),
        last_error_class: "upstream_5xx",
        flagged: true,
      },
    ],
  ]);
  expect((await search("&detail=full")).tools[0].reliability).toMatchObject({
    faults: { caller: 25, upstream: 0, gateway: 0 },
    error_classes: { validation: 25 },
    last_failure_at: null,
    distinct_callers_30d: 1,
  });
  expect(await search("&min_success_rate=0.9")).toMatchObject({ total: 1, tools: [{ name: sound }] });
  expect((await search("&min_success_rate=0.5")).total).toBe(2);
  expect((await agent.rest(`GET /tools/search?query=${shaky}`)).body.tools[0].name).toBe(shaky);
});

test("a timeout that the caller cut short is not held against the tool", async () => {
  const { name: service } = await addService();
  const [name, agent] = [`${service}_wait`, await addAgent()];
  const { body } = await agent.run(name, { ms: 20_000 }, { timeout_seconds: 0.05 });
  expect(body.error.code).toBe("UPSTREAM_TIMEOUT");
  expect(await describeTool(name)).toMatchObject({
    reliability: { calls_30d: 0, last_error_class: null, faults: { caller: 1, upstream: 0 } },
    usage: { common_errors: [{ code: "UPSTREAM_TIMEOUT", message: expect.stringContaining("timeout_seconds") }] },
  });
});

test("a replay and a request for consent say nothing of the tool", async () => {
  const { name: service } = await addService({}, { tools: [...tools, { name: "write" }] });
  const agent = await addAgent();
  await repeat(3, () => agent.run(`${service}_a1`, {}, { request_id: "good" }));
  await repeat(3, () => agent.run(`${service}_a1`, { fail: "No." }, { request_id: "bad" }));
  expect((await agent.run(`${service}_write`)).body.status).toBe("confirmation_required");
  expect((await describeTool(`${service}_a1`)).usage).toMatchObject({ calls: 2, success_rate: 0.5 });
  expect((await describeTool(`${service}_write`)).usage).toMatchObject({ calls: 0, success_rate: null });
});

test("the figures come from the log after a restart, for 30 days, and no call counts twice", async () => {
  const storage = await createTestStorage();
  const stops = [];
  onTestFinished(async () => {
    for (const stop of [...stops, () => storage.remove()]) await stop();
  });
  const first = sceneOf(await startGateway({ storage }), stops);
  stops.push(() => first.gateway.stop());
  const { name: service } = await first.addService({}, { tools });
  const toolName = `${service}_a1`;
  await repeat(2, () => first.admin(`POST /tools/call/${toolName}`, { arguments: { fail: "No." }, request_id: "one" }));
  const organizationId = await organizationIdOf(storage);
  const old = (days, more = {}) => ({
    ...{ organizationId, memberId: "former", toolName, service },
    ...{ startedAt: new Date(Date.now() - days * 86_400_000), ...more },
  });
  await writeRecords(storage, [old(1), old(10), old(31), old(1, { organizationId: "another" })]);
  await first.gateway.kill();

  const second = sceneOf(await startGateway({ storage }));
  stops.unshift(() => second.gateway.stop());
  const call = () => second.created(`POST /tools/call/${toolName}`, {});
  // Some of these end before the log is read, some while it is, and some after.
  const read = async () => (await describeTool(toolName, second.admin)).reliability;
  await Promise.all([repeat(20, call), repeat(20, call), call().then(read)]);
  await expect.poll(async () => (await read()).refreshed_at, { timeout: 20_000 }).not.toBeNull();
  expect(await read()).toMatchObject({
    calls_30d: 44,
    calls_7d: 43,
    upstream_failures_30d: 1,
    last_error_type: "UPSTREAM_ERROR",
    distinct_callers_30d: 2,
  });
}, 60_000);

test("describe_tool has the caller's own examples and errors, and nobody else's", async () => {
  const { name: service } = await addService({}, { tools });
  const name = `${service}_a1`;
  const [mine, theirs] = [await addAgent(), await addAgent()];
  for (const team of ["one", "two", "three"]) await mine.run(name, { team });
  await mine.run(name, { team: "three", confirm: true });
  await mine.run(name, { team: "https://example.com/reset/abc", password: "hunter2-hunter2" });
  await mine.run(name, { team: "x".repeat(5000) });
  await theirs.run(name, { team: "their secret team" });
  await theirs.run(name, { fail: "No harp at their secret address." });

  const described = await describeTool(name, mine.rest);
  expect(described.examples.map((example) => example.arguments)).toEqual([
    { team: "https://example.com/[REDACTED]", password: "[REDACTED]" },
    { team: "three" },
    { team: "two" },
  ]);
  const failure = { code: "UPSTREAM_ERROR", fault: "upstream", count: 1 };
  expect(described.usage).toMatchObject({ calls: 8, success_rate: 0.875, common_errors: [failure] });
  for (const seen of [described, await describeTool(name)]) expect(JSON.stringify(seen)).not.toContain("their secret");
  expect((await describeTool(name, theirs.rest)).usage.common_errors[0].message).toContain("their secret address");
  expect((await mine.rest(`GET /tools/${name}/describe`)).body).toEqual(described);

  await created(`POST /keys/${mine.key_id}/pause`, { reason: "It may have leaked." });
  expect(await describeTool(name, mine.rest)).toMatchObject({
    examples: [],
    warnings: [expect.stringMatching(/paused/)],
  });
});

test("a key reads another key's calls only if it may read payloads, and none with payloads off", async () => {
  const { name: service } = await addService({}, { tools });
  const name = `${service}_a1`;
  const examplesOf = async (rest) => (await describeTool(name, rest)).examples.map((example) => example.arguments);
  const person = await addPerson();
  await person.rest(`POST /tools/call/${name}`, { arguments: { team: "hers" } });
  const narrow = await person.dashboard.mutate("create_key", { name: "Narrow", scopes: ["integrations:read"] });
  expect([await examplesOf(person.rest), await examplesOf(restClient(url, narrow.api_key))]).toEqual([
    [{ team: "hers" }],
    [],
  ]);

  const other = await created("POST /keys", { name: "Other" });
  await restClient(url, other.api_key)(`POST /tools/call/${name}`, { arguments: { team: "owner's" } });
  expect(await examplesOf(admin)).toEqual([{ team: "owner's" }]);
  await created("PATCH /organization/retention", { stores_payloads: false });
  onTestFinished(() => created("PATCH /organization/retention", { stores_payloads: true }));
  expect(await examplesOf(admin)).toEqual([]);
});

test("describe_tool has the saved defaults, with their layers", async () => {
  const { name: service } = await addService({}, { tools });
  const [tool_name, agent] = [`${service}_a1`, await addAgent()];
  const route = `PATCH /services/${service}/parameter-defaults`;
  await created(route, { scope: "organization", defaults: { team: "all" } });
  await agent.rest(route, { tool_name, defaults: { team: "mine" } });
  expect(await describeTool(tool_name, agent.rest)).toMatchObject({
    defaults: { team: "mine" },
    default_layers: [
      { scope: "organization", tool_name: null, defaults: { team: "all" } },
      { scope: "self", tool_name, defaults: { team: "mine" } },
    ],
  });
});
