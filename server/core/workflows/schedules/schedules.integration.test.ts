import { afterAll, describe, expect, test } from "vitest";
import { authorize } from "@/test/support/authorize";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { createFakeClock } from "@/test/support/fake-clock";
import { startGateway } from "@/test/support/gateway";
import { sceneOf } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

const clock = createFakeClock("2031-01-01T00:00Z");
const storage = await createTestStorage();
const start = () => startGateway({ storage, env: clock.env });
const stops: (() => Promise<unknown>)[] = [];
let scene = sceneOf(await start(), stops);
afterAll(async () => {
  for (const stop of [() => scene.gateway.stop(), ...stops, () => storage.remove()]) await stop();
  clock.remove();
});
const { upstream } = await scene.addService({ name: "notes" });
await scene.created("POST /services", {
  name: "other",
  kind: "mcp",
  url: upstream.url,
  default_access: "everyone",
  allow_private_network: true,
});
const admin = (route: string, body?: object) => scene.admin(route, body);
const eventually = (read) => expect.poll(read, { timeout: 15_000 });
const alarm = (await admin("POST /workflows", { name: "Alarm", steps: [{ tool_name: "notes_list" }] })).body
  .workflow_id;

/** The scheduler's sleep is in real time. A change to any workflow ends it. */
async function jumpTo(time: string) {
  clock.set(time);
  await admin(`POST /workflows/${alarm}/unshare`);
}

let count = 0;
/** A workflow whose every run sends its own label upstream. */
async function schedule(rest, cron: string, more: object = {}, action = "echo") {
  const label = `label-${++count}-`;
  const steps = [
    { tool_name: `notes_${action}`, arguments: { [action === "echo" ? "message" : "text"]: "{{inputs.label}}" } },
  ];
  const fields = { schedule_cron: cron, schedule_enabled: true, schedule_inputs: { label } };
  const { body } = await rest("POST /workflows", { name: label, steps, ...fields, ...more });
  expect(body.error).toBeUndefined();
  const path = `/workflows/${body.workflow_id}`;
  return {
    ...{ path, saved: body, workflow_id: body.workflow_id },
    read: async () => (await rest(`GET ${path}`)).body,
    sent: () => upstream.calls.filter((call) => call.body.includes(label)).length,
    runs: () => storage.query(`SELECT * FROM "WorkflowRun" WHERE "workflowId" = '${body.workflow_id}' ORDER BY id`),
    remove: () => rest(`DELETE ${path}`),
  };
}

/** Goes to the next firing, and waits for it. Answers when that was. */
async function fireNext({ read }): Promise<string> {
  const { next_run_at } = await read();
  await jumpTo(next_run_at);
  await eventually(async () => (await read()).next_run_at).not.toBe(next_run_at);
  return next_run_at;
}
const ended = ({ runs }) =>
  eventually(async () => (await runs()).every(({ status }) => status !== "running")).toBe(true);

async function keyOf(person, limits: object = {}) {
  const key = await person.dashboard.mutate("create_key", { name: "Narrow", require_confirmation: false, ...limits });
  return { ...key, rest: restClient(scene.url, key.api_key) };
}

test("a schedule is checked when it is saved, and previewed in words", async () => {
  const steps = [{ tool_name: "notes_echo", arguments: { message: "{{inputs.text}}" } }];
  const refusal = async (fields) =>
    (await admin("POST /workflows", { name: "Bad", steps, ...fields })).body.error.message;
  expect(await refusal({ schedule_enabled: true })).toMatch(/requires `schedule_cron`/);
  expect(await refusal({ schedule_cron: "*/2 * * * *" })).toMatch(/every 5 minutes/);
  expect(await refusal({ schedule_cron: "0 9 * * *", schedule_timezone: "Mars/Olympus" })).toMatch(/IANA/);
  expect(await refusal({ schedule_cron: "0 9 * * *", schedule_enabled: true })).toMatch(
    /no value for `{{inputs.text}}`/,
  );

  const { body } = await admin("GET /workflows/schedule-preview?cron=%200%20%209%20*%20*%20mon&timezone=asia/tokyo");
  expect(body).toMatchObject({ cron: "0 9 * * mon", description: "At 09:00, only on Monday (Asia/Tokyo)" });
  expect(body.next_runs.map((time) => time.slice(5, 13))).toEqual([
    "01-06T00",
    "01-13T00",
    "01-20T00",
    "01-27T00",
    "02-03T00",
  ]);

  const off = await schedule(admin, "0 9 * * *", { schedule_enabled: undefined });
  expect(off.saved).toMatchObject({ schedule_enabled: false, schedule_state: "off", next_run_at: null });
  expect((await admin(`PATCH ${off.path}`, { schedule_enabled: true })).body.next_run_at).toBe(
    "2031-01-01T09:00:00.000Z",
  );
  expect((await admin(`PATCH ${off.path}`, { schedule_cron: null })).body).toMatchObject({
    schedule: null,
    next_run_at: null,
  });
});

