import { join } from "node:path";
import fc from "fast-check";
import { load } from "js-yaml";
import { afterAll, expect, test } from "vitest";
import { compileArgumentCheck } from "@/server/platform/json-schema/validator";
import { configurationOf, emptyOrganization, startLockedServer } from "@/test/support/configuration";
import { startLocalServer } from "@/test/support/local-server";
import { noteTools, startMcpUpstream } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const [source, target] = await Promise.all([startScene(), startScene()]);
const [from, to] = [configurationOf(source.url), configurationOf(target.url)];
const api = await startLocalServer((_request, response) =>
  response.writeHead(200, { "content-type": "application/json" }).end("{}"),
);
const twins = [{ name: "get_note" }, { name: "getNote" }];
const notes = await startMcpUpstream({ tools: [...noteTools, ...twins] });
const secrets = {
  TG_VAULT_TOKEN: "vault-token-81LmB72xTe0",
  TG_HOSTED_URL_SECRET: "k3Yq81LmB72xTe0aa9Zq",
  TG_LOCAL_ARGUMENT: "argument-4f9Zq81LmB",
  TG_LOCAL_API_TOKEN: "environment-72xTe0",
  TG_TWICE_TOKEN: "document-token-LmB72x",
  TG_SHOP_KEY: "shop-key-Zq81LmB72x",
  TG_SHOP_REFUND_X_SIGNATURE: "signature-q81LmB72",
};
const vault = await startLockedServer(notes.url, secrets.TG_VAULT_TOKEN);
afterAll(() => Promise.all([api.stop(), notes.stop(), vault.stop()]));

const exampleKey = `sk_live_${"4eC39HqLyjWDarjtT1zdp7dc"}`;
const library = {
  openapi: "3.1.0",
  info: { title: "Library", version: "1" },
  servers: [{ url: `${api.origin}/v1` }],
  paths: {
    "/books/{id}": {
      parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
      get: {
        operationId: "getBook",
        parameters: [{ name: "note", in: "query", schema: { type: "string", description: `Such as ${exampleKey}` } }],
      },
      delete: { operationId: "removeBook", description: "Takes ${id} away." },
    },
  },
};

const twice = {
  ...library,
  paths: { "/a": { get: { operationId: "find" } }, "/b": { post: { operationId: "find" } } },
};
const documents = await startLocalServer(({ headers }, response) =>
  headers.authorization === `Bearer ${secrets.TG_TWICE_TOKEN}`
    ? response.end(JSON.stringify(twice))
    : response.writeHead(401).end(),
);
afterAll(() => documents.stop());

const { created, admin } = source;
const local = { allow_private_network: true, default_access: "everyone" };
for (const service of [
  { name: "notes", kind: "mcp", url: notes.url, ...local, refresh_minutes: null },
  {
    name: "notes_get",
    kind: "openapi",
    ...local,
    spec: JSON.stringify({ ...library, paths: { "/n": { get: { operationId: "note" } } } }),
  },
  { name: "vault", kind: "mcp", url: vault.origin, ...local, auth: { type: "bearer", token: secrets.TG_VAULT_TOKEN } },
  { name: "hosted", kind: "mcp", url: `${notes.url}/${secrets.TG_HOSTED_URL_SECRET}`, ...local },
  {
    name: "twice",
    kind: "openapi",
    url: documents.origin,
    spec_url: `${documents.origin}/api.json`,
    ...local,
    auth: { type: "bearer", token: secrets.TG_TWICE_TOKEN },
  },
  { name: "library", kind: "openapi", spec: JSON.stringify(library), allow_private_network: true },
  {
    name: "shop",
    kind: "http",
    url: api.origin,
    ...local,
    access_policy: { methods: ["GET", "POST"] },
    auth: { type: "api_key", key: secrets.TG_SHOP_KEY },
  },
  {
    ...{ name: "local", kind: "stdio", command: "node", env: { API_TOKEN: secrets.TG_LOCAL_API_TOKEN } },
    args: [
      join(import.meta.dirname, "../../../test/support/stdio-server.js"),
      `--token=${secrets.TG_LOCAL_ARGUMENT}`,
      "${HOME}",
    ],
  },
])
  await created("POST /services", service);
