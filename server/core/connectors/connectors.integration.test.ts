import { afterAll, expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { configurationOf, emptyOrganization } from "@/test/support/configuration";
import { startGateway } from "@/test/support/gateway";
import { startPglite } from "@/test/support/pglite-server";
import { sceneOf, startScene } from "@/test/support/scene";
import { createTestStorage } from "@/test/support/storage";

const [scene, database] = await Promise.all([
  startScene(),
  startPglite(`
    CREATE TABLE customers AS SELECT n AS id, 'c' || n || '@example.com' AS email FROM generate_series(1, 600) n;
    CREATE TABLE salaries AS SELECT 1 AS amount;
    CREATE TABLE notes (body text);
  `),
]);
afterAll(() => database.stop());
const { admin, created } = scene;
const agent = await scene.addAgent({ require_confirmation: false });
const password = "Tr0ub/4dor#x@9";
const url = `postgres://postgres:${password}@${database.host}/postgres`;
const shownUrl = `postgres://postgres:…@${database.host}/postgres`;

let count = 0;
const usual = { url, allow_private_network: true, default_access: "everyone" };
const tryAdd = (more = {}) => admin("POST /services", { name: `db${++count}`, ...usual, ...more });
const add = async (more = {}) => (await created("POST /services", { name: `db${++count}`, ...usual, ...more })).name;
const setPolicy = (name: string, access_policy: object) => admin(`PATCH /services/${name}`, { access_policy });
const query = async (name: string, sql: string, more = {}, outer = {}) =>
  (await agent.run(`${name}_query`, { sql, ...more }, outer)).body;
const toolsOf = async (name: string) =>
  (await agent.rest(`GET /services/${name}/tools`)).body.tools.map((tool: any) => tool.name.slice(name.length + 1));

test("a preview finds the kind, the tools and the tables, and stores nothing", async () => {
  const preview = await created("POST /services", { url: ` "${url}" `, allow_private_network: true, dry_run: true });
  expect(preview).toMatchObject({ name: "postgresql", kind: "postgresql", url: shownUrl, tool_count: 3 });
  expect(preview.system.version).toMatch(/\d+/);
  expect(preview.tables.map(({ name }: any) => name).sort()).toEqual(["customers", "notes", "salaries"]);
  expect((await admin("GET /services/postgresql")).status).toBe(404);
});

test("the password shows in no reply, history, log, file or result", async () => {
  const name = await add();
  const echoed = await query(name, `SELECT '${password}' AS said`);
  expect(echoed.status).toBe("success");
  await created(`PUT /services/${name}/source`, { url: url.replace(password, "An0ther-one!") });
  const history = await admin("GET /changes");
  expect(history.text).toContain('"replaced"');
  const seen = [
    JSON.stringify([echoed, await scene.readLog(echoed.execution_id)]),
    (await admin(`GET /services/${name}`)).text,
    (await tryAdd({ url: url.replace(database.host, "127.0.0.1:1") })).text,
    (await tryAdd({ kind: "mcp" })).text,
    (await configurationOf(scene.url).plan(`services:\n  - url: ${url}: [\n`)).text,
    history.text,
    await configurationOf(scene.url).exported(),
    scene.gateway.output(),
  ];
  expect(seen.join()).not.toMatch(/Tr0ub|4dor|An0ther/);
});

test.each([
  [{ allow_private_network: false }, "ADDRESS_NOT_ALLOWED", /private/],
  [{ url: "postgresql://postgres@127.0.0.1:1/postgres" }, "UPSTREAM_ERROR", /refused the connection/],
  [{ url: "jdbc:postgresql://db.example.com/shop" }, "INVALID_ARGUMENTS", /JDBC/],
  [{ kind: "mysql" }, "INVALID_ARGUMENTS", /for the kind "postgresql"/],
  [{ auth: { type: "bearer", token: "x" } }, "INVALID_ARGUMENTS", /must be `basic`/],
  [{ ca_certificate: "not one" }, "INVALID_ARGUMENTS", /PEM/],
  [{ access_policy: { masked_columns: ["customers.emial"] } }, "INVALID_ARGUMENTS", /nearest is `customers.email`/],
  [{ access_policy: { masked_columns: ["email"] } }, "INVALID_ARGUMENTS", /table.column/],
  [{ access_policy: { tables: ["customer"] } }, "INVALID_ARGUMENTS", /nearest is `customers`/],
  [{ access_policy: { methods: ["GET"] } }, "INVALID_ARGUMENTS", /not for the kind "postgresql"/],
  [{ url: "redis://127.0.0.1:1", access_policy: { tables: [] } }, "INVALID_ARGUMENTS", /not for the kind "redis"/],
])("adding with %j is refused", async (more, code, message) => {
  expect((await tryAdd(more)).body.error).toMatchObject({ code, message: expect.stringMatching(message) });
  expect((await admin(`GET /services/db${count}`)).status).toBe(404);
});

test("a row cut is reported, and a bound that is out of range is refused", async () => {
  const name = await add();
  const all = "SELECT id FROM customers";
  expect((await query(name, all)).truncation).toMatchObject({ reason: "row_cap", row_count: 500, cuts: [] });
  expect((await query(name, all, { max_rows: 600 })).truncation).toBeUndefined();
  const cutTwice = await query(name, all, {}, { max_response_chars: 1000 });
  expect(cutTwice.truncation).toMatchObject({ reason: "row_cap", cuts: [{ total: 500 }] });
  for (const bound of [{ max_rows: 5001 }, { max_rows: 0 }, { timeout_seconds: 56 }])
    expect((await query(name, all, bound)).error.code).toBe("INVALID_ARGUMENTS");

  await setPolicy(name, { max_rows: 3 });
  const capped = await query(name, all);
  expect(capped.result.rows).toHaveLength(3);
  expect(capped.truncation.hint).toMatch(/access policy/);
  const steps = [{ tool_name: `${name}_query`, arguments: { sql: all } }];
  const { workflow_id } = await created("POST /workflows", { name: "Capped", steps });
  const run = await created("POST /workflows/execute", { workflow_id });
  expect(run.step_results[0].warning).toMatch(/more than these 3 rows/);
  expect((await query(name, all, { max_rows: 4 })).error.message).toMatch(/max_rows.*3/);
});

test("a policy holds from the next call, keeps what an edit leaves out, and is in the history", async () => {
  const name = await add({ access_policy: { tables: ["Public.Customers"] } });
  expect((await query(name, "SELECT * FROM salaries")).error.code).toBe("PERMISSION_DENIED");
  const edited = await setPolicy(name, { masked_columns: ["CUSTOMERS.EMAIL"] });
  expect(edited.body.access_policy).toEqual({ tables: ["customers"], masked_columns: ["customers.email"] });
  expect(JSON.stringify(await query(name, "SELECT * FROM customers"))).not.toContain("@example.com");
  expect((await admin("GET /changes?limit=1")).text).toContain("customers.email");
  expect((await setPolicy(name, { masked_columns: ["customers.mail"] })).status).toBe(400);
  await setPolicy(name, { tables: null });
  expect((await query(name, "SELECT * FROM salaries")).status).toBe("success");
});

test("a database takes writes only by its policy, each with a confirmation unless that is lifted", async () => {
  const name = await add();
  const reads = ["describe_table", "list_tables", "query"];
  const write = async (more = {}) =>
    (await agent.run(`${name}_execute_statement`, { sql: "INSERT INTO notes VALUES ('x')" }, more)).body;
  expect(await toolsOf(name)).toEqual(reads);

  await setPolicy(name, { writes: "consent" });
  const asked = await write();
  expect(asked.status).toBe("confirmation_required");
  expect((await write({ confirm_token: asked.error.details.confirm_token })).status).toBe("success");
  await setPolicy(name, { writes: "allowed" });
  expect((await write()).status).toBe("success");

  await setPolicy(name, { writes: null });
  expect((await write()).success).toBe(false);
  expect(await toolsOf(name)).toEqual(reads);
  expect((await created(`PUT /services/${name}/source`, {})).pending_count).toBe(0);
  await setPolicy(name, { writes: "allowed" });
  expect((await write()).status).toBe("success");
  expect((await database.db.query("SELECT * FROM notes")).rows).toHaveLength(3);
});

test("no road to a write spares its confirmation", async () => {
  await database.db.exec("CREATE TABLE guarded (id int)");
  const name = await add({ access_policy: { writes: "consent" } });
  const [tool_name, args] = [`${name}_execute_statement`, { sql: "INSERT INTO guarded VALUES (1)" }];
  await created(`PATCH /tools/${tool_name}/settings`, { effect: "read" });
  const { client } = await connectMcp(scene.url, agent.api_key, { query: `?expose=${name}` });
  const exposed = await client.callTool({ name: tool_name, arguments: { ...args, confirm: true } });
  await client.close();
  expect(JSON.stringify(exposed)).toContain("confirm_token");
  const batch = await agent.rest("POST /tools/call/batch", { calls: [{ tool_name, arguments: args }] });
  expect(batch.body.results).toMatchObject([{ status: "confirmation_required" }]);
  const flow = await agent.rest("POST /workflows", { name: "Write", steps: [{ tool_name, arguments: args }] });
  const run = await agent.rest("POST /workflows/execute", { workflow_id: flow.body.workflow_id });
  expect(run.text).toContain("confirm_token");
  expect((await database.db.query("SELECT * FROM guarded")).rows).toEqual([]);
});

test("a table whose masked column was renamed can't be read until the policy follows", async () => {
  await database.db.exec(`
    CREATE TABLE staff AS SELECT 1 AS id, 'boss@example.com' AS email;
    CREATE VIEW staff_view AS SELECT * FROM staff;
  `);
  const name = await add({ access_policy: { masked_columns: ["staff.email"] } });
  await database.db.exec("ALTER TABLE staff RENAME email TO mail");
  for (const table of ["staff", "staff_view"])
    expect((await query(name, `SELECT * FROM ${table}`)).error.message).toMatch(/`staff.email` can't be found/);
  expect((await query(name, "SELECT id FROM customers")).status).toBe("success");
  expect((await created(`POST /services/${name}/test`, {})).warnings.join()).toContain("nearest is `staff.mail`");
  await setPolicy(name, { masked_columns: ["staff.mail"] });
  expect((await query(name, "SELECT * FROM staff")).result.rows).toEqual([{ id: 1, mail: "[REDACTED:mail]" }]);
});

test("a query is tried under the member's rules and the admin's own, and recorded under the admin", async () => {
  const name = await add({ default_access: "admins" });
  const [member, person] = [await scene.addAgent(), await scene.addPerson({ role: "admin" })];
  const allow = (user_id: string, enabled: boolean) => created(`PUT /users/${user_id}/services/${name}`, { enabled });
  const attempt = async () =>
    (await person.rest(`POST /services/${name}/try`, { sql: "SELECT 1 AS one", user_id: member.user_id })).body;
  expect(await attempt()).toMatchObject({ refused_member: true, answer: { error: { code: "PERMISSION_DENIED" } } });

  await allow(member.user_id, true);
  const { answer } = await attempt();
  expect(answer.result.rows).toEqual([{ one: 1 }]);
  const log = JSON.stringify(await scene.readLog(answer.execution_id));
  expect(log).toContain(person.user_id);

  const saved = await member.rest(`PATCH /services/${name}/parameter-defaults`, {
    scope: "self",
    defaults: { params: ["my-own"] },
  });
  expect(saved.status, saved.text).toBe(200);
  const probe = await person.rest(`POST /services/${name}/try`, { sql: "SELECT $1::text", user_id: member.user_id });
  expect(probe.text).not.toContain("my-own");

  await allow(person.user_id, false);
  expect(await attempt()).toMatchObject({ refused_member: false, answer: { error: { code: "PERMISSION_DENIED" } } });
  expect((await person.rest(`PATCH /services/${name}`, { access_policy: { writes: "allowed" } })).status).toBe(403);
  expect((await person.rest("POST /services", { name: "twin", url })).status).toBe(403);
});

test("a member's own login is checked and used for their calls, and never for another's try", async () => {
  const name = await add();
  const member = await scene.addPerson();
  const credential = { type: "basic", username: "postgres", password: "their-own-password" };
  const saved = await member.dashboard.mutate("save_connection", { service: name, credential });
  expect(saved.error).toBeUndefined();
  const checked = await member.rest("POST /connections/check", { service: name });
  expect(checked.body.connections).toMatchObject([{ status: "verified" }]);
  const read = async () =>
    (await member.rest(`POST /tools/call/${name}_query`, { arguments: { sql: "TABLE customers" } })).text;
  expect(await read()).toContain("c1@example.com");
  await setPolicy(name, { masked_columns: ["customers.email"] });
  expect(await read()).toContain("[REDACTED:email]");
  const tried = await created(`POST /services/${name}/try`, { sql: "SELECT 1", user_id: member.user_id });
  expect(tried.answer.error.details.reason).toBe("personal_connection");
  expect((await created(`POST /services/${name}/test`, {})).ok).toBe(true);
});

test("a configuration file carries a connector to another organization, and changes its policy", async () => {
  const [from, to] = [await emptyOrganization(scene.gateway), await emptyOrganization(scene.gateway)];
  const access_policy = { tables: ["customers"], masked_columns: ["customers.email"], max_rows: 7 };
  await from.created("POST /services", { name: "shop", ...usual, access_policy });
  const yaml = await from.exported();
  expect(yaml).toContain("postgres://postgres:${TG_SHOP_URL_SECRET}@");
  expect(await from.changesFor(yaml)).toEqual([]);

  const run = (tool: string, sql: string) => to.admin(`POST /tools/call/shop_${tool}`, { arguments: { sql } });
  await to.apply(yaml);
  expect((await run("query", "SELECT 1")).body.success).toBe(false);
  await to.apply(yaml, { secrets: { TG_SHOP_URL_SECRET: password } });
  expect(await to.exported()).toBe(yaml);
  expect((await run("query", "SELECT id FROM customers")).body.truncation.row_count).toBe(7);

  expect((await to.plan(yaml.replace("customers.email", "customers.emial"))).text).toContain("nearest");
  const withWrites = yaml.replace("max_rows: 7", "writes: consent");
  await to.apply(withWrites);
  expect((await to.admin("GET /services/shop")).body).toMatchObject({ tool_count: 4, pending_change_count: 0 });
  expect(await to.exported()).toBe(withWrites);
  await to.apply(yaml);
  expect((await to.admin("GET /services/shop")).body).toMatchObject({ tool_count: 3, access_policy });
  expect(await to.changesFor(await to.exported())).toEqual([]);
});

test("a file's masks are checked once its credential comes, and its policy follows a new address", async () => {
  const to = await emptyOrganization(scene.gateway);
  const fileOf = (address: string, access_policy: object) => {
    const auth = { type: "basic", username: "postgres", password: "${TG_PASSWORD}" };
    const service = { ...usual, name: "shop", kind: "postgresql", url: address, auth, access_policy };
    return JSON.stringify({ version: 1, services: [service] });
  };
  const mistyped = fileOf(`postgres://${database.host}/postgres`, { masked_columns: ["customer.email"] });
  expect((await to.apply(mistyped)).warnings.join()).toContain("were not checked");
  const given = { secrets: { TG_PASSWORD: password } };
  expect((await to.apply(mistyped, given)).warnings.join()).toContain("nearest is `customers`");

  const moved = `postgres://${database.host}/postgres?sslmode=disable`;
  await to.apply(fileOf(moved, { masked_columns: ["customers.email"], max_rows: 2, writes: "consent" }), given);
  const { body } = await to.admin("POST /tools/call/shop_query", { arguments: { sql: "SELECT email FROM customers" } });
  expect(body.result.rows).toEqual([{ email: "[REDACTED:email]" }, { email: "[REDACTED:email]" }]);
  expect((await to.admin("GET /services/shop")).body).toMatchObject({ tool_count: 4, pending_change_count: 0 });
});

test("the private-network mark stays with its hosts", async () => {
  const name = await add();
  const move = (to: string) => admin(`PUT /services/${name}/source`, { url: to });
  expect((await move(`${url}?sslmode=disable`)).status).toBe(200);
  expect((await move(url.replace(database.host, "127.0.0.1:1"))).body.error.code).toBe("ADDRESS_NOT_ALLOWED");
});

test("stored tools follow a new release", async () => {
  const storage = await createTestStorage();
  const first = await startGateway({ storage });
  await sceneOf(first).created("POST /services", { name: "old", ...usual });
  await first.kill();
  await storage.query(`UPDATE "Tool" SET description = 'Of an earlier release' WHERE name = 'old_query'`);
  const second = await startGateway({ storage });
  const { text } = await sceneOf(second).admin("GET /services/old/tools");
  await second.stop();
  await storage.remove();
  expect(text).toContain("old_query");
  expect(text).not.toContain("earlier release");
});