test.each([
  ["that the spring skips", "30 2 * * *", "2031-03-08T00:00Z", ["03-08T07:30", "03-09T07:00", "03-10T06:30"]],
  ["that the autumn repeats", "30 1 * * *", "2031-11-01T00:00Z", ["11-01T05:30", "11-02T05:30", "11-03T06:30"]],
])("a daily job at a time %s fires once that day", async (_, cron, from, expected) => {
  await jumpTo(from);
  const job = await schedule(admin, cron, { schedule_timezone: "America/New_York" });
  for (const [index, time] of expected.entries()) {
    expect((await fireNext(job)).slice(5, 16)).toBe(time);
    await ended(job);
    expect(job.sent()).toBe(index + 1);
  }
  await job.remove();
});

test("a downtime of many firings is caught up with one run", async () => {
  await jumpTo("2031-12-01T00:01Z");
  const job = await schedule(admin, "0 * * * *");
  await scene.gateway.kill("SIGKILL");
  clock.set("2031-12-04T10:20Z");
  scene = sceneOf(await start(), stops);
  await eventually(async () => (await job.read()).next_run_at).toBe("2031-12-04T11:00:00.000Z");
  await ended(job);
  expect([job.sent(), (await job.runs()).length]).toEqual([1, 1]);
  await job.remove();
});

test("a firing that is repeated, as after a crash before the schedule moved on, starts no second run", async () => {
  const job = await schedule(admin, "0 * * * *");
  const [row] = await storage.query(
    `SELECT CAST("nextRunAt" AS TEXT) AS due FROM "WorkflowSchedule" WHERE "workflowId" = '${job.workflow_id}'`,
  );
  const slot = await fireNext(job);
  await ended(job);
  await storage.query(
    `UPDATE "WorkflowSchedule" SET "nextRunAt" = '${row?.due as string}', "lastRunId" = NULL WHERE "workflowId" = '${job.workflow_id}'`,
  );
  expect(await fireNext(job)).toBe(slot);
  expect([job.sent(), (await job.runs()).length]).toEqual([1, 1]);
  await job.remove();
});

test.runIf(onPostgres)("two replicas fire each schedule once", async () => {
  const replica = await start();
  const jobs = await Promise.all(Array.from({ length: 20 }, () => schedule(admin, "0 * * * *")));
  for (const round of [1, 2]) {
    const slot = await fireNext(jobs[0]);
    await eventually(() => jobs.every((job) => job.sent() >= round)).toBe(true);
    for (const job of jobs) {
      await eventually(async () => (await job.read()).next_run_at).not.toBe(slot);
      await ended(job);
    }
  }
  await replica.stop();
  for (const job of jobs)
    expect([job.sent(), (await job.runs()).length, (await job.remove()).status]).toEqual([2, 2, 200]);
});

