import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { configurationOf, emptyOrganization } from "@/test/support/configuration";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startMcpUpstream } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { gateway, url } = await startScene();
const [notes, elsewhere] = [await startMcpUpstream(), await startMcpUpstream()];
const broken = await startLocalServer((_request, response) => response.writeHead(500).end());
afterAll(() => Promise.all([notes.stop(), elsewhere.stop(), broken.stop()]));

const service = (name = "notes", address = notes.url, more = "") =>
  `  - { name: ${name}, kind: mcp, url: "${address}", allow_private_network: true, default_access: everyone, ${more} }\n`;
const base = `services:\n${service()}groups:\n  - { name: Support, members: [Bot], deny_tools: [notes_create] }\nagents:\n  - name: Bot\n`;
const faultsOf = ({ body }) => body.error.details.issues.map(({ line, path, message }) => `${line} ${path} ${message}`);

async function organizationWith(yaml = base, more = {}) {
  const organization = await emptyOrganization(gateway);
  await organization.apply(yaml, more);
  return organization;
}

test("a file as people type it means the same", async () => {
  const { changesFor } = await organizationWith();
  const typed = base
    .replace("kind: mcp", "kind: MCP, enabled: yes, refresh_minutes: 60.0")
    .replace("name: notes", 'name: " Notes "')
    .replace("Support, members: [Bot]", "SUPPORT, members: [' bot ']")
    .replace("notes_create", "Notes_Create");
  expect(
    await changesFor(`\ufeff${typed}    deny_tools:\norganization:\n`.replaceAll("\n", " \r\n"), { prune: true }),
  ).toEqual([]);
});

