import { expect, onTestFinished, test, vi } from "vitest";
import { connectMcp, restClient, signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { noteTools } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";
import { operations } from "../operations/all-operations";

const { url, gateway, admin, created, addService, addAgent, addPerson, readLog } = await startScene();
const owner = trpcClient(url, await signIn(url));
const trusted = { require_confirmation: false, rate_limit_per_minute: 100_000 };
const held = heldTools();
const auth = { type: "bearer", token: "some-long-token" };
const { name, upstream } = await addService({ auth }, { tools: [...noteTools, ...held.tools] });
const other = await addService();
const { connection_id } = await owner.query("get_service", { service: name });
const codeOf = async (replying) => (await replying).body.error?.code;

const paths = {
  key: (agent) => `/keys/${agent.key_id}`,
  agent: (agent) => `/agents/${agent.user_id}`,
  connection: () => `/connections/${connection_id}`,
  writes: () => "/writes",
};

async function pause(path, input = {}) {
  onTestFinished(async () => void (await admin(`POST ${path}/resume`)));
  return created(`POST ${path}/pause`, input);
}

test.each(Object.keys(paths))("a paused %s cancels, voids and refuses until it is resumed", async (type) => {
  const agent = await addAgent();
  const path = paths[type](agent);
  const tokenFor = async (tool, args) => (await agent.run(`${name}_${tool}`, args)).body.error.details.confirm_token;
  const pending = await tokenFor("create", { text: "a" });
  const flying = agent.run(`${name}_held_write`, {}, { confirm_token: await tokenFor("held_write", {}) });
  const running = await held.next();
  const callCount = upstream.calls.length;

  expect((await pause(path, { reason: "A runaway loop" })).voided_count).toBeGreaterThanOrEqual(1);
  const details = { paused: type, reason: "A runaway loop" };
  expect((await flying).body.error).toMatchObject({ code: "PAUSED", details: { ...details, effect_unknown: true } });
  await vi.waitFor(() => expect(upstream.requests.at(-1)?.body).toContain(`"requestId":${running.id}`));

  const refused = await agent.run(`${name}_create`, { text: "a" }, { confirm_token: pending });
  const error = { code: "PAUSED", fault: "caller", message: expect.stringContaining("A runaway loop"), details };
  expect(refused).toMatchObject({ status: 423, body: { error } });
  expect(JSON.stringify(await readLog(refused.body.execution_id))).toContain('"refused":true');
  const { call } = await connectMcp(url, agent.api_key);
  const entry = { tool_name: `${name}_create`, arguments: { text: "a" } };
  expect((await call("execute_tool", entry)).error).toMatchObject(error);
  expect((await call("batch_execute_tools", { calls: [entry] })).results[0].error).toMatchObject(error);
  expect(upstream.calls).toHaveLength(callCount);

  await created(`POST ${path}/resume`, {});
  const revived = await agent.run(`${name}_create`, { text: "a" }, { confirm_token: pending });
  expect(revived.body.status).toBe("confirmation_required");
  expect((await agent.run(`${name}_create`, { text: "a", confirm: true })).body.status).toBe("success");
  const { changes } = await owner.query("list_changes", { limit: 2 });
  expect(changes).toMatchObject([
    { type: "pause", before: details },
    { type: "pause", after: details },
  ]);
});

test("a pause voids an approval, also one that was given", async () => {
  const service = await addService();
  const tool_name = `${service.name}_create`;
  await created("POST /consent-rules", { name: "Notes", tool_name, demand: "approval" });
  const agent = await addAgent(trusted);
  const ask = async (text) => (await agent.run(tool_name, { text })).body.error.details;
  const [waiting, given] = [await ask("waiting"), await ask("given")];
  const decided = await owner.mutate("decide_approval", { approval_id: given.approval_id, decision: "approve" });
  expect(decided.error).toBeUndefined();

  expect((await pause(paths.agent(agent))).voided_count).toBe(2);
  await created(`POST ${paths.agent(agent)}/resume`, {});
  for (const { arguments: args, confirm_token } of [waiting, given]) {
    const { error } = (await agent.run(tool_name, args, { confirm_token })).body;
    expect(error).toMatchObject({ code: "APPROVAL_DENIED", details: { state: "voided" } });
  }
  expect(service.upstream.calls).toEqual([]);
});

test("a paused connection is not probed", async () => {
  await pause(paths.connection(), { reason: "Leaked token" });
  const before = upstream.requests.length;
  const { connections } = await created("POST /connections/check", { connection_id });
  expect(connections).toMatchObject([{ message: expect.stringContaining("Leaked token") }]);
  expect(upstream.requests).toHaveLength(before);
});

test("a pause stops nothing but what it names", async () => {
  const [agent, bystander] = [await addAgent(trusted), await addAgent(trusted)];
  const second = restClient(url, (await created("POST /keys", { name: "Second", user_id: agent.user_id })).api_key);
  const flying = bystander.run(`${name}_held_read`);
  const running = await held.next();

  await pause(paths.key(agent));
  expect(await codeOf(agent.run(`${name}_list`))).toBe("PAUSED");
  expect(await codeOf(second(`POST /tools/call/${name}_list`))).toBeUndefined();
  await pause(paths.agent(agent));
  expect(await codeOf(second(`POST /tools/call/${name}_list`))).toBe("PAUSED");
  await pause("/writes");
  expect(await codeOf(bystander.run(`${name}_list`))).toBeUndefined();
  running.answer("done");
  expect((await flying).body.result).toBe("done");
  await pause(paths.connection());
  expect(await codeOf(bystander.run(`${name}_list`))).toBe("PAUSED");
  expect(await codeOf(bystander.run(`${other.name}_list`))).toBeUndefined();
});

test("no write that races a pause reaches the upstream after it is answered", async () => {
  const agent = await addAgent(trusted);
  for (let round = 0; round < 5; round++) {
    const loops = Array.from({ length: 8 }, async () => {
      for (let count = 0; count < 500; count++) {
        const { error } = (await agent.run(`${name}_create`, { text: "a" })).body;
        if (error) return error;
      }
    });
    await created(`POST ${paths.agent(agent)}/pause`, {});
    const atPause = upstream.calls.length;
    const errors = await Promise.all(loops);
    expect(errors.map((error) => error?.code)).toEqual(Array(8).fill("PAUSED"));
    // Only what was already on the wire can still arrive, and its caller is told so.
    const onTheWire = errors.filter(({ details }) => details.effect_unknown).length;
    expect(upstream.calls.length - atPause).toBeLessThanOrEqual(onTheWire);
    await created(`POST ${paths.agent(agent)}/resume`, {});
  }
});

test("a paused key can see the catalog and itself, and nothing else on any route", async () => {
  const key = await created("POST /keys", { name: "Leaked", scopes: ["all"], ...trusted });
  const rest = restClient(url, key.api_key);
  await pause(paths.key(key));
  const open: string[] = [];
  for (const { route, name: operation, annotations } of operations.filter(({ route }) => route)) {
    if (route.includes("/tools/call/")) continue;
    if ((await codeOf(rest(route.replace(/\{\w+\}/g, key.key_id)))) === "PAUSED") continue;
    expect(annotations.readOnlyHint, operation).toBe(true);
    open.push(operation);
  }
  expect(open).toEqual(expect.arrayContaining(["search_tools", "get_me", "health_check"]));
  for (const closed of ["fetch_result", "search_tool_logs", "list_users"]) expect(open).not.toContain(closed);
});

test("a rotated key keeps its pause", async () => {
  const person = await addPerson();
  await created(`POST ${paths.key(person)}/pause`, {});
  const rotated = await person.dashboard.mutate("rotate_key", { key_id: person.key_id });
  expect(await codeOf(restClient(url, rotated.api_key)(`POST /tools/call/${other.name}_list`))).toBe("PAUSED");
  expect((await person.dashboard.mutate("resume_key", { key_id: rotated.key_id })).error.code).toBe(
    "PERMISSION_DENIED",
  );
});

test("members stop and resume their own, and nobody lifts a pause from above", async () => {
  const [member, first, second] = [
    await addPerson(),
    await addPerson({ role: "admin" }),
    await addPerson({ role: "admin" }),
  ];
  const agent = await addAgent();
  await owner.mutate("update_user", { user_id: agent.user_id, sponsor_id: member.user_id });
  const as =
    ({ dashboard }) =>
    async (operation, input = {}) =>
      (await dashboard.mutate(operation, input)).error?.details.reason ?? "done";
  const [asMember, asFirst, asSecond, asOwner] = [member, first, second, { dashboard: owner }].map(as);

  for (const [type, input] of [
    ["key", { key_id: member.key_id }],
    ["key", { key_id: agent.key_id }],
    ["agent", { user_id: agent.user_id }],
  ]) {
    const [stop, resume] = [`pause_${type}`, `resume_${type}`];
    expect([await asMember(stop, input), await asMember(resume, input)]).toEqual(["done", "done"]);
    // Pausing before or after an admin doesn't make the pause theirs.
    for (const ask of [asMember, asFirst, asMember]) expect(await ask(stop, input)).toBe("done");
    expect([await asMember(resume, input), await asSecond(resume, input)]).toEqual(["paused_by_another", "done"]);
  }
  const firstsKey = { key_id: first.key_id };
  expect(await asMember("pause_key", firstsKey)).toBe("user_policy");
  expect(await asMember("pause_connection", { connection_id })).toBe("user_policy");
  expect(await asMember("pause_writes")).toBe("user_policy");
  expect([await asSecond("pause_key", firstsKey), await asFirst("resume_key", firstsKey)]).toEqual([
    "done",
    "paused_by_another",
  ]);
  const { key_id } = await owner.mutate("create_key", { name: "The owner's" });
  expect(await asFirst("pause_key", { key_id })).toBe("target_is_owner");
  await pause("/writes");
  expect(await asFirst("resume_writes")).toBe("paused_by_another");

  expect((await member.dashboard.query("list_pauses")).pauses).toMatchObject([{ type: "writes", may_change: false }]);
  expect((await member.dashboard.query("list_pause_targets", { type: "key" })).total).toBe(2);
  const found = await owner.query("list_pause_targets", { type: "key", query: " THE OWNER's " });
  expect(found.targets).toMatchObject([{ target_id: key_id, pause: null }]);
  expect(await asOwner("resume_writes")).toBe("done");
});

test.runIf(onPostgres)("a pause cancels a call on another replica", async () => {
  const replica = await startGateway({ storage: gateway.storage });
  onTestFinished(() => replica.stop());
  const agent = await addAgent(trusted);
  const flying = restClient(replica.url, agent.api_key)(`POST /tools/call/${name}_held_write`);
  await held.next();
  await pause(paths.agent(agent));
  expect((await flying).body.error).toMatchObject({ code: "PAUSED", details: { effect_unknown: true } });
});

test("an admin can't get a write past an owner's pause by calling it a read", async () => {
  const [{ rest }, service] = [await addPerson({ role: "admin" }), await addService()];
  const reclassify = () => codeOf(rest(`PATCH /tools/${service.name}_create/settings`, { effect: "read" }));
  await pause(paths.writes());
  expect(await reclassify()).toBe("PERMISSION_DENIED");
  await created("POST /writes/resume", {});
  expect(await reclassify()).toBeUndefined();
});

test.runIf(onPostgres)(
  "a pause that goes unheard while the change channel is down still cancels and refuses",
  async () => {
    const agent = await addAgent(trusted);
    const flying = agent.run(`${name}_held_write`);
    await held.next();
    await gateway.storage.query(
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query = 'SELECT 1'`,
    );
    await vi.waitFor(() => expect(gateway.output()).toContain("Not hearing other replicas"), 5000);
    await gateway.storage.query(
      `INSERT INTO "Pause" ("targetId", "organizationId", "type", "pausedByName", "standing")
     SELECT "id", "organizationId", 'agent', 'Another replica', 'owner' FROM "Member" WHERE "id" = '${agent.user_id}'`,
    );
    expect([await codeOf(flying), await codeOf(agent.run(`${name}_list`))]).toEqual(["PAUSED", "PAUSED"]);
  },
);
