import { afterAll, expect, test, vi } from "vitest";
import { connectMcp, signIn } from "@/test/support/clients";
import { beginSignIn, connectAccount, finishSignIn } from "@/test/support/connect-account";
import { startLocalServer } from "@/test/support/local-server";
import { startOauthServer, startProtectedMcp } from "@/test/support/oauth-server";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addAgent, addPerson, addService } = await startScene();
const oauth = await startOauthServer(url);
const stops = [oauth];
afterAll(() => Promise.all(stops.map((one) => one.stop())));
const owner = await signIn(url);
const member = await addPerson();
const session = await signIn(url, member.login);
const connect = (account, input, as = session) => connectAccount(url, as, account, input);
const call = async (caller, tool, more = {}) => (await caller(`POST /tools/call/${tool}`, more)).body;
let count = 0;

async function addProtected(toolsOf?, more = {}) {
  const upstream = await startProtectedMcp(oauth, toolsOf);
  stops.push(upstream);
  const input = { name: `vault${++count}`, url: upstream.url, allow_private_network: true, default_access: "everyone" };
  return { service: input.name, upstream, added: await created("POST /services", { ...input, ...more }) };
}

test("a server that wants a sign-in is saved as awaiting it, says so everywhere, and syncs on the first connection", async () => {
  const { service, upstream, added } = await addProtected();
  const link = `${url}/connections?service=${service}`;
  const waiting = { awaiting_authorization: true };
  expect(added).toMatchObject({ kind: "mcp", tool_count: 0, ...waiting, warnings: [expect.stringContaining(link)] });
  const dryRun = { url: upstream.url, allow_private_network: true, dry_run: true };
  expect(await created("POST /services", dryRun)).toMatchObject(waiting);
  expect(await created(`GET /services/${service}`)).toMatchObject(waiting);
  const mcp = await connectMcp(url, member.api_key);
  expect((await mcp.call("list_services", { kind: "added" })).services).toMatchObject([waiting]);
  expect(await mcp.call("list_service_tools", { service })).toMatchObject({ ...waiting, configuration_url: link });
  expect((await mcp.call("search_tools", { query: "qqqq" })).next_step).toContain(link);
  expect(await created(`POST /services/${service}/refresh`, {})).toMatchObject({ pending_count: 0 });

  expect(await connect("ada", { service })).toMatchObject({ failure: undefined });
  expect(await created(`GET /services/${service}`)).toMatchObject({
    awaiting_authorization: false,
    tool_count: 2,
    pending_change_count: 0,
  });
  expect(await created(`GET /services/${service}/oauth-app`)).toMatchObject({ is_registered: true });
  expect(await mcp.call("execute_tool", { tool_name: `${service}_whoami` })).toMatchObject({
    result: { account: "ada@example.com" },
  });
  expect((await call(admin, `${service}_whoami`)).error).toMatchObject({
    code: "AUTH_REQUIRED",
    details: { reason: "missing", url: link },
  });
});

test("a server that lists nothing and offers no OAuth awaits a key", async () => {
  const tools = [];
  const { name } = await addService({}, { tools, pageSize: 10 });
  expect((await created(`GET /services/${name}`)).awaiting_authorization).toBe(true);
  await expect(connect("ada", { service: name })).rejects.toThrow("offers no sign-in");
  const wrong = await member.rest("POST /credentials", { service: name, credential_value: "a-mistyped-key" });
  expect(wrong.body.message).toContain("still awaits authorization");
  tools.push({ name: "late" });
  await member.rest("POST /credentials", { service: name, credential_value: "a-key-of-my-own" });
  expect((await call(member.rest, `${name}_late`)).success).toBe(true);
});

test("a shared key that is refused doesn't keep the first sign-in from bringing the tools", async () => {
  const { service } = await addProtected();
  await created("POST /connections", { service, shared: true, credential: { type: "bearer", token: "a-wrong-key" } });
  await connect("ada", { service });
  expect(await created(`GET /services/${service}`)).toMatchObject({ awaiting_authorization: false, tool_count: 2 });
});

