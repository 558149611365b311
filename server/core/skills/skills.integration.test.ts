import { randomBytes } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { toReply } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { sceneOf, startScene } from "@/test/support/scene";
import { connectSkills, skillFields, unthrottled } from "@/test/support/skills";
import { createTestStorage, onPostgres, type TestStorage } from "@/test/support/storage";
import { skillLimits } from "./limits";

const { url, gateway, addAgent } = await startScene();
const connect = async (agent = {}) => connectSkills(url, (await addAgent({ ...unthrottled, ...agent })).api_key);
const author = await addAgent(unthrottled);
const { ok, call, codeOf, create, rest } = await connectSkills(url, author.api_key);

const countOf = async (storage: TestStorage, table: string, where = "1 = 1") =>
  Number((await storage.query(`SELECT count(*) AS found FROM "${table}" WHERE ${where}`))[0].found);
const noise = (bytes: number) => randomBytes(bytes / 2).toString("hex");

test("a skill is created, read, updated and deleted alike over MCP and REST", async () => {
  const created = await ok("create_skill", skillFields);
  const { skill_id } = created;
  const text = { name: "Weekly report", summary: skillFields.description, instructions: skillFields.body };
  expect(created).toMatchObject({ ...text, visibility: "private", version: 1, owner: { user_id: author.user_id } });
  expect({ ...(await rest(`GET /skills/${skill_id}`)).body, use_count: 1 }).toEqual(
    await ok("get_skill", { skill_id }),
  );

  const updated = await ok("update_skill", { skill_id, name: "", summary: "New: #1", instructions: "" });
  expect(updated).toMatchObject({ ...text, summary: "New: #1", version: 2 });
  expect((await ok("update_skill", { skill_id })).version).toBe(2);

  await ok("delete_skill", { skill_id });
  for (const tool of ["get_skill", "update_skill", "delete_skill", "list_skill_files"])
    expect(await codeOf(tool, { skill_id })).toBe("NOT_FOUND");
  expect((await ok("list_skills")).skills.map((skill) => skill.skill_id)).not.toContain(skill_id);
});

test.each([{ name: " " }, { description: "" }, { body: "\n" }, { body: "\ud800" }])(
  "create_skill refuses %j",
  async (fields) => {
    const { error } = await call("create_skill", { ...skillFields, ...fields });
    expect(error).toMatchObject({ code: "INVALID_ARGUMENTS", details: { issues: [{ path: Object.keys(fields)[0] }] } });
  },
);

test("SKILL.md is the skill: writing it renames the skill, and it can't be broken, moved or deleted", async () => {
  const skill_id = await create();
  const file = { skill_id, path: "SKILL.md" };
  const content = "\ufeff---\r\nname: renamed\r\ndescription: Other.\r\nx-team: ops\r\n---\r\nSteps.\r\n";
  await ok("write_skill_file", { ...file, content });
  expect((await ok("read_skill_file", file)).content).toBe(content);
  expect(await ok("update_skill", { skill_id, summary: "Third." })).toMatchObject({ name: "renamed" });
  expect((await ok("read_skill_file", file)).content).toBe(content.replace("Other", "Third"));
  expect(await ok("list_skill_files", { skill_id })).toMatchObject({ files: [], total: 0 });

  const { error } = await call("write_skill_file", { ...file, content: "No front matter" });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENTS", details: { line: 1 } });
  expect(await codeOf("write_skill_file", { skill_id, path: "skill.md", content })).toBe("INVALID_ARGUMENTS");
  expect(await codeOf("delete_skill_file", file)).toBe("INVALID_ARGUMENTS");
  expect(await codeOf("rename_skill_path", { skill_id, from_path: "SKILL.md", to_path: "a" })).toBe(
    "INVALID_ARGUMENTS",
  );
});

test("no path leaves the skill, and no move makes one too deep", async () => {
  const skill_id = await create({}, { [`${"d/".repeat(31)}f`]: "" });
  for (const path of ["../x", "/etc/x", "a/../../x", "C:\\x", "", "a\0b"]) {
    expect(await codeOf("write_skill_file", { skill_id, path, content: "" })).toBe("INVALID_ARGUMENTS");
    expect(await codeOf("rename_skill_path", { skill_id, from_path: "d", to_path: path })).toBe("INVALID_ARGUMENTS");
  }
  expect(await codeOf("rename_skill_path", { skill_id, from_path: "d", to_path: "e/d" })).toBe("INVALID_ARGUMENTS");
});