describe("a schedule's rights", () => {
  test("are its key's, pass to the key's successor, and end with it", async () => {
    const person = await scene.addPerson();
    const steps = [{ tool_name: "other_list" }];
    const job = await schedule(person.rest, "0 * * * *", { steps, schedule_enabled: false });
    const narrow = await keyOf(person, { allowed_services: ["notes"] });
    const { body } = await narrow.rest(`PATCH ${job.path}`, { schedule_enabled: true });
    expect(body.warnings).toEqual([expect.stringMatching(/can't use `other_list` in step 1: the key's/)]);

    const successor = await person.dashboard.mutate("rotate_key", { key_id: narrow.key_id });
    await person.dashboard.mutate("update_workflow", { workflow_id: job.workflow_id, steps: [...steps, ...steps] });
    await fireNext(job);
    await ended(job);
    expect(await job.runs()).toMatchObject([{ keyId: successor.key_id, status: "failed" }]);

    await person.dashboard.mutate("revoke_key", { key_id: successor.key_id });
    const stopped = {
      schedule_state: "stopped",
      next_run_at: null,
      schedule: { halt: { message: expect.stringMatching(/revoked/) } },
    };
    expect(await job.read()).toMatchObject(stopped);
    await person.rest(`PATCH ${job.path}`, { schedule_enabled: true });
    await fireNext(job);
    await ended(job);
    expect((await job.runs())[1]).toMatchObject({ keyId: person.key_id, status: "success" });
    await job.remove();
  });

  test("are an app's for as long as it is connected, though its token has expired", async () => {
    const { access_token } = await authorize(scene.url, { cookie: await signIn(scene.url) });
    const { path, saved, runs, sent } = await schedule(restClient(scene.url, access_token), "0 23 * * *");
    const job = { runs, read: async () => (await admin(`GET ${path}`)).body };
    await fireNext(job);
    await ended(job);
    expect(sent()).toBe(1);
    await scene.created(`DELETE /apps/${saved.schedule.runs_with.key_id}`, {});
    expect((await job.read()).schedule_state).toBe("stopped");
    await admin(`DELETE ${path}`);
  });

  test("end when the key expires or its member is suspended, which the history records", async () => {
    const [person, agent] = [await scene.addPerson(), await scene.addAgent()];
    const suspended = await schedule(agent.rest, "0 * * * *");
    const expires_at = suspended.saved.next_run_at;
    const expiring = await schedule((await keyOf(person, { expires_at })).rest, "0 * * * *");
    expect(expiring.saved.warnings).toEqual([expect.stringMatching(/when its key expires/)]);
    await scene.created(`PATCH /users/${agent.user_id}`, { status: "suspended" });
    await jumpTo(expires_at);
    await eventually(() =>
      storage.query(`SELECT id FROM "ChangeRecord" WHERE operation = 'fire_schedule'`),
    ).toHaveLength(2);
    expect([await expiring.runs(), await suspended.runs()]).toEqual([[], []]);
    expect((await person.rest(`GET ${expiring.path}`)).body.schedule.halt.message).toMatch(/expired/);
  });

  test("are the member's own if it was set in the dashboard, and no key's edit borrows them", async () => {
    const person = await scene.addPerson();
    const job = await schedule(person.rest, "0 * * * *", { schedule_enabled: false });
    await person.dashboard.mutate("update_workflow", { workflow_id: job.workflow_id, schedule_enabled: true });
    await fireNext(job);
    expect(await job.runs()).toMatchObject([{ keyId: null }]);

    const [narrow, writer] = [await keyOf(person), await keyOf(person, { scopes: ["skills:write"] })];
    const edit = async (key, fields) => (await key.rest(`PATCH ${job.path}`, fields)).body;
    expect((await edit(narrow, { name: "Renamed" })).schedule.runs_with.key_id).toBeNull();
    expect((await edit(narrow, { steps: [{ tool_name: "notes_list" }] })).schedule.runs_with.key_id).toBe(
      narrow.key_id,
    );
    expect((await edit(writer, { schedule_inputs: {} })).error.details.required_scope).toBe("tasks:create");
    expect((await edit(writer, { steps: [{ tool_name: "other_list" }] })).schedule_state).toBe("paused");
    await job.remove();
  });

  test.each([{ schedule_inputs: { label: "the admin's" } }, { steps: [{ tool_name: "other_list" }] }, { name: "New" }])(
    "are not lent to an admin, whose edit %j pauses it until the author accepts",
    async (edit) => {
      const author = await scene.addAgent();
      const job = await schedule(author.rest, "0 * * * *", { visibility: "internal" });
      const witness = await schedule(admin, "0 * * * *");
      expect((await admin(`PATCH ${job.path}`, { schedule_cron: "5 * * * *" })).status).toBe(403);
      expect((await admin(`PATCH ${job.path}`, edit)).body).toMatchObject({
        schedule_state: "paused",
        next_run_at: null,
      });
      expect((await admin(`PATCH ${job.path}`, { schedule_enabled: true })).body.schedule_state).toBe("paused");
      await fireNext(witness);
      expect(await job.runs()).toEqual([]);

      const accept = (expected_version) => author.rest(`POST ${job.path}/schedule/accept`, { expected_version });
      expect((await accept(1)).body.error.code).toBe("CONFLICT");
      await accept(2);
      await fireNext(job);
      expect(await job.runs()).toMatchObject([{ memberId: author.user_id, keyId: author.key_id }]);
      await Promise.all([job.remove(), witness.remove()]);
    },
  );
});

