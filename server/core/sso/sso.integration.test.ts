import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startIdentityProvider } from "@/test/support/identity-provider";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";
import { ssoBrowser } from "@/test/support/sso-browser";

const { gateway, url, admin, created, addPerson, addService } = await startScene();
const own = await startIdentityProvider(url);
const other = await startIdentityProvider(url, { claimsInIdToken: true });
afterAll(() => Promise.all([own.stop(), other.stop()]));

const { provider_id: provider } = await created("POST /sso/providers", own.registration);
const { provider_id: otherProvider } = await created("POST /sso/providers", {
  ...other.registration,
  name: "Other provider",
  issuer: `${other.issuer}/.well-known/openid-configuration`,
});
await created("PATCH /sso/settings", {
  provider_id: provider,
  join_domains: [" @Staff.Example "],
  join_groups: ["Contractors"],
});

const staff = (subject: string, claims: object = {}) => ({
  email: `${subject}@staff.example`,
  email_verified: true,
  ...claims,
});

function arrive(subject: string, claims: object = staff(subject), query: Record<string, string> = {}, session = "") {
  for (const { users } of [own, other]) users.set(subject, claims);
  return ssoBrowser(url, session).signIn(subject, { provider, ...query });
}

const tokenOf = ({ link }: { link: string }) => new URL(link).searchParams.get("token")!;

test("only the operator manages providers, each is checked when saved, and its secret is never shown", async () => {
  const owner = await addPerson({ role: "owner" });
  expect((await owner.rest("POST /sso/providers", own.registration)).body.error.details.reason).toBe("operator_only");
  const manager = await addPerson({ role: "admin" });
  expect((await manager.rest("PATCH /sso/settings", { required: false })).body.error.details.reason).toBe("owner_only");

  const refusalOf = async (changes: object) =>
    (await admin("POST /sso/providers", { ...own.registration, ...changes })).body.error.message;
  expect(await refusalOf({})).toContain("already has that issuer");
  expect(await refusalOf({ allow_private_network: false })).toContain("must use https");
  expect(await refusalOf({ allow_private_network: false, issuer: own.issuer.replace("http", "https") })).toContain(
    "private or local",
  );
  expect(await refusalOf({ name: "a\0b" })).toContain("control characters");
  const redirecting = await startLocalServer((_seen, response) =>
    response.writeHead(307, { location: "/elsewhere" }).end(),
  );
  expect(await refusalOf({ issuer: redirecting.origin })).toContain("HTTP 307");
  expect(redirecting.requests).toHaveLength(1);
  await redirecting.stop();

  expect((await admin(`DELETE /sso/providers/${provider}`)).status).toBe(409);
  expect((await admin("PATCH /sso/settings", { join_domains: ["staff.example/path"] })).status).toBe(400);
  const shown = [(await admin("GET /sso/providers")).body, (await admin("GET /changes?type=sso")).body];
  expect(shown[0].redirect_uri).toBe(`${url}/api/sso/callback`);
  expect(JSON.stringify([shown, await gateway.storage.query(`SELECT * FROM "SsoProvider"`)])).not.toContain(
    own.registration.client_secret,
  );
});

test("a newcomer joins by a listed domain or group, as a member with no password", async () => {
  const first = await arrive("by-domain", staff("By-Domain", { name: "By domain" }), { next: "/keys" });
  expect(first.me).toMatchObject({
    email: "by-domain@staff.example",
    name: "By domain",
    role: "member",
    has_password: false,
  });
  expect(first.page.searchParams.get("next")).toBe("/keys");
  expect((await arrive("by-domain", { email: "renamed@elsewhere.example" })).me.user_id).toBe(first.me.user_id);
  expect((await arrive("by-group", { email: "by-group@elsewhere.example", groups: ["contractors"] })).me.role).toBe(
    "member",
  );
});

test.each([
  ["an unverified address", staff("refused", { email_verified: false }), {}, "has not verified"],
  ["a subdomain", staff("refused", { email: "refused@sub.staff.example" }), {}, "No organization"],
  ["another provider", staff("refused"), { provider: otherProvider }, "No organization"],
  [
    "an existing account's address",
    staff("refused", { email: operator.email, groups: ["Contractors"] }),
    {},
    "already exists",
  ],
  ["no address", { groups: ["Contractors"] }, {}, "no usable email"],
])("%s gets nobody in", async (_name, claims, query, message) => {
  const { failure, me } = await arrive("refused", claims, query);
  expect(failure).toContain(message);
  expect(me.error.code).toBe("UNAUTHENTICATED");
  expect(await gateway.storage.query(`SELECT * FROM "Identity" WHERE "subject" = 'refused'`)).toEqual([]);
});

