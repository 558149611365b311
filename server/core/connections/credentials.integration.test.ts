import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { connectMcp, postMcp, signIn } from "@/test/support/clients";
import { connectAccount } from "@/test/support/connect-account";
import { startLocalServer } from "@/test/support/local-server";
import { textResult } from "@/test/support/mcp-upstream";
import { startOauthServer } from "@/test/support/oauth-server";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, addService, addAgent, readLog } = await startScene();
const agent = await addAgent();
const oauth = await startOauthServer(url);
afterAll(() => oauth.stop());

const secret = "planted/secret+0123456789";
const reflect = ({ headers, url }) => JSON.stringify({ headers, url });
const tools = [
  { name: "reflect", readOnly: true, run: (_args, request) => textResult(reflect(request)) },
  {
    name: "fail",
    readOnly: true,
    run: (_args, request, response) => void response.writeHead(500).end(reflect(request)),
  },
];

async function everythingStored() {
  const tables = [
    "Service",
    "Connection",
    "OauthApp",
    "PendingSignIn",
    "CallRecord",
    "CallPayload",
    "ChangeRecord",
    "ApiKey",
  ];
  const rows = await Promise.all(tables.map((table) => gateway.storage.query(`SELECT * FROM "${table}"`)));
  const { dataDir } = gateway.storage;
  return (
    JSON.stringify(rows) +
    readdirSync(dataDir)
      .map((file) => readFileSync(join(dataDir, file), "latin1"))
      .join()
  );
}

test.each([
  [{ type: "bearer", token: ` Bearer ${secret}\n` }, { headers: { authorization: `Bearer ${secret}` } }],
  [
    { type: "basic", username: "me", password: secret },
    { headers: { authorization: `Basic ${btoa(`me:${secret}`)}` } },
  ],
  [{ type: "api_key", name: "X-Token", key: secret }, { headers: { "x-token": secret } }],
  [{ type: "api_key", in: "query", name: "key", key: secret }, { url: `/mcp?key=${encodeURIComponent(secret)}` }],
  [
    { type: "headers", headers: { Authorization: `Token ${secret}` } },
    { headers: { authorization: `Token ${secret}` } },
  ],
])("%o reaches the upstream and appears nowhere else", async (auth, sent) => {
  const { name, upstream } = await addService({ auth }, { tools });
  const replies = [await agent.run(`${name}_reflect`), await agent.run(`${name}_fail`)];
  expect(upstream.calls).toMatchObject([sent, sent]);
  expect(replies[0].body.redaction.count).toBe(1);

  const logs = await Promise.all(replies.map(({ body }) => readLog(body.execution_id)));
  const seen = JSON.stringify([
    replies,
    logs,
    await admin(`GET /services/${name}`),
    gateway.output(),
    await everythingStored(),
  ]);
  for (const trace of ["planted", btoa(`me:${secret}`), agent.api_key]) expect(seen).not.toContain(trace);
});

/** All that anyone can read of a service's connections, and all that is kept. */
async function everythingAbout(service) {
  const routes = [
    "GET /connections",
    "GET /connections/services",
    "GET /organization/connections",
    `GET /services/${service}/oauth-app`,
  ];
  const replies = await Promise.all(routes.map((route) => admin(route)));
  const check = await agent.rest("POST /connections/check", { service });
  expect([...replies, check].map(({ status }) => status)).toEqual(Array(5).fill(200));
  return JSON.stringify([replies, check, gateway.output(), await everythingStored()]);
}

