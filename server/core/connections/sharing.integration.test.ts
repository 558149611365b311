import { expect, onTestFinished, test, vi } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

const { gateway, url, admin, created, addAgent, addPerson, addService } = await startScene();
const [member, manager] = [await addPerson(), await addPerson({ role: "admin" })];
const bearer = (token) => ({ type: "bearer", token });
const store = async ({ rest }, input) => (await rest("POST /credentials", input)).body;

async function addShared() {
  const { name: service, upstream } = await addService({ auth: bearer("shared-token") });
  const { connection_id: id } = await created(`GET /services/${service}`);
  /** The token that the call went with, or else its error. */
  const sentBy = async ({ rest }, more = {}) => {
    const { error } = (await rest(`POST /tools/call/${service}_list`, more)).body;
    return error ?? upstream.calls.at(-1).headers.authorization.replace("Bearer ", "");
  };
  const share = (caller, audience, subject_ids) => caller(`PUT /connections/${id}/sharing`, { audience, subject_ids });
  return { service, id, sentBy, share };
}

test("a personal connection is its member's alone, though an admin sees and removes it", async () => {
  const { service, sentBy } = await addShared();
  const { connection_id } = await store(member, { service, credential_value: " Bearer own-token\n" });
  expect((await sentBy(member)).code).toBe("CONNECTION_SELECTION_REQUIRED");
  expect((await member.rest(`GET /services/${service}/tools`)).body.tools[0]).toMatchObject({
    readiness: "ready",
    connection_count: 2,
  });
  expect(await sentBy(member, { connection_id })).toBe("own-token");
  expect((await sentBy({ rest: admin }, { connection_id })).code).toBe("CONNECTION_NOT_FOUND");
  expect((await admin("POST /connections/check", { connection_id })).status).toBe(404);
  expect((await admin(`PUT /connections/${connection_id}/sharing`, { audience: "everyone" })).status).toBe(409);
  expect((await admin("POST /connections", { service, connection_id, credential: bearer("swapped") })).status).toBe(
    403,
  );
  expect((await (await addAgent()).rest(`DELETE /connections/${connection_id}`)).status).toBe(404);

  expect(await store(member, { service, credential_value: "newer-token" })).toMatchObject({
    connection_id,
    replaced: true,
  });
  expect((await member.rest(`PATCH /connections/${connection_id}`, { name: "Work" })).body.name).toBe("Work");
  const listed = await created(`GET /organization/connections?service=${service}&ownership=personal`);
  expect(listed.connections).toMatchObject([
    { user_id: member.user_id, name: "Work", supports_account_selection: false },
  ]);
  await manager.rest(`DELETE /connections/${connection_id}`);
  expect((await sentBy(member, { connection_id })).code).toBe("CONNECTION_NOT_FOUND");
});

test("one member's changes don't make the others' connections load again", async () => {
  const { name: service } = await addService();
  const [bystander, busy] = [await addAgent(), await addAgent()];
  const { connection_id } = await store(bystander, { service, credential_value: "own-token" });
  const accountOf = async ({ rest }) => (await rest(`GET /services/${service}/tools`)).body.tools[0].connected_as;
  await accountOf(bystander);
  // Behind the gateway's back, so only a new load would show it.
  await gateway.storage.query(`UPDATE "Connection" SET "connectedAs" = 'loaded again' WHERE id = '${connection_id}'`);
  const own = `/connections/${(await store(busy, { service, credential_value: "other-token" })).connection_id}`;
  expect((await busy.rest(`PATCH ${own}`, { name: "Work" })).status).toBe(200);
  expect((await busy.rest(`DELETE ${own}`)).status).toBe(200);
  expect(await accountOf(bystander)).toBeUndefined();
  await bystander.rest(`PATCH /connections/${connection_id}`, { name: "Work" });
  expect(await accountOf(bystander)).toBe("loaded again");
});

