import { expect, test } from "vitest";
import { signIn, toReply, trpcClient } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, created, addPerson, addAgent } = await startScene();

const scimClient = (token: string) => (route: string, body?: unknown) => {
  const [method, ...path] = route.split(" ");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/scim+json" };
  return toReply(fetch(`${url}/scim/v2${path.join(" ")}`, { method, headers, body: JSON.stringify(body) }));
};
let scim = scimClient((await created("POST /scim/token", {})).token);

const patch = (path: string, ...Operations: object[]) => scim(`PATCH ${path}`, { Operations });
const setActive = (id: string, value: unknown) => patch(`/Users/${id}`, { op: "Replace", path: "active", value });
const addUser = async (userName: string) => (await scim("POST /Users", { userName })).body.id as string;
const find = async (type: string, filter: string) =>
  (await scim(`GET /${type}?filter=${encodeURIComponent(filter)}`)).body.Resources.map(({ id }: any) => id);
const membersOf = async (id: string) => (await scim(`GET /Groups/${id}`)).body.members.map(({ value }: any) => value);

test("it describes itself, and refuses in SCIM's shape", async () => {
  expect((await scim("GET /ServiceProviderConfig")).body.patch.supported).toBe(true);
  expect((await scim("GET /ResourceTypes")).body.totalResults).toBe(2);
  expect((await scim("GET /Schemas/urn:ietf:params:scim:schemas:core:2.0:User")).body.name).toBe("User");
  const refused = await scimClient("wrong")("GET /Users");
  expect(refused.headers.get("content-type")).toBe("application/scim+json");
  expect(refused.body).toMatchObject({ schemas: ["urn:ietf:params:scim:api:messages:2.0:Error"], status: "401" });
  expect((await scim("GET /Users?filter=userName eq")).body.scimType).toBe("invalidFilter");
  expect((await scim("POST /Users", { userName: "a\0@example.com" })).body.detail).toContain("control characters");
  expect((await scim("POST /Users", { userName: "no-address" })).body.detail).toContain("email address");
  expect((await scim("GET /Users/%00")).status).toBe(404);
});

test("a user is created, found, patched, replaced and deleted, and gets no role or password from it", async () => {
  const enterprise = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User";
  const user = {
    userName: "Lifecycle@upn.example",
    externalId: "Ext-1",
    emails: [{ type: "work", primary: true, value: "lifecycle@example.com" }],
  };
  const made = await scim("POST /Users", {
    ...user,
    password: "not kept",
    roles: [{ value: "owner" }],
    name: { givenName: "Test" },
  });
  const { id } = made.body;
  expect([made.status, made.headers.get("location"), made.body.password]).toEqual([
    201,
    `${url}/scim/v2/Users/${id}`,
    undefined,
  ]);
  expect((await scim("POST /Users", { userName: "lifecycle@UPN.example" })).body.scimType).toBe("uniqueness");
  for (const filter of [
    'USERNAME eq "lifecycle@upn.example"',
    'externalId eq "Ext-1"',
    'emails[type eq "work"].value sw "LIFE"',
  ])
    expect(await find("Users", filter)).toEqual([id]);
  expect(await find("Users", 'externalId eq "ext-1"')).toEqual([]);

  const patched = await patch(
    `/Users/${id}`,
    { op: "REPLACE", value: { "name.familyName": "User", [`${enterprise}:department`]: "Support" } },
    { op: "Replace", path: 'emails[type eq "work"].value', value: "moved@example.com" },
    { op: "Add", path: 'phoneNumbers[type eq "mobile"].value', value: "1" },
    { op: "Remove", path: "externalid" },
  );
  expect(patched.body).toMatchObject({
    [enterprise]: { department: "Support" },
    phoneNumbers: [{ type: "mobile", value: "1" }],
  });
  expect(patched.body.externalId).toBeUndefined();
  expect((await admin(`GET /users/${id}`)).body).toMatchObject({
    name: "Test User",
    email: "moved@example.com",
    role: "member",
  });
  expect((await patch(`/Users/${id}`, { op: "add", path: "__proto__.x", value: 1 })).body.scimType).toBe("invalidPath");
  expect((await scim(`GET /Users/${id}?attributes=name.givenName`)).body).toEqual({
    id,
    schemas: expect.any(Array),
    name: { givenName: "Test" },
  });

  expect((await scim(`PUT /Users/${id}`, user)).body.phoneNumbers).toBeUndefined();
  expect((await scim(`DELETE /Users/${id}`)).status).toBe(204);
  expect((await scim(`GET /Users/${id}`)).status).toBe(404);
  expect((await scim("POST /Users", user)).status).toBe(201);
});

