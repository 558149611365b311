import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { Webhook } from "standardwebhooks";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { dayMs } from "@/server/platform/limits";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { operator, startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { noteTools } from "@/test/support/mcp-upstream";
import { organizationIdOf, writeRecords } from "@/test/support/records";
import { sceneOf, startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";
import { alertLimits } from "./limits";

const mailbox = { isDown: false, refusals: 0, mails: [] };
const smtp = new SMTPServer({
  authOptional: true,
  disabledCommands: ["STARTTLS"],
  disableReverseLookup: true,
  onRcptTo: (_to, _session, answer) =>
    answer(mailbox.isDown && ++mailbox.refusals ? new Error("Try later") : undefined),
  async onData(stream, { envelope }, answer) {
    mailbox.mails.push({ to: envelope.rcptTo[0].address, body: (await text(stream)).replaceAll("=\r\n", "") });
    answer();
  },
});
await once(smtp.listen(0, "127.0.0.1"), "listening");
afterAll(() => void smtp.close());

const env = {
  TOOLGATE_SMTP_URL: `smtp://127.0.0.1:${smtp.server.address().port}`,
  TOOLGATE_MAIL_FROM: "toolgate@example.com",
};
const home = await startScene({ env });
const { gateway, url } = home;
const patiently = { timeout: 20_000 };
const minuteMs = 60_000;
const inDays = (days) => new Date(Date.now() + days * dayMs).toISOString();

/** A new organization, so that no test sees another's alerts. */
async function newOrganization(settings = { mail_to: "nobody" }) {
  const owner = trpcClient(url, await signIn(url));
  const { organization_id } = await owner.mutate("create_organization", { name: "Watched" });
  await owner.mutate("switch_organization", { organization_id });
  const { api_key } = await owner.mutate("create_key", { name: "Admin", scopes: ["all"], require_confirmation: false });
  const scene = sceneOf(gateway, stops, api_key);
  await scene.created("PATCH /alerts/settings", settings);
  const { user_id } = await scene.created("GET /me");
  return {
    ...scene,
    ...{ organization_id, api_key },
    check: async () => (await scene.created("POST /alerts/check", {})).alerts,
    list: async (state) => (await scene.created(`GET /alerts?state=${state}`)).alerts,
    expiringKey: (name, days = 3) => scene.created("POST /keys", { name, expires_at: inDays(days) }),
    record: (count, agoMs, facts = {}) =>
      writeRecords(
        gateway.storage,
        Array.from({ length: count }, () => ({
          ...{ organizationId: organization_id, memberId: user_id, startedAt: new Date(Date.now() - agoMs) },
          ...facts,
        })),
      ),
    async addWebhook(input) {
      const receiver = await startLocalServer((_seen, response) => response.end());
      onTestFinished(() => receiver.stop());
      const webhook = await scene.created("POST /webhooks", {
        name: "Hook",
        url: receiver.origin,
        allow_private_network: true,
        ...input,
      });
      return { ...webhook, requests: receiver.requests };
    },
  };
}
const stops = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

const failed = { status: "failed", errorCode: "UPSTREAM_ERROR" };
const refused = { status: "failed", refused: true, errorCode: "PERMISSION_DENIED" };
const alertEvents = ["alert.raised", "alert.resolved"];

describe("a spike", () => {
  test("is raised once the organization has a history, and links to its rows", async () => {
    const { check, record, created, list } = await newOrganization();
    await record(100, 10 * minuteMs, { effect: "write" });
    await record(25, 10 * minuteMs, failed);
    await record(30, 10 * minuteMs, refused);
    await record(7, 10 * minuteMs, { ...refused, effect: "write", errorCode: "CONFIRMATION_REQUIRED" });
    expect(await check()).toEqual([]);

    await record(1, 2 * dayMs);
    const alerts = await check();
    expect(alerts.map(({ title }) => title).sort()).toEqual([
      "100 writes in 15 minutes",
      "25 failures in 15 minutes",
      "30 refusals in 15 minutes",
    ]);
    const withMoreRows = alerts.filter(({ detail }) => detail.endsWith("the log shows them too: 7."));
    expect(withMoreRows.map(({ kind }) => kind).sort()).toEqual(["refusal_spike", "write_spike"]);
    const { outcome, from, to } = Object.fromEntries(
      new URL(alerts.find(({ kind }) => kind === "failure_spike").url).searchParams,
    );
    const filters = { scope: "organization", status: outcome, refused: false, start_time: from, end_time: to };
    expect((await created("POST /analytics/logs/search", { ...filters, limit: 100 })).logs).toHaveLength(25);
    expect(await check()).toEqual(alerts);

    await created("PATCH /alerts/settings", { spike_window_minutes: 5 });
    expect([await check(), (await list("resolved")).length]).toEqual([[], 3]);
  });

  test("is not a daily job, a busy week, a few failures or a run of confirmations", async () => {
    const { check, record } = await newOrganization();
    await record(150, 10 * minuteMs, { effect: "write" });
    await record(40, dayMs + 20 * minuteMs, { effect: "write" });
    await record(40, 10 * minuteMs, failed);
    await record(2000, 1.5 * dayMs, failed);
    await record(24, 10 * minuteMs, refused);
    await record(50, 10 * minuteMs, { ...refused, errorCode: "CONFIRMATION_REQUIRED" });
    expect(await check()).toEqual([]);
  });
});

test("a quota warns, then says that it is spent even if the warning was dismissed", async () => {
  const { check, created, addService, addAgent, organization_id } = await newOrganization();
  const [{ name }, { run }] = [await addService(), await addAgent()];
  await home.created("PATCH /plans/pro", { monthly_calls: 5 });
  const setPlan = (plan) => home.created(`PATCH /organizations/${organization_id}`, { plan });
  await setPlan("pro");
  for (let calls = 0; calls < 3; calls++) await run(`${name}_list`);
  expect(await check()).toEqual([]);
  await run(`${name}_list`);
  const [warning] = await check();
  expect(warning).toMatchObject({
    kind: "quota",
    detail: expect.stringContaining("4 of 5"),
    url: expect.stringMatching(/\/usage$/),
  });
  await created(`POST /alerts/${warning.alert_id}/dismiss`, {});
  await run(`${name}_list`);
  expect(await check()).toMatchObject([{ title: expect.stringContaining("refused") }]);
  await setPlan("enterprise");
  expect(await check()).toEqual([]);
  await setPlan("pro");
  expect(await check()).toMatchObject([{ title: expect.stringContaining("refused") }]);
});

test("a shared credential that is refused raises an alert until it is replaced", async () => {
  const { check, created, addAgent } = await newOrganization();
  const api = await startLocalServer(({ headers }, response) =>
    response.writeHead(headers.authorization.includes("good") ? 200 : 401).end("{}"),
  );
  onTestFinished(() => api.stop());
  const auth = { type: "bearer", token: "token-that-is-stale" };
  await created("POST /services", {
    name: "plain",
    kind: "http",
    url: api.origin,
    allow_private_network: true,
    default_access: "everyone",
    auth,
  });
  const [{ name }] = (await created("GET /services/plain/tools")).tools;
  expect(await check()).toEqual([]);
  await (await addAgent()).run(name, { method: "GET", path: "/" });
  await expect
    .poll(check)
    .toMatchObject([
      { kind: "broken_connection", url: expect.stringContaining("/connections?service=plain&connection=") },
    ]);
  await created("PATCH /services/plain", { auth: { ...auth, token: "token-that-is-good" } });
  expect(await check()).toEqual([]);
});

test("a service's tool changes are one alert, which stays dismissed until they are reviewed", async () => {
  const { check, created, addService, list } = await newOrganization();
  const tools = [...noteTools];
  const { name } = await addService({}, { tools, pageSize: 100 });
  const addTool = (tool) => tools.push({ name: tool }) && created(`POST /services/${name}/refresh`, {});
  await addTool("first");
  const [{ alert_id }] = await check();
  await created(`POST /alerts/${alert_id}/dismiss`, {});
  await addTool("second");
  expect(await check()).toEqual([]);
  expect(await list("dismissed")).toMatchObject([
    { alert_id, title: expect.stringContaining("2 tool changes"), dismissed_by: expect.any(String) },
  ]);

  const change_ids = (await created(`GET /services/${name}/changes`)).changes.map(({ change_id }) => change_id);
  await created(`POST /services/${name}/changes/review`, { decision: "accept", change_ids });
  await check();
  expect(await list("resolved")).toMatchObject([{ alert_id }]);
  await addTool("third");
  expect(await check()).toMatchObject([{ kind: "tool_change", state: "open" }]);
});

describe("an expiring key", () => {
  test("is told of until it is rotated, unless it is short-lived or its kind is off", async () => {
    const { check, created, expiringKey } = await newOrganization();
    const { key_id } = await expiringKey("Deploys", 10);
    await expiringKey("For one job", 0.5);
    expect(await check()).toEqual([]);
    await created("PATCH /alerts/settings", { key_warning_days: 14, disabled_kinds: ["expiring_key"] });
    expect(await check()).toEqual([]);
    await created("PATCH /alerts/settings", { disabled_kinds: [] });
    expect(await check()).toMatchObject([
      { title: expect.stringContaining("Deploys"), url: expect.stringContaining(key_id) },
    ]);
    await created("PATCH /alerts/settings", { key_warning_days: 7 });
    await created(`POST /keys/${key_id}/rotate`, { grace_minutes: 3000 });
    expect(await check()).toEqual([]);
    expect((await created("GET /changes?type=alert_settings")).changes[0]).toMatchObject({
      before: { key_warning_days: 14 },
      after: { key_warning_days: 7, mail_to: "nobody" },
    });
  });

  test("among many is counted, and pushes out no alert that was raised", async () => {
    const { check, expiringKey, list } = await newOrganization();
    for (let index = 0; index < alertLimits.perKind; index++) await expiringKey(`Key ${index}`);
    await check();
    for (const name of ["Sooner", "Soonest"]) await expiringKey(name, 2);
    const alerts = await check();
    expect([alerts.length, alerts[0].title, await list("resolved")]).toEqual([
      alertLimits.perKind + 1,
      "An expiring key: 2 more",
      [],
    ]);
  });
});

describe("delivery", () => {
  test("each webhook gets the events that it chose, once, however many checks race", async () => {
    const { check, created, expiringKey, addWebhook } = await newOrganization();
    const signed = await addWebhook({ events: alertEvents });
    const [slack, ofApprovals] = [await addWebhook({ format: "slack" }), await addWebhook()];
    await created(`PATCH /webhooks/${slack.webhook_id}`, { events: ["alert.raised"] });
    const { key_id } = await expiringKey("<!channel>");
    const [[{ alert_id }]] = await Promise.all([check(), check(), check()]);
    await expect.poll(() => [signed.requests.length, slack.requests.length], patiently).toEqual([1, 1]);
    await created(`DELETE /keys/${key_id}`);
    await Promise.all([check(), check()]);
    await expect.poll(() => gateway.storage.query(`SELECT "id" FROM "WebhookDelivery"`), patiently).toEqual([]);

    expect(signed.requests.map(({ body, headers }) => new Webhook(signed.secret).verify(body, headers))).toMatchObject([
      { type: "alert.raised", data: { alert_id, kind: "expiring_key", state: "open" } },
      { type: "alert.resolved", data: { alert_id, state: "resolved" } },
    ]);
    expect([slack.requests.length, ofApprovals.requests.length]).toEqual([1, 0]);
    expect(JSON.parse(slack.requests[0].body).text).toMatch(/^Alert: an expiring key\. <http/);
    expect(slack.requests[0].body).not.toContain("<!channel>");
  });

  test("someone who may not see keys hears of none, by list, mail or webhook; a mail that failed is sent again", async () => {
    const { check, created, expiringKey, addPerson, record, addWebhook } = await newOrganization({ mail_to: "admins" });
    const limited = await addPerson({ role: "admin" });
    const { policy_id } = await created("POST /policies", {
      name: "No keys",
      statements: [{ effect: "deny", actions: ["keys:*"] }],
    });
    await created(`PUT /policies/${policy_id}/attachments/${limited.user_id}`, { attached: true });
    await expiringKey("Payroll");
    await record(1, 2 * dayMs);
    await record(25, minuteMs, failed);

    Object.assign(mailbox, { isDown: true, mails: [] });
    const alerts = await check();
    await expect.poll(() => mailbox.refusals, patiently).toBeGreaterThanOrEqual(2);
    mailbox.isDown = false;
    await expect.poll(() => check().then(() => mailbox.mails), patiently).toHaveLength(2);
    const mailTo = (address) => mailbox.mails.find(({ to }) => to === address).body;
    expect(mailTo(operator.email)).toMatch(/2 alerts[^]+Payroll/);
    expect(mailTo(limited.login.email)).toContain("25 failures");
    expect(mailTo(limited.login.email)).not.toContain("Payroll");

    expect((await limited.rest("GET /alerts")).body).toMatchObject({ alerts: [{ kind: "failure_spike" }], total: 1 });
    const hidden = alerts.find(({ kind }) => kind === "expiring_key");
    expect((await limited.rest(`POST /alerts/${hidden.alert_id}/dismiss`, {})).status).toBe(404);
    const { webhook_id } = await addWebhook();
    const { error } = (await limited.rest(`PATCH /webhooks/${webhook_id}`, { events: alertEvents })).body;
    expect(error.details.required_action).toBe("keys:ReadOthers");
  });

  test.skipIf(!onPostgres)("two replicas that check together raise one alert", async () => {
    const { check, expiringKey, api_key } = await newOrganization();
    const replica = await startGateway({ storage: gateway.storage });
    onTestFinished(() => replica.stop());
    await expiringKey("Deploys");
    await Promise.all([check(), restClient(replica.url, api_key)("POST /alerts/check", {})]);
    expect(
      await gateway.storage.query(`SELECT "id" FROM "Alert" WHERE "title" LIKE '%Deploys%' AND "resolvedAt" IS NULL`),
    ).toHaveLength(1);
  });

  test("a round that is due finds what is new by itself, and after a restart repeats nothing", async () => {
    const first = await startGateway();
    const before = sceneOf(first);
    const [organizationId, { user_id: memberId }] = [
      await organizationIdOf(first.storage),
      await before.created("GET /me"),
    ];
    await before.created("POST /keys", { name: "Deploys", expires_at: inDays(3) });
    const {
      alerts: [known],
    } = await before.created("POST /alerts/check", {});
    await first.kill();
    const callAt = (agoMs) => ({ organizationId, memberId, startedAt: new Date(Date.now() - agoMs), ...failed });
    await writeRecords(first.storage, [callAt(2 * dayMs), ...Array.from({ length: 25 }, () => callAt(minuteMs))]);
    await first.storage.query(`UPDATE "AlertRound" SET "dueAt" = (SELECT MIN("createdAt") FROM "Organization")`);

    const second = await startGateway({ storage: first.storage });
    onTestFinished(() => second.stop().then(() => first.stop()));
    const listed = async () => (await restClient(second.url)("GET /alerts")).body.alerts;
    await expect.poll(listed, patiently).toMatchObject([{ kind: "failure_spike" }, { alert_id: known.alert_id }]);
  });
});
