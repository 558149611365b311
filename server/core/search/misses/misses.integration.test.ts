import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test } from "vitest";
import { dayMs } from "@/server/platform/limits";
import { restClient, type RestClient } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";
import { keptRows } from "../tuning/limits";

const { gateway, admin, created, addService, addAgent, addPerson } = await startScene();
const { storage } = gateway;
const [agent, other] = [await addAgent(), await addAgent()];

const search = (query: string, rest: RestClient = agent.rest, more = "") =>
  rest(`GET /tools/search?query=${encodeURIComponent(query)}${more}`);
const list = async (query = "", rest = admin) => (await rest(`GET /search/misses${query}`)).body;
/** Two searches of the same millisecond have no order. */
const nextMillisecond = () => sleep(5);
const timeOf = (ms: number) => (onPostgres ? `'${new Date(ms).toISOString()}'` : ms);

beforeEach(async () => {
  await list();
  await storage.query(`DELETE FROM "SearchMiss"`);
});

test("searches with no strong match are grouped and counted, and admins see no secret and no name", async () => {
  await search("Tune the harpsichord");
  await search("harpsichords  TUNE", other.rest);
  await nextMillisecond();
  await search("tune harpsichord");
  await search("xylophone password=correct-horse-9\0");
  await search("gmail_send_email");
  await search("marimba", agent.rest, "&ready_only=true");
  const { rest } = await addPerson({ role: "admin" });
  const answer = await list("", rest);
  expect(answer).toMatchObject({
    total: 2,
    is_recording: true,
    misses: [
      { query: "tune harpsichord", searches: 3, members: 2, status: "missing", suggestions: [] },
      { query: expect.stringMatching(/^xylophone/), searches: 1, members: 1 },
    ],
  });
  expect(JSON.stringify(await storage.query(`SELECT * FROM "SearchMiss"`))).not.toContain("horse");
  expect(JSON.stringify(answer)).not.toContain(agent.user_id);
  await search("tune harpsichord");
  await nextMillisecond();
  await search("marimba");
  expect(await list("?limit=1")).toMatchObject({ has_more: true, misses: [{ searches: 4, members: 2 }] });
  expect((await list("?sort=recent")).misses[0]).toMatchObject({ query: "marimba", empty_searches: 1 });
});

test("a miss says whether its tool is missing, not allowed, or there by now", async () => {
  await search("calibrate the theodolite");
  const miss = async () => (await list()).misses[0];
  expect((await miss()).status).toBe("missing");
  const tools = [{ name: "calibrate_theodolite", description: "Calibrate a theodolite." }];
  await addService({ name: "survey", default_access: "admins" }, { tools });
  const tool = "survey_calibrate_theodolite";
  expect(await miss()).toMatchObject({ status: "not_allowed", tool, reason: expect.stringMatching(/admins only/) });
  await created(`PUT /users/${agent.user_id}/tools/${tool}`, { enabled: true });
  expect(await miss()).toMatchObject({ status: "answered", tool });

  const { api_key } = await created("POST /keys", { name: "Narrow", allowed_services: ["slack"] });
  await search("calibrate the theodolite", restClient(gateway.url, api_key));
  expect(await miss()).toMatchObject({ status: "not_allowed", reason: expect.stringMatching(/allowed_services/) });
});

test.each([
  ["open a Jira ticket", ["atlassian"]],
  ["acknowledge the PagerDuty incident", ["pagerduty"]],
  ["send a fax", []],
])("the directory's suggestions for %s", async (query, names) => {
  await search(query);
  const suggested = (await list()).misses[0].suggestions.map(({ name }: { name: string }) => name);
  expect(suggested.slice(0, 1)).toEqual(names);
});

test("a dismissed miss stays aside when others ask, and a deleted one leaves no text", async () => {
  await search("marimba");
  const [{ miss_id }] = (await list()).misses;
  await created(`POST /search/misses/${miss_id}/dismiss`, {});
  await search("marimba", other.rest);
  expect(await list()).toMatchObject({ total: 0, misses: [] });
  expect(await list("?state=dismissed")).toMatchObject({ total: 1, misses: [{ miss_id, members: 2 }] });
  await created(`POST /search/misses/${miss_id}/dismiss`, { dismissed: false });
  expect((await list()).total).toBe(1);
  await created(`DELETE /search/misses/${miss_id}`, undefined);
  expect(await storage.query(`SELECT * FROM "SearchMiss"`)).toEqual([]);
  expect((await admin(`DELETE /search/misses/${miss_id}`)).status).toBe(404);
});

test("one member's flood pushes out only their own", async () => {
  await search("marimba", other.rest);
  const { organization } = await created("GET /me", undefined);
  const rows = Array.from({ length: keptRows.perMember }, (_, n) => {
    const names = `'old${n}', '${organization.organization_id}', '${agent.user_id}', 'old${n}'`;
    return `(${names}, 'old', '', '', 1, 1, ${timeOf(Date.now() - 60_000)})`;
  });
  const columns = `"id", "organizationId", "memberId", "missId", "query", "service", "keyId", "searches", "emptySearches", "lastAt"`;
  await storage.query(`INSERT INTO "SearchMiss" (${columns}) VALUES ${rows.join()}`);
  await list();
  await storage.query(`UPDATE "SearchMiss" SET "lastAt" = ${timeOf(Date.now() - dayMs)} WHERE "query" = 'marimba'`);
  await Promise.all(Array.from({ length: 100 }, (_, n) => search(`zither${n}q`)));
  expect((await list()).total).toBeLessThanOrEqual(keptRows.perMember + 100);
  expect(await storage.query(`SELECT "id" FROM "SearchMiss" WHERE "query" = 'marimba'`)).toHaveLength(1);
});

test("misses obey the organization's retention and its choice to store no payloads", async () => {
  await search("marimba");
  await list();
  await storage.query(`UPDATE "SearchMiss" SET "lastAt" = ${timeOf(Date.now() - 3 * dayMs)}`);
  await search("harpsichord");
  await list();
  await created("PATCH /organization/retention", { payload_days: 2, stores_payloads: false });
  await search("xylophone");
  await expect
    .poll(list, { timeout: 20_000 })
    .toMatchObject({ is_recording: false, total: 1, misses: [{ query: "harpsichord" }] });
});
