import { expect, onTestFinished, test } from "vitest";
import { signIn, toReply, trpcClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { connectSkills, connectStranger, skillFields } from "@/test/support/skills";

const { url, admin, created, addAgent, addPerson, readLog } = await startScene();
const withTools = async (member) => ({ ...member, ...(await connectSkills(url, member.api_key)) });
const owner = await connectSkills(url, operator.apiKey);
const [author, colleague] = [await withTools(await addPerson()), await withTools(await addPerson())];
const stranger = await connectStranger(url);

const share = (by, id: string, input: object = {}) => by.rest(`POST /skills/${id}/share`, input);
const grant = (subject_id: string, access: string) => ({ grants: [{ subject_id, access }] });

/** What the member can do in fact, which the list must agree with. */
async function accessOf(member, skill_id: string) {
  const read = await member.codeOf("list_skill_files", { skill_id });
  const edit = await member.codeOf("update_skill", { skill_id });
  const manage = (await member.rest(`GET /skills/${skill_id}/sharing`)).body.error?.code;
  const access = read ? undefined : edit ? "read" : manage ? "edit" : "manage";
  for (const code of [read, edit, manage].filter(Boolean)) expect(code).toBe(read ? "NOT_FOUND" : "PERMISSION_DENIED");
  const { skills } = await member.ok("list_skills", { limit: 100 });
  expect(skills.filter((skill) => skill.skill_id === skill_id).map((skill) => skill.access)).toEqual(
    access ? [access] : [],
  );
  return access;
}

test("each step of sharing opens the same id to just those it names", async () => {
  const id = await author.create();
  const everyone = () => Promise.all([author, colleague, owner, stranger].map((member) => accessOf(member, id)));
  expect(await everyone()).toEqual(["manage", undefined, undefined, undefined]);
  expect((await share(author, id, grant(colleague.user_id, "read"))).body.visibility).toBe("shared");
  expect(await everyone()).toEqual(["manage", "read", undefined, undefined]);
  expect((await share(author, id)).body.visibility).toBe("internal");
  expect(await everyone()).toEqual(["manage", "read", "manage", undefined]);
  await share(author, id, { visibility: "public", ...grant(colleague.user_id, "edit") });
  expect(await everyone()).toEqual(["manage", "edit", "manage", "read"]);
  expect((await share(colleague, id)).status).toBe(403);
  expect(await colleague.codeOf("delete_skill", { skill_id: id })).toBe("PERMISSION_DENIED");
  expect((await admin(`POST /skills/${id}/unshare`)).body).toMatchObject({ visibility: "private", access: null });
  expect(await everyone()).toEqual(["manage", undefined, undefined, undefined]);

  const changes = (await created("GET /changes?type=skill", undefined)).changes;
  expect(changes.map(({ after }) => after.visibility)).toEqual(["private", "public", "internal", "shared"]);
});

test("a group's grant follows who is in the group, and ends with it", async () => {
  expect((await author.rest("GET /skills/share-targets?query=EQUI")).body.targets).toEqual([]);
  const { group_id } = await created("POST /groups", { name: "Équipe" });
  const { targets } = (await author.rest("GET /skills/share-targets?query=EQUI")).body;
  expect(targets).toEqual([{ subject_id: group_id, subject_type: "group", subject_name: "Équipe" }]);
  const id = await author.create();
  await share(author, id, grant(group_id, "edit"));
  await share(author, id, grant(colleague.user_id, "read"));
  await created(`PATCH /groups/${group_id}`, { add_user_ids: [colleague.user_id] });
  expect(await accessOf(colleague, id)).toBe("edit");
  await share(author, id, grant(colleague.user_id, "none"));
  await created(`DELETE /groups/${group_id}`, undefined);
  expect(await accessOf(colleague, id)).toBeUndefined();
  expect((await author.ok("list_skills", { limit: 1 })).skills).toMatchObject([{ visibility: "private" }]);
  expect((await share(author, id, grant(group_id, "read"))).status).toBe(404);
});

test("a public skill tells other organizations of no member and no history, and ranks after their own", async () => {
  const fields = { name: "Sourdough", description: "Bake bread." };
  const own = await stranger.create({ name: "Baking", description: "Rye, spelt and sourdough." });
  const skill_id = await author.create(fields, { "draft.md": "Not for others" });
  await author.ok("delete_skill_file", { skill_id, path: "draft.md" });
  await share(author, skill_id, { visibility: "public", ...grant(colleague.user_id, "edit") });

  const found = await stranger.ok("list_skills", { query: "sourdough" });
  expect(found.skills).toMatchObject([{ skill_id: own }, { skill_id, owner: null, org_name: expect.any(String) }]);
  expect(await stranger.namesOf()).toEqual(["Baking", "Sourdough"]);
  expect(await stranger.namesOf({ sort: "newest" })).toEqual(["Sourdough", "Baking"]);
  const told = JSON.stringify([found, await stranger.ok("get_skill", { skill_id })]);
  for (const secret of [author.user_id, colleague.user_id, "Person"]) expect(told).not.toContain(secret);
  for (const route of [
    "revisions",
    "revision?version=2",
    "diff?version=2&path=draft.md",
    "file?path=draft.md&version=2",
  ])
    expect((await stranger.rest(`GET /skills/${skill_id}/${route}`)).status).toBe(403);
  expect((await stranger.ok("list_skills", { source: "organization" })).total).toBe(1);
  expect((await share(stranger, own, grant(author.user_id, "read"))).status).toBe(404);
});

test("a skill that you can't read has no effect on what you find, or in what order", async () => {
  await colleague.create({ name: "Mergers" });
  await colleague.create({ name: "Payroll" });
  await colleague.create({ name: "Layoffsheet" });
  const search = async () => [
    await colleague.namesOf({ query: "layoffs" }),
    await colleague.namesOf({ query: "mergers payroll" }),
  ];
  const found = [["Layoffsheet"], ["Payroll", "Mergers"]];
  expect(await search()).toEqual(found);
  await author.create({ name: "Layoffs in payroll" });
  expect(await search()).toEqual(found);
});

test("an organization can limit publishing to admins", async () => {
  const limit = (by, limit_publishing: boolean) => by("PUT /organization/skill-settings", { limit_publishing });
  expect((await limit(author.rest, true)).status).toBe(403);
  const published = await author.create({ visibility: "internal" });
  await limit(admin, true);
  onTestFinished(async () => void (await limit(admin, false)));

  expect(await author.codeOf("create_skill", { ...skillFields, visibility: "internal" })).toBe("PERMISSION_DENIED");
  const id = await author.create();
  expect((await share(author, id)).body.error.details.reason).toBe("publishing_limited");
  expect((await share(author, published, { visibility: "public" })).status).toBe(403);
  expect((await share(author, published, grant(colleague.user_id, "edit"))).body.visibility).toBe("internal");
  const { user_id } = (await admin("GET /me")).body;
  await share(author, id, grant(user_id, "read"));
  expect((await share(owner, id)).body.visibility).toBe("internal");
});

test("a skill is handed over, and its former owner still edits it", async () => {
  const id = await author.create();
  await share(author, id, { owner_id: colleague.user_id });
  expect([await accessOf(author, id), await accessOf(colleague, id)]).toEqual(["edit", "manage"]);
});

test("a departing person's shared skills get an owner, and their private ones wait for them", async () => {
  const leaver = await withTools(await addPerson());
  const [own, chosen] = [await leaver.create({ name: "Diary" }), await leaver.create()];
  const internal = await leaver.create({ visibility: "internal" });
  await share(leaver, chosen, grant(colleague.user_id, "read"));
  await owner.namesOf();
  await created(`DELETE /users/${leaver.user_id}`, undefined);

  expect(await Promise.all([own, chosen, internal].map((id) => accessOf(colleague, id)))).toEqual([
    undefined,
    "manage",
    "read",
  ]);
  expect([await accessOf(owner, own), await accessOf(owner, chosen)]).toEqual([undefined, undefined]);
  expect((await owner.ok("list_skills", { source: "mine" })).skills).toMatchObject([{ skill_id: internal }]);

  const { link } = await created("POST /invitations", { email: leaver.login.email });
  const token = new URL(link).searchParams.get("token");
  const joined = await trpcClient(url).mutate("accept_invitation", {
    token,
    name: "Back",
    password: leaver.login.password,
  });
  expect(joined.error).toBeUndefined();
  const dashboard = trpcClient(url, await signIn(url, leaver.login));
  expect((await dashboard.query("list_skills", { source: "mine" })).skills).toMatchObject([{ name: "Diary" }]);
  const handed = await dashboard.mutate("share_skill", { skill_id: own, owner_id: colleague.user_id });
  expect(handed.access).toBe("edit");
});

test("a provider's removal of a group ends its grant, in the lists too", async () => {
  const { token } = await created("POST /scim/token", {});
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/scim+json" };
  const scim = (method: string, path: string, body?: object) =>
    toReply(fetch(`${url}/scim/v2${path}`, { method, headers, body: JSON.stringify(body) }));
  const group = { displayName: "Provided", members: [{ value: colleague.user_id }] };
  const groupId = (await scim("POST", "/Groups", group)).body.id;
  const id = await author.create();
  await share(author, id, grant(groupId, "read"));
  expect(await accessOf(colleague, id)).toBe("read");
  await scim("DELETE", `/Groups/${groupId}`);
  expect(await accessOf(colleague, id)).toBeUndefined();
  expect((await author.ok("list_skills", { limit: 1 })).skills).toMatchObject([{ visibility: "private" }]);
});

test("a removed agent's skills go to the person who answered for it", async () => {
  const agent = await withTools(await addAgent());
  const id = await agent.create();
  await created(`DELETE /users/${agent.user_id}`, undefined);
  expect([await accessOf(owner, id), await accessOf(colleague, id)]).toEqual(["manage", undefined]);
});

test("the log of calls does not show a private skill to an owner", async () => {
  const skill_id = await author.create({ name: "Zebra", description: "Zebra", body: "Zebra" }, { "a.md": "Zebra" });
  await author.ok("update_skill", { skill_id, instructions: "Zebra again" });
  await author.ok("grep_skill", { skill_id, pattern: "Zebra" });
  expect(await author.codeOf("write_skill_file", { skill_id, path: "b.md", text: "Zebra" })).toBe("INVALID_ARGUMENTS");
  await author.client.readResource({ uri: `skill://${skill_id}/zebra/a.md` });
  const { logs } = await created("POST /analytics/logs/search", { scope: "organization", limit: 6 });
  expect(new Set(logs.map(({ tool_name }) => tool_name))).toEqual(
    new Set(["create_skill", "write_skill_file", "update_skill", "grep_skill", "read_skill_file"]),
  );
  for (const { log_id, tool_name } of logs) {
    const logged = JSON.stringify(await readLog(log_id));
    expect(logged).not.toMatch(/zebra/i);
    if (tool_name !== "create_skill") expect(logged).toContain(skill_id);
  }
});