test("an earlier member is adopted, and their key and session stop when the provider says so", async () => {
  const person = await addPerson();
  expect(await find("Users", `userName eq "${person.login.email.toUpperCase()}"`)).toEqual([person.user_id]);
  expect((await setActive(person.user_id, "False")).body.active).toBe(false);
  expect((await person.rest("GET /me")).status).toBe(401);
  expect((await person.dashboard.query("get_me")).error.code).toBe("UNAUTHENTICATED");
  await setActive(person.user_id, "True");
  expect((await person.rest("GET /me")).status).toBe(200);
  expect((await setActive(person.user_id, "maybe")).status).toBe(400);
});

test("a sync undoes neither an admin's suspension nor their removal", async () => {
  const id = await addUser("stopped@example.com");
  await created(`PATCH /users/${id}`, { status: "suspended" });
  await setActive(id, false);
  expect((await setActive(id, true)).body.active).toBe(false);
  await admin(`DELETE /users/${id}`);
  expect((await scim("POST /Users", { userName: "stopped@example.com" })).body.detail).toContain("An admin removed");
});

test("only an owner makes a link for a seat that the provider made", async () => {
  const [id, manager] = [await addUser("seat@example.com"), await addPerson({ role: "admin" })];
  expect((await manager.rest(`POST /users/${id}/invitation`)).body.error.details.reason).toBe("escalation");
  expect((await admin(`POST /users/${id}/invitation`)).status).toBe(200);
});

test("the last owner stays", async () => {
  const { user_id } = (await admin("GET /me")).body;
  for (const reply of [await setActive(user_id, false), await scim(`DELETE /Users/${user_id}`)])
    expect(reply.body).toMatchObject({ status: "409", detail: expect.stringContaining("last owner") });
});

test("groups take each provider's patches, and their agents are left alone", async () => {
  const [first, second, agent] = [
    await addUser("first@example.com"),
    await addUser("second@example.com"),
    await addAgent(),
  ];
  const { id } = (await scim("POST /Groups", { displayName: "Support", members: [{ value: first }] })).body;
  const path = `/Groups/${id}`;
  await created(`PATCH /groups/${id}`, { add_user_ids: [agent.user_id] });
  expect((await scim(`GET /Users/${agent.user_id}`)).status).toBe(404);
  expect((await patch(path, { op: "add", path: "members", value: [{ value: agent.user_id }] })).status).toBe(400);

  expect((await patch(path, { op: "Add", path: "members", value: [{ value: second }] })).status).toBe(204);
  await patch(path, { op: "remove", path: `members[value eq "${first}"]` });
  expect(await membersOf(id)).toEqual([second]);
  expect(await find("Groups", `id eq "${id}" and members[value eq "${second}"]`)).toEqual([id]);
  await scim(`PUT ${path}`, { displayName: "Support", members: [{ value: first }, { value: second }] });
  await patch(
    path,
    { op: "Remove", path: "members", value: [{ $ref: null, value: second }] },
    { op: "replace", value: { id, displayName: "Help" } },
  );
  expect(await membersOf(id)).toEqual([first]);
  expect(await find("Groups", 'displayName eq "help"')).toEqual([id]);
  expect((await scim(`GET ${path}?excludedAttributes=members`)).body).not.toHaveProperty("members");

  await scim(`DELETE ${path}`);
  expect((await scim(`GET ${path}`)).status).toBe(404);
  expect((await admin(`GET /groups/${id}`)).body).toMatchObject({
    name: "Help",
    member_count: 1,
    managed_by_scim: false,
  });
});

