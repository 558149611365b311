import { execFile } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { SMTPServer } from "smtp-server";
import { afterAll, describe, expect, test, vi } from "vitest";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const mails = [];
const smtp = new SMTPServer({
  authOptional: true,
  disabledCommands: ["STARTTLS"],
  disableReverseLookup: true,
  onRcptTo: ({ address }, _session, answer) =>
    answer(address.startsWith("bounce") ? new Error("No such mailbox") : undefined),
  async onData(stream, { envelope }, answer) {
    const body = (await text(stream)).replaceAll("=\r\n", "").replaceAll("=3D", "=");
    mails.push({ to: envelope.rcptTo.map(({ address }) => address), body });
    answer();
  },
});
await once(smtp.listen(0, "127.0.0.1"), "listening");
afterAll(() => void smtp.close());

const env = {
  TOOLGATE_SMTP_URL: `smtp://127.0.0.1:${smtp.server.address().port}`,
  TOOLGATE_MAIL_FROM: "toolgate@example.com",
};
const { gateway, url, admin, created, addService, addAgent, addPerson } = await startScene({ env });
const me = await created("GET /me");
const visitor = trpcClient(url);
const tokenIn = (link) => /token=([\w.-]+)/.exec(link)[1];
const accept = (link, more, client = visitor) =>
  client.mutate("accept_invitation", { token: tokenIn(link), name: "Invitee", ...more });

describe("an invitation", () => {
  test("is mailed, works once, and brings its groups and the rules set meanwhile", async () => {
    const { name } = await addService({ default_access: "admins" });
    const { group_id } = await created("POST /groups", { name: "Support" });
    const { user_id, link, mail } = await created("POST /invitations", {
      email: " New@Example.com ",
      group_ids: [group_id],
    });
    expect([mail, mails.at(-1)]).toEqual(["sent", { to: ["new@example.com"], body: expect.stringContaining(link) }]);
    expect((await admin("POST /invitations", { email: "NEW@example.com" })).body.error.message).toContain(
      "already invited",
    );
    await created(`PUT /users/${group_id}/services/${name}`, { enabled: true });

    expect((await accept(link, { password: "short" })).error.message).toContain("`password` must be at least 8");
    const answers = await Promise.all([1, 2].map(() => accept(link, { password: "my own password" })));
    expect(answers.map(({ error }) => error?.code).sort()).toEqual(["NOT_FOUND", undefined]);
    const dashboard = trpcClient(url, await signIn(url, { email: "new@example.com", password: "my own password" }));
    expect((await dashboard.query("list_services", { kind: "added" })).services).toMatchObject([{ name }]);
    expect(await created(`GET /users/${user_id}`)).toMatchObject({
      status: "active",
      name: "Invitee",
      groups: [{ name: "Support" }],
    });
  });

  test("says when its mail failed, and dies when it is renewed, withdrawn or its sender is suspended", async () => {
    const sender = await addPerson({ role: "admin" });
    const first = (await sender.rest("POST /invitations", { email: "bounce@example.com" })).body;
    expect(first.mail).toBe("failed");
    const second = (await sender.rest(`POST /users/${first.user_id}/invitation`)).body;
    const isLive = async ({ link }) => !(await visitor.query("read_invitation", { token: tokenIn(link) })).error;
    expect([await isLive(first), await isLive(second)]).toEqual([false, true]);
    await created(`PATCH /users/${sender.user_id}`, { status: "suspended" });
    expect(await isLive(second)).toBe(false);
    const third = await created(`POST /users/${first.user_id}/invitation`);
    await created(`DELETE /users/${first.user_id}`);
    expect(await isLive(third)).toBe(false);
  });

  test("to an existing account needs that account, and gives a second organization", async () => {
    const person = await addPerson();
    const owner = trpcClient(url, await signIn(url));
    const { organization_id } = await owner.mutate("create_organization", { name: "Second" });
    await owner.mutate("switch_organization", { organization_id });
    const { link } = await owner.mutate("invite_user", { email: person.login.email, role: "admin" });

    expect((await accept(link, { password: "a password of my choice" }, owner)).error.code).toBe("UNAUTHENTICATED");
    expect(await accept(link, {}, person.dashboard)).toEqual({ email: person.login.email, organization_id });
    await person.dashboard.mutate("switch_organization", { organization_id });
    expect(await person.dashboard.query("get_me")).toMatchObject({ role: "admin", organization: { name: "Second" } });
    expect((await person.rest("GET /me")).body).toMatchObject({
      role: "member",
      organizations: [{ name: me.organization.name }],
    });
  });

  test("can't come from a key with limits", async () => {
    const limited = restClient(url, (await created("POST /keys", { name: "Limited", scopes: ["admin"] })).api_key);
    expect((await limited("POST /invitations", { email: "wider@example.com" })).body.error.message).toContain(
      "wider than itself",
    );
  });
});