test.runIf(onPostgres)("a member's new and removed connection hold on another replica", async () => {
  const { service, sentBy } = await addShared();
  await created(`PUT /services/${service}/connection-rule`, { rule: "personal" });
  const second = await startGateway({ storage: gateway.storage });
  onTestFinished(() => second.stop());
  const sent = () => sentBy({ rest: restClient(second.url, member.api_key) });
  expect((await sent()).code).toBe("AUTH_REQUIRED");
  const { connection_id } = await store(member, { service, credential_value: "own-token" });
  await vi.waitFor(async () => expect(await sent()).toBe("own-token"), 10_000);
  await member.rest(`DELETE /connections/${connection_id}`);
  await vi.waitFor(async () => expect((await sent()).code).toBe("AUTH_REQUIRED"), 10_000);
});

test("a call's 401 shows in search until a call works again", async () => {
  const tools = [
    { name: "open", readOnly: true },
    { name: "shut", readOnly: true, run: (_args, _seen, response) => void response.writeHead(401).end() },
  ];
  const { name } = await addService({ auth: bearer("some-token") }, { tools });
  for (const [tool, readiness] of [
    ["shut", "needs_credential"],
    ["open", "ready"],
  ]) {
    await member.rest(`POST /tools/call/${name}_${tool}`, {});
    expect((await member.rest("GET /services")).body.services.find((one) => one.name === name)).toMatchObject({
      readiness,
    });
  }
});

test("a shared connection follows its list, which a new `auth` leaves alone", async () => {
  const { service, id, sentBy, share } = await addShared();
  const agent = await addAgent();
  const { group_id } = await created("POST /groups", { name: service });
  await created(`PATCH /groups/${group_id}`, { add_user_ids: [member.user_id] });
  expect((await member.rest(`DELETE /connections/${id}`)).status).toBe(403);
  await share(admin, "listed", [group_id]);
  await created(`PATCH /services/${service}`, { auth: bearer("second-token") });
  expect(await sentBy(member)).toBe("second-token");
  for (const outsider of [agent, manager]) expect((await sentBy(outsider)).code).toBe("AUTH_REQUIRED");
  expect((await agent.rest(`GET /connections?service=${service}`)).body.total).toBe(0);
  await created(`DELETE /groups/${group_id}`, {});
  expect((await sentBy(member)).code).toBe("AUTH_REQUIRED");
  expect((await created(`GET /organization/connections?service=${service}`)).connections[0].shared_with).toEqual([]);
});

test("a built-in service's shared connection starts with admins", async () => {
  await created("PATCH /services/stripe", { auth: bearer("rk_test_0123456789") });
  const readiness = async ({ rest }) => (await rest("GET /services/stripe/tools")).body.tools[0].readiness;
  expect([await readiness(member), await readiness(manager)]).toEqual(["needs_credential", "ready"]);
});

test("an admin who may not use a shared connection can't get at it by any road", async () => {
  const { service, share } = await addShared();
  const [holder, own] = [await addAgent(), (await manager.rest("POST /agents", { name: "Own" })).body];
  const { group_id } = await created("POST /groups", { name: service });
  await share(admin, "listed", [group_id, holder.user_id]);
  const roads = [
    () => share(manager.rest, "admins"),
    () => share(manager.rest, "listed", [manager.user_id]),
    () => share(manager.rest, "listed", [own.user_id]),
    () => manager.rest(`PATCH /groups/${group_id}`, { add_user_ids: [manager.user_id] }),
    () => manager.rest(`PATCH /groups/${group_id}`, { add_user_ids: [own.user_id] }),
    () => manager.rest("POST /invitations", { email: "second-self@example.com", group_ids: [group_id] }),
    () => manager.rest("POST /keys", { name: "Theirs", user_id: holder.user_id }),
  ];
  for (const road of roads) expect((await road()).body.error?.details.reason, String(road)).toBe("escalation");
  expect((await share(manager.rest, "listed", [])).status).toBe(200);
});

test("an admin who is denied a service still manages its connections, and makes none of their own", async () => {
  const { service } = await addShared();
  for (const { user_id } of [manager, member])
    await created(`PUT /users/${user_id}/services/${service}`, { enabled: false });
  const route = `GET /connections/services?service=${service}`;
  expect((await manager.rest(route)).body.services).toMatchObject([{ may_use: false, tool_count: 0 }]);
  expect((await member.rest(route)).status).toBe(404);
  expect((await store(manager, { service, credential_value: "own-token" })).error.code).toBe("NOT_FOUND");
});