test("an invitation is taken up by its link through any provider, or by verified address through the organization's", async () => {
  const byLink = await created("POST /invitations", { email: "by-link@elsewhere.example", role: "admin" });
  const query = { provider: otherProvider, invitation: tokenOf(byLink) };
  expect((await arrive("by-link", {}, query)).me).toMatchObject({ user_id: byLink.user_id, role: "admin" });
  const again = await arrive("by-link-again", {}, query);
  expect([again.page.pathname, again.failure]).toEqual(["/join", expect.stringContaining("was used")]);

  const { user_id, email } = await created("POST /invitations", { email: "by-address@elsewhere.example" });
  expect((await arrive("by-address", { email })).failure).toContain("has not verified");
  expect((await arrive("by-address", { email, email_verified: true }, { provider: otherProvider })).failure).toContain(
    "No organization",
  );
  expect((await arrive("by-address", { email, email_verified: true })).me.user_id).toBe(user_id);
});

test("an invitation gives no more than its sender now has", async () => {
  const sender = await addPerson({ role: "admin" });
  const { body } = await sender.rest("POST /invitations", { email: "outranks@staff.example", role: "admin" });
  await created(`PATCH /users/${sender.user_id}`, { role: "member" });
  expect((await arrive("outranks")).failure).toContain("more than its sender");
  expect((await arrive("outranks", {}, { invitation: tokenOf(body) })).failure).toContain("more than its sender");
});

