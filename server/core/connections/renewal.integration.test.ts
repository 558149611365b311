import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test, vi } from "vitest";
import { restClient, signIn } from "@/test/support/clients";
import { connectAccount } from "@/test/support/connect-account";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startOauthServer, startProtectedMcp } from "@/test/support/oauth-server";
import { startScene } from "@/test/support/scene";
import { onPostgres, refuseWrites } from "@/test/support/storage";

const { gateway, url, admin, created, addAgent } = await startScene();
const oauth = await startOauthServer(url);
const stops = [oauth];
afterAll(() => Promise.all(stops.map((one) => one.stop())));
const owner = await signIn(url);
const agent = await addAgent({ require_confirmation: false, rate_limit_per_minute: 100_000 });
const times = (count, run) => Promise.all(Array.from({ length: count }, (_, index) => run(index)));
let count = 0;

/** A shared connection at the real server, whose first token has expired. */
async function addExpired() {
  const upstream = await startProtectedMcp(oauth);
  stops.push(upstream);
  const service = `real${++count}`;
  await created("POST /services", {
    name: service,
    url: upstream.url,
    allow_private_network: true,
    default_access: "everyone",
  });
  oauth.settings.accessTokenSeconds = 3;
  await connectAccount(url, owner, "ada", { service, shared: true });
  oauth.settings.accessTokenSeconds = 3600;
  await sleep(3100);
  return { tool: `${service}_whoami`, upstream, before: oauth.refreshCount() };
}

/** A plain API with a token endpoint whose answers the test decides. */
async function addScripted(first = {}) {
  const state = { issued: 0, accepts: "access-1", refreshes: [], answer: async () => ({}), delay: null };
  const server = await startLocalServer(async ({ url, headers, body }, response) => {
    const { pathname, searchParams } = new URL(url, "http://localhost");
    const send = (status, json) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
    if (pathname === "/authorize")
      return response
        .writeHead(303, { location: `${searchParams.get("redirect_uri")}?code=c&state=${searchParams.get("state")}` })
        .end();
    if (pathname !== "/token") {
      await state.delay;
      return send(headers.authorization === `Bearer ${state.accepts}` ? 200 : 401, { saw: headers.authorization });
    }
    const refreshToken = new URLSearchParams(body).get("refresh_token");
    if (refreshToken) state.refreshes.push(refreshToken);
    const { status = 200, ...more } = refreshToken ? await state.answer() : first;
    if (status !== 200) return send(status, more);
    state.accepts = `access-${++state.issued}`;
    send(200, { access_token: state.accepts, token_type: "Bearer", refresh_token: `refresh-${state.issued}`, ...more });
  });
  stops.push(server);
  const service = `plain${++count}`;
  const open = { allow_private_network: true, default_access: "everyone", access_policy: { methods: ["GET", "POST"] } };
  await created("POST /services", { name: service, kind: "http", url: server.origin, ...open });
  const endpoints = { authorize_url: `${server.origin}/authorize`, token_url: `${server.origin}/token` };
  await created(`PUT /services/${service}/oauth-app`, {
    client_id: "id",
    client_secret: "first-secret",
    ...endpoints,
    allow_private_network: true,
  });
  const { id } = await connectAccount(url, owner, "", { service, shared: true });
  const run = async (method = "GET", more = {}) =>
    (await agent.run(`${service}_request`, { method, path: "/data" }, more)).body;
  const sent = () => server.requests.filter(({ url }) => url === "/data");
  return { service, id, state, server, run, sent, expire: () => (state.accepts = "none") };
}

test("a hundred concurrent calls on an expired token cause one refresh, and all succeed", async () => {
  const { tool, upstream, before } = await addExpired();
  const answers = await times(100, () => agent.run(tool));
  expect(answers.map(({ body }) => body.result?.account)).toEqual(Array(100).fill("ada@example.com"));
  expect([oauth.refreshCount() - before, upstream.calls.length]).toEqual([1, 100]);
});

test("a hundred calls that all meet a 401 cause one refresh too", async () => {
  const { state, run, expire } = await addScripted();
  expire();
  expect((await times(100, () => run())).filter(({ success }) => success)).toHaveLength(100);
  expect(state.refreshes).toEqual(["refresh-1"]);
});

test.runIf(process.env.TOOLGATE_TEST_DATABASE_URL)(
  "twelve calls on two replicas send one refresh, and its token stays stored",
  async () => {
    const second = await startGateway({ storage: gateway.storage });
    try {
      const replicas = [agent.rest, restClient(second.url, agent.api_key)];
      const { tool, before } = await addExpired();
      for (const refreshes of [1, 2]) {
        const answers = await times(12, (index) => replicas[index % 2](`POST /tools/call/${tool}`, {}));
        expect(answers.map(({ status }) => status)).toEqual(Array(12).fill(200));
        expect(oauth.refreshCount() - before).toBe(refreshes);
        // The next round works only with the refresh token that this one stored.
        oauth.rejectAccessTokens();
      }
    } finally {
      await second.stop();
    }
  },
);

test("a 401 that arrives after another call's refresh neither repeats that nor erases its token", async () => {
  const { state, run, sent, expire } = await addScripted();
  expire();
  let release;
  state.delay = new Promise((resolve) => (release = resolve));
  const slow = run();
  await vi.waitFor(() => expect(sent()).toHaveLength(1), 5000);
  state.delay = null;
  expect((await run()).success).toBe(true);
  release();
  expect([(await slow).success, state.refreshes]).toEqual([true, ["refresh-1"]]);

  expire();
  expect([(await run()).success, state.refreshes]).toEqual([true, ["refresh-1", "refresh-2"]]);
});