await created("POST /services/shop/tools", {
  name: "refund",
  request: {
    method: "POST",
    path: "/refunds",
    body: { amount: 1, kind: "full" },
    headers: { "x-signature": secrets.TG_SHOP_REFUND_X_SIGNATURE },
  },
  arguments: [{ in: "body", name: "amount" }],
});
const tools = ["github_get_issue"];
for (const name of ["notes", "notes_get", "vault", "hosted", "library", "shop", "local", "twice"]) {
  const listed = (await admin(`GET /services/${name}/tools`)).body.tools.map((tool) => tool.name);
  tools.push(...listed.slice(0, name === "notes" ? undefined : 2));
}
const distinctNames = tools.filter((name) => /_[\da-f]{6}$/.test(name));

const { organization_id } = (await admin("GET /me")).body.organization;
const person = await source.addPerson({ role: "admin" });
const [agent, namesake] = [await source.addAgent(), await source.addAgent()];
const [support, auditors, gone] = [
  await created("POST /groups", { name: "Support" }),
  await created("POST /groups", { name: "2027" }),
  await created("POST /groups", { name: "Gone" }),
];
await created(`PATCH /groups/${support.group_id}`, { add_user_ids: [namesake.user_id, person.user_id] });
await created(`PATCH /groups/${auditors.group_id}`, { add_user_ids: [namesake.user_id] });
for (const [subjectId, target, enabled] of [
  [organization_id, "tools/library_remove_book", false],
  [support.group_id, "services/library", true],
  [support.group_id, "tools/vault_create", false],
  [agent.user_id, "tools/shop_refund", false],
  [agent.user_id, "tools/hosted_echo", false],
  [namesake.user_id, "tools/local_crash", true],
  ...distinctNames.map((name) => [namesake.user_id, `tools/${name}`, false]),
])
  await created(`PUT /users/${subjectId}/${target}`, { enabled });
for (const [subjectId, tool, policy] of [
  [support.group_id, "library_get_book", '"id","policy_type":"range","policy_value":{"max":9007199254740993}'],
  [agent.user_id, "vault_echo", '"message","policy_type":"allowlist","policy_value":{"values":["no","1e3","${TG_X}"]}'],
  [auditors.group_id, "notes_create", '"text","policy_type":"forced_append","policy_value":{"value":" (newer)"}'],
  [support.group_id, "notes_create", '"text","policy_type":"forced_append","policy_value":{"value":" (older)"}'],
])
  await created(`PUT /users/${subjectId}/tools/${tool}/policies`, `{"field_name":${policy}}`);
await created("POST /consent-rules", {
  name: "Writes",
  service: "vault",
  demand: "approval",
  approver_ids: [gone.group_id],
});
await created("POST /consent-rules", {
  ...{ name: "Large refunds", tool_name: "shop_refund", demand: "approval", subject_id: support.group_id },
  ...{
    approver_ids: [person.user_id, auditors.group_id],
    conditions: [{ field: "amount", operator: "greater_than", value: 100 }],
  },
});
await created(`DELETE /groups/${gone.group_id}`);
const { policy_id } = await created("POST /policies", {
  name: "No keys",
  statements: [{ effect: "deny", actions: ["keys:*"] }],
});
await created(`PUT /policies/${policy_id}/attachments/${person.user_id}`, { use: "cap", attached: true });
await created("PATCH /tools/notes_list/settings", { effect: "write", tips: "First line.\nSecond line." });
await created("PATCH /services/github", { default_access: "admins" });
await created("PATCH /organization", { force_confirmation: false, name: "Example" });
await created(`PATCH /users/${agent.user_id}`, { sponsor_id: person.user_id });
const { connection_id } = (await admin("GET /services/shop")).body;
await created(`PUT /connections/${connection_id}/sharing`, { audience: "admins" });