test("someone provisioned by SCIM takes up their membership, and their session ends when the provider says so", async () => {
  const { token } = await created("POST /scim/token", {});
  const scim = (method: string, path: string, body: object) =>
    fetch(`${url}/scim/v2${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
  const email = "provisioned@elsewhere.example";
  const { id } = (await (await scim("POST", "/Users", { userName: email })).json()) as { id: string };
  const { me, dashboard } = await arrive("provisioned", { email, email_verified: true });
  expect(me.user_id).toBe(id);
  await scim("PATCH", `/Users/${id}`, { Operations: [{ op: "replace", value: { active: false } }] });
  expect((await dashboard.query("get_me")).error.code).toBe("UNAUTHENTICATED");
});

test("an identity links only to the session that asked, and unlinking gives no fresh start", async () => {
  const person = await addPerson();
  own.users.set("linked", staff("linked"));
  const swapped = ssoBrowser(url, await signIn(url, person.login));
  const callback = await swapped.begin("linked", { provider, link: "1" });
  swapped.setSession(await signIn(url));
  expect((await swapped.finish(callback)).failure).toContain("session that began linking");

  const linked = await arrive("linked", undefined, { link: "1" }, await signIn(url, person.login));
  expect([linked.page.pathname, linked.failure]).toEqual(["/account", undefined]);
  expect((await arrive("linked")).me.user_id).toBe(person.user_id);
  expect((await arrive("linked", undefined, { link: "1" }, await signIn(url))).failure).toContain("another account");

  expect(await person.dashboard.mutate("unlink_identity", { provider_id: provider })).toEqual({
    provider_id: provider,
  });
  expect((await arrive("linked")).failure).toContain("linked to a member's account before");
  const { dashboard } = await arrive("no-password");
  expect((await dashboard.mutate("unlink_identity", { provider_id: provider })).error.details.reason).toBe("lockout");
});

test("a password reset unlinks the identities that never proved the account's address", async () => {
  const { login } = await addPerson();
  const link = async (subject, claims, via) =>
    arrive(subject, claims, { link: "1", provider: via }, await signIn(url, login));
  await link("mailbox-owner", { email: login.email, email_verified: true }, provider);
  await link("link-holder", staff("link-holder"), otherProvider);

  const command = ["dist/main.js", "reset-password", login.email];
  const { stdout } = await promisify(execFile)(process.execPath, command, { env: gateway.storage.env });
  const password = "taken back again";
  await trpcClient(url).mutate("reset_password", { token: /token=(\S+)/.exec(stdout)![1], password });
  const { providers } = await trpcClient(url, await signIn(url, { ...login, password })).query("list_identities");
  expect(providers.filter(({ linked_at }) => linked_at).map(({ provider_id }) => provider_id)).toEqual([provider]);
});

test("an edit of the settings that another owner overtook is refused", async () => {
  const expected = await created("GET /sso/settings", undefined);
  expect((await admin("PATCH /sso/settings", { required: false, expected })).status).toBe(200);
  const stale = { join_domains: [], expected: { ...expected, join_groups: [] } };
  expect((await admin("PATCH /sso/settings", stale)).body.error.code).toBe("CONFLICT");
});

test("mapped groups follow the claim, and a missing claim lifts no denial", async () => {
  const service = await addService();
  for (const [name, enabled] of [
    ["Allowed", true],
    ["Denied", false],
  ] as const) {
    const { group_id } = await created("POST /groups", { name });
    await created(`PATCH /groups/${group_id}`, { sso_group: `${name} there` });
    await created(`PUT /users/${group_id}/services/${service.name}`, { enabled });
  }
  async function groupsAfter(claims: object) {
    const { me, failure } = await arrive("mapped", staff("mapped", claims));
    return failure ?? (await admin(`GET /users/${me.user_id}`)).body.groups.map(({ name }: any) => name);
  }
  expect(await groupsAfter({ groups: ["allowed there", "Denied there"] })).toEqual(["Allowed", "Denied"]);
  expect(await groupsAfter({})).toEqual(["Denied"]);
  expect(await groupsAfter({ hasgroups: true })).toEqual(["Denied"]);
  expect(await groupsAfter({ groups: "Allowed there" })).toEqual(["Allowed"]);
  expect(await groupsAfter({ hasgroups: true })).toContain("too many groups");
  expect((await admin("GET /changes?type=group_member")).body.changes[0]).toMatchObject({
    operation: "sso_sign_in",
    author_id: null,
  });
});

test("someone suspended or removed stays out until they are invited", async () => {
  const { me } = await arrive("leaver");
  await created(`PATCH /users/${me.user_id}`, { status: "suspended" });
  expect((await arrive("leaver")).failure).toContain("suspended");
  await admin(`DELETE /users/${me.user_id}`);
  expect((await arrive("leaver")).failure).toContain("has ended");
  expect((await arrive("leaver", staff("new-address", { groups: ["Contractors"] }))).failure).toContain("has ended");
  const { user_id } = await created("POST /invitations", { email: me.email });
  expect((await arrive("leaver")).me.user_id).toBe(user_id);
});

test("an answer counts only with its own state, in its own browser, and brings no words of its own", async () => {
  own.users.set("state", staff("state"));
  const browser = ssoBrowser(url);
  const callback = await browser.begin("state", { provider });
  expect((await ssoBrowser(url).finish(callback)).failure).toContain("another tab or browser");
  const withQuery = (query: object) =>
    new URL(`?${new URLSearchParams({ ...Object.fromEntries(callback.searchParams), ...query })}`, callback);
  expect((await browser.finish(withQuery({ state: "wrong" }))).failure).toContain("another tab or browser");
  const { failure, me } = await browser.finish(withQuery({ error: "chosen", error_description: "chosen words" }));
  expect([failure, me.error.code]).toEqual([
    expect.stringMatching(/^Local provider refused(?!.*chosen)/),
    "UNAUTHENTICATED",
  ]);
});

test("it works under another loopback name, with the one registered address", async () => {
  own.users.set("loopback", staff("loopback"));
  const { page, me } = await ssoBrowser(url.replace("localhost", "127.0.0.1")).signIn("loopback", { provider });
  expect([page.hostname, me.email]).toEqual(["127.0.0.1", "loopback@staff.example"]);
});

test("a wrong client secret is named as the likely cause", async () => {
  await created(`PATCH /sso/providers/${otherProvider}`, { client_secret: "wrong" });
  expect((await arrive("by-link", {}, { provider: otherProvider })).failure).toContain("client ID and secret");
  await created(`PATCH /sso/providers/${otherProvider}`, { client_secret: other.registration.client_secret });
});

test("requiring it stops passwords, their sessions and other providers, and can't lock the owner out", async () => {
  const owner = await addPerson({ role: "owner" });
  expect((await owner.rest("PATCH /sso/settings", { required: true })).body.error.details.reason).toBe("lockout");
  await arrive("owner", undefined, { link: "1" }, await signIn(url, owner.login));
  expect((await owner.rest("PATCH /sso/settings", { required: true })).body.required).toBe(true);
  expect((await owner.rest("PATCH /sso/settings", { provider_id: otherProvider })).status).toBe(409);

  expect((await owner.dashboard.query("get_me")).error.code).toBe("UNAUTHENTICATED");
  await expect(signIn(url, owner.login)).rejects.toThrow("requires its single sign-on");
  expect((await arrive("by-link", {}, { provider: otherProvider })).failure).toContain("requires its single sign-on");
  const { dashboard } = await arrive("owner");
  expect((await dashboard.mutate("unlink_identity", { provider_id: provider })).error.details.reason).toBe("lockout");
  expect((await restClient(url, owner.api_key)("GET /me")).status).toBe(200);
  expect((await trpcClient(url, await signIn(url)).query("get_me")).is_operator).toBe(true);
});
