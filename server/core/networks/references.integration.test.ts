import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { signIn } from "@/test/support/clients";
import { configurationOf, emptyOrganization } from "@/test/support/configuration";
import { connectAccount } from "@/test/support/connect-account";
import { startLocalServer } from "@/test/support/local-server";
import { textResult } from "@/test/support/mcp-upstream";
import { stdioServer } from "@/test/support/processes";
import { startScene } from "@/test/support/scene";

// A stand-in for Vault's second key-value engine. The real one is in data-plane.servers.test.ts.
const kept = new Map<string, object>();
const vault = await startLocalServer(({ url, headers }, response) => {
  const data = kept.get(url.replace("/v1/secret/data/", ""));
  const isLetIn = headers["x-vault-token"] === "the-gateways-vault-token" && headers["x-vault-namespace"] === "team";
  response.writeHead(!isLetIn ? 403 : data ? 200 : 404).end(JSON.stringify({ data: { data } }));
});

const accepted = new Set<string>();
const api = await startLocalServer(({ url, headers, body }, response) => {
  const asked = new URL(url, "http://api").searchParams;
  if (url.startsWith("/authorize"))
    return response
      .writeHead(302, { location: `${asked.get("redirect_uri")}?code=1&state=${asked.get("state")}` })
      .end();
  response.setHeader("content-type", "application/json");
  if (url === "/pointing") return response.end(JSON.stringify({ access_token: "env://APP_KEY", token_type: "bearer" }));
  if (url === "/token")
    return response.end(JSON.stringify({ access_token: `earned-with-${btoa(body)}`, token_type: "bearer" }));
  if (url === "/guarded" && !accepted.has(String(headers.authorization))) response.statusCode = 401;
  response.end(JSON.stringify({ heard: [headers.authorization, headers["x-key"], url].join(" and ") }));
});
afterAll(() => Promise.all([vault.stop(), api.stop()]));

const secret = "plum-orchard-lantern";
const scene = await startScene({
  env: {
    ...{ VAULT_ADDR: vault.origin, VAULT_TOKEN: "the-gateways-vault-token", VAULT_NAMESPACE: "team" },
    ...{ APP_KEY: secret, APP_LINES: "one\ntwo", OTHER_KEY: "not-for-services", BOUND_KEY: secret },
    TOOLGATE_REFERENCE_PREFIXES: [
      ...["env://APP_", "env://T", "env://VAULT_", "env://t", `env://BOUND_?host=127.0.0.1:${api.port}`],
      ...["vault://secret/apps/", "vault://secret/tenants/{organization}/"],
    ].join(),
  },
});
const { admin, created, gateway } = scene;

let count = 0;
const plainApi = (auth?: object, more = {}) => ({
  ...{ name: `api${++count}`, kind: "http", url: api.origin, auth },
  ...{ allow_private_network: true, default_access: "everyone", ...more },
});
const bearer = (token: string) => ({ type: "bearer", token });
const get = (service: string, path = "/") =>
  admin(`POST /tools/call/${service}_request`, { arguments: { method: "GET", path } });
const lastSeen = () => api.requests.at(-1)!;