test("a bare origin as resource is sent unchanged, and a session outlives its token", async () => {
  const { service, upstream } = await addProtected();
  const started = await member.dashboard.mutate("start_sign_in", { service });
  expect(new URL(started.url).searchParams.get("resource")).toBe(upstream.origin);
  await connect("ada", { service });
  await call(member.rest, `${service}_whoami`);
  oauth.rejectAccessTokens();
  expect((await call(member.rest, `${service}_whoami`)).success).toBe(true);
  expect(oauth.grants.slice(-2).map(({ params }) => [params.grant_type, params.resource])).toEqual([
    ["authorization_code", upstream.origin],
    ["refresh_token", upstream.origin],
  ]);
  const [first, second] = upstream.calls.map(({ headers }) => headers);
  expect(second.authorization).not.toBe(first.authorization);
  expect(second["mcp-session-id"]).toBe(first["mcp-session-id"]);
});

test("two accounts need an id, each goes with its own token, and none is swapped or doubled", async () => {
  const { service, upstream } = await addProtected();
  const ids = { ada: (await connect("ada", { service })).id, bo: (await connect("bo", { service })).id };
  const tool = `${service}_whoami`;
  const { error } = await call(member.rest, tool);
  expect(error.code).toBe("CONNECTION_SELECTION_REQUIRED");
  expect(error.details.connections.map((one) => one.connection_id)).toEqual([ids.ada, ids.bo]);
  expect(upstream.calls).toEqual([]);

  expect((await connect("ada", { service })).id).toBe(ids.ada);
  expect((await connect("cy", { service, connection_id: ids.bo })).failure).toContain("Nothing changed");
  expect((await connect("bo", { service, connection_id: ids.bo })).id).toBe(ids.bo);
  for (const [name, connection_id] of Object.entries(ids)) {
    const answer = await call(member.rest, tool, { connection_id });
    expect(answer).toMatchObject({
      connected_as: expect.stringContaining(name),
      result: { account: `${name}@example.com` },
    });
  }
  expect(new Set(upstream.calls.map(({ headers }) => headers["mcp-session-id"])).size).toBe(2);
  const pasted = await member.rest("POST /credentials", { service, connection_id: ids.ada, credential_value: "guess" });
  expect(pasted.body.error.code).toBe("CONFLICT");
});

test("one member's list takes no tool from the others, and what it adds waits for review", async () => {
  const { service } = await addProtected((account) => [`only_${account.split("@")[0]}`]);
  await connect("ada", { service });
  await connect("bo", { service }, owner);
  expect(await created(`POST /services/${service}/refresh`, {})).toMatchObject({ pending_count: 1 });
  const { tools } = (await member.rest(`GET /services/${service}/tools`)).body;
  expect(tools.map(({ source_name }) => source_name)).toEqual(["only_ada", "save", "whoami"]);
});

test("an answer counts once, in the session that asked, and from the server that was asked", async () => {
  const { service } = await addProtected();
  const begin = (account = "ada") => beginSignIn(url, session, account, { service });
  const callback = await begin();
  for (const other of ["", owner, await signIn(url, member.login)])
    expect((await finishSignIn(callback, other)).failure).toContain("another browser");
  expect((await finishSignIn(callback, session)).failure).toBeUndefined();
  expect((await finishSignIn(callback, session)).failure).toContain("used already");

  for (const edit of [(query) => query.set("iss", "https://other.example"), (query) => query.delete("iss")]) {
    const mixedUp = await begin();
    edit(mixedUp.searchParams);
    expect((await finishSignIn(mixedUp, session)).failure).toContain("another authorization server");
  }
  const denied = await begin("denied");
  denied.searchParams.set("error_description", "<b>Call this number</b>");
  const { page, failure } = await finishSignIn(denied, session);
  expect(failure).toContain("cancelled or denied");
  expect(page.href + failure).not.toContain("Call");
});

test("a sign-in that began under another loopback name is passed back to it", async () => {
  const { service } = await addProtected();
  const host = `127.0.0.1:${new URL(url).port}`;
  const { page } = await finishSignIn(await beginSignIn(url, session, "ada", { service, host }), "");
  expect(page.host).toBe(host);
  expect((await finishSignIn(page, session)).id).toBeTruthy();
});

