import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import * as oauth from "oauth4webapi";
import { describe, expect, test } from "vitest";
import { signToken, readToken } from "@/server/core/apps/signed-tokens";
import { Keyring } from "@/server/platform/crypto/keyring";
import {
  authorize,
  consentRequestOf,
  consentTo,
  longAgo,
  postForm,
  postJson,
  registerClient,
  startAuthorization,
  testRedirect,
} from "@/test/support/authorize";
import { postMcp, restClient, signIn, toReply, trpcClient } from "@/test/support/clients";
import { operator, startGateway } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

const secret = "the-root-secret-of-this-test-0123456789";
const { url, gateway, admin, created, addService } = await startScene({ env: { TOOLGATE_SECRET: secret } });
const cookie = await signIn(url);
const { name: service } = await addService();
const usualScopes = "integrations:read tasks:create skills:read skills:write";

const connect = (options: Parameters<typeof authorize>[1] = {}) => authorize(url, { cookie, ...options });
const callWith = (token: string, name = "health_check", args = {}, at = url) =>
  postMcp(at, token, { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
const statusWith = async (token: string, at = url) => (await callWith(token, undefined, undefined, at)).status;
const idOf = async (token: string) => (await restClient(url, token)("GET /me")).body.key.key_id;
const visit = (address: string, headers = {}) => toReply(fetch(address, { redirect: "manual", headers }));
const refusedWith = (error: string, words = "") => ({
  body: { error, error_description: expect.stringContaining(words) },
});

describe("the official SDK's client", () => {
  test.each([
    ["localhost", "/mcp"],
    ["127.0.0.1", "/mcp/?tools=core,skills"],
  ])("goes from %s%s through registration, consent, a call, a refresh and a revocation", async (host, path) => {
    const address = new URL(url.replace("localhost", host) + path);
    const saved: any = {};
    const authProvider = {
      redirectUrl: testRedirect,
      clientMetadata: { client_name: "SDK", redirect_uris: [testRedirect] },
      clientInformation: () => saved.client,
      saveClientInformation: (client) => void (saved.client = client),
      tokens: () => saved.tokens,
      saveTokens: (tokens) => void (saved.tokens = tokens),
      codeVerifier: () => saved.verifier,
      saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
      discoveryState: () => saved.discovery,
      saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
      invalidateCredentials: () => void delete saved.tokens,
      redirectToAuthorization: (opened) => void (saved.opened = opened),
    };
    const first = new StreamableHTTPClientTransport(address, { authProvider });
    await expect(new Client({ name: "sdk", version: "1" }).connect(first)).rejects.toThrow(UnauthorizedError);
    await first.finishAuth((await consentTo(saved.opened, {}, cookie)).searchParams);

    const client = new Client({ name: "sdk", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(address, { authProvider }));
    const echo = { name: "execute_tool", arguments: { tool_name: `${service}_echo`, arguments: { message: "hi" } } };
    expect((await client.callTool(echo)).isError).toBeFalsy();

    const { refresh_token, access_token } = saved.tokens;
    const keyring = new Keyring(secret);
    const expired = signToken(keyring, "access", { ...readToken(keyring, "access", access_token)!, expiresAtMs: 1 });
    expect((await callWith(expired)).body.error.message).toContain("has expired");
    saved.tokens.access_token = expired;
    expect((await client.callTool(echo)).isError).toBeFalsy();
    expect(saved.tokens.refresh_token).not.toBe(refresh_token);

    await created(`DELETE /apps/${await idOf(saved.tokens.access_token)}`, {});
    await expect(client.callTool(echo)).rejects.toThrow(UnauthorizedError);
  });
});

test("a strict client with a secret takes every answer", async () => {
  const options = { [oauth.allowInsecureRequests]: true };
  const issuer = new URL(url);
  const discovery = await oauth.discoveryRequest(issuer, { ...options, algorithm: "oauth2" });
  const server = await oauth.processDiscoveryResponse(issuer, discovery);
  const metadata = { redirect_uris: [testRedirect], token_endpoint_auth_method: "client_secret_basic" };
  const client = await oauth.processDynamicClientRegistrationResponse(
    await oauth.dynamicClientRegistrationRequest(server, metadata, options),
  );
  const auth = oauth.ClientSecretBasic(client.client_secret as string);
  const verifier = oauth.generateRandomCodeVerifier();
  const code_challenge = await oauth.calculatePKCECodeChallenge(verifier);
  const flow = await startAuthorization(url, { params: { client_id: client.client_id, code_challenge } });
  const answer = oauth.validateAuthResponse(server, client, await consentTo(flow.authorizeUrl, {}, cookie), flow.state);
  const tokens = await oauth.processAuthorizationCodeResponse(
    server,
    client,
    await oauth.authorizationCodeGrantRequest(server, client, auth, answer, testRedirect, verifier, options),
  );
  expect(tokens).toMatchObject({ scope: usualScopes, expires_in: expect.closeTo(3600, -2) });

  for (const client_secret of [undefined, "wrong"]) {
    const refused = { status: 401, ...refusedWith("invalid_client") };
    expect(await flow.refresh(tokens.refresh_token!, { client_secret })).toMatchObject(refused);
    expect(await flow.revoke(tokens.refresh_token!, { client_secret })).toMatchObject(refused);
  }
  await oauth.processRevocationResponse(
    await oauth.revocationRequest(server, client, auth, tokens.refresh_token!, options),
  );
  expect(await statusWith(tokens.access_token)).toBe(401);
});

describe("discovery", () => {
  test("a 401 leads to the metadata, and says whether a token was at fault", async () => {
    const challenge = `Bearer resource_metadata="${url}/.well-known/oauth-protected-resource/mcp", scope="${usualScopes}"`;
    expect((await postJson(`${url}/mcp`, {})).headers.get("www-authenticate")).toBe(challenge);
    expect((await callWith("tga_wrong")).headers.get("www-authenticate")).toBe(`${challenge}, error="invalid_token"`);
  });

  test.each(["", "/mcp"])("both documents are at the well-known paths ending in '%s', for any site", async (end) => {
    const origin = { origin: "https://inspector.example" };
    const resource = await visit(`${url}/.well-known/oauth-protected-resource${end}`, origin);
    expect(resource.body).toMatchObject({ resource: `${url}/mcp`, authorization_servers: [url] });
    expect(resource.headers.get("access-control-allow-origin")).toBe("*");
    expect((await visit(`${url}/.well-known/oauth-authorization-server${end}`, origin)).body).toMatchObject({
      issuer: url,
      code_challenge_methods_supported: ["S256"],
      client_id_metadata_document_supported: true,
      authorization_response_iss_parameter_supported: true,
      token_endpoint_auth_methods_supported: expect.arrayContaining(["none"]),
    });
  });

  test("a client that also looks for OpenID's document is told that there is none, and gets no web page", async () => {
    const reply = await visit(`${url}/.well-known/openid-configuration`, { origin: "https://inspector.example" });
    expect(reply).toMatchObject({ status: 404, ...refusedWith("invalid_request", "oauth-authorization-server") });
  });

  test("another site may call the token endpoint, but not MCP or the consent page's operations", async () => {
    const preflight = (path) => fetch(url + path, { method: "OPTIONS", headers: { origin: "https://other.example" } });
    const statuses = ["/oauth/token", "/mcp", "/api/trpc/decide_authorization"].map(preflight);
    expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([204, 403, 403]);
  });
});

describe("registration", () => {
  test("takes a client that misstates its type and lists what it doesn't need", async () => {
    const { status, body } = await registerClient(url, {
      application_type: "web",
      redirect_uris: ["cursor://anysphere.cursor-mcp/oauth/callback", "com.example.app:/done", "http://[::1]:8/"],
      grant_types: ["authorization_code", "implicit", "client_credentials"],
      token_endpoint_auth_method: "private_key_jwt",
      scope: "openid everything",
      logo_uri: "",
    });
    expect([status, body.grant_types, body.token_endpoint_auth_method, body.client_secret]).toEqual([
      201,
      ["authorization_code", "refresh_token"],
      "none",
      undefined,
    ]);
  });

  test.each([
    [{ redirect_uris: [testRedirect, "javascript:alert(1)"] }, "invalid_redirect_uri", "javascript:"],
    [{ redirect_uris: [] }, "invalid_redirect_uri", "must list"],
    [{ redirect_uris: testRedirect }, "invalid_client_metadata", "must be an array"],
    [{ redirect_uris: Array(200).fill(testRedirect) }, "invalid_client_metadata", "4000 characters in all"],
    [{ client_name: "x".repeat(101) }, "invalid_client_metadata", "at most 100"],
    [{ client_name: "Claude\u202e" }, "invalid_client_metadata", "direction"],
    [{ padding: "x".repeat(70_000) }, "invalid_request", "64 KB"],
  ])("refuses bad metadata, case %#", async (metadata, error, words) => {
    expect(await registerClient(url, metadata)).toMatchObject(refusedWith(error, words));
  });
});

describe("the authorization request", () => {
  test.each(["localhost", "127.0.0.1", "[::1]"])("on %s any port matches, but no other path", async (host) => {
    const client = { redirect_uris: [`http://${host}:4100/signed-in`] };
    const { access_token } = await connect({ client, params: { redirect_uri: `http://${host}:50211/signed-in` } });
    expect(await statusWith(access_token)).toBe(200);
    const flow = await startAuthorization(url, { client, params: { redirect_uri: `http://${host}:50211/other` } });
    expect(await visit(flow.authorizeUrl)).toMatchObject({ status: 400, ...refusedWith("invalid_request") });
  });

  test.each([
    ["Claude Code", ["http://localhost/callback", "http://127.0.0.1/callback"], "http://localhost:53076/callback"],
    ["VS Code", ["https://vscode.dev/redirect", "http://127.0.0.1/"], "http://127.0.0.1:33418"],
    ["Codex", ["http://127.0.0.1/callback/a1B_c-"], "http://127.0.0.1:63546/callback/a1B_c-"],
    ["Cursor", ["cursor://anysphere.cursor-mcp/oauth/callback"], "cursor://anysphere.cursor-mcp/oauth/callback"],
  ])(
    "takes addresses as %s writes them, with every scope of the server's",
    async (_name, redirect_uris, redirect_uri) => {
      const params = { redirect_uri, scope: `${usualScopes} admin offline_access` };
      const { refresh, refresh_token } = await connect({ client: { redirect_uris }, params });
      expect((await refresh(refresh_token, { scope: params.scope })).body.scope).toBe(usualScopes);
    },
  );

  test("on any other host another port is refused, on our own page", async () => {
    const client = { redirect_uris: ["https://app.example:4100/signed-in"] };
    const params = { redirect_uri: "https://app.example:50211/signed-in" };
    const { headers } = await visit((await startAuthorization(url, { client, params })).authorizeUrl, {
      accept: "text/html",
    });
    const page = new URL(headers.get("location")!);
    expect(page.origin + page.pathname).toBe(`${url}/authorize`);
    const request = page.searchParams.get("request");
    expect(await trpcClient(url).query("check_authorization", { request })).toEqual({
      problem: expect.stringContaining("has not registered"),
      return_url: null,
      returns_to: null,
    });
    const { error } = await trpcClient(url, cookie).mutate("decide_authorization", { request, approve: true });
    expect(error.code).toBe("NOT_FOUND");
  });

  test.each([
    [{ code_challenge: undefined }, "invalid_request"],
    [{ code_challenge: "short" }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ code_challenge_method: undefined }, "invalid_request"],
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ scope: "skills:read everything" }, "invalid_scope"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
  ])("with %o returns to the client with %s, the state and the issuer", async (params, error) => {
    const { authorizeUrl, state } = await startAuthorization(url, { params });
    const back = new URL((await visit(authorizeUrl)).headers.get("location")!);
    expect(back.origin + back.pathname).toBe(testRedirect);
    expect(Object.fromEntries(back.searchParams)).toEqual({
      ...{ error, state, iss: url },
      error_description: expect.any(String),
    });
  });

  test("a faulty one leads to no web site until the person chooses to go", async () => {
    const options = { client: { redirect_uris: ["https://app.example/back"] }, params: { scope: "everything" } };
    const { authorizeUrl } = await startAuthorization(url, options);
    const page = new URL((await visit(authorizeUrl, { accept: "text/html" })).headers.get("location")!);
    expect(await trpcClient(url).query("check_authorization", Object.fromEntries(page.searchParams))).toMatchObject({
      return_url: expect.stringContaining("https://app.example/back?error=invalid_scope"),
      returns_to: "app.example",
    });
  });

  test("a denial returns to an editor's own scheme, with its query and state intact", async () => {
    const client = { redirect_uris: ["cursor://anysphere.cursor-mcp/oauth/callback?window=1"] };
    const { authorizeUrl } = await startAuthorization(url, { client, params: { state: " a&b=c+d " } });
    const back = await consentTo(authorizeUrl, { approve: false }, cookie);
    expect(back.href).toContain(`${client.redirect_uris[0]}&error=access_denied`);
    expect([back.searchParams.get("state"), back.searchParams.get("iss")]).toEqual([" a&b=c+d ", url]);
  });

  test("may leave out its state, its resource and its only redirect address", async () => {
    const params = { state: undefined, resource: undefined, redirect_uri: undefined, scope: "offline_access" };
    expect((await connect({ params })).scope).toBe(usualScopes);
  });

  test("can't be altered on its way to the page, nor approved with a key", async () => {
    const request = await consentRequestOf((await startAuthorization(url)).authorizeUrl);
    const altered = await trpcClient(url, cookie).query("get_authorization", { request: request.slice(0, -5) });
    expect(altered.error.message).toContain("incomplete");
    const { body } = await toReply(
      fetch(`${url}/api/trpc/decide_authorization`, {
        method: "POST",
        headers: { authorization: `Bearer ${operator.apiKey}`, "content-type": "application/json" },
        body: JSON.stringify(JSON.stringify({ request, approve: true })),
      }),
    );
    expect(body.error).toContain("UNAUTHENTICATED");
  });
});

describe("a code", () => {
  async function getCode() {
    const flow = await startAuthorization(url);
    return { ...flow, code: (await consentTo(flow.authorizeUrl, {}, cookie)).searchParams.get("code")! };
  }

  test("is bound to its verifier, client, redirect address and resource", async () => {
    const { code, exchange } = await getCode();
    for (const [more, error] of [
      [{ code_verifier: "x".repeat(43) }, "invalid_grant"],
      [{ code_verifier: undefined }, "invalid_grant"],
      [{ client_id: (await registerClient(url)).body.client_id }, "invalid_grant"],
      [{ client_id: "nobody" }, "invalid_client"],
      [{ redirect_uri: "http://localhost:4101/signed-in" }, "invalid_grant"],
      [{ resource: `${url}/elsewhere` }, "invalid_target"],
      [{ grant_type: "client_credentials" }, "unsupported_grant_type"],
      [{ code: "a\0b" }, "invalid_request"],
    ] as const)
      expect(await exchange(code, more), error).toMatchObject(refusedWith(error));
    const { status, headers } = await exchange(code, { resource: `${url}/mcp/?tools=core` });
    expect([status, headers.get("cache-control")]).toEqual([200, "no-store"]);
  });

  test("works once, however many send it together, and ends its grant if it comes back later", async () => {
    const { code, exchange } = await getCode();
    const replies = await Promise.all([1, 2, 3, 4].map(() => exchange(code)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 400, 400, 400]);
    const { access_token } = replies.find(({ status }) => status === 200)!.body;
    await gateway.storage.query(
      `UPDATE "ApiKey" SET "createdAt" = ${longAgo} WHERE id = '${await idOf(access_token)}'`,
    );
    await exchange(code, { code_verifier: "x".repeat(43) });
    expect(await statusWith(access_token)).toBe(200);
    expect(await exchange(code)).toMatchObject(refusedWith("invalid_grant"));
    expect(await statusWith(access_token)).toBe(401);
  });

  test("expires", async () => {
    const { code, exchange } = await getCode();
    await gateway.storage.query(`UPDATE "AppCode" SET "expiresAt" = ${longAgo}`);
    expect(await exchange(code)).toMatchObject(refusedWith("invalid_grant", "expired"));
  });
});

describe("a refresh token", () => {
  const anHourPasses = async (token: string) =>
    gateway.storage.query(
      `UPDATE "Grant" SET "recentRefreshes" = '[${Date.now() - 3_600_000}]' WHERE "keyId" = '${await idOf(token)}'`,
    );

  test("sent twice at once gives both working tokens; an hour later it is refused and ends the grant", async () => {
    const { refresh, refresh_token, access_token } = await connect();
    const both = await Promise.all([refresh(refresh_token), refresh(refresh_token)]);
    for (const { body } of both) {
      expect(await statusWith(body.access_token)).toBe(200);
      expect(body.refresh_token).not.toBe(refresh_token);
    }
    const key_id = await idOf(access_token);
    await anHourPasses(access_token);
    expect(await refresh(refresh_token)).toMatchObject(refusedWith("invalid_grant", "used before"));
    for (const { body } of both) {
      expect(await statusWith(body.access_token)).toBe(401);
      expect(await refresh(body.refresh_token)).toMatchObject(refusedWith("invalid_grant"));
    }
    const [change] = (await admin("GET /changes?limit=1")).body.changes;
    expect(change).toMatchObject({ operation: "token_reuse", after: { key_id, status: "revoked" } });
  });

  test("that lost a race by two turns gets the newest, which still works an hour later", async () => {
    const { refresh, refresh_token, access_token } = await connect();
    await refresh((await refresh(refresh_token)).body.refresh_token);
    const late = await refresh(refresh_token);
    await anHourPasses(access_token);
    expect((await refresh(late.body.refresh_token)).status).toBe(200);
  });

  test("of a revoked grant gets no grace", async () => {
    const { refresh, revoke, refresh_token } = await connect();
    const { body } = await refresh(refresh_token);
    expect(await statusWith(body.access_token)).toBe(200);
    expect((await revoke(body.access_token)).status).toBe(200);
    expect(await refresh(refresh_token)).toMatchObject(refusedWith("invalid_grant", "revoked"));
    expect(await statusWith(body.access_token)).toBe(401);
  });

  test("is its own client's alone, and lapses unused", async () => {
    const { refresh, revoke, refresh_token, access_token } = await connect();
    const { client_id } = (await registerClient(url)).body;
    expect(await refresh(refresh_token, { client_id })).toMatchObject(refusedWith("invalid_grant", "another client"));
    expect(await revoke(refresh_token, { client_id })).toMatchObject(refusedWith("invalid_grant", "another client"));
    await gateway.storage.query(
      `UPDATE "Grant" SET "idleAt" = ${longAgo} WHERE "keyId" = '${await idOf(access_token)}'`,
    );
    expect(await refresh(refresh_token)).toMatchObject(refusedWith("invalid_grant", "expired"));
  });

  test("can narrow one access token, and never widen it", async () => {
    const { refresh, refresh_token } = await connect({ consent: { scopes: ["integrations:read", "skills:read"] } });
    for (const scope of ["tasks:create", "skills:read admin", "all"])
      expect(await refresh(refresh_token, { scope })).toMatchObject(refusedWith("invalid_scope"));
    const { body: narrow } = await refresh(refresh_token, { scope: "skills:read offline_access" });
    const { body: whole } = await refresh(narrow.refresh_token, { scope: usualScopes });
    expect([narrow.scope, whole.scope]).toEqual(["skills:read", "integrations:read skills:read"]);
    expect((await callWith(whole.access_token, "list_services")).status).toBe(200);
    expect((await callWith(narrow.access_token, "list_services")).status).toBe(403);
  });

  test("changes nothing in the organization", async () => {
    const { refresh, refresh_token } = await connect();
    const revisions = () => gateway.storage.query(`SELECT revision FROM "Organization"`);
    const before = await revisions();
    expect((await refresh(refresh_token)).status).toBe(200);
    expect(await revisions()).toEqual(before);
  });

  test.runIf(onPostgres)("may race on two replicas, and its revocation reaches both within a second", async () => {
    const other = await startGateway({ storage: gateway.storage, env: { TOOLGATE_SECRET: secret } });
    try {
      const { client_id, refresh_token, revoke } = await connect();
      const fields = { grant_type: "refresh_token", refresh_token, client_id };
      const replies = await Promise.all(
        [url, other.url, url, other.url].map((at) => postForm(`${at}/oauth/token`, fields)),
      );
      for (const { body } of replies) expect(await statusWith(body.access_token, other.url)).toBe(200);
      await revoke(refresh_token);
      await sleep(1000);
      expect(await statusWith(replies[0].body.access_token, other.url)).toBe(401);
    } finally {
      await other.stop();
    }
  });
});

describe("an access token", () => {
  test("works only whole, and only in a header", async () => {
    const { access_token, refresh_token, code, refresh } = await connect();
    const { handle } = readToken(new Keyring(secret), "access", access_token)!;
    for (const wrong of [
      `${access_token}A`,
      access_token.slice(0, -1),
      refresh_token,
      code,
      handle,
      `tga_${refresh_token.slice(4)}`,
    ])
      expect(await statusWith(wrong)).toBe(401);
    expect((await postJson(`${url}/mcp?access_token=${access_token}`, {})).status).toBe(401);
    expect(await refresh(access_token)).toMatchObject(refusedWith("invalid_grant"));
  });

  test("without a scope gets a 403 that names it, which is logged; a key's refusal stays a tool result", async () => {
    const { access_token } = await connect({ params: { scope: "integrations:read" } });
    const input = { tool_name: `${service}_echo`, arguments: { message: "hi" } };
    const replies = [
      await callWith(access_token, "execute_tool", input),
      await postMcp(url, access_token, {
        ...{ jsonrpc: "2.0", id: 1, method: "tools/call" },
        params: { name: "execute_tool", arguments: input, requestState: "left to the SDK" },
      }),
      await restClient(url, access_token)(`POST /tools/call/${input.tool_name}`, input),
    ];
    for (const { status, headers, body } of replies) {
      expect([status, body.error.details.required_scope]).toEqual([403, "tasks:create"]);
      expect(headers.get("www-authenticate")).toContain(
        `scope="integrations:read tasks:create", error="insufficient_scope"`,
      );
    }
    const [log] = (await created("POST /analytics/logs/search", { scope: "organization", limit: 1 })).logs;
    expect(log).toMatchObject({ error_code: "PERMISSION_DENIED", key_id: await idOf(access_token) });

    const { api_key } = await created("POST /keys", { name: "Reader", scopes: ["integrations:read"] });
    expect(await callWith(api_key, "execute_tool", input)).toMatchObject({
      status: 200,
      body: { result: { isError: true } },
    });
  });

  test("is masked in a result, and is in no table or log line", async () => {
    const { access_token, refresh_token, code } = await connect();
    const { text } = await admin(`POST /tools/call/${service}_echo`, {
      arguments: { message: `${access_token} ${refresh_token}` },
    });
    const tables = await Promise.all(
      ["ApiKey", "Grant", "AppCode", "ChangeRecord"].map((name) => gateway.storage.query(`SELECT * FROM "${name}"`)),
    );
    for (const token of [access_token, refresh_token, code])
      expect(text + JSON.stringify(tables) + gateway.output()).not.toContain(token.slice(4, 40));
  });
});

test("revoking an unknown token succeeds, and an API key is not one to revoke here", async () => {
  expect((await postForm(`${url}/oauth/revoke`, { token: "unknown" })).status).toBe(200);
  const reply = await postForm(`${url}/oauth/revoke`, { token: operator.apiKey });
  expect(reply).toMatchObject(refusedWith("unsupported_token_type"));
  expect(await statusWith(operator.apiKey)).toBe(200);
});