describe("a reference is resolved, sent and masked", () => {
  kept.set("apps/crm", { key: secret, user: "ada" });
  test.each([
    [bearer("env://APP_KEY"), `Bearer ${secret}`],
    [bearer(" Bearer VAULT://secret/apps/crm#key\n"), `Bearer ${secret}`],
    [{ type: "basic", username: "vault://secret/apps/crm#user", password: "env://APP_KEY" }, btoa(`ada:${secret}`)],
    [{ type: "api_key", name: "X-Key", key: "env://APP_KEY" }, secret],
    [{ type: "api_key", in: "query", name: "k", key: "env://APP_KEY" }, `/?k=${secret}`],
    [{ type: "headers", headers: { "X-Key": "Token env://APP_KEY" } }, `Token ${secret}`],
  ])("in %j", async (auth, sent) => {
    const { name, stored_as } = await created("POST /services", plainApi(auth));
    const { text, body } = await get(name);
    expect(stored_as).toBe("reference");
    expect(JSON.stringify(lastSeen())).toContain(sent);
    expect(body.result.heard).toContain("[REDACTED");
    expect(text + JSON.stringify(await scene.readLog(body.execution_id))).not.toMatch(
      new RegExp(`${secret}|${btoa(`ada:${secret}`)}`),
    );
  });

  test("as a client's secret", async () => {
    const client = {
      token_url: `${api.origin}/token`,
      client_id: "app",
      client_secret: "env://APP_KEY",
      client_auth: "form",
    };
    const { name } = await created("POST /services", plainApi({ type: "client_credentials", ...client }));
    const [first, second] = [await get(name), await get(name)];
    const asked = api.requests.filter(({ url }) => url === "/token");
    expect(asked.map(({ body }) => new URLSearchParams(body).get("client_secret"))).toEqual([secret]);
    expect(lastSeen().headers.authorization).toMatch(/^Bearer earned-with-/);
    expect(first.text + second.text).not.toContain("earned-with");
  });

  test("as an OAuth app's secret", async () => {
    const { name: service } = await created("POST /services", plainApi());
    const app = {
      authorize_url: `${api.origin}/authorize`,
      token_url: `${api.origin}/token`,
      allow_private_network: true,
    };
    const setApp = (client_secret: string) =>
      admin(`PUT /services/${service}/oauth-app`, { ...app, client_id: "app", client_secret });
    expect([(await setApp("env://OTHER_KEY")).status, (await setApp("env://APP_KEY")).status]).toEqual([403, 200]);
    const { failure } = await connectAccount(scene.url, await signIn(scene.url), "ada", { service });
    expect(failure).toBeUndefined();
    expect(lastSeen()).toMatchObject({ url: "/token", headers: { authorization: `Basic ${btoa(`app:${secret}`)}` } });
  });

  test("for an MCP server, in its import, its refresh and its errors too", async () => {
    const run = (_args: object, { headers }: { headers: object }) => ({
      ...textResult(JSON.stringify(headers)),
      isError: true,
    });
    const tools = [{ name: "fail", description: `Uses ${secret}`, readOnly: true, run }];
    const { name, upstream } = await scene.addService({ auth: bearer("env://APP_KEY") }, { tools });
    const replies = [
      await admin(`POST /services/${name}/refresh`),
      await admin(`POST /tools/call/${name}_fail`, {}),
      await admin(`GET /tools/${name}_fail/schema`),
    ];
    expect(replies.map(({ status }) => status)).toEqual([200, 502, 200]);
    expect(new Set(upstream.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set([`Bearer ${secret}`]),
    );
    expect(replies.map(({ text }) => text).join()).not.toContain(secret);
  });

  test("in a program's variables, but never in its arguments", async () => {
    const program = { name: "program", kind: "stdio", command: process.execPath, args: [stdioServer] };
    const refused = await admin("POST /services", { ...program, args: [stdioServer, "--key=env://APP_KEY"] });
    expect(refused.body.error.message).toContain("Give it in `env`");
    await created("POST /services", { ...program, env: { API_TOKEN: "env://APP_KEY" } });
    const { text, body } = await admin("POST /tools/call/program_describe", {});
    expect(body.result.env.API_TOKEN).toContain("[REDACTED");
    expect(text + (await admin("GET /tools/program_describe/schema")).text).not.toMatch(new RegExp(`${secret}|env://`));
  });

  test("for an OpenAPI service, alone, in a batch and as a workflow's step", async () => {
    const spec = JSON.stringify({ openapi: "3.0.0", paths: { "/": { get: { operationId: "get" } } } });
    const { name } = await created("POST /services", plainApi(bearer("env://APP_KEY"), { kind: "openapi", spec }));
    const [calls, before] = [[{ tool_name: `${name}_get` }], api.requests.length];
    await created(`POST /tools/call/${name}_get`, {});
    await created("POST /tools/call/batch", { calls });
    const { workflow_id } = await created("POST /workflows", { name, steps: calls });
    await created("POST /workflows/execute", { workflow_id });
    const sent = api.requests.slice(before).map(({ headers }) => headers.authorization);
    expect(sent).toEqual(Array(3).fill(`Bearer ${secret}`));
  });

  test("for a built-in service", async () => {
    await created("PUT /services/github/source", { url: api.origin, allow_private_network: true });
    const stored = await created("POST /credentials", { service: "github", credential_value: "env://APP_KEY" });
    expect(stored).toMatchObject({ stored_as: "reference", status: "verified" });
    expect(lastSeen().headers.authorization).toBe(`Bearer ${secret}`);
  });
});

test("a value is read once for many calls, and again as soon as the upstream rejects it", async () => {
  kept.set("apps/turning", { key: "the-first-of-two-keys" });
  accepted.add("Bearer the-first-of-two-keys");
  const { name } = await created("POST /services", plainApi(bearer("vault://secret/apps/turning#key")));
  const replies = await Promise.all([1, 2, 3, 4].map(() => get(name, "/guarded")));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  expect(vault.requests.filter(({ url }) => url.endsWith("data/apps/turning"))).toHaveLength(1);

  kept.set("apps/turning", { key: "the-second-of-two-keys" });
  accepted.clear();
  accepted.add("Bearer the-second-of-two-keys");
  await expect.poll(async () => (await get(name, "/guarded")).status, { timeout: 10_000, interval: 200 }).toBe(200);
  expect((await get(name)).text).not.toContain("of-two-keys");
});

test.each([
  ["env://APP_UNSET", "the variable is not set"],
  ["env://APP_LINES", "not one line"],
  ["vault://secret/apps/absent#key", "Vault has no secret there"],
  ["vault://secret/apps/crm#absent", "no such field"],
])("%s fails the call, and nothing is sent", async (reference, cause) => {
  const { name } = await created("POST /services", plainApi(bearer(reference)));
  const before = api.requests.length;
  const { error } = (await get(name)).body;
  expect(error).toMatchObject({ fault: "gateway", details: { reason: "reference_unresolved", sent: false } });
  expect(error.message).toContain(reference);
  expect(error.message).toContain(cause);
  expect(api.requests).toHaveLength(before);
});

test("what no prefix allows is refused on every road, and nothing is read", async () => {
  const { name } = await created("POST /services", plainApi());
  const before = vault.requests.length;
  const outside = ["env://OTHER_KEY", "env://app_key", "vault://secret/apps2/x#k", "vault://secret/APPS/crm#key"];
  const own = ["env://TOOLGATE_INIT_API_KEY", "env://toolgate_init_api_key", "env://VAULT_TOKEN"];
  const malformed = [
    "apps/../other#k",
    "apps/%2e%2e/other#k",
    "apps//crm#key",
    "apps/crm",
    "apps/crm?x=1#key",
    "apps\\crm#key",
  ];
  const cases = [
    ...[...outside, ...own].map((reference) => [reference, 403] as const),
    ...malformed.map((path) => [`vault://secret/${path}`, 400] as const),
  ];
  for (const [reference, status] of cases) {
    const replies = [
      await admin("POST /services", plainApi(bearer(reference))),
      await admin(`PATCH /services/${name}`, { auth: bearer(reference) }),
      await admin(`PUT /services/${name}/source`, { auth: bearer(reference) }),
      await admin("POST /credentials", { service: name, credential_value: reference }),
      await admin("POST /services", {
        name: "db",
        kind: "postgresql",
        url: `postgresql://app:${reference}@127.0.0.1:${api.port}/db`,
      }),
    ];
    expect(
      replies.map((reply) => reply.status),
      reference,
    ).toEqual(replies.map(() => status));
  }
  expect(vault.requests).toHaveLength(before);
});

test("a prefix that names a host lets its secrets go nowhere else", async () => {
  const other = await startLocalServer((_seen, response) => response.end());
  onTestFinished(() => other.stop());
  const auth = bearer("env://BOUND_KEY");
  const { name } = await created("POST /services", plainApi(auth));
  expect((await get(name)).status).toBe(200);
  const client = {
    type: "client_credentials",
    token_url: other.origin,
    client_id: "app",
    client_secret: "env://BOUND_KEY",
  };
  for (const service of [
    plainApi(auth, { url: other.origin }),
    plainApi(auth, { url: other.origin, kind: "mcp" }),
    plainApi(client),
    // To a connector, all before the last @ is the login.
    plainApi(auth, { url: `${api.origin}/@127.0.0.1:${other.port}`, kind: "prometheus" }),
  ])
    expect((await admin("POST /services", service)).body.error.message).toContain(`only to 127.0.0.1:${api.port}`);
  expect(other.requests).toEqual([]);
});

test("only an admin stores one, and only where it is resolved", async () => {
  const { name } = await created("POST /services", plainApi());
  const member = await scene.addPerson();
  const store = (rest: typeof admin, credential_value: string) =>
    rest("POST /credentials", { service: name, credential_value });
  expect((await store(member.rest, "env://APP_KEY")).body.error.message).toContain("Only an admin");
  expect((await store(member.rest, "a-key-of-their-own")).body.stored_as).toBe("value");
  const elsewhere = [
    await admin("POST /sso/providers", {
      name: "Sign-on",
      issuer: api.origin,
      client_id: "app",
      client_secret: "env://APP_KEY",
    }),
    await admin("POST /services", plainApi(undefined, { url: `${api.origin}/?key=env://APP_KEY` })),
    await admin("POST /credentials", { service: name, credential_type: "basic", credential_value: "env://APP_KEY" }),
  ];
  for (const { status, text } of elsewhere) expect([status, text]).toEqual([400, expect.stringMatching(/reference/i)]);
});

test("an upstream can't name a secret, in an access token or in a credential that is captured", async () => {
  const client = { token_url: `${api.origin}/pointing`, client_id: "app", client_secret: "the-clients-own" };
  const { name } = await created("POST /services", plainApi({ type: "client_credentials", ...client }));
  await get(name);
  // The connection is opened anew, with the token that was stored.
  await created(`PUT /services/${name}/source`, { url: `${api.origin}/v2` });
  await get(name);
  expect(lastSeen().headers.authorization).toBe("Bearer env://APP_KEY");

  const tools = [{ name: "mint", run: () => textResult('{"key":"ENV://APP_KEY"}') }];
  const minter = await scene.addService({}, { tools });
  await created(`PATCH /tools/${minter.name}_mint/settings`, {
    capture_credential: { path: "key", service: minter.name },
  });
  const { redaction } = await created(`POST /tools/call/${minter.name}_mint`, {});
  expect(redaction.capture_error.message).toContain("secret reference");
});

test("one that is escaped in an address is a reference all the same", async () => {
  const add = (reference: string, login = encodeURIComponent(reference)) =>
    admin("POST /services", {
      ...{ name: `metrics${++count}`, kind: "prometheus", allow_private_network: true },
      url: `http://ada:${login}@127.0.0.1:${api.port}`,
    });
  await add("env://APP_KEY");
  expect(lastSeen().headers.authorization).toBe(`Basic ${btoa(`ada:${secret}`)}`);
  const before = api.requests.length;
  expect((await add("env://OTHER_KEY")).body.error.details.reason).toBe("reference_not_allowed");
  for (const reply of [await add("vault://secret/apps/crm"), await add("", "half${env://APP_KEY}")])
    expect(reply.body.error.message).toContain("is no valid reference");
  expect(api.requests).toHaveLength(before);
});

test("a rejected login doesn't repeat a user name that is a reference", async () => {
  const rude = await startLocalServer(({ headers }, response) =>
    response.writeHead(401).end(`No user ${atob(String(headers.authorization).slice(6)).slice(0, 12)}`),
  );
  onTestFinished(() => rude.stop());
  const auth = { type: "basic", username: "env://APP_KEY", password: "any" };
  const { name } = await created("POST /services", plainApi(auth, { url: rude.origin }));
  const imported = await admin("POST /services", plainApi(auth, { url: rude.origin, kind: "mcp" }));
  for (const { body, text } of [await get(name), imported]) {
    expect(body.error.code).toBe("AUTH_EXPIRED");
    expect(text).not.toContain(secret.slice(0, 12));
  }
});

test("another organization reaches only the prefix that names it", async () => {
  const theirs = (await emptyOrganization(gateway)).admin;
  const { organization } = (await theirs("GET /me")).body;
  const statusOf = async (rest: typeof admin, reference: string) =>
    (await rest("POST /services", plainApi(bearer(reference)))).status;
  const own = `vault://secret/tenants/${organization.organization_id}/x#key`;
  expect(await statusOf(theirs, "env://APP_KEY")).toBe(403);
  expect(await statusOf(theirs, "vault://secret/apps/crm#key")).toBe(403);
  expect(await statusOf(admin, own)).toBe(403);
  expect(await statusOf(theirs, own)).toBe(200);
});

test("an export holds the references, and the gateway has kept none of their values", async () => {
  const text = await configurationOf(scene.url).exported();
  expect(text).toContain("env://APP_KEY");
  const folder = gateway.storage.env.TOOLGATE_DATA_DIR!;
  const files = readdirSync(folder).map((file) => readFileSync(join(folder, file), "latin1"));
  expect(text + gateway.output() + files.join()).not.toContain(secret);
});