const file = await from.exported();
const answers = await from.answersOn(tools);

test("an export holds no secret, is the same each time, and fits the schema that its header names", async () => {
  for (const secret of [...Object.values(secrets), exampleKey]) expect(file).not.toContain(secret);
  expect(await from.exported()).toBe(file);
  const schema = await (await fetch(/\$schema=(\S+)/.exec(file)[1])).json();
  const check = compileArgumentCheck(schema);
  expect(() => check(load(file))).not.toThrow();
  expect(() => check({ groups: [{ nam: "x" }] })).toThrow("nam");
});

test.each([{}, { prune: true }, { secrets }])(
  "applying an export to its own instance plans nothing: %j",
  async (more) => {
    const { body } = await from.plan(file, more);
    expect(body).toMatchObject({ changes: [], kept: [] });
    expect(body.secrets.map(({ name }) => name)).toEqual(Object.keys(secrets).sort());
  },
);

test("a promoted tool's secret doesn't follow its service to another origin", async () => {
  const moved = file.replace(`kind: http\n    url: ${api.origin}`, `kind: http\n    url: ${documents.origin}`);
  expect((await from.plan(moved)).body.error.message).toContain("Set `TG_SHOP_REFUND_X_SIGNATURE`");
});

test("an empty instance gives the same answers once it is applied, and its tools work", async () => {
  expect(distinctNames).toEqual(
    [/^notes_get_note_/, /^notes_get_note_/, /^twice_find_/].map((pattern) => expect.stringMatching(pattern)),
  );
  const applied = await to.apply(file, { secrets });
  for (const secret of Object.values(secrets)) expect(JSON.stringify(applied)).not.toContain(secret);
  expect(await to.answersOn(tools)).toEqual(answers);
  expect(await to.changesFor(file, { prune: true })).toEqual([]);
  const asSource = (await to.exported()).replace(target.url, source.url);
  // That person has yet to join here.
  expect(asSource).toBe(file.replace(`sponsor: ${person.login.email}`, "sponsor: operator@example.com"));

  const run = (tool, args) => target.created(`POST /tools/call/${tool}`, { arguments: args });
  expect((await run("vault_echo", { message: "hi" })).result).toEqual({ message: "hi" });
  await run("library_get_book", { id: 7 });
  expect(api.requests.at(-1).url).toBe("/v1/books/7");
  await run("shop_refund", { amount: 3 });
  expect(api.requests.at(-1)).toMatchObject({
    headers: { "x-api-key": secrets.TG_SHOP_KEY, "x-signature": secrets.TG_SHOP_REFUND_X_SIGNATURE },
    body: expect.stringContaining('"kind":"full"'),
  });
  const history = await target.admin("GET /changes?limit=200");
  expect(history.text).toContain("apply_configuration");
  for (const secret of Object.values(secrets)) expect(history.text).not.toContain(secret);
});

test("without the secrets no rule is lost, each service says what it needs, and a later apply mends it", async () => {
  const other = await emptyOrganization(target.gateway);
  const { warnings, secrets: states } = await other.apply(file);
  expect(new Set(states.map(({ state }) => state))).toEqual(new Set(["missing"]));
  for (const name of ["vault", "hosted", "local", "shop", "shop_refund"])
    expect(warnings.join("\n")).toContain(`\`${name}\``);
  expect(await other.answersOn(tools)).toEqual(answers);
  expect(await other.changesFor(file, { prune: true })).toEqual([]);
  const codeOf = async (tool, args = {}) =>
    (await other.admin(`POST /tools/call/${tool}`, { arguments: args })).body.error?.code;
  const codes = async () => [
    await codeOf("vault_list"),
    await codeOf("hosted_list"),
    await codeOf("local_describe"),
    await codeOf("shop_refund", { amount: 1 }),
  ];
  expect(await codes()).toEqual(["AUTH_REQUIRED", "TOOL_NOT_FOUND", "TOOL_NOT_FOUND", "TOOL_NOT_FOUND"]);

  await other.apply(file, { secrets });
  expect(await codes()).toEqual([undefined, undefined, undefined, undefined]);
  expect(await other.answersOn(tools)).toEqual(answers);
  expect(await other.changesFor(file, { secrets, prune: true })).toEqual([]);
});