test("get_skill sends small text files along and says what it left out; a binary file is described", async () => {
  const skill_id = await create({}, { "a.md": "A", "big.md": noise(60_000), "c.bin": "\0\x01", "empty.md": "" });
  expect(await ok("get_skill", { skill_id })).toMatchObject({
    files: [
      { path: "a.md", content: "A" },
      { path: "empty.md", content: "" },
    ],
    files_left_out: 2,
    note: expect.stringContaining("read_skill_file"),
  });
  expect(await ok("read_skill_file", { skill_id, path: "c.bin" })).toMatchObject({
    ...{ content: null, is_binary: true, size: 2 },
    description: expect.stringContaining("binary"),
  });
  const page = await ok("list_skill_files", { skill_id, limit: 2, offset: 1 });
  expect(page).toMatchObject({
    files: [{ path: "big.md", size: 60_000 }, { path: "c.bin" }],
    total: 4,
    has_more: true,
  });
});

test("a long file is read in parts that end between characters, and deleting its skill frees it", async () => {
  const content = `x${"🌍é".repeat(120_000)}`;
  const skill_id = await create({}, { "long.md": content, "copy.md": content });
  const parts = [];
  for (let offset = 0; offset !== undefined; offset = parts.at(-1).next_offset)
    parts.push(await ok("read_skill_file", { skill_id, path: "long.md", offset, max_bytes: 200_000 }));
  expect(parts).toHaveLength(4);
  expect(parts.map((part) => part.content).join("") === content).toBe(true);
  expect(await codeOf("read_skill_file", { skill_id, path: "long.md", offset: 2 })).toBe("INVALID_ARGUMENTS");

  const ofSkill = `"skillId" = '${skill_id}'`;
  expect(await countOf(gateway.storage, "SkillChunk", ofSkill)).toBe(4);
  const refused = { skill_id, path: "long.md/inside", content: noise(600_000) };
  expect(await codeOf("write_skill_file", refused)).toBe("CONFLICT");
  expect(await countOf(gateway.storage, "SkillChunk", ofSkill)).toBe(4);
  await ok("delete_skill", { skill_id });
  for (const table of ["SkillChunk", "SkillRevision", "SkillLeftover"])
    expect(await countOf(gateway.storage, table, ofSkill)).toBe(0);
});

test("a write that would overfill the history is refused, though what it replaces was as large", async () => {
  const skill_id = await create({});
  const nearlyFull = skillLimits.historyBytes - 1_000_000;
  await gateway.storage.query(`UPDATE "Skill" SET "historyBytes" = ${nearlyFull} WHERE "id" = '${skill_id}'`);
  const write = (bytes: number) => call("write_skill_file", { skill_id, path: "data.txt", content: noise(bytes) });
  const chunkCount = () => countOf(gateway.storage, "SkillChunk", `"skillId" = '${skill_id}'`);
  expect((await write(600_000)).error).toBeUndefined();
  const before = await chunkCount();
  expect((await write(600_000)).error).toMatchObject({ code: "TOO_LARGE", details: { reason: "history_full" } });
  expect([await chunkCount(), (await ok("get_skill", { skill_id })).version]).toEqual([before, 2]);
  expect((await write(1000)).error).toBeUndefined();
});

test("every write refuses a stale version, and changes nothing", async () => {
  const skill_id = await create({}, { "docs/a.md": "A" });
  const stale = { skill_id, expected_version: 1 };
  const errors = [
    await call("update_skill", { ...stale, name: "Other" }),
    await call("write_skill_file", { ...stale, path: "b.md", content: "B" }),
    await call("delete_skill_file", { ...stale, path: "docs/a.md" }),
    await call("create_skill_folder", { ...stale, path: "more" }),
    await call("delete_skill_folder", { ...stale, path: "docs" }),
    await call("rename_skill_path", { ...stale, from_path: "docs", to_path: "more" }),
    await call("delete_skill", stale),
    (await rest(`POST /skills/${skill_id}/restore`, { version: 1, expected_version: 1 })).body,
  ];
  for (const { error } of errors) expect(error).toMatchObject({ code: "CONFLICT", details: { current_version: 2 } });
  expect((await ok("get_skill", { skill_id })).version).toBe(2);
});