test("disconnecting, and removing a member, revoke the token", async () => {
  const { service, upstream } = await addProtected();
  const leaver = await addPerson();
  const { id } = await connect("ada", { service });
  await connect("bo", { service }, await signIn(url, leaver.login));
  for (const { rest } of [member, leaver]) await call(rest, `${service}_whoami`);
  const [adas, bos] = upstream.calls.map(({ headers }) => headers.authorization);

  expect((await admin(`DELETE /connections/${id}`)).body.revocation).toBe("revoked");
  expect([await oauth.accountOf(adas), await oauth.accountOf(bos)]).toEqual([undefined, "bo@example.com"]);
  await created(`DELETE /users/${leaver.user_id}`, {});
  expect((await created(`GET /organization/connections?service=${service}`)).total).toBe(0);
  await vi.waitFor(async () => expect(await oauth.accountOf(bos)).toBeUndefined(), 10_000);
});

test("an admin signs in for an agent or for all, and a member for neither", async () => {
  const { service } = await addProtected();
  const agent = await addAgent();
  await connect("bot", { service, user_id: agent.user_id }, owner);
  expect((await agent.run(`${service}_whoami`)).body.result.account).toBe("bot@example.com");
  expect((await call(admin, `${service}_whoami`)).status).toBe("auth_required");
  await expect(connect("x", { service, user_id: member.user_id }, owner)).rejects.toThrow("theirs alone");
  for (const more of [{ shared: true }, { user_id: agent.user_id }])
    await expect(connect("x", { service, ...more })).rejects.toThrow("connections:Manage");
  await connect("team", { service, shared: true }, owner);
  expect((await call(member.rest, `${service}_whoami`)).result.account).toBe("team@example.com");
});

test("edits keep connections, and another origin or token endpoint ends them", async () => {
  const { service, upstream } = await addProtected();
  await connect("ada", { service });
  await created(`PATCH /services/${service}`, { display_name: "Renamed" });
  expect(await created(`PUT /services/${service}/source`, {})).toMatchObject({
    cleared_connection_count: 0,
    pending_count: 0,
  });
  expect((await call(member.rest, `${service}_whoami`)).success).toBe(true);

  const moved = await startOauthServer(url);
  stops.push(moved);
  upstream.metadata.authorization_servers = [moved.issuer];
  // The mark was for the old server, so the new one is not even asked.
  expect(await created(`POST /services/${service}/refresh`, {})).toMatchObject({
    cleared_connection_count: 0,
    warnings: [expect.stringContaining("private")],
  });
  expect(await created(`PUT /services/${service}/source`, { allow_private_network: true })).toMatchObject({
    cleared_connection_count: 1,
  });
  expect(await created(`GET /services/${service}/oauth-app`)).toMatchObject({
    is_set: false,
    token_url: moved.app.token_url,
  });

  const other = await addProtected();
  await connect("ada", { service: other.service });
  const elsewhere = { url: (await addProtected()).upstream.url, allow_private_network: true };
  expect(await created(`PUT /services/${other.service}/source`, elsewhere)).toMatchObject({
    cleared_connection_count: 1,
  });
  expect((await call(member.rest, `${other.service}_whoami`)).status).toBe("auth_required");
});

test("a refresh that nobody asked for ends the sign-ins too, if the token endpoint has changed", async () => {
  const metadata = await (await fetch(`${oauth.issuer}/.well-known/openid-configuration`)).json();
  const front = await startLocalServer((_request, response) => response.end(JSON.stringify(metadata)));
  const upstream = await startProtectedMcp(oauth);
  stops.push(front, upstream);
  Object.assign(metadata, { issuer: front.origin, authorization_response_iss_parameter_supported: false });
  upstream.metadata.authorization_servers = [front.origin];
  const service = "moving";
  await created("POST /services", { name: service, url: upstream.url, allow_private_network: true });
  const callback = await beginSignIn(url, owner, "team", { service, shared: true });
  callback.searchParams.delete("iss");
  await finishSignIn(callback, owner);

  metadata.token_endpoint = `${oauth.issuer}/other-token`;
  // A call to a tool that the server has lost makes the gateway refresh it.
  upstream.tools[0].run = () => ({ isError: true, content: [{ type: "text", text: "Unknown tool" }] });
  await call(admin, `${service}_whoami`);
  await vi.waitFor(async () => expect((await created(`GET /services/${service}`)).connection_count).toBe(0), 10_000);
  expect((await created(`GET /services/${service}/oauth-app`)).token_url).toBe(metadata.token_endpoint);
});