test("a refresh with no new refresh token keeps the old one", async () => {
  const { state, run, expire } = await addScripted();
  for (const refresh_token of [undefined, null, ""]) {
    state.answer = async () => ({ refresh_token });
    expire();
    expect((await run()).success).toBe(true);
  }
  expect(state.refreshes).toEqual(["refresh-1", "refresh-1", "refresh-1"]);
});

test("a caller's timeout loses no rotated token", async () => {
  const { state, run, expire } = await addScripted();
  let release;
  state.answer = () => new Promise((resolve) => (release = resolve));
  expire();
  expect((await run("GET", { timeout_seconds: 1 })).error.code).toBe("UPSTREAM_TIMEOUT");
  state.answer = async () => ({});
  release({});
  expect((await run()).success).toBe(true);
  expire();
  await run();
  expect(state.refreshes).toEqual(["refresh-1", "refresh-2"]);
});

test.runIf(onPostgres)("a rotated token that can't be stored is, once it can be, with no further call", async () => {
  const { id, state, run, expire } = await addScripted();
  let mend;
  state.answer = async () => ((mend = await refuseWrites(gateway.storage)), {});
  expire();
  const { error } = await run();
  await mend();
  expect(error.code).toBe("STORAGE_UNAVAILABLE");
  // Or the lease would run out, and another replica would send the spent refresh token.
  const leased = `SELECT 1 FROM "Connection" WHERE "id" = '${id}' AND "leasedUntil" IS NOT NULL`;
  await vi.waitFor(async () => expect(await gateway.storage.query(leased)).toEqual([]), { timeout: 10_000 });
  expect([(await run()).success, state.refreshes]).toEqual([true, ["refresh-1"]]);
});

test("after a 401 a write is not sent again, and a token that is rejected at once is not renewed in a circle", async () => {
  const { state, run, sent, expire } = await addScripted();
  expire();
  const { error } = await run("POST", { request_id: "once" });
  expect(error).toMatchObject({ retryable: true, message: expect.stringContaining("nothing ran") });
  expect(sent()).toHaveLength(1);
  expect((await run("POST", { request_id: "once" })).success).toBe(true);

  state.answer = async () => ({ access_token: "never-accepted" });
  expire();
  for (const method of ["GET", "POST"]) {
    const answer = await run(method);
    expect(answer).toMatchObject({ status: "auth_expired", error: { details: { reason: "rejected" } } });
    expect(JSON.stringify(answer)).not.toContain("never-accepted");
  }
  expect(state.refreshes).toHaveLength(2);
});

test("only a refused grant asks for a reconnect", async () => {
  const { service, id, state, server, run, expire } = await addScripted();
  const readiness = async () => (await agent.rest(`GET /services/${service}/tools`)).body.tools[0].readiness;
  expire();
  state.answer = async () => ({ status: 503 });
  expect((await run("POST")).error).toMatchObject({ code: "UPSTREAM_ERROR", retryable: true });
  state.answer = async () => ({ status: 401, error: "invalid_client", error_description: "first-secret" });
  expect((await run()).error.details.reason).toBe("app_rejected");
  expect(await readiness()).toBe("ready");

  await created(`PUT /services/${service}/oauth-app`, { client_id: "id", client_secret: "second-secret" });
  state.answer = async () => ({ status: 400, error: "invalid_grant" });
  const link = `${url}/connections?service=${service}&connection=${id}`;
  expect((await run()).error).toMatchObject({ code: "AUTH_EXPIRED", details: { reason: "expired", url: link } });
  expect(server.requests.at(-1).headers.authorization).toBe(`Basic ${btoa("id:second-secret")}`);
  const refreshCount = state.refreshes.length;
  expect([(await run()).status, await readiness(), state.refreshes.length]).toEqual([
    "auth_expired",
    "needs_credential",
    refreshCount,
  ]);
  await connectAccount(url, owner, "", { service, connection_id: id });
  expect([(await run()).status, await readiness()]).toEqual(["success", "ready"]);
});

test("one 401 doesn't end a token that can't be renewed", async () => {
  const { state, run, expire } = await addScripted({ refresh_token: null });
  expire();
  expect((await run()).status).toBe("auth_expired");
  state.accepts = "access-1";
  expect((await run()).status).toBe("success");
});

test("a token is renewed by its stated lifetime, with no 401", async () => {
  const { state, run, sent } = await addScripted({ expires_in: "2" });
  await vi.waitFor(async () => expect([(await run()).success, state.refreshes.length]).toEqual([true, 1]), {
    timeout: 10_000,
    interval: 100,
  });
  expect(sent().at(-1).headers.authorization).toBe("Bearer access-2");
});

test("a lease that a dead replica left runs out", async () => {
  const { id, run, expire } = await addScripted();
  await gateway.storage.query(`UPDATE "Connection" SET "leasedUntil" = "createdAt" WHERE "id" = '${id}'`);
  expire();
  expect((await run()).success).toBe(true);
});

test("client credentials get a token for the import, and one more for all calls", async () => {
  const upstream = await startProtectedMcp(oauth);
  stops.push(upstream);
  const before = oauth.grants.length;
  const service = { name: "machine", url: upstream.url, allow_private_network: true, default_access: "everyone" };
  expect(await created("POST /services", { ...service, auth: oauth.clientCredentials })).toMatchObject({
    tool_count: 2,
  });
  const answers = await times(20, () => agent.run("machine_whoami"));
  expect(answers.map(({ body }) => body.result?.account)).toEqual(Array(20).fill("toolgate"));
  expect(oauth.grants.length - before).toBe(2);

  await admin("PATCH /services/machine", { auth: { ...oauth.clientCredentials, client_secret: "wrong" } });
  expect((await agent.run("machine_whoami")).body.error).toMatchObject({
    code: "AUTH_EXPIRED",
    details: { reason: "rejected" },
  });
});