test("whatever rules the single operations have left, a copy gives the same answers", async () => {
  const some = ["notes_create", "notes_echo", "notes_wait"];
  const text = fc.constantFrom("a", "no", "1e3", " b ", "é\n");
  const policy = fc.oneof(
    fc.record({
      policy_type: fc.constantFrom("default_value", "forced_value", "forced_append"),
      policy_value: fc.record({ value: text }),
    }),
    fc.record({
      policy_type: fc.constantFrom("allowlist", "denylist"),
      policy_value: fc.record({ values: fc.array(text, { minLength: 1 }) }),
    }),
    fc.record({ policy_type: fc.constant("max_length"), policy_value: fc.record({ value: fc.nat(4) }) }),
  );
  const step = fc.record({
    kind: fc.nat(6),
    subject: fc.nat(6),
    other: fc.nat(2),
    tool: fc.nat(2),
    flag: fc.boolean(),
    policy,
  });
  const copy = await emptyOrganization(target.gateway);
  for (const steps of fc.sample(fc.array(step, { minLength: 60, maxLength: 60 }), { seed: 1, numRuns: 3 })) {
    const own = await emptyOrganization(source.gateway);
    await own.created("POST /services", { name: "notes", kind: "mcp", url: notes.url, allow_private_network: true });
    const ids = [(await own.admin("GET /me")).body.organization.organization_id];
    for (const name of ["Zeta", "alpha", "10"]) ids.push((await own.created("POST /groups", { name })).group_id);
    ids.push((await own.addAgent()).user_id, (await own.addAgent()).user_id);
    ids.push((await own.created("POST /invitations", { email: "waiting@example.com" })).user_id);
    for (const { kind, subject, other, tool, flag, policy } of steps) {
      const [id, name] = [ids[subject], some[tool]];
      const setPolicy = [
        `PUT /users/${id}/tools/${some[tool % 2]}/policies`,
        { field_name: tool % 2 ? "message" : "text", ...policy },
      ];
      // Some of these are refused, as contradictions.
      await own.admin(
        ...[
          [`PUT /users/${id}/tools/${name}`, { enabled: flag }],
          [`PUT /users/${id}/services/notes`, { enabled: flag || subject === 0 }],
          [`PATCH /groups/${ids[1 + other]}`, { add_user_ids: [ids[4 + (subject % 3)]] }],
          [
            "POST /consent-rules",
            { name: `Rule ${other}`, subject_id: id, tool_name: name, demand: flag ? "approval" : "confirmation" },
          ],
          [
            `PATCH /users/${id}`,
            other ? { role: flag ? "admin" : "member" } : { status: flag ? "active" : "suspended" },
          ],
          setPolicy,
          setPolicy,
        ][kind],
      );
    }
    const [exported, expected] = [await own.exported(), await own.answersOn(some)];
    const empty = await emptyOrganization(target.gateway);
    await empty.apply(exported);
    expect(await empty.answersOn(some)).toEqual(expected);
    expect((await empty.exported()).replace(target.url, source.url)).toBe(exported);
    // Pruning takes one configuration to any other.
    await copy.apply(exported, { prune: true });
    expect(await copy.changesFor(exported, { prune: true })).toEqual([]);
  }
}, 90_000);