test("a write that names the file's digest conflicts only with a change to that file", async () => {
  const skill_id = await create({}, { "a.md": "A" });
  const { sha256 } = await ok("read_skill_file", { skill_id, path: "a.md" });
  await ok("write_skill_file", { skill_id, path: "b.md", content: "B", expected_sha256: "none" });
  const save = { skill_id, path: "a.md", expected_sha256: sha256 };
  await ok("write_skill_file", { ...save, content: "Mine" });
  expect(await codeOf("write_skill_file", { ...save, content: "Theirs" })).toBe("CONFLICT");
  expect(await codeOf("write_skill_file", { ...save, content: "", expected_sha256: "none" })).toBe("CONFLICT");
});

test("writes at once lose nothing, and of those on one version exactly one wins, on any replica", async () => {
  const replica = onPostgres ? await startGateway({ storage: gateway.storage }) : undefined;
  onTestFinished(() => replica?.stop());
  const other = await connectSkills(replica?.url ?? url, author.api_key);
  const skill_id = await create();
  await other.namesOf({ query: "racing" });
  const callers = [call, other.call];
  const each = (count, send) => Promise.all(Array.from({ length: count }, (_, n) => send(callers[n % 2], n)));
  const fields = [{ name: "Racing" }, { summary: "S" }, { instructions: "I" }];
  await Promise.all([
    each(3, (send, n) => send("update_skill", { skill_id, ...fields[n] })),
    each(10, (send, n) => send("write_skill_file", { skill_id, path: `new/${n}.md`, content: `${n}` })),
  ]);
  const all = { name: "Racing", summary: "S", instructions: "I", file_count: 11, version: 14 };
  expect(await other.ok("get_skill", { skill_id })).toMatchObject(all);

  const answers = await each(6, (send, n) =>
    send("write_skill_file", { skill_id, path: "won.md", content: `${n}`, expected_version: 14 }),
  );
  expect(answers.map(({ error }) => error?.code).sort()).toEqual([...Array(5).fill("CONFLICT"), undefined]);
  await ok("update_skill", { skill_id, name: "Racing done" });
  await expect.poll(() => other.namesOf({ query: "racing" })).toEqual(["Racing done"]);
});

test("the history has each change with its author and its diff, and a restore is one more", async () => {
  const skill_id = await create({}, { "docs/a.md": "one\ntwo\n" });
  const base = `/skills/${skill_id}`;
  await ok("write_skill_file", { skill_id, path: "docs/a.md", content: "one\n2\n" });
  await rest(`PATCH ${base}/file`, { path: "docs/a.md", executable: true });
  await ok("rename_skill_path", { skill_id, from_path: "docs", to_path: "notes" });
  await ok("update_skill", { skill_id, name: "Later" });
  expect((await rest(`POST ${base}/restore`, { version: 2 })).body).toMatchObject({
    name: "Weekly report",
    version: 7,
  });

  const { revisions, total } = (await rest(`GET ${base}/revisions?limit=3`)).body;
  expect(total).toBe(7);
  expect(revisions).toMatchObject([
    { action: "restore", restored_version: 2, author: { name: "Test agent" }, key_id: author.key_id },
    { action: "write", path: "SKILL.md" },
    { action: "move", path: "docs", to_path: "notes", change_count: 2 },
  ]);
  expect((await rest(`GET ${base}/revision?version=5`)).body.changes).toMatchObject([
    { kind: "moved", type: "folder" },
    { kind: "moved", old_path: "docs/a.md", path: "notes/a.md", after: { executable: true } },
  ]);
  expect((await rest(`GET ${base}/diff?version=3&path=docs/a.md`)).body.diff).toContain(" one\n-two\n+2\n");
  expect((await ok("read_skill_file", { skill_id, path: "notes/a.md", version: 5 })).content).toBe("one\n2\n");
  expect((await rest(`GET ${base}/revision?version=8`)).status).toBe(404);
});

