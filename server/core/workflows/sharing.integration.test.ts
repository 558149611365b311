import { expect, onTestFinished, test } from "vitest";
import { signIn, trpcClient } from "@/test/support/clients";
import { sceneOf, startScene } from "@/test/support/scene";

const scene = await startScene();
const { admin, created, addService, addAgent, addPerson } = scene;
await addService({ name: "notes" });
await addService({ name: "payroll", default_access: "admins", auth: { type: "bearer", token: "the-shared-token" } });
const { upstream: mail } = await addService({ name: "mail" });
const [author, colleague, manager] = [await addPerson(), await addPerson(), await addPerson({ role: "admin" })];

async function foundOrganization() {
  const dashboard = trpcClient(scene.url, await signIn(scene.url));
  const { organization_id } = await dashboard.mutate("create_organization", { name: "Elsewhere" });
  await dashboard.mutate("switch_organization", { organization_id });
  const { api_key } = await dashboard.mutate("create_key", { name: "Theirs", scopes: ["all"] });
  const stops: (() => Promise<unknown>)[] = [];
  onTestFinished(async () => void (await Promise.all(stops.map((stop) => stop()))));
  return sceneOf(scene.gateway, stops, api_key);
}

async function save(who, more = {}) {
  const { body } = await who.rest("POST /workflows", { name: "Shared", steps: [{ tool_name: "notes_list" }], ...more });
  expect(body.error).toBeUndefined();
  return `/workflows/${body.workflow_id}`;
}
const connect = async (who, token) =>
  (await who.rest("POST /credentials", { service: "mail", credential: { type: "bearer", token } })).body;
const listed = async (who, query = "") =>
  (await who.rest(`GET /workflows?${query}`)).body.workflows.map(({ workflow_id }) => `/workflows/${workflow_id}`);

test("a private workflow is its author's alone; a shared one is run by members and managed by admins", async () => {
  const path = await save(author);
  const statuses = async (who) => {
    const requests = [`GET ${path}`, `POST ${path}/execute`, `PATCH ${path}`, `POST ${path}/unshare`];
    return Promise.all(requests.map(async (route) => (await who.rest(route)).status));
  };
  expect(await statuses(manager)).toEqual([404, 404, 404, 404]);
  expect((await author.rest(`POST ${path}/share`)).body).toMatchObject({ visibility: "internal", version: 1 });
  expect(await statuses(colleague)).toEqual([200, 200, 403, 403]);
  expect(await statuses(manager)).toEqual([200, 200, 200, 403]);
  expect((await manager.rest(`PATCH ${path}`, { visibility: "public" })).status).toBe(403);

  const own = await save(colleague);
  expect(await listed(colleague)).toEqual([own, path]);
  expect(await listed(colleague, "limit=1&offset=1")).toEqual([path]);
  expect([await listed(colleague, "scope=org"), await listed(colleague, "scope=mine")]).toEqual([[path], [own]]);
  await author.rest(`POST ${path}/unshare`);
  expect(await statuses(colleague)).toEqual([404, 404, 404, 404]);
});

test("a list shows the caller's own latest run of each workflow", async () => {
  const runner = await addPerson();
  const paths = [await save(runner), await save(runner), await save(runner, { visibility: "internal" })];
  const run = async (who, path) => (await who.rest(`POST ${path}/execute`)).body.execution_id;
  await run(runner, paths[0]);
  const latest = [await run(runner, paths[0]), await run(runner, paths[1])];
  expect([...latest, await run(colleague, paths[2])]).toEqual(Array(3).fill(expect.any(String)));
  const { workflows } = (await runner.rest("GET /workflows?scope=mine")).body;
  expect(workflows.map(({ last_run }) => last_run?.execution_id).reverse()).toEqual([...latest, undefined]);
  await runner.rest(`DELETE ${paths[2]}`);
  await admin(`DELETE /users/${runner.user_id}`);
});

test("the check says who can run each step and with whose credential, and a run obeys it", async () => {
  const { connection_id } = await connect(manager, "the-authors-token");
  await connect(colleague, "the-colleagues-token");
  const steps = [{ tool_name: "mail_list", connection_id }, { tool_name: "payroll_list" }, { tool_name: "notes_list" }];
  const path = await save(manager, { steps, visibility: "internal" });
  expect((await manager.rest(`GET ${path}/share-check`)).body).toMatchObject({
    can_share: true,
    member_count: 3,
    steps: [
      { who_can_run: "everyone", credential: "own" },
      { who_can_run: "some", members_allowed: 1, credential: "shared" },
      { who_can_run: "everyone", credential: "none" },
    ],
  });
  expect((await colleague.rest(`GET ${path}`)).text).not.toContain(connection_id);
  const { body: run } = await colleague.rest(`POST ${path}/execute`);
  expect(mail.calls.map(({ headers }) => headers.authorization)).toEqual(["Bearer the-colleagues-token"]);
  expect(run.step_results).toMatchObject([{ status: "success" }, { error: { code: "PERMISSION_DENIED" } }]);

  const edit = async (fields) => (await admin(`PATCH ${path}`, fields)).body.warnings;
  expect(await edit({ steps: (await admin(`GET ${path}`)).body.steps })).toEqual([]);
  expect((await manager.rest(`GET ${path}`)).text).toContain(connection_id);
  expect(await edit({ steps: [{ tool_name: "mail_list" }] })).toEqual([expect.stringMatching(/own connection/)]);
});