test("faults are named by line and path, all at once", async () => {
  const { plan } = await organizationWith();
  const shape = "grups: []\npeople:\n  - email: nobody\n    role: boss\nagents:\n  - { name: 7, deny_tool: [] }\n";
  expect(faultsOf(await plan(shape))).toEqual([
    "1 grups This is not a known key. The nearest is `groups`.",
    "3 people[0].email This must be an email address.",
    "4 people[0].role This must be one of owner, admin, member.",
    "6 agents[0].name This must be text: put it in quotes.",
    "6 agents[0].deny_tool This is not a known key. The nearest is `deny_tools`.",
  ]);
  const meaning = `groups:
  - name: Support
    members: [Bott]
    allow_tools: [notes_echo]
    deny_tools: [notes_crate, notes_echo]
    parameter_policies:
      - { tool: notes_wait, field: ms, type: pattern, value: a }
      - { tool: notes_echo, field: message, type: forced_value, value: long }
      - { tool: notes_echo, field: message, type: max_length, value: 1 }
    consent_rules:
      - { name: Writes, service: notes, demand: approval, approvers: [Bot] }
services:
  - { name: other, kind: mcp, url: "\${HOME}" }
`;
  const refused = await plan(meaning);
  expect([refused.status, refused.body.error.code]).toEqual([400, "INVALID_ARGUMENTS"]);
  expect(faultsOf(refused)).toEqual(
    [
      /^3 groups\[0].members\[0] There is no person or agent "Bott".*try "bot"/,
      /^5 groups\[0].deny_tools\[0] No tool is named `notes_crate`. Try `notes_create`/,
      /^5 .*both allowed and denied/,
      /^7 .*can't be pattern/,
      /^8 .*contradicts another policy/,
      /^11 .*An agent can't approve/,
      /^13 services\[0] `HOME` can't be filled in/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test("what a file leaves out stays, unless it is pruned, and then only in the file's sections", async () => {
  const { plan, apply, changesFor, created, exported } = await organizationWith();
  await apply("organization: { force_confirmation: true, deny_services: [stripe] }");
  await created("PATCH /services/github", { enabled: false });
  await created("PATCH /tools/notes_list/settings", { tips: "Ask first." });
  const less = `services:\n${service()}groups:\n  - name: Support\nagents: []\n`;
  const { body } = await plan(less);
  expect(body.changes).toEqual([]);
  expect(body.kept.map(({ name }) => name)).toEqual(["github", "notes_list", "Bot", "Bot", "notes_create"]);
  expect(await changesFor(less, { prune: true })).toEqual([
    ...["change service github", "delete tool_settings notes_list"],
    ...["delete group_member Bot", "delete tool_rule notes_create"],
  ]);
  expect(await changesFor("groups: []", { prune: true })).toEqual(["delete group Support"]);
  await apply("services:\ngroups:\nagents:\n", { prune: true });
  expect(await exported()).toMatch(/services: \[][^]*groups: \[][^]*name: Bot/);
});

test("a change shows only what differs, and is applied only as it was shown", async () => {
  const { plan, admin, created } = await organizationWith();
  const yaml = base.replace("everyone", "admins");
  const { changes, plan_id } = (await plan(yaml)).body;
  expect(changes).toEqual([
    { action: "change", type: "service", name: "notes", before: { default_access: "everyone" }, after: {} },
  ]);
  expect((await admin("POST /configuration/apply", { yaml: `${yaml}  - name: More`, plan_id })).status).toBe(409);
  await created("PATCH /services/notes", { enabled: false });
  expect((await admin("POST /configuration/apply", { yaml, plan_id })).body.error.code).toBe("CONFLICT");
  expect((await admin("GET /services/notes")).body).toMatchObject({ default_access: "everyone", enabled: false });
});

test("of two applies at once, one wins", async () => {
  const { plan, admin, changesFor } = await emptyOrganization(gateway);
  const yaml = "agents:\n  - name: Bot\n";
  const { plan_id } = (await plan(yaml)).body;
  const replies = await Promise.all([1, 2].map(() => admin("POST /configuration/apply", { yaml, plan_id })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect((await admin("GET /users?kind=agent")).body.total).toBe(1);
  expect(await changesFor(yaml)).toEqual([]);
});

test("a failed import, or a refusal in the last step, leaves nothing behind", async () => {
  const { tryApply, exported, apply } = await emptyOrganization(gateway);
  const before = await exported();
  const failed = await tryApply(
    base.replace("groups:", `${service("down", broken.origin)}groups:`).replace("[notes_create]", "[down_list]"),
  );
  expect([failed.body.error.code, faultsOf(failed)]).toEqual([
    "UPSTREAM_ERROR",
    [expect.stringMatching(/^3 services\[1]/)],
  ]);
  const ownerless = await tryApply(`${base}people:\n  - email: operator@example.com\n`);
  expect(ownerless.body.error.details.reason).toBe("last_owner");
  expect(await exported()).toBe(before);
  await apply(base);
});

test("a process that dies while it stages leaves all as it was, and the file can be applied again", async () => {
  const many = await startMcpUpstream({ tools: Array.from({ length: 400 }, (_, at) => ({ name: `tool${at}` })) });
  const first = await startGateway();
  const yaml = base.replace("groups:", `${service("many", many.url)}groups:`);
  const before = await configurationOf(first.url).exported();
  const applying = configurationOf(first.url)
    .tryApply(yaml)
    .catch(() => "cut off");
  await expect
    .poll(async () => (await first.storage.query(`SELECT id FROM "Tool" WHERE name LIKE 'many%'`)).length, {
      interval: 5,
      timeout: 20_000,
    })
    .toBeGreaterThan(0);
  await first.kill("SIGKILL");
  const second = await startGateway({ storage: first.storage });
  const { exported, apply, changesFor } = configurationOf(second.url);
  // On a machine so fast that the apply ended first, all of it is there.
  if ((await applying) === "cut off" && (await changesFor(yaml)).length > 0)
    expect((await exported()).replace(second.url, first.url)).toBe(before);
  await apply(yaml);
  expect(await changesFor(yaml)).toEqual([]);
  await Promise.all([second.stop(), many.stop()]);
  await first.stop();
}, 60_000);

test("a stored secret stays while its place does, and never follows a changed address", async () => {
  const auth = 'auth: { type: bearer, token: "${TG_TOKEN}" }';
  const fileFor = (address, more = auth) => `services:\n${service("notes", address, more)}`;
  const own = await organizationWith(fileFor(`${notes.url}?key=\${TG_KEY}`), {
    secrets: { TG_TOKEN: "first-token\n", TG_KEY: "first-key" },
  });
  const lastCall = async () => {
    await own.created("POST /tools/call/notes_list", {});
    return `${notes.calls.at(-1).url} ${notes.calls.at(-1).headers.authorization}`;
  };
  expect(await lastCall()).toBe("/mcp?key=first-key Bearer first-token");
  const rotated = await own.apply(fileFor(`${notes.url}?key=\${TG_KEY}`), { secrets: { TG_TOKEN: "second-token" } });
  expect(rotated.changes).toEqual([
    { action: "change", type: "credential", name: "notes", before: {}, after: { secrets: "replaced" } },
  ]);
  expect(await lastCall()).toBe("/mcp?key=first-key Bearer second-token");

  for (const yaml of [
    fileFor(`${elsewhere.url}?key=\${TG_KEY}`),
    fileFor(`${notes.url}?key=\${TG_KEY}`, 'auth: { type: api_key, in: query, key: "${TG_TOKEN}" }'),
  ])
    expect((await own.plan(yaml)).body.error.message).toContain("A stored secret is kept only while");
  const moved = await own.apply(fileFor(elsewhere.url));
  expect(moved.changes.map(({ action, type }) => `${action} ${type}`)).toEqual(["change service", "delete credential"]);
  await own.created("POST /tools/call/notes_list", {});
  expect(JSON.stringify(elsewhere.requests)).not.toMatch(/first-|second-/);
  expect((await own.admin("GET /services/notes")).body.auth_type).toBeNull();
});

const script = join(import.meta.dirname, "../../../test/support/stdio-server.js");
const program = (env, more = "command: node") =>
  `services:\n  - { name: local, kind: stdio, ${more}, args: ["${script}", "--token=\${TG_FLAG}"], env: { ${env} } }\n`;

test("a plan that asks first sends no secret and starts no program", async () => {
  const auth = 'auth: { type: bearer, token: "${TG_TOKEN}" }';
  const secrets = { TG_TOKEN: "asked-token", TG_FLAG: "asked-flag" };
  const { plan } = await organizationWith(`services:\n${service("notes", notes.url, auth)}`, { secrets });
  const folder = await mkdtemp(join(tmpdir(), "toolgate-"));
  const moved = service("notes", elsewhere.url, auth) + service("other", `${elsewhere.url}?key=\${TG_TOKEN}`);
  const { status, body, text } = await plan(program(`LOG_FILE: "${folder}/log"`) + moved, { secrets, ask_first: true });
  expect([status, body.error?.details.steps]).toEqual([
    428,
    [
      expect.stringMatching(/^For `local`, start `node .*LOG_FILE, and give it TG_FLAG$/),
      `For \`notes\`, send TG_TOKEN to ${new URL(elsewhere.url).origin}`,
      `For \`other\`, send TG_TOKEN to ${new URL(elsewhere.url).origin}`,
    ],
  ]);
  expect(text + JSON.stringify(elsewhere.requests)).not.toContain("asked-");
  expect(existsSync(`${folder}/log`)).toBe(false);
  await rm(folder, { recursive: true });
  const harmless = `services:\n${service("notes", notes.url, auth)}${service("open", elsewhere.url)}`;
  expect((await plan(harmless, { secrets, ask_first: true })).body.secrets).toEqual([
    { name: "TG_TOKEN", state: "given", services: ["notes"] },
  ]);
});

test("a program's stored secrets stay only while its command and its other variables do", async () => {
  const env = 'API_TOKEN: "${TG_TOKEN}", API_URL: "https://a.example"';
  const secrets = { TG_TOKEN: "the-token", TG_FLAG: "the-flag" };
  const { plan } = await organizationWith(program(env), { secrets });
  for (const [yaml, given] of [
    [program(env.replace("a.example", "b.example")), {}],
    [program(`${env}, HTTPS_PROXY: "https://b.example"`), {}],
    [program(env, `command: "${process.execPath}"`), { TG_TOKEN: "the-token" }],
  ])
    expect((await plan(yaml, { secrets: given })).body.error?.message, yaml).toContain("is kept only while");
  const rotated = await plan(program(env, "command: node, display_name: Local"), { secrets: { TG_TOKEN: "another" } });
  expect(rotated.body.changes).toMatchObject([{ after: { display_name: "Local", secrets: "replaced" } }]);
});

test("an export hides a key that is a query's only word", async () => {
  const key = "9fK2xQ7LmB81Zt4Rw6Yc0VnE";
  const own = await organizationWith(`services:\n${service("notes", `${notes.url}?${key}`)}`);
  const file = await own.exported();
  expect(file).not.toContain(key);
  expect(await own.changesFor(file)).toEqual([]);
});

test("a plan says whom an alias stands for", async () => {
  const { plan } = await organizationWith();
  const { body } = await plan("agents:\n  - { name: Bot, alias: Harmless, role: admin }");
  expect(body.warnings).toEqual(['"Harmless" is the agent "Bot".']);
});

test("rows that a file inserts are dated like any other", async () => {
  const { admin, created } = await organizationWith();
  await created("POST /agents", { name: "Later" });
  const { users } = (await admin("GET /users")).body;
  expect(users.slice(1).map(({ name }) => name)).toEqual(["Bot", "Later"]);
  const dates = users.map(({ created_at }) => created_at);
  expect(dates).toEqual(dates.toSorted());
});

test("a file of groups alone is judged beside their members' own policies", async () => {
  const policy = (terms) => `parameter_policies: [{ tool: notes_echo, field: message, ${terms} }]`;
  const { plan } = await organizationWith(`${base}    ${policy("type: forced_value, value: long")}\n`);
  const { body } = await plan(
    `groups:\n  - { name: Support, members: [Bot], ${policy("type: max_length, value: 1")} }\n`,
  );
  expect(body.warnings).toEqual([expect.stringContaining("may be refused for those with a narrower policy")]);
});

test("hundreds of members' rules, which are read in bulk, are each read as they were written", async () => {
  const lists = [
    "allow_tools: [notes_echo], deny_tools: [notes_create, notes_wait]",
    "deny_tools: [notes_echo]",
    "allow_services: [notes]",
    "",
  ];
  const agents = Array.from({ length: 520 }, (_, index) => `  - { name: Bot ${index}, ${lists[index % 4]} }\n`);
  const yaml = `services:\n${service()}agents:\n${agents.join("")}`;
  const { changesFor, created } = await organizationWith(yaml);
  expect(await changesFor(yaml, { prune: true })).toEqual([]);
  const edited = yaml.replace(`Bot 516, ${lists[0]}`, `Bot 516, ${lists[1]}`);
  expect((await changesFor(edited, { prune: true })).sort()).toEqual([
    "change tool_rule notes_echo",
    "delete tool_rule notes_create",
    "delete tool_rule notes_wait",
  ]);
  const lines = (await created("GET /tools/notes_echo/access/export")).csv.trim().split("\n");
  expect([lines.length, lines.filter((line) => line.includes("false,member_tool")).length]).toEqual([522, 130]);
  expect(await created("GET /setup-progress")).toMatchObject({ service_count: 1, tool_count: 4, agent_count: 520 });
});

test("an admin can't make a pasted write a read where the organization forces confirmation", async () => {
  const fileFor = (method) => {
    const paths = { "/a": { [method]: { operationId: "a" } } };
    const spec = JSON.stringify({ openapi: "3.1.0", info: { title: "", version: "1" }, paths });
    return `services:\n  - { name: api, kind: openapi, url: "${broken.origin}", allow_private_network: true, spec: '${spec}' }\n`;
  };
  const own = await organizationWith(`${fileFor("post")}organization: { force_confirmation: true }`);
  const { user_id, api_key } = await own.addAgent({ scopes: ["all"] });
  await own.created(`PATCH /users/${user_id}`, { role: "admin" });
  const { plan } = configurationOf(url, api_key);
  expect((await plan(fileFor("get"))).body.error?.message).toContain("would need no confirmation");
  expect((await plan(fileFor("put"))).status).toBe(200);
});

test("a plan hides a given secret in a tool's binding, whatever it looks like", async () => {
  const { plan, created, exported } = await organizationWith(
    `services:\n  - { name: shop, kind: http, url: "${broken.origin}", allow_private_network: true }`,
  );
  await created("POST /services/shop/tools", {
    name: "a",
    request: { method: "GET", path: "/a", headers: { "x-shop": "north" } },
  });
  const { text, body } = await plan((await exported()).replace("north", "${TG_SHOP}"), {
    secrets: { TG_SHOP: "hunter two" },
  });
  expect(body.changes).toHaveLength(1);
  expect(text).not.toContain("hunter");
});

test("a rule is refused where its tool's name would be another's", async () => {
  const rival = await startMcpUpstream({ tools: [{ name: "b_list" }] });
  const { plan, apply, admin } = await organizationWith(`services:\n${service("a", rival.url)}`);
  const denial = "organization: { deny_tools: [a_b_list] }";
  expect((await plan(`services:\n${service("a_b")}${denial}`)).body.error.message).toContain(
    "a rule on that name would miss it",
  );
  await apply(
    `services:\n${service("a_b", notes.url, "tools: [{ name: a_b_notes, source_name: list }]")}${denial.replace("list", "notes")}`,
  );
  expect((await admin("GET /tools/a_b_notes/settings")).body).toMatchObject({ source_name: "list", enabled: false });
  await rival.stop();
});

test("a document in the file says what its tools are, but can't take a guarded field away", async () => {
  const fileFor = (operations, more = "") => {
    const paths = Object.entries(operations).map(([operationId, name]) => [
      `/${operationId}`,
      { get: { operationId, parameters: [{ name, in: "query", schema: { type: "string" } }] } },
    ]);
    const spec = JSON.stringify({
      openapi: "3.1.0",
      info: { title: "", version: "1" },
      paths: Object.fromEntries(paths),
    });
    return `services:\n  - { name: api, kind: openapi, url: "${broken.origin}", allow_private_network: true, spec: '${spec}' }\n${more}`;
  };
  const policy = "organization: { parameter_policies: [{ tool: api_a, field: q, type: max_length, value: 3 }] }";
  const { changesFor, plan, apply, exported } = await organizationWith(fileFor({ a: "q", b: "q", c: "q" }, policy));
  const next = fileFor({ a: "q", b: "other", d: "q" }, policy);
  expect(await changesFor(next, { prune: true })).toEqual([
    "change tool api_b",
    "create tool api_d",
    "delete tool api_c",
  ]);
  await apply(next, { prune: true });
  expect(await changesFor(next, { prune: true })).toEqual([]);
  expect((await plan(fileFor({ a: "other" }))).body.error.message).toContain("would lose `q`, which a rule guards");
  const asRead = (await exported()).replace('"method":"GET"', '"method":"DELETE"');
  expect((await plan(asRead)).body.error.message).toContain("must be write for the method DELETE");
});

test("an admin needs what the single operations need, and can't lift a limit of their own", async () => {
  const own = await organizationWith();
  const person = await own.addPerson({ role: "admin" });
  await own.created(`PUT /users/${person.user_id}/tools/notes_create`, { enabled: false });
  const { tryApply, exported, apply } = configurationOf(url, person.api_key);
  const before = await exported();
  const me = `people:\n  - { email: ${person.login.email}, role: admin`;
  for (const [yaml, reason, more] of [
    [`${me}, allow_tools: [notes_create] }`, "can't lift your own limits"],
    [`${me} }`, "can't lift your own limits", { prune: true }],
    ["agents:\n  - name: Free", "more than you have"],
    ["groups: []", "more than you have", { prune: true }],
    ["people:\n  - { email: new@example.com, role: owner, deny_tools: [notes_create] }", "the role owner"],
    [
      "people:\n  - { email: operator@example.com, role: owner, deny_tools: [notes_list] }",
      "Only an owner can act on an owner",
    ],
    ["people:\n  - { email: operator@example.com }", "Only an owner can act on an owner"],
    ["organization: { force_confirmation: true }", "Only an owner"],
    ["groups:\n  - { name: Support, sso_group: staff }", "Only an owner"],
    [`services:\n${service("again")}`, "Only the operator"],
    ["services:\n  - { name: shell, kind: stdio, command: node }", "Only the operator"],
    ["services: []", "could get around a rule", { prune: true }],
  ]) {
    const { status, body } = await tryApply(yaml, more);
    expect([status, body.error?.message], yaml).toEqual([403, expect.stringContaining(reason)]);
  }
  expect(await exported()).toBe(before);
  await apply("agents:\n  - { name: Bound, deny_tools: [notes_create, notes_wait] }");
  await own.created(`DELETE /users/${person.user_id}`);
  expect((await own.plan(`${me} }`)).body.warnings[0]).toContain(`${person.login.email} was removed`);
});

test("an auditor can export and see that nothing has drifted, but can neither change a thing nor try a secret", async () => {
  const yaml = `services:\n${service("notes", notes.url, 'auth: { type: bearer, token: "${TG_TOKEN}" }')}`;
  const secrets = { TG_TOKEN: "the-real-token" };
  const own = await organizationWith(yaml, { secrets });
  const { api_key } = await own.addAgent({ scopes: ["all"] });
  const { download, exported, changesFor, plan } = configurationOf(url, api_key);
  expect((await download()).status).toBe(403);
  await own.apply("agents:\n  - { name: Test agent, management_policies: [auditor] }");
  expect(await changesFor(await exported())).toEqual([]);
  expect((await plan("groups:\n  - name: New")).body.error.message).toContain("`groups:Manage`");
  expect((await plan(yaml, { secrets })).status).toBe(403);
  expect((await plan(yaml.replace("${TG_TOKEN}", secrets.TG_TOKEN))).status).toBe(403);
});