test("renaming a group in Toolgate draws none of the provider's people into it", async () => {
  const { id } = (await scim("POST /Groups", { displayName: "Powerful" })).body;
  await created(`PATCH /groups/${id}`, { name: "Everyone" });
  await created("POST /groups", { name: "Local" });
  expect(await find("Groups", 'displayName eq "Everyone" or displayName eq "Local"')).toEqual([]);
  expect((await scim("POST /Groups", { displayName: "local" })).body.scimType).toBe("uniqueness");
});

test("a token sees only its own organization", async () => {
  const [user, group] = [
    await addUser("ours@example.com"),
    (await scim("POST /Groups", { displayName: "Ours" })).body.id,
  ];
  const dashboard = trpcClient(url, await signIn(url));
  const { organization_id } = await dashboard.mutate("create_organization", { name: "Second" });
  await dashboard.mutate("switch_organization", { organization_id });
  const theirs = scimClient((await dashboard.mutate("create_scim_token")).token);
  expect((await theirs("GET /Users")).body.totalResults).toBe(1);
  for (const route of [
    `GET /Users/${user}`,
    `DELETE /Users/${user}`,
    `GET /Groups/${group}`,
    `DELETE /Groups/${group}`,
  ])
    expect((await theirs(route)).status).toBe(404);
  expect((await theirs("POST /Groups", { displayName: "Theirs", members: [{ value: user }] })).status).toBe(400);
  await dashboard.mutate("revoke_scim_token");
  expect((await theirs("GET /Users")).status).toBe(401);
});

test("it pages, looks up and regroups 10,000 people", async () => {
  const { user_id } = (await admin("GET /me")).body;
  await gateway.storage.query(`
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
    INSERT INTO "Member" ("id", "organizationId", "kind", "status", "email", "name", "role", "createdAt")
    SELECT 'bulk-' || i, "organizationId", 'person', 'active', 'bulk' || i || '@example.com', 'Bulk', 'member', "createdAt"
    FROM n, "Member" WHERE "id" = '${user_id}'`);
  expect((await scim("GET /Users?startIndex=9001&count=5000")).body).toMatchObject({
    startIndex: 9001,
    itemsPerPage: 1000,
  });
  expect(await find("Users", 'userName eq "bulk7777@example.com"')).toEqual(["bulk-7777"]);

  const members = Array.from({ length: 600 }, (_, index) => ({ value: `bulk-${index + 1}` }));
  const { id } = (await scim("POST /Groups", { displayName: "All", members })).body;
  await gateway.storage.query(`
    INSERT INTO "GroupMember" ("organizationId", "groupId", "memberId")
    SELECT "organizationId", '${id}', "id" FROM "Member" WHERE "name" = 'Bulk' ON CONFLICT DO NOTHING`);
  await patch(`/Groups/${id}`, { op: "remove", path: "members", value: members });
  expect(await membersOf(id)).toHaveLength(9400);
});

test("only an owner makes a token, and once they are none it only shuts people out", async () => {
  const person = await addPerson({ role: "owner" });
  const leaver = await addUser("late-leaver@example.com");
  const earlier = scim;
  scim = scimClient((await person.rest("POST /scim/token", {})).body.token);
  expect((await earlier("GET /Users")).status).toBe(401);
  await created(`PATCH /users/${person.user_id}`, { role: "admin" });
  expect((await person.rest("POST /scim/token", {})).status).toBe(403);
  expect((await scim("POST /Groups", { displayName: "Late" })).status).toBe(403);
  expect((await setActive(leaver, false)).body.active).toBe(false);
  expect((await setActive(leaver, true)).status).toBe(403);
  const owner = await addPerson({ role: "owner" });
  expect((await setActive(owner.user_id, false)).status).toBe(403);
  expect((await scim(`DELETE /Users/${owner.user_id}`)).status).toBe(403);
  expect((await scim(`DELETE /Users/${leaver}`)).status).toBe(204);
  expect((await admin("GET /scim")).body.needs_new_token).toBe(true);
});