test("a write waits and later firings are skipped, until its author consents; an edit voids that", async () => {
  const person = await scene.addPerson();
  const { rest } = await keyOf(person, { require_confirmation: true });
  const job = await schedule(rest, "0 * * * *", {}, "create");
  const { workflow_id } = job;
  expect(job.saved.schedule.waits).toEqual([
    { step: 1, tool_name: "notes_create", waits_for: "confirmation", always: true, minutes: 1440, consent_lifts: true },
  ]);
  expect(job.saved.warnings[0]).toMatch(/^Step 1 \(`notes_create`\) will wait up to 24 hours/);
  await fireNext(job);
  await ended(job);
  await fireNext(job);
  const { last_firing } = (await job.read()).schedule;
  expect(last_firing).toMatchObject({ outcome: "skipped", message: "The previous run was still waiting." });
  await rest(`POST /workflows/executions/${last_firing.execution_id}/cancel`);

  const consent = { workflow_id, expected_version: 1, consented: true };
  await rest(`POST ${job.path}/share`);
  const owner = trpcClient(scene.url, await signIn(scene.url));
  expect((await owner.mutate("set_schedule_consent", consent)).error.code).toBe("PERMISSION_DENIED");
  expect((await person.dashboard.mutate("set_schedule_consent", consent)).schedule).toMatchObject({
    consented: true,
    waits: [],
  });
  await fireNext(job);
  await ended(job);
  expect(job.sent()).toBe(1);

  const staysAfter = async (service, tool_name) => {
    const saved = await rest(`PATCH /services/${service}/parameter-defaults`, { tool_name, defaults: { text: "Hi" } });
    expect(saved.status).toBe(200);
    return (await job.read()).schedule.consented;
  };
  expect([await staysAfter("other", "other_create"), await staysAfter("notes", "notes_create")]).toEqual([true, false]);
  expect((await person.dashboard.mutate("set_schedule_consent", consent)).schedule.consented).toBe(true);

  const staysAt = async (price_per_call_cents) => {
    await scene.created("PUT /tools/notes_create/price", { price_per_call_cents });
    return (await job.read()).schedule.consented;
  };
  expect(await staysAt(5)).toBe(false);
  await person.dashboard.mutate("set_schedule_consent", consent);
  expect(await staysAt(0)).toBe(true);

  expect((await rest(`PATCH ${job.path}`, { description: "Edited" })).body.schedule.consented).toBe(false);
  expect((await person.dashboard.mutate("set_schedule_consent", consent)).error.code).toBe("CONFLICT");
  await fireNext(job);
  await ended(job);
  expect([job.sent(), (await job.runs()).at(-1)?.status]).toEqual([1, "waiting"]);
});

test("consent ends when a step could come to act as another account", async () => {
  const [person, colleague] = [await scene.addPerson(), await scene.addPerson()];
  const { workflow_id, read, remove } = await schedule(person.rest, "0 0 1 1 *", {}, "create");
  const store = async ({ rest }, service, credential_value) =>
    (await rest("POST /credentials", { service, credential_type: "bearer", credential_value })).body;
  const shared = (token, more = {}) =>
    scene.created("POST /connections", {
      service: "notes",
      shared: true,
      credential: { type: "bearer", token },
      ...more,
    });
  async function staysAfter(change: () => Promise<{ error?: unknown }>) {
    await person.dashboard.mutate("set_schedule_consent", { workflow_id, expected_version: 1, consented: true });
    expect((await read()).schedule.consented).toBe(true);
    expect((await change()).error).toBeUndefined();
    return (await read()).schedule.consented;
  }
  const own = await store(person, "notes", "the-first-token");
  await store(person, "other", "the-first-token");
  await store(colleague, "notes", "the-first-token");

  expect(await staysAfter(() => store(person, "notes", "the-first-token"))).toBe(true);
  expect(await staysAfter(() => store(person, "other", "the-second-token"))).toBe(true);
  expect(await staysAfter(() => store(colleague, "notes", "the-second-token"))).toBe(true);
  expect(await staysAfter(() => store(person, "notes", "the-second-token"))).toBe(false);
  expect(await staysAfter(async () => (await person.rest(`DELETE /connections/${own.connection_id}`)).body)).toBe(
    false,
  );

  const { connection_id } = await shared("the-first-token");
  expect(await staysAfter(() => shared("the-second-token", { connection_id }))).toBe(false);
  await scene.created(`DELETE /connections/${connection_id}`, undefined);
  await remove();
});

test("consent spares no approval", async () => {
  const person = await scene.addPerson();
  const rule = { name: "Notes", tool_name: "notes_create", demand: "approval", expires_after_minutes: 90 };
  await scene.created("POST /consent-rules", rule);
  const job = await schedule(person.rest, "0 * * * *", {}, "create");
  const consent = { workflow_id: job.workflow_id, expected_version: 1, consented: true };
  const { schedule: consented } = await person.dashboard.mutate("set_schedule_consent", consent);
  expect(consented.waits).toMatchObject([{ waits_for: "approval", minutes: 90, consent_lifts: false }]);
  await fireNext(job);
  await ended(job);
  expect(await job.runs()).toMatchObject([{ status: "waiting", waitingFor: "approval" }]);
});