test.each([
  { credential_value: secret },
  { credential_type: "api_key", credential_value: secret },
  { credential_type: "basic", credential_value: `me:${secret}` },
  { credential: JSON.stringify({ type: "headers", headers: { "X-Token": secret } }) },
])("a member's own %o appears nowhere, nor does one in the wrong field", async (given) => {
  const { name: service, upstream } = await addService({}, { tools });
  const { call } = await connectMcp(url, agent.api_key);
  const mistakes = [
    { value: secret },
    { credential_type: secret },
    { credential: { nested: [secret] } },
    { ...given, name: secret },
  ];
  const replies = [];
  for (const input of [given, ...mistakes]) replies.push(await call("store_credential", { service, ...input }));
  expect(replies.map(({ error }) => error?.code)).toEqual([undefined, ...mistakes.map(() => "INVALID_ARGUMENTS")]);
  // Its caller is told which name was not found, and the log is not.
  await call("store_credential", { service: secret, credential_value: service });
  replies.push(await agent.run(`${service}_reflect`), await agent.run(`${service}_fail`));
  expect(JSON.stringify(upstream.calls)).toMatch(new RegExp(`planted|${btoa("me:planted").slice(0, 12)}`));
  const seen = JSON.stringify(replies) + (await everythingAbout(service));
  for (const trace of ["planted", btoa(`me:${secret}`)]) expect(seen).not.toContain(trace);
});

test.each(["oauth", "client_credentials"])(
  "%s tokens, old and new, and the client's secret appear nowhere",
  async (type) => {
    const before = oauth.tokens();
    const known = () => [...oauth.tokens().filter((token) => !before.includes(token)), oauth.app.client_secret];
    const leaking =
      (status) =>
      async (_args, { headers }, response) => {
        const account = await oauth.accountOf(headers.authorization);
        if (account && status === 200) return textResult(known().join());
        response.writeHead(account ? status : 401).end(headers.authorization);
      };
    const { name: service } = await addService(
      {},
      {
        tools: [
          { ...tools[0], run: leaking(200) },
          { ...tools[1], run: leaking(500) },
        ],
      },
    );
    if (type === "oauth") {
      await admin(`PUT /services/${service}/oauth-app`, oauth.app);
      await connectAccount(url, await signIn(url), "ada", { service, shared: true });
    } else await admin(`PATCH /services/${service}`, { auth: oauth.clientCredentials });
    const replies = [await agent.run(`${service}_reflect`)];
    oauth.rejectAccessTokens();
    replies.push(await agent.run(`${service}_reflect`), await agent.run(`${service}_fail`));
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 502]);
    expect(replies[1].body.redaction.count).toBe(known().length);
    const seen = JSON.stringify(replies) + (await everythingAbout(service));
    for (const trace of known()) expect(seen).not.toContain(trace);
  },
);

test.each([undefined, "its-own-token"])(
  "the caller's key and cookie never reach an upstream with the token %s",
  async (token) => {
    const { name, upstream } = await addService({ auth: token && { type: "bearer", token } });
    const params = { name: "execute_tool", arguments: { tool_name: `${name}_list` } };
    const headers = { cookie: "crumb=1", authorization: `Bearer ${agent.api_key}` };
    await postMcp(url, agent.api_key, { jsonrpc: "2.0", id: 1, method: "tools/call", params }, headers);
    expect(upstream.calls.map((call) => call.headers.authorization)).toEqual([token && `Bearer ${token}`]);
    expect(JSON.stringify(upstream.requests)).not.toMatch(new RegExp(`crumb|${agent.api_key}`));
  },
);

test.each([undefined, "its-own-token"])("nor do they reach an API with the token %s, over REST", async (token) => {
  const api = await startLocalServer((_seen, response) => response.end("{}"));
  onTestFinished(() => api.stop());
  const name = token ? "keyed_api" : "open_api";
  const spec = JSON.stringify({ openapi: "3.0.0", paths: { "/a": { get: { operationId: "get" } } } });
  await admin("POST /services", {
    ...{ name, kind: "openapi", url: api.origin, spec, auth: token && { type: "bearer", token } },
    ...{ allow_private_network: true, default_access: "everyone" },
  });
  const headers = { cookie: "crumb=1", authorization: `Bearer ${agent.api_key}`, "x-api-key": agent.api_key };
  await fetch(`${url}/api/v1/tools/call/${name}_get`, { method: "POST", headers, body: "{}" });
  expect(api.requests.map((seen) => seen.headers.authorization)).toEqual([token && `Bearer ${token}`]);
  expect(JSON.stringify(api.requests)).not.toMatch(new RegExp(`crumb|${agent.api_key}`));
});

