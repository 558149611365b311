import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startScene } from "@/test/support/scene";

const { admin, created, addService, addAgent, addPerson } = await startScene();

async function now(): Promise<string> {
  await sleep(2);
  const moment = new Date().toISOString();
  await sleep(2);
  return moment;
}

test("a review finds a grant that came and went, a leaver's calls and a refused attempt", async () => {
  const { name } = await addService({ default_access: "admins" });
  const [leaver, outsider] = [await addAgent({ name: "Leaver" }), await addAgent({ name: "Outsider" })];
  const { group_id } = await created("POST /groups", { name: "Support" });
  await created("POST /invitations", { email: "never.joined@example.com", group_ids: [group_id] });
  await created(`PUT /users/${group_id}/services/${name}`, { enabled: true });
  const beforeGrant = await now();
  await created(`PATCH /groups/${group_id}`, { add_user_ids: [leaver.user_id] });
  await leaver.run(`${name}_list`);
  await created(`PUT /users/${leaver.user_id}/tools/${name}_echo`, { enabled: false });
  await leaver.run(`${name}_list`);
  await outsider.run(`${name}_list`);
  await created(`DELETE /users/${leaver.user_id}`);
  const afterLeaving = await now();

  const review = await created(`GET /services/${name}/access`);
  const byGroup = { rule: "group_service", group: "Support" };
  expect(review).toMatchObject({ could_count: 2, did_count: 1, total: 3 });
  expect(review.members).toMatchObject([
    { name: "Leaver", removed: true, calls: 2, spans: ["all", "some"].map((tools) => ({ tools, ...byGroup })) },
    { name: "Outsider", calls: 0, refused_calls: 1, spans: [] },
    { role: "owner", calls: 0, spans: [{ tools: "all", rule: "role_default", end_time: review.period.end_time }] },
  ]);
  const [whole, part] = review.members[0].spans;
  const moments = [beforeGrant, whole.start_time, part.start_time, part.end_time, afterLeaving];
  expect([moments.toSorted(), whole.end_time]).toEqual([moments, part.start_time]);

  const since = await created(`GET /services/${name}/access?start_time=${afterLeaving}&end_time=${await now()}`);
  expect(since.members).toMatchObject([{ role: "owner", spans: [{ start_time: afterLeaving }] }]);
  const { csv } = await created(`GET /services/${name}/access/export?query=leaver`);
  expect(csv.trim().split("\n").slice(1)).toEqual([
    `${name},${leaver.user_id},Leaver,,agent,member,true,${whole.start_time},${whole.end_time},all,group_service,Support,2,0`,
    `${name},${leaver.user_id},Leaver,,agent,member,true,${part.start_time},${part.end_time},some,group_service,Support,,`,
  ]);
});

test("a deleted service's rules don't carry over to a new one of its name", async () => {
  const { name } = await addService({ default_access: "admins" });
  const agent = await addAgent({ name: "Reader" });
  await created(`PUT /users/${agent.user_id}/tools/${name}_list`, { enabled: true });
  await created(`DELETE /services/${name}`);
  const afterDeletion = await now();
  expect((await created(`GET /services/${name}/access`)).did_count).toBe(0);
  await addService({ name, default_access: "admins" });

  const { members } = await created(`GET /services/${name}/access`);
  const spansOf = (isWanted) => members.find(isWanted).spans;
  expect(spansOf(({ role }) => role === "owner")).toHaveLength(2);
  const spans = spansOf(({ user_id }) => user_id === agent.user_id);
  expect(spans).toMatchObject([{ tools: "some", rule: "member_tool" }]);
  expect(spans[0].end_time < afterDeletion).toBe(true);
  expect((await admin("GET /services/nothing/access")).body.error.code).toBe("INVALID_SERVICE");
});

test("a review needs the history, and counts calls only for those who may see others'", async () => {
  const { name } = await addService();
  const reader = await addPerson();
  async function allow(action: string) {
    const policy = await created("POST /policies", {
      name: action,
      statements: [{ effect: "allow", actions: [action] }],
    });
    await created(`PUT /policies/${policy.policy_id}/attachments/${reader.user_id}`, { attached: true });
    return (await reader.rest(`GET /services/${name}/access`)).body;
  }
  expect((await allow("tool-permissions:Read")).error.message).toContain("audit:Read");
  const uncounted = await allow("audit:Read");
  expect([uncounted.did_count, uncounted.members[0].calls]).toEqual([null, null]);
  expect((await allow("analytics:Users")).did_count).toBe(0);
});
