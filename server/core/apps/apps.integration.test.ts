import { gzipSync } from "node:zlib";
import * as oauth from "oauth4webapi";
import { afterAll, describe, expect, test } from "vitest";
import {
  approveDevice,
  authorize,
  consentRequestOf,
  consentTo,
  longAgo,
  postForm,
  postJson,
  registerClient,
  sqlTime,
  startAuthorization,
  startDeviceFlow,
  testRedirect,
} from "@/test/support/authorize";
import { connectMcp, restClient, signIn, toReply, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";
import { appLimits } from "./app-limits";

const documents = new Map<string, (response) => unknown>();
const [documentHost, unlistedHost] = await Promise.all(
  [1, 2].map(() => startLocalServer(({ url }, response) => documents.get(url)!(response))),
);
afterAll(() => Promise.all([documentHost.stop(), unlistedHost.stop()]));

const { url, gateway, admin, created, addService, addPerson } = await startScene({
  env: { TOOLGATE_CLIENT_ORIGINS: documentHost.origin },
});
const cookie = await signIn(url);
const dashboard = trpcClient(url, cookie);
const [{ name: notes }, { name: other }] = [await addService(), await addService()];
const { name: adminsOnly } = await addService({ default_access: "admins" });
const usualScopes = ["integrations:read", "tasks:create", "skills:read", "skills:write"];

async function connect(options: Parameters<typeof authorize>[1] = {}) {
  const app = await authorize(url, { cookie, ...options });
  const rest = restClient(url, app.access_token);
  return { ...app, rest, id: (await rest("GET /me")).body.key.key_id };
}

async function addSignedIn() {
  const person = await addPerson();
  return { ...person, cookie: await signIn(url, person.login) };
}

const newRequest = async (params = {}) => consentRequestOf((await startAuthorization(url, { params })).authorizeUrl);
const echo = (rest, service: string) => rest(`POST /tools/call/${service}_echo`, { arguments: { message: "hi" } });
const member = await addSignedIn();

describe("consent", () => {
  test("shows the client, where it returns to, the scopes, and the services that the person can use", async () => {
    const request = await newRequest({ scope: "skills:read admin" });
    const shown = await member.dashboard.query("get_authorization", { request });
    expect(shown).toMatchObject({
      client: { name: "Test app", verified_host: null },
      returns_to: "localhost:4100",
      returns_to_kind: "loopback",
      scopes: [{ scope: "skills:read", is_default: true }],
      withheld_scopes: ["admin"],
    });
    const names = shown.services.map(({ name }) => name);
    expect([names.includes(notes), names.includes(adminsOnly)]).toEqual([true, false]);
  });

  test("gives admin only when it is chosen, by someone who can use it", async () => {
    const params = { scope: "all" };
    expect((await connect({ params })).scope).toBe(usualScopes.join(" "));
    const { rest } = await connect({ consent: { scopes: ["admin"] } });
    expect((await rest("GET /users")).status).toBe(200);
    const consent = { scopes: ["admin"] };
    await expect(connect({ params, consent, cookie: member.cookie })).rejects.toThrow("that you can give");
    await expect(connect({ params: { scope: "skills:read" }, consent })).rejects.toThrow("that you can give");
    await expect(connect({ consent: { scopes: [] } })).rejects.toThrow("must not be empty");
  });

  test("tells the operator that admin reaches past the organization", async () => {
    const { scopes } = await dashboard.query("get_authorization", { request: await newRequest({ scope: "admin" }) });
    expect(scopes).toMatchObject([{ scope: "admin", description: expect.stringContaining("run programs") }]);
  });

  test("is refused if someone else has signed in since the page was shown", async () => {
    const { user } = await member.dashboard.query("get_authorization", { request: await newRequest() });
    await expect(connect({ consent: { user_id: user.user_id } })).rejects.toThrow("Someone else has signed in");
  });

  test("narrows a grant to services, and asks for confirmation by default", async () => {
    const { rest } = await connect({ consent: { allowed_services: [notes] } });
    expect((await echo(rest, notes)).status).toBe(200);
    expect((await echo(rest, other)).body.error.details.rule).toBe("key");
    const write = await rest(`POST /tools/call/${notes}_create`, { arguments: { text: "A note" } });
    expect(write.body.error.code).toBe("CONFIRMATION_REQUIRED");
    await expect(connect({ consent: { allowed_services: ["nowhere"] } })).rejects.toThrow("no service named");
  });

  test("can pick another organization, within its rules, unless that takes its single sign-on", async () => {
    const { organization_id } = await dashboard.mutate("create_organization", { name: "Second" });
    const there = trpcClient(url, await signIn(url));
    await there.mutate("switch_organization", { organization_id });
    await there.mutate("update_organization", { max_key_lifetime_days: 2, force_confirmation: true });
    const { rest } = await connect({ consent: { organization_id } });
    expect((await rest("GET /me")).body.organization.name).toBe("Second");
    expect((await echo(rest, notes)).body.error.code).toBe("TOOL_NOT_FOUND");
    expect((await there.query("list_apps")).apps).toMatchObject([{ expires_at: expect.any(String) }]);
    for (const loose of [{ require_confirmation: false }, { expires_at: "2999-01-01T00:00:00Z" }])
      await expect(connect({ consent: { organization_id, ...loose } })).rejects.toThrow("organization");

    const asMember = { cookie: member.cookie, consent: { organization_id } };
    await expect(connect(asMember)).rejects.toThrow("belong to no organization");
    const { link } = await there.mutate("invite_user", { email: member.login.email });
    const token = new URL(link).searchParams.get("token");
    expect((await member.dashboard.mutate("accept_invitation", { token, name: "Member" })).error).toBeUndefined();
    await gateway.storage.query(`UPDATE "Organization" SET "ssoRequired" = true WHERE id = '${organization_id}'`);
    member.cookie = await signIn(url, member.login);
    member.dashboard = trpcClient(url, member.cookie);
    await expect(connect({ ...asMember, cookie: member.cookie })).rejects.toThrow("single sign-on");
    const { organizations } = await member.dashboard.query("get_authorization", { request: await newRequest() });
    expect(organizations.map(({ needs_sso }) => needs_sso)).toEqual([false, true]);
  });
});

describe("a grant", () => {
  test("stops while its member is suspended, and ends with their membership", async () => {
    const person = await addSignedIn();
    const { rest, refresh, refresh_token } = await connect({ cookie: person.cookie });
    const late = await startAuthorization(url);
    const code = (await consentTo(late.authorizeUrl, {}, person.cookie)).searchParams.get("code")!;
    const statuses = async () => [(await rest("GET /me")).status, (await refresh(refresh_token)).status];

    await created(`PATCH /users/${person.user_id}`, { status: "suspended" });
    expect(await statuses()).toEqual([401, 400]);
    await created(`PATCH /users/${person.user_id}`, { status: "active" });
    expect(await statuses()).toEqual([200, 200]);
    await created(`DELETE /users/${person.user_id}`, {});
    expect(await statuses()).toEqual([401, 400]);
    expect((await late.exchange(code)).body.error).toBe("invalid_grant");
  });

  test("can be paused, and is held to its rate across its tokens", async () => {
    const { id, rest, refresh, refresh_token } = await connect({ consent: { rate_limit_per_minute: 2 } });
    await created(`POST /keys/${id}/pause`, {});
    expect((await echo(rest, notes)).body.error.code).toBe("PAUSED");
    const renewed = restClient(url, (await refresh(refresh_token)).body.access_token);
    expect((await renewed("GET /me")).status).toBe(429);
  });

  test("is no key: it is not listed as one, not rotated into one, and makes none", async () => {
    const { id, rest } = await connect({ consent: { scopes: ["all"] } });
    expect((await admin("GET /keys")).text).not.toContain(id);
    expect((await admin(`POST /keys/${id}/rotate`, {})).body.error.message).toContain("connected app");
    for (const route of ["POST /keys", "POST /agents"])
      expect((await rest(route, { name: "Lasting" })).body.error.details.reason).toBe("connected_app");
  });

  test("is listed and revoked by its person or an admin, on the record", async () => {
    const [own, owners] = [await connect({ cookie: member.cookie }), await connect()];
    expect((await member.rest("GET /apps")).body).toMatchObject({
      total: 1,
      apps: [
        { app_id: own.id, name: "Test app", flow: "browser", scopes: usualScopes, last_used_at: expect.any(String) },
      ],
    });
    expect((await admin(`GET /apps?user_id=${member.user_id}`)).body.total).toBe(1);
    expect((await member.rest(`DELETE /apps/${owners.id}`)).status).toBe(403);
    expect((await member.rest(`DELETE /apps/${member.key_id}`)).status).toBe(404);

    expect((await member.rest(`DELETE /apps/${own.id}`)).body.status).toBe("revoked");
    expect([(await own.rest("GET /me")).status, (await member.rest("GET /apps")).body.total]).toEqual([401, 0]);
    const { changes } = (await admin(`GET /changes?author_id=${member.user_id}&limit=2`)).body;
    expect(changes).toMatchObject([
      { operation: "revoke_app", after: { client_id: own.client_id, status: "revoked" } },
      { operation: "decide_authorization", after: { client_id: own.client_id, status: "active" } },
    ]);
  });
});

describe("a client's metadata document", () => {
  function publish(path: string, fields: object = {}, origin = documentHost.origin) {
    const document = { client_id: origin + path, client_name: "Editor", redirect_uris: [testRedirect], ...fields };
    documents.set(path, (response) => response.end(JSON.stringify(document)));
    return origin + path;
  }

  async function problemWith(client_id: string) {
    const { status, body } = await toReply(
      fetch((await startAuthorization(url, { params: { client_id } })).authorizeUrl, { redirect: "manual" }),
    );
    expect([status, body.error]).toEqual([400, "invalid_client"]);
    return body.error_description;
  }

  test("stands in for registration, is fetched once, and names its host", async () => {
    const methods = { token_endpoint_auth_methods_supported: ["none", "private_key_jwt"] };
    const client_id = publish("/editor.json", { token_endpoint_auth_method: "private_key_jwt", ...methods });
    const { refresh, refresh_token } = await connect({ params: { client_id } });
    expect((await refresh(refresh_token)).status).toBe(200);
    const { client } = await dashboard.query("get_authorization", { request: await newRequest({ client_id }) });
    expect(client).toEqual({ name: "Editor", verified_host: new URL(client_id).host });
    expect(documentHost.requests).toHaveLength(1);
    await expect(newRequest({ client_id, redirect_uri: "http://localhost/other" })).rejects.toThrow("not registered");
  });

  test("vouches for no device, since anyone can send its address and collect the token", async () => {
    const { user_code, poll } = await startDeviceFlow(url, { client_id: publish("/terminal.json") });
    const { client } = await dashboard.query("get_authorization", { user_code });
    expect(client).toEqual({ name: "Editor", verified_host: null });
    await approveDevice(url, user_code, {}, cookie);
    await poll();
    expect((await admin("GET /apps")).body.apps[0]).toMatchObject({ flow: "device", verified_host: null });
  });

  test.each([
    [{ client_id: "https://app.example/another.json" }, "exactly its own address"],
    [{ client_name: undefined }, "no `client_name`"],
    [{ redirect_uris: ["data:text/html,hello"] }, "scheme data:"],
    [{ token_endpoint_auth_method: "client_secret_basic" }, "`none`"],
    [{ padding: "x".repeat(70_000) }, "64 KB"],
  ])("is refused when it is faulty, case %#", async (fields, words) => {
    expect(await problemWith(publish("/faulty.json", fields))).toContain(words);
  });

  test("is not followed through a redirect, nor unpacked past its limit", async () => {
    documents.set("/moved.json", (response) => response.writeHead(302, { location: "/editor.json" }).end());
    documents.set("/packed.json", (response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(" ".repeat(1e6))),
    );
    expect(await problemWith(`${documentHost.origin}/moved.json`)).toContain("HTTP 302");
    expect(await problemWith(`${documentHost.origin}/packed.json`)).toContain("64 KB");
  });

  test("is not fetched from a private origin that the operator has not listed", async () => {
    const client_id = publish("/private.json", {}, unlistedHost.origin);
    let connections = 0;
    unlistedHost.http.on("connection", () => connections++);
    expect(await problemWith(client_id)).toContain("must be https");
    expect(await problemWith(client_id.replace("http:", "https:"))).toContain("TOOLGATE_CLIENT_ORIGINS");
    expect(connections).toBe(0);
  });
});

describe("the device flow", () => {
  const errorOf = async (replying) => (await replying).body.error;

  test("gives a script one lasting token for REST and MCP, once, until it signs out", async () => {
    const { user_code, verification_uri_complete, poll } = await startDeviceFlow(url);
    expect(verification_uri_complete).toBe(`${url}/device?user_code=${user_code}`);
    expect((await Promise.all([poll(), poll()].map(errorOf))).sort()).toEqual(["authorization_pending", "slow_down"]);
    await approveDevice(url, ` ${user_code.toLowerCase().replace("-", " – ")}\n`, {}, cookie);
    await expect(approveDevice(url, user_code, {}, cookie)).rejects.toThrow("was used");

    const [first, second] = (await Promise.all([poll(), poll()])).sort((a, b) => a.status - b.status);
    const token = first.body.access_token;
    expect(first.body).toEqual({
      access_token: token,
      api_key: token,
      token_type: "Bearer",
      scope: usualScopes.join(" "),
    });
    expect(second.body.error).toBe("invalid_grant");
    expect((await echo(restClient(url, token), notes)).status).toBe(200);
    expect((await (await connectMcp(url, token)).call("list_services")).total).toBeGreaterThan(0);
    expect((await admin("GET /apps")).body.apps[0]).toMatchObject({ name: "Test device", flow: "device" });

    await postForm(`${url}/oauth/revoke`, { token });
    expect((await restClient(url, token)("GET /me")).status).toBe(401);
  });

  test("works for a strict client, from the metadata and through the token endpoint", async () => {
    const [options, client] = [{ [oauth.allowInsecureRequests]: true }, { client_id: "my-script" }];
    const server = await (await fetch(`${url}/.well-known/oauth-authorization-server`)).json();
    const { device_code, user_code } = await oauth.processDeviceAuthorizationResponse(
      server,
      client,
      await oauth.deviceAuthorizationRequest(server, client, oauth.None(), { scope: "skills:read" }, options),
    );
    const poll = async (as = client) =>
      oauth.processDeviceCodeResponse(
        server,
        as,
        await oauth.deviceCodeGrantRequest(server, as, oauth.None(), device_code, options),
      );
    await expect(poll()).rejects.toMatchObject({ error: "authorization_pending" });
    await approveDevice(url, user_code, { expires_at: new Date(Date.now() + 86_400_000).toISOString() }, cookie);
    await expect(poll({ client_id: "another" })).rejects.toMatchObject({ error: "invalid_grant" });
    expect(await poll()).toMatchObject({ scope: "skills:read", expires_in: expect.closeTo(86_400, -3) });
  });

  test("says when it was denied, has expired, or was asked wrongly", async () => {
    const [denied, expired] = [await startDeviceFlow(url), await startDeviceFlow(url)];
    await approveDevice(url, denied.user_code, { approve: false }, cookie);
    await gateway.storage.query(`UPDATE "AppCode" SET "expiresAt" = ${longAgo} WHERE status = 'pending'`);
    expect([await errorOf(denied.poll()), await errorOf(expired.poll())]).toEqual(["access_denied", "expired_token"]);
    await expect(approveDevice(url, expired.user_code, {}, cookie)).rejects.toThrow("has expired");
    const start = (body) => errorOf(postJson(`${url}/api/v1/auth/device/code`, body));
    expect(await start({})).toBe("invalid_request");
    expect(await start({ client_name: "Script", scope: "everything" })).toBe("invalid_scope");
  });

  test("asks a client that has a secret for it at both steps", async () => {
    const registered = await registerClient(url, { token_endpoint_auth_method: "client_secret_post" });
    const { client_id, client_secret } = registered.body;
    await expect(startDeviceFlow(url, { client_id })).rejects.toThrow("invalid_client");
    const { user_code, device_code, poll } = await startDeviceFlow(url, { client_id, client_secret });
    await approveDevice(url, user_code, {}, cookie);
    expect(await errorOf(poll())).toBe("invalid_client");
    const fields = { device_code, client_id, client_secret };
    expect((await postForm(`${url}/api/v1/auth/device/token`, fields)).status).toBe(200);
  });

  test("takes no authorization code, which would get round PKCE", async () => {
    const code = (await consentTo((await startAuthorization(url)).authorizeUrl, {}, cookie)).searchParams.get("code");
    expect(await errorOf(postJson(`${url}/api/v1/auth/device/token`, { device_code: code }))).toBe("invalid_grant");
  });

  test("with admin may make keys, and its revocation says that they remain", async () => {
    const { user_code, poll } = await startDeviceFlow(url);
    await approveDevice(url, user_code, { scopes: ["all"] }, cookie);
    const rest = restClient(url, (await poll()).body.access_token);
    const { api_key } = (await rest("POST /agents", { name: "Made by a device" })).body;
    const [{ app_id, keys_made }] = (await admin("GET /apps")).body.apps;
    expect([keys_made, (await admin(`DELETE /apps/${app_id}`)).body.keys_made]).toEqual([1, 1]);
    expect((await restClient(url, api_key)("GET /me")).status).toBe(200);
  });

  test("stops a person who guesses codes, even at the right one", async () => {
    const { user_code } = await startDeviceFlow(url);
    const read = async (code) => (await member.dashboard.query("get_authorization", { user_code: code })).error?.code;
    expect(await read(user_code)).toBeUndefined();
    for (let guess = 0; guess < appLimits.wrongUserCodes; guess++) expect(await read("AAAA-AAAA")).toBe("NOT_FOUND");
    expect(await read(user_code)).toBe("RATE_LIMITED");
  });
});

describe("what strangers leave behind", () => {
  const count = async (from: string) => Number((await gateway.storage.query(`SELECT count(*) AS n FROM ${from}`))[0].n);

  test("is bounded: the oldest unused clients make room", async () => {
    await gateway.storage.query(
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${appLimits.unusedClients})
       INSERT INTO "AppClient" (id, name, "redirectUris", "createdAt") SELECT 'old' || i, 'Old', '[]', ${longAgo} FROM n`,
    );
    const { client_id } = (await registerClient(url)).body;
    expect(await count(`"AppClient" WHERE NOT "isUsed"`)).toBeLessThanOrEqual(appLimits.unusedClients);
    await connect({ params: { client_id } });
  });

  test("shuts no new device out: the oldest that wait make room", async () => {
    const soon = Date.now() + 300_000;
    await gateway.storage.query(
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${appLimits.pendingDevices})
       INSERT INTO "AppCode" (hash, "clientId", "clientName", "askedScopes", status, "expiresAt")
       SELECT 'old' || i, '', 'Old', '[]', 'pending', ${sqlTime(soon)} FROM n`,
    );
    const { user_code, poll } = await startDeviceFlow(url);
    expect(await count(`"AppCode" WHERE status = 'pending'`)).toBeLessThanOrEqual(appLimits.pendingDevices);
    await approveDevice(url, user_code, {}, cookie);
    expect((await poll()).status).toBe(200);
  });

  test("is throttled", async () => {
    let reply;
    // Twice the limit, since a new minute may begin meanwhile.
    for (let sent = 0; sent <= 2 * appLimits.startsPerMinute && reply?.status !== 429; sent++)
      reply = await registerClient(url);
    expect([reply.status, reply.body.error, reply.headers.has("retry-after")]).toEqual([
      429,
      "temporarily_unavailable",
      true,
    ]);
  });

  test("is pruned, while clients in use stay", async () => {
    const used = await count(`"AppClient" WHERE "isUsed"`);
    await gateway.storage.query(`UPDATE "AppClient" SET "createdAt" = ${longAgo}`);
    await gateway.storage.query(`UPDATE "AppCode" SET "expiresAt" = ${longAgo}`);
    await gateway.kill();
    const restarted = await startGateway({ storage: gateway.storage });
    try {
      const left = async () => [await count(`"AppClient"`), await count(`"AppCode"`)];
      await expect.poll(left, { timeout: 15_000 }).toEqual([used, 0]);
    } finally {
      await restarted.stop();
    }
  });
});