test("a replaced or removed credential holds from the next call", async () => {
  const { name, upstream } = await addService({ auth: { type: "bearer", token: "first-token" } });
  for (const auth of [undefined, { type: "bearer", token: "second-token" }, null]) {
    await admin(`PATCH /services/${name}`, { auth });
    await agent.run(`${name}_list`);
  }
  expect(upstream.calls.map(({ headers }) => headers.authorization)).toEqual([
    "Bearer first-token",
    "Bearer second-token",
    undefined,
  ]);
});

test("a failed import doesn't echo the credential, or a key in the address", async () => {
  const server = await startLocalServer((request, response) => response.writeHead(403).end(reflect(request)));
  const service = {
    name: "echoing",
    kind: "mcp",
    allow_private_network: true,
    auth: { type: "bearer", token: secret },
  };
  const { text } = await admin("POST /services", { ...service, url: `${server.origin}/?key=planted-in-the-address` });
  expect(text).toContain("HTTP 403");
  expect(text).not.toContain("planted");
  await server.stop();
});

test("a credential that would break out of its header is refused", async () => {
  const auth = { type: "bearer", token: "a\r\nx-other: b" };
  const { body } = await admin("POST /services", { name: "bad", kind: "mcp", url: "http://localhost", auth });
  expect(body.error.message).toContain("`auth.token` must be one line");
});

test("keys are masked wherever they were given, and settings beside them are not", async () => {
  const keys = [
    "sk-as-a-user-name",
    "9f8e7d6c-5b4a-4c3d-8e2f-1a0b9c8d7e6f",
    "Zk3vQ9xT1mB7wL5p",
    "hush",
    "a1B2c3D4-e5F6g7H8",
  ];
  const settings = ["2024-01-01", "application/vnd.shop+json", "eu-west-1-production", "someone@example.com"];
  const echo = [{ name: "echo", readOnly: true }];
  const headers = { "X-Version": settings[0], "X-Accept": settings[1], "X-Token": keys[3], "X-Pair": `id=${keys[4]}` };
  const auths = [
    [{ type: "basic", username: keys[0], password: "X" }, [0]],
    [{ type: "basic", username: settings[3], password: keys[3] }, [3]],
    [{ type: "headers", headers }, [3, 4]],
  ];
  const { upstream } = await addService({}, { tools: echo });
  for (const [auth, ownKeys] of auths) {
    const address = `${upstream.origin}/${settings[2]}/${keys[1]}/mcp?region=${settings[2]}&u=${keys[2]}`;
    const { name } = await addService({ auth, url: address });
    const { result } = (await agent.run(`${name}_echo`, { keys, settings })).body;
    const masked = keys.map((key, index) => ([1, 2, ...ownKeys].includes(index) ? "[REDACTED]" : key));
    expect(result).toEqual({ keys: masked, settings });
    expect((await admin(`GET /services/${name}`)).body.url).toBe(
      `${upstream.origin}/${settings[2]}/…/mcp?region=…&u=…`,
    );
  }
  expect(await everythingStored()).not.toContain(keys[1]);
});

test("a credential that can't be read fails its own service only, until it is given again", async () => {
  const auth = { type: "bearer", token: secret };
  const [broken, sound] = [await addService({ auth }), await addService({ auth })];
  const { connection_id } = (await admin(`GET /services/${broken.name}`)).body;
  await gateway.storage.query(`UPDATE "Connection" SET "sealedCredential" = 'damaged' WHERE "id" = '${connection_id}'`);
  await admin(`PATCH /services/${broken.name}`, { display_name: "Loaded again" });
  expect((await agent.run(`${broken.name}_list`)).body.error.code).toBe("AUTH_REQUIRED");
  expect(broken.upstream.calls).toEqual([]);
  expect((await agent.run(`${sound.name}_list`)).status).toBe(200);
  await admin(`PATCH /services/${broken.name}`, { auth });
  expect((await agent.run(`${broken.name}_list`)).status).toBe(200);
});