test("sharing what nobody else can run is refused unless it is forced, and a secret is warned of", async () => {
  const other = await foundOrganization();
  await other.addService({ name: "vault", default_access: "admins" });
  const path = await save({ rest: other.admin }, { steps: [{ tool_name: "vault_list" }] });
  expect((await other.admin(`POST ${path}/share`)).body.error.details.tools).toEqual(["vault_list"]);
  expect((await other.admin(`POST ${path}/share`, { force: true })).body.visibility).toBe("internal");

  const warningsOf = async (password) => {
    const own = await save(author, { steps: [{ tool_name: "notes_list", arguments: { password } }] });
    return (await author.rest(`POST ${own}/share`)).body.warnings;
  };
  expect(await warningsOf("hunter2hunter2")).toEqual([expect.stringMatching(/^Step 1 seems to hold a secret/)]);
  expect(await warningsOf("{{inputs.password}}")).toEqual([]);
});

test("another organization runs a public workflow with its own tools, and learns nothing private", async () => {
  const { connections } = (await admin("GET /connections?service=payroll")).body;
  const steps = [{ tool_name: "payroll_list", connection_id: connections[0].connection_id }];
  const schedule = { schedule_cron: "0 9 1 1 *", schedule_enabled: true, schedule_inputs: { team: "top-secret" } };
  const path = await save(manager, { steps, visibility: "public", ...schedule });
  const { body: ownRun } = await manager.rest(`POST ${path}/execute`);
  const other = await foundOrganization();
  const { upstream } = await other.addService({ name: "payroll" });

  const [read, list] = [await other.admin(`GET ${path}`), await other.admin("GET /workflows?scope=public")];
  expect(list.body.workflows).toMatchObject([{ owner: null, schedule_cron: null, last_run: null, access: "run" }]);
  for (const hidden of [
    connections[0].connection_id,
    manager.user_id,
    manager.key_id,
    "top-secret",
    "0 9 1",
    ownRun.execution_id,
  ])
    expect(read.text + list.text).not.toContain(hidden);
  expect((await colleague.rest(`GET ${path}`)).text).not.toMatch(new RegExp(`top-secret|${manager.key_id}`));
  expect((await other.admin(`POST ${path}/execute`)).body.status).toBe("success");
  expect(upstream.calls).toHaveLength(1);
  for (const route of [`PATCH ${path}`, `DELETE ${path}`, `GET ${path}/share-check`])
    expect((await other.admin(route)).status).toBe(403);

  await manager.rest(`POST ${path}/share`);
  expect((await other.admin(`GET ${path}`)).status).toBe(404);
});

test("where publishing is limited, only admins make a workflow public", async () => {
  await created("PUT /organization/skill-settings", { limit_publishing: true });
  const publish = async (who) => (await who.rest(`POST ${await save(who)}/share`, { visibility: "public" })).status;
  expect([await publish(author), await publish(manager)]).toEqual([403, 200]);
});

test("a departure hands on shared workflows and an agent's, stops their schedules, and keeps private ones for a return", async () => {
  const [person, agent] = [await addPerson(), await addAgent()];
  const schedule = { schedule_cron: "0 9 1 1 *", schedule_enabled: true, schedule_inputs: { mine: 1 } };
  const [shared, kept] = [await save(person, { visibility: "internal", ...schedule }), await save(agent, schedule)];
  const own = await save(person, schedule);
  for (const { user_id } of [person, agent]) await created(`DELETE /users/${user_id}`, {});

  const stopped = { owned_by_you: true, schedule_state: "stopped", next_run_at: null };
  const inherited = (await admin(`GET ${shared}`)).body;
  expect(inherited).toMatchObject({ ...stopped, schedule: { halt: { kind: "author_left" } } });
  expect(inherited.schedule_inputs).toEqual({});
  expect((await admin(`GET ${kept}`)).body).toMatchObject({ ...stopped, schedule_inputs: { mine: 1 } });
  expect((await admin(`GET ${own}`)).status).toBe(404);
  expect((await admin(`POST ${shared}/schedule/accept`, { expected_version: 1 })).body.schedule_state).toBe("active");

  const { link } = await created("POST /invitations", { email: person.login.email });
  const token = new URL(link).searchParams.get("token");
  await trpcClient(scene.url).mutate("accept_invitation", { token, name: "Back", password: person.login.password });
  const dashboard = trpcClient(scene.url, await signIn(scene.url, person.login));
  const returned = await dashboard.query("get_workflow", { workflow_id: own.split("/")[2] });
  expect(returned).toMatchObject({ ...stopped, schedule_inputs: { mine: 1 } });
});