test("skills are listed newest first, and by relevance for a query", async () => {
  const mine = await connect();
  const skills = {
    "Release notes": "Write the changelog before you deploy.",
    "Deploy to production": "Ship a build.",
    "GitHub triage": "Sort the new issues.",
    会議の議事録: "会議をまとめる",
    議会: "Parliament",
  };
  for (const [name, description] of Object.entries(skills)) await mine.create({ name, description });
  const [notes, deploy, triage, minutes, parliament] = Object.keys(skills);
  expect(await mine.namesOf({ query: "" })).toEqual([parliament, minutes, triage, deploy, notes]);
  expect(await mine.ok("list_skills", { limit: 1, offset: 3 })).toMatchObject({
    ...{ skills: [{ name: deploy }], total: 5, has_more: true },
  });
  expect(await mine.namesOf({ query: " How do I DEPLOY? " })).toEqual([deploy, notes]);
  expect(await mine.namesOf({ query: "deploying changelogs" })).toEqual([notes, deploy]);
  for (const query of ["github", "tria", "triaje"]) expect(await mine.namesOf({ query })).toEqual([triage]);
  expect(await mine.namesOf({ query: "会議" })).toEqual([minutes, parliament]);
  expect(await mine.namesOf({ query: "%" })).toEqual([]);

  const { skill_id } = (await mine.ok("list_skills", { query: "triage" })).skills[0];
  await mine.ok("update_skill", { skill_id, name: "Bug sorting" });
  expect(await mine.namesOf({ query: "triage" })).toEqual([]);
  await mine.ok("get_skill", { skill_id });
  for (const sort of ["name", "updated", "most_used"])
    expect(await mine.namesOf({ sort, limit: 1 })).toEqual(["Bug sorting"]);
});

test("the pages of a long list hold each skill once, in order", async () => {
  const mine = await connect();
  const names = Array.from({ length: 40 }, (_, n) => `Skill ${10 + ((n * 7) % 40)}`);
  for (const name of names) await mine.create({ name });
  const listed = [];
  for (let offset = 0; offset < names.length; offset += 7)
    listed.push(...(await mine.namesOf({ sort: "name", limit: 7, offset })));
  expect(listed).toEqual(names.toSorted());
});

test("a restart keeps every version and the use count, and sweeps what a crash left of a write", async () => {
  const storage = await createTestStorage();
  const first = await startGateway({ storage });
  const { api_key } = await sceneOf(first).addAgent(unthrottled);
  const before = await connectSkills(first.url, api_key);
  const skill_id = await before.create();
  for (let version = 2; version <= 70; version++)
    await before.ok("write_skill_file", { skill_id, path: `${version % 3}.md`, content: `${version}` });
  await before.ok("get_skill", { skill_id });
  await first.kill();

  const second = await startGateway({ storage });
  const headers = { authorization: `Bearer ${api_key}`, "content-type": "application/json" };
  const body = JSON.stringify({ path: "cut.md", content: noise(9_000_000) });
  const cut = toReply(fetch(`${second.url}/api/v1/skills/${skill_id}/file`, { method: "PUT", headers, body }));
  void cut.catch(() => undefined);
  await expect.poll(() => countOf(storage, "SkillChunk"), { interval: 2, timeout: 20_000 }).toBeGreaterThan(70);
  await second.kill("SIGKILL");
  // Where there may be other replicas, a write counts as abandoned only once its time is up.
  if (onPostgres) await storage.query(`UPDATE "SkillLeftover" SET "sweepAt" = '2000-01-01'`);

  const third = await startGateway({ storage });
  onTestFinished(() => third.stop().then(() => storage.remove()));
  const after = await connectSkills(third.url, api_key);
  const skill = await after.ok("get_skill", { skill_id });
  // On a machine slow enough, the write commits before the signal arrives.
  const wasCut = skill.version === 70;
  expect(skill).toMatchObject({ use_count: 1, file_count: wasCut ? 4 : 5 });
  await expect.poll(() => countOf(storage, "SkillLeftover"), { timeout: 20_000 }).toBe(0);
  expect(await countOf(storage, "SkillChunk")).toBe(wasCut ? 70 : 105);
  for (const version of [2, 63, 64, 65, 70])
    expect((await after.ok("read_skill_file", { skill_id, path: `${version % 3}.md`, version })).content).toBe(
      `${version}`,
    );
});