test("a suspension stops sessions, keys and sign-in at once; keys work again when it ends", async () => {
  const person = await addPerson();
  await person.rest("GET /me");
  await created(`PATCH /users/${person.user_id}`, { status: "suspended" });
  expect((await person.rest("GET /me")).status).toBe(401);
  await expect(signIn(url, person.login)).rejects.toThrow("suspended");
  await created(`PATCH /users/${person.user_id}`, { status: "active" });
  expect((await person.rest("GET /me")).status).toBe(200);
  expect((await person.dashboard.query("get_me")).error.code).toBe("UNAUTHENTICATED");
});

test("removal ends their keys, hands over their agents, and leaves their name in the log", async () => {
  const [leaver, heir] = [await addPerson({ role: "admin" }), await addPerson()];
  const agent = (await leaver.rest("POST /agents", { name: "Left behind" })).body;
  await leaver.rest("GET /health");
  expect(await created(`DELETE /users/${leaver.user_id}?hand_over_to=${heir.user_id}`)).toMatchObject({
    handed_over_agent_count: 1,
  });

  expect((await leaver.rest("GET /me")).status).toBe(401);
  expect((await admin(`GET /users/${leaver.user_id}`)).status).toBe(404);
  expect((await created(`GET /users/${agent.user_id}`)).sponsor.user_id).toBe(heir.user_id);
  const { logs } = await created("POST /analytics/logs/search", { scope: "organization", user_id: leaver.user_id });
  expect(logs).toMatchObject([{ user_name: expect.stringContaining("Person"), key_name: "Own key" }]);

  const again = await created("POST /invitations", { email: leaver.login.email });
  await accept(again.link, { password: leaver.login.password });
  expect(await trpcClient(url, await signIn(url, leaver.login)).query("get_me")).toMatchObject({
    user_id: again.user_id,
    role: "member",
  });
  expect((await leaver.rest("GET /me")).status).toBe(401);
});

test("what goes with a removed member or group is in the history", async () => {
  const inputSchema = { type: "object", properties: { to: { type: "string" } } };
  const { name } = await addService({}, { tools: [{ name: "send", inputSchema }] });
  const [leaver, agent] = [await addPerson({ role: "admin" }), await addAgent()];
  const { group_id } = await created("POST /groups", { name: "Short-lived" });
  const [{ policy_id }] = (await created("GET /policies")).policies;
  await leaver.rest("POST /invitations", { email: "orphan@example.com" });
  await created(`PATCH /groups/${group_id}`, { add_user_ids: [leaver.user_id, agent.user_id] });
  const policy = { field_name: "to", policy_type: "max_length", policy_value: { value: 5 } };
  const removals = [
    ["users", leaver.user_id, ["invitation", "key", "member"]],
    ["groups", group_id, ["group"]],
  ];
  for (const [path, id, ownTypes] of removals) {
    await created(`PUT /users/${id}/tools/${name}_send`, { enabled: false });
    await created(`PUT /users/${id}/tools/${name}_send/policies`, policy);
    await created(`PUT /policies/${policy_id}/attachments/${id}`, { attached: true });
    await created(`DELETE /${path}/${id}`);
    const { changes } = await created("GET /changes?limit=10");
    const latest = changes.filter(({ operation }) => operation === changes[0].operation);
    expect(Object.fromEntries(latest.map(({ type, before }) => [type, before]))).toEqual({
      ...Object.fromEntries(ownTypes.map((type) => [type, expect.any(Object)])),
      access_rule: { service: name, tool: `${name}_send`, enabled: false },
      parameter_policy: { tool_name: `${name}_send`, ...policy },
      policy_attachment: { policy: "Auditor", use: "grant" },
      group_member: { group: "Short-lived" },
    });
  }
});

test("only an owner acts on an owner, and the last one stays", async () => {
  const manager = await addPerson({ role: "admin" });
  const edits = [
    [`PATCH /users/${me.user_id}`, { role: "member" }],
    [`PATCH /users/${me.user_id}`, { status: "suspended" }],
    [`DELETE /users/${me.user_id}`],
  ];
  await created("POST /invitations", { email: "not-yet@example.com", role: "owner" });
  for (const edit of edits) {
    expect((await manager.rest(...edit)).body.error.details.reason).toBe("target_is_owner");
    expect((await admin(...edit)).body.error.details.reason).toBe("last_owner");
  }
  expect((await manager.rest("POST /keys", { name: "Theirs", user_id: me.user_id })).body.error.details.reason).toBe(
    "another_person",
  );
  expect((await admin(`POST /keys/${manager.key_id}/rotate`)).body.error.details.reason).toBe("another_person");
});

