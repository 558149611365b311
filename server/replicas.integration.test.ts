import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { restClient, signIn, toReply } from "@/test/support/clients";
import { startDatabaseRelay } from "@/test/support/database-relay";
import { startGateway } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { noteTools } from "@/test/support/mcp-upstream";
import { sceneOf } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

const soon = { timeout: 30_000, interval: 100 };
const trusted = { require_confirmation: false, rate_limit_per_minute: 1_000_000 };

describe.runIf(onPostgres)("two replicas", () => {
  const held = heldTools();
  const stops = [];
  // The second reaches the database through the relay.
  let first, second, relay, name, upstream;

  beforeAll(async () => {
    const storage = await createTestStorage();
    relay = await startDatabaseRelay(storage.env.DATABASE_URL);
    const gateways = await Promise.all([{}, { DATABASE_URL: relay.url }].map((env) => startGateway({ storage, env })));
    stops.push(storage.remove, relay.stop, ...gateways.map((gateway) => () => gateway.kill("SIGKILL")));
    [first, second] = gateways.map((gateway) => sceneOf(gateway, stops));
    ({ name, upstream } = await first.addService({}, { tools: [...noteTools, ...held.tools] }));
  });
  afterAll(async () => {
    for (const stop of stops.reverse()) await stop();
  });

  const run = (scene, agent, tool, body = {}) =>
    restClient(scene.url, agent.api_key)(`POST /tools/call/${name}_${tool}`, { arguments: {}, ...body });
  const untilServing = (agent, tool = "list") =>
    vi.waitFor(async () => expect((await run(second, agent, tool)).status).toBe(200), soon);
  const probe = (path) => toReply(fetch(`${second.url}/api/health${path}`));

  test.each([7, 200])("a key's rate of %i holds across both, to the call", async (limit) => {
    const agent = await first.addAgent({ rate_limit_per_minute: limit });
    const statusOn = async (scene) => (await restClient(scene.url, agent.api_key)("GET /me")).status;
    // The first takes a block and then goes quiet, so the second has to get it back.
    const statuses = [await statusOn(first)];
    while (statuses.length < limit) statuses.push(await statusOn(second));
    expect(statuses).toEqual(Array(limit).fill(200));
    expect([await statusOn(first), await statusOn(second)]).toEqual([429, 429]);
  });

  test("calls that race on both can't pass a key's rate", async () => {
    const agent = await first.addAgent({ rate_limit_per_minute: 25 });
    const replies = await Promise.all(Array.from({ length: 60 }, (_, n) => run(n % 2 ? first : second, agent, "list")));
    expect(replies.filter(({ status }) => status === 200)).toHaveLength(25);
  });

  test("wrong passwords count together", async () => {
    const guess = (scene) => signIn(scene.url, { email: "nobody@example.com", password: "a guess" }).catch(String);
    for (const scene of [first, second, first, second, first]) expect(await guess(scene)).not.toMatch(/Too many/);
    expect(await guess(second)).toMatch(/Too many/);
  });

  test("a token from one confirms on the other, and only once when both are sent it", async () => {
    const agent = await first.addAgent();
    const call = { arguments: { text: "confirmed once" } };
    const { confirm_token } = (await run(first, agent, "create", call)).body.error.details;
    const replies = await Promise.all(
      [second, first].map((on) => run(on, agent, "create", { ...call, confirm_token })),
    );
    expect(replies.filter(({ status }) => status === 200)).toHaveLength(1);
    expect(upstream.calls.filter(({ body }) => body.includes("confirmed once"))).toHaveLength(1);
  });

  test("an import's progress can be read on the other", async () => {
    await first.addService({ progress_id: "import-1" });
    await vi.waitFor(async () => expect((await second.admin("GET /imports/import-1")).body.stage).toBe("done"), soon);
  });

  test("a revocation holds after a second, though the change channel has gone silent without closing", async () => {
    const agent = await first.addAgent(trusted);
    await untilServing(agent);
    relay.silence("channel");
    await first.created(`DELETE /keys/${agent.key_id}`);
    await sleep(1000);
    expect((await run(second, agent, "list")).status).toBe(401);
  });

  test("connections that go silent are replaced, though the channel hears nothing of it", async () => {
    const agent = await first.addAgent(trusted);
    await untilServing(agent);
    relay.silence("others");
    expect((await run(second, agent, "list")).body.error.code).toBe("STORAGE_UNAVAILABLE");
    await untilServing(agent);
  });

  test("while the database hangs, calls are refused and nothing is sent; then service resumes", async () => {
    const agent = await first.addAgent(trusted);
    await untilServing(agent);
    const once = { request_id: "under way" };
    const underWay = run(second, agent, "held_write", once);
    const heldCall = await held.next();
    const mend = relay.hang();
    const callsBefore = upstream.calls.length;

    const unavailable = { status: 503, body: { error: { code: "STORAGE_UNAVAILABLE", retryable: true } } };
    const write = () => run(second, agent, "create", { arguments: { text: "a" } });
    expect(await Promise.all([write(), second.admin("GET /users")])).toMatchObject([unavailable, unavailable]);
    await vi.waitFor(async () => expect((await probe("/ready")).body.reason).toBe("database_unreachable"), soon);
    expect([(await probe("")).status, (await probe("/live")).status]).toEqual([503, 200]);
    expect((await write()).headers.get("retry-after")).toBe("1");
    expect(upstream.calls).toHaveLength(callsBefore);
    heldCall.answer("done");
    const ran = { code: "STORAGE_UNAVAILABLE", retryable: false, details: { outcome: "success" } };
    expect((await underWay).body.error).toMatchObject(ran);

    mend();
    await untilServing(agent);
    expect((await probe("/ready")).status).toBe(200);
    expect((await run(second, agent, "held_write", once)).body).toMatchObject({ replayed: true, error: ran });
    expect(second.gateway.output()).not.toMatch(/Unhandled|Unexpected/);
  });

  test("SIGTERM ends a replica whose database hangs", async () => {
    relay.hang();
    expect(await second.gateway.kill("SIGTERM")).toBe(0);
  });
});