test("the service's rule decides which connections count, and refuses one that it would ignore", async () => {
  const { service, id, sentBy } = await addShared();
  const setRule = (rule) => created(`PUT /services/${service}/connection-rule`, { rule });
  expect(await setRule("personal")).toMatchObject({ ignored_count: 1 });
  expect((await sentBy(member)).details).toMatchObject({
    ...{ reason: "org_policy", credential_policy: { mode: "personal" }, url: `${url}/connections?service=${service}` },
    credential_schema: [{ type: "bearer", fields: [{ name: "token" }] }],
  });
  expect((await sentBy(member, { connection_id: id })).details.reason).toBe("org_policy");
  await store(member, { service, credential_value: "own-token" });
  expect(await sentBy(member)).toBe("own-token");
  await setRule("shared");
  expect(await sentBy(member)).toBe("shared-token");
  expect((await store(member, { service, credential_value: "ignored" })).error.details.reason).toBe("org_policy");
});

test("a stored credential is checked against the fields that the service takes", async () => {
  const { name: service, upstream } = await addService({
    auth: { type: "headers", headers: { "X-Id": "a", "X-Pass": "b" } },
  });
  const mcp = await connectMcp(url, member.api_key);
  const stored = (input) => mcp.call("store_credential", { service, ...input });
  for (const input of [
    { credential_value: "alone" },
    { credential: { headers: { "X-Id": "1" } } },
    { credential: bearer("x") },
  ])
    expect((await stored(input)).error.details.credential_schema).toMatchObject([
      { fields: [{ name: "X-Id" }, { name: "X-Pass" }] },
    ]);
  const { connection_id } = await stored({ credential: { headers: { "x-id": "mine", "X-Pass": "my-password" } } });
  await mcp.call("execute_tool", { tool_name: `${service}_list`, connection_id });
  expect(upstream.calls[0].headers).toMatchObject({ "x-id": "mine", "x-pass": "my-password" });

  const { name: open } = await addService();
  const refused = [
    { credential_value: "vault://kv/app" },
    { credential_type: "basic", credential_value: "no-colon" },
    { credential: { type: "headers", headers: { "X-Forwarded-User": "root" } } },
    {
      credential: {
        type: "client_credentials",
        token_url: "https://other.example/t",
        client_id: "a",
        client_secret: "b",
      },
    },
    { service: "gmail", credential_value: "guess" },
    { service: "hacker_news", credential_value: "none" },
  ];
  for (const input of refused)
    expect((await stored({ service: open, ...input })).error?.code, JSON.stringify(input)).toBe("INVALID_ARGUMENTS");

  for (const credential_value of ["vault://kv/app#key", "Bearer env://KEY"])
    expect((await stored({ service: open, credential_value })).error.code).toBe("PERMISSION_DENIED");

  const inQuery = { service: open, credential: { type: "api_key", in: "query", name: "project_key", key: "other" } };
  expect((await stored(inQuery)).auth_type).toBe("api_key");
  await created(`PUT /users/${member.user_id}/tools/${open}_create`, { enabled: false });
  expect((await stored(inQuery)).error.code).toBe("INVALID_ARGUMENTS");
});

test("a key that is limited to one service reaches no other's connections", async () => {
  const [allowed, other] = [await addShared(), await addShared()];
  const { api_key } = await created("POST /keys", {
    name: "Limited",
    scopes: ["all"],
    allowed_services: [allowed.service],
  });
  const rest = restClient(url, api_key);
  for (const route of ["GET /connections", "GET /organization/connections"])
    expect((await rest(route)).body.connections.map(({ service }) => service)).toEqual([allowed.service]);
  const { service, id } = other;
  const replies = [
    await rest("POST /credentials", { service, credential_value: "some-token" }),
    await rest("POST /connections", { service, shared: true, credential: bearer("some-token") }),
    await rest("POST /connections/check", { connection_id: id }),
    await rest(`GET /services/${service}/oauth-app`),
    await rest(`PATCH /services/${service}`, { auth: null }),
    await rest(`PUT /services/${service}/source`, {}),
    await other.share(rest, "listed"),
    await rest(`DELETE /connections/${id}`),
  ];
  expect(replies.map(({ status }) => status)).toEqual(Array(8).fill(404));
});