describe("a password", () => {
  test("is changed with the old one, which ends the other sessions", async () => {
    const { dashboard, login, user_id } = await addPerson();
    const other = trpcClient(url, await signIn(url, login));
    const change = (current_password) =>
      dashboard.mutate("change_password", { current_password, new_password: "a brand new one" });
    expect((await change("a wrong guess")).error.message).toBe("`current_password` is wrong.");
    await change(login.password);
    expect([(await dashboard.query("get_me")).user_id, (await other.query("get_me")).error.code]).toEqual([
      user_id,
      "UNAUTHENTICATED",
    ]);
    await signIn(url, { ...login, password: "a brand new one" });

    const { changes } = await created(`GET /changes?subject_id=${user_id}&limit=3`);
    expect(changes).toMatchObject([
      { type: "sign_in", author_id: user_id, source_address: "127.0.0.1", after: { outcome: "success" } },
      { type: "password" },
      { type: "sign_in", author_id: null, after: { outcome: "wrong_password" } },
    ]);
  });

  test("is reset by a mailed link, once, and the form doesn't tell who has an account", async () => {
    const { dashboard, login } = await addPerson();
    const ask = (email) => visitor.mutate("request_password_reset", { email });
    expect(await ask("nobody@example.com")).toEqual(await ask(login.email));
    await vi.waitFor(() => expect(mails.at(-1).body).toContain("/reset-password"), 5000);
    expect(mails.flatMap(({ to }) => to)).not.toContain("nobody@example.com");

    const reset = (password) => visitor.mutate("reset_password", { token: tokenIn(mails.at(-1).body), password });
    expect(await reset("the first new one")).toEqual({ email: login.email });
    expect((await reset("the second new one")).error.code).toBe("NOT_FOUND");
    expect((await dashboard.query("get_me")).error.code).toBe("UNAUTHENTICATED");
    await signIn(url, { ...login, password: "the first new one" });
  });

  test("is reset from the command line, beside the running server", async () => {
    const run = (email) =>
      promisify(execFile)(process.execPath, ["dist/main.js", "reset-password", email], { env: gateway.storage.env });
    await expect(run("nobody@example.com")).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringContaining("No account has the address"),
    });
    const { stdout } = await run(operator.email.toUpperCase());
    await visitor.mutate("reset_password", { token: tokenIn(stdout), password: "back in again" });
    await signIn(url, { ...operator, password: "back in again" });
  });
});

describe("keys", () => {
  test("are rotated with their limits, at once or after a grace, and show their last use", async () => {
    const agent = await addAgent({ allowed_tools: [], rate_limit_per_minute: 77 });
    const second = await created(`POST /keys/${agent.key_id}/rotate`, { grace_minutes: 5 });
    expect(second).toMatchObject({
      user_id: agent.user_id,
      allowed_tools: [],
      rate_limit_per_minute: 77,
      expires_at: null,
    });
    const third = await created(`POST /keys/${second.key_id}/rotate`);
    const statuses = await Promise.all(
      [agent, second, third].map(async ({ api_key }) => (await restClient(url, api_key)("GET /me")).status),
    );
    expect(statuses).toEqual([200, 401, 200]);
    const { keys } = await created(`GET /keys?user_id=${agent.user_id}`);
    expect(keys.map((key) => [key.last_used_at !== null, key.expires_at !== null])).toEqual([
      [true, false],
      [false, false],
      [true, true],
    ]);
  });

  test("obey the organization's lifetime cap and forced confirmation, old ones too", async () => {
    const { name } = await addService();
    const old = await addAgent({ require_confirmation: false });
    expect((await old.run(`${name}_create`, { text: "a" })).status).toBe(200);
    const { shortened_key_count } = await created("PATCH /organization", {
      max_key_lifetime_days: 30,
      force_confirmation: true,
    });
    expect(shortened_key_count).toBeGreaterThan(0);
    expect((await old.run(`${name}_create`, { text: "a" })).status).toBe(428);

    for (const { user_id } of [old, await addAgent()]) {
      const [{ expires_at }] = (await created(`GET /keys?user_id=${user_id}`)).keys;
      expect(Math.round((Date.parse(expires_at) - Date.now()) / 86_400_000)).toBe(30);
    }
    expect(
      (await admin("POST /keys", { name: "Long", expires_at: "2999-01-01T00:00:00Z" })).body.error.message,
    ).toContain("within 30 days");
    expect((await admin("POST /keys", { name: "Free", require_confirmation: false })).body.error.message).toContain(
      "forces confirmation",
    );
  });
});