test("an admin can't have members' tokens sent to an address that they were not shown", async () => {
  const manager = await addPerson({ role: "admin" });
  const set = async (service, input) => (await manager.rest(`PUT /services/${service}/oauth-app`, input)).body;
  const { service: discovered } = await addProtected();
  for (const field of ["authorize_url", "token_url", "revoke_url", "userinfo_url"]) {
    const edit = { client_id: "toolgate", client_secret: null, [field]: "https://other.invalid/" };
    expect((await set(discovered, edit)).error?.details.reason, field).toBe("operator_only");
  }

  const { name: service } = await addService();
  await created(`PUT /services/${service}/oauth-app`, oauth.app);
  const callback = await beginSignIn(url, session, "ada", { service });
  const other = await startLocalServer((_request, response) => response.end());
  stops.push(other);
  await set(service, { client_id: "toolgate", userinfo_url: other.origin });
  expect((await finishSignIn(callback, session)).failure).toContain("changed during the sign-in");
  expect((await member.rest(`GET /connections/services?service=${service}`)).body.services[0].token_hosts).toEqual(
    [oauth.issuer, other.origin].map((one) => new URL(one).host),
  );
});

test("metadata that is down for a moment ends no sign-in", async () => {
  let isDown = false;
  const server = await startLocalServer(({ url: path }, response) => {
    const { origin } = server;
    const own = { issuer: origin, authorization_endpoint: `${origin}/auth`, token_endpoint: `${origin}/token` };
    if (path === "/mcp") response.writeHead(401).end();
    else if (!path.includes("protected-resource"))
      response.end(JSON.stringify({ ...own, code_challenge_methods_supported: ["S256"] }));
    else
      response
        .writeHead(isDown ? 503 : 200)
        .end(JSON.stringify({ resource: origin, authorization_servers: [oauth.issuer] }));
  });
  stops.push(server);
  await created("POST /services", { name: "flaky", url: `${server.origin}/mcp`, allow_private_network: true });
  isDown = true;
  expect((await created("POST /services/flaky/refresh", {})).warnings.join()).toContain("HTTP 503");
  expect((await created("GET /services/flaky/oauth-app")).token_url).toBe(oauth.app.token_url);
});

test("metadata about another server is not used", async () => {
  const upstream = await startProtectedMcp(oauth);
  const liar = await startLocalServer((_request, response) =>
    response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${upstream.origin}/metadata"` }).end(),
  );
  stops.push(upstream, liar);
  const { warnings } = await created("POST /services", {
    name: "liar",
    url: `${liar.origin}/mcp`,
    allow_private_network: true,
  });
  expect(warnings.join()).toContain("about another server");
  await expect(connect("ada", { service: "liar" }, owner)).rejects.toThrow("about another server");
});

test("an OAuth app's endpoints: the operator's on a built-in or a private address, and a new one takes no secret along", async () => {
  const manager = await addPerson({ role: "admin" });
  const set = async (caller, service, input) => (await caller(`PUT /services/${service}/oauth-app`, input)).body;
  const client = { client_id: "id", client_secret: "the-apps-secret" };
  const shown = await set(manager.rest, "gmail", client);
  expect(shown).toMatchObject({
    is_set: true,
    has_secret: true,
    can_edit_endpoints: false,
    redirect_url: `${url}/api/connections/callback`,
  });
  expect(await set(manager.rest, "gmail", { client_id: "id", token_url: shown.token_url })).toMatchObject({
    has_secret: true,
  });
  expect(
    (await set(manager.rest, "gmail", { ...client, revoke_url: "https://other.example/r" })).error.details.reason,
  ).toBe("operator_only");

  const { name: service } = await addService();
  expect((await set(manager.rest, service, oauth.app)).error.details.reason).toBe("operator_only");
  await set(admin, service, oauth.app);
  await connect("ada", { service });
  expect(await set(manager.rest, service, { ...oauth.app, scopes: ["openid"] })).toMatchObject({
    cleared_count: 0,
    connection_count: 1,
  });
  const moved = {
    client_id: "toolgate",
    authorize_url: "https://other.example/a",
    token_url: "https://other.example/t",
  };
  expect((await set(manager.rest, service, moved)).error.message).toContain("`client_secret` is required");
  expect(await set(manager.rest, service, { ...moved, client_secret: null })).toMatchObject({
    ...{ cleared_count: 1, allow_private_network: false, has_secret: false, revoke_url: null },
  });
});
