import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { startScene } from "@/test/support/scene";
import { fileClient, skillFile, type ZipItem, zipOf } from "@/test/support/zips";

const scene = await startScene();
const { admin, created } = scene;
const { send, get, importZip, download } = fileClient(scene.url);
const megabyte = 1024 * 1024;

const baking = { name: "baking/SKILL.md", content: skillFile("baking") };
const link = (name: string, target: string) => ({ name, content: target, mode: 0o120777 });
const skillCount = async () => (await admin("GET /skills")).body.total;
const filesOf = async (skillId: string) =>
  Object.keys(await download(skillId))
    .filter((name) => !name.endsWith("/"))
    .sort();

describe("an import", () => {
  test("comes back byte for byte, with executable bits and empty folders", async () => {
    const text =
      "\ufeff---\r\n# Ours\r\nname: baking\r\nx-oven:   {heat: 230}\r\ndescription: >\r\n  Bake.\r\n---\r\nKnead.";
    const items = [
      { name: "baking/SKILL.md", content: Buffer.from(text), mode: 0o100644 },
      { name: "baking/scripts/run.sh", content: Buffer.from("#!/bin/sh\n"), mode: 0o100755 },
      { name: "baking/loaf.png", content: randomBytes(300_000), mode: 0o100644 },
      { name: "baking/.gitkeep", content: Buffer.alloc(0), mode: 0o100644 },
      { name: "baking/notes/empty/", content: Buffer.alloc(0), mode: 0o40755 },
    ];
    const { body } = await importZip(items);
    expect(body).toMatchObject({ name: "baking", summary: "Bake.", instructions: "Knead.", ignored: [], warnings: [] });
    expect(body).toMatchObject({ ...(await admin(`GET /skills/${body.skill_id}`)).body, use_count: 0 });

    const back = await download(body.skill_id);
    for (const { name, content, mode } of items) expect(back[name], name).toEqual({ content, mode: mode & 0o777 });
    expect(await filesOf(body.skill_id)).toHaveLength(4);
    const { headers } = await get(`/skills/${body.skill_id}/download`);
    expect(headers.get("content-type")).toBe("application/zip");
    expect(headers.get("content-disposition")).toContain("baking.zip");
  });

  test("with as many folders as a skill may have downloads whole", async () => {
    const folders = Array.from({ length: 5000 }, (_, index) => ({ name: `baking/z${index}/` }));
    const { body } = await importZip([baking, ...folders]);
    expect(Object.keys(await download(body.skill_id))).toHaveLength(5002);
  });

  test("of a macOS zip ignores the system's files, and says so", async () => {
    const asMac = (name: string, content = "x") => ({ name, content, flags: 8, mode: 0o100644 });
    const { body } = await importZip([
      { name: "baking/", mode: 0o40755 },
      asMac(baking.name, baking.content),
      asMac("baking/.DS_Store"),
      asMac("__MACOSX/baking/._SKILL.md"),
      asMac("baking/cre\u0300me.md"),
    ]);
    expect(body.ignored).toEqual([
      { path: "baking/.DS_Store", reason: "system_file" },
      { path: "__MACOSX/baking/._SKILL.md", reason: "system_file" },
    ]);
    expect(await filesOf(body.skill_id)).toEqual(["baking/SKILL.md", "baking/cr\u00e8me.md"]);
  });

  test("of a Windows zip reads backslashes and code pages", async () => {
    const windows = (name: number[]) => [
      { name: "baking\\SKILL.md", content: baking.content },
      { name: Buffer.concat([Buffer.from("baking\\notes\\"), Buffer.from(name)]), content: "x" },
    ];
    const western = (await importZip(windows([0x63, 0x61, 0x66, 0x82]))).body;
    expect(await filesOf(western.skill_id)).toContain("baking/notes/café");
    expect(western.warnings).toContainEqual(expect.stringContaining("name_encoding"));
    // The second byte of this character is a backslash.
    const japanese = (await importZip(windows([0x95, 0x5c]), "?name_encoding=Shift_JIS")).body;
    expect(await filesOf(japanese.skill_id)).toContain("baking/notes/表");
    expect((await importZip([baking], "?name_encoding=klingon")).body.error.message).toContain("name_encoding");
  });

  test("of a repository's zip finds each skill, and reports the rest", async () => {
    const items = [
      { name: "kitchen-main/README.md", content: "Hello" },
      link("kitchen-main/AGENTS.md", "README.md"),
      link("kitchen-main/.agent/rye/SKILL.md", "../../skills/rye/SKILL.md"),
      { name: "kitchen-main/node_modules/oven/SKILL.md", content: skillFile("oven") },
      { name: "kitchen-main/docs/skill.md", content: "A page about skills" },
      { name: "kitchen-main/skills/rye/SKILL.md", content: skillFile("rye") },
      { name: "kitchen-main/skills/.new/rye-2/SKILL.md", content: skillFile("spelt") },
      { name: "kitchen-main/skills/.new/rye-2/a/b.md", content: "b" },
    ];
    const { body } = await send("POST /skills/import", zipOf(items, "a commit's id"), "application/zip");
    expect(body).toMatchObject({
      skills: [{ name: "rye", instructions: "Knead.\n" }, { name: "spelt" }],
      ignored_count: 5,
    });
    expect(await filesOf(body.skills[1].skill_id)).toEqual(["spelt/SKILL.md", "spelt/a/b.md"]);
  });

  test("copies what a link points to in the zip, and says so", async () => {
    const { body } = await importZip([
      baking,
      link("baking/AGENTS.md", "SKILL.md"),
      link("baking/scripts", "../common/"),
      { name: "common/", mode: 0o40755 },
      { name: "common/run.sh", content: "run", mode: 0o100755 },
      link("common/go", "./run.sh"),
      { name: "common-not/other.md" },
    ]);
    expect(body.warnings).toContainEqual(expect.stringContaining(`links, such as "baking/AGENTS.md"`));
    const script = { content: Buffer.from("run"), mode: 0o755 };
    expect(await filesOf(body.skill_id)).toHaveLength(4);
    expect(await download(body.skill_id)).toMatchObject({
      "baking/AGENTS.md": { content: Buffer.from(baking.content), mode: 0o644 },
      "baking/scripts/run.sh": script,
      "baking/scripts/go": script,
    });
  });

  test("leaves out a zip's faulty skills only when asked, and names each", async () => {
    const faulty = [{ name: "rye/SKILL.md", content: "# Rye" }, link("spelt/SKILL.md", "gone")];
    const items = [...faulty, { name: "oat/SKILL.md", content: skillFile("oat") }];
    items.push({ name: "corn/SKILL.md", content: skillFile("corn") }, { name: "corn/why?.md", content: "" });
    const { error } = (await importZip(items)).body;
    expect(error).toMatchObject({ message: expect.stringContaining("skip_invalid"), details: { valid_skills: 1 } });
    expect((await importZip(items, "?skip_invalid=true")).body).toMatchObject({
      name: "oat",
      ignored: [{ path: "spelt/SKILL.md" }],
      warnings: [expect.stringContaining("why?.md"), expect.stringContaining(`"rye/": SKILL.md, line 1`)],
    });
    expect((await importZip(faulty, "?skip_invalid=true")).status).toBe(400);
  });

  test("says which skills MCP's skills extension will leave out", async () => {
    const wordy = skillFile("wordy").replace("Bake", "a".repeat(1024));
    const { body } = await importZip({ "a/SKILL.md": wordy, "b/SKILL.md": skillFile("brief") });
    expect(body.warnings).toEqual([expect.stringContaining("extension leaves out `wordy`.")]);
  });

  test("keeps a SKILL.md inside a skill as an ordinary file", async () => {
    const { body } = await importZip({ "bread/rye/SKILL.md": "Not even a skill", "SKILL.md": skillFile("baking") });
    expect(body.name).toBe("baking");
    expect((await download(body.skill_id))["baking/bread/rye/SKILL.md"]?.content.toString()).toBe("Not even a skill");
  });

  test("takes skill.md for SKILL.md where there is no other", async () => {
    const { body } = await importZip({ "baking/skill.md": baking.content });
    expect(body.warnings).toContainEqual(expect.stringContaining("renamed to SKILL.md"));
    expect(await filesOf(body.skill_id)).toEqual(["baking/SKILL.md"]);
  });

  test("takes an unquoted colon as text, and names the line that it can't read", async () => {
    const text = "---\nname: meals\ndescription: Plan meals. Use for: menus\n---\nPlan.\n";
    const { body } = await send("POST /skills/import", text, "text/markdown");
    expect(body.summary).toBe("Plan meals. Use for: menus");
    expect((await download(body.skill_id))["meals/SKILL.md"]?.content.toString()).toBe(text);
    const refused = await send("POST /skills/import", text.replace("Plan meals.", '"Plan'), "text/markdown");
    expect(refused.body.error).toMatchObject({ code: "INVALID_ARGUMENTS", details: { line: 3 } });
    expect(refused.body.error.message).toContain("line 3");
  });

  test("gives the same skill for Windows line ends, a byte-order mark and a folded description", async () => {
    const odd = `\ufeff${baking.content.replace("Bake bread.", ">\n  Bake\n  bread.").replaceAll("\n", "\r\n")}`;
    const { body } = await send("POST /skills/import", odd, "text/markdown; charset=utf-8");
    expect(body).toMatchObject({ name: "baking", summary: "Bake bread.", instructions: "Knead.\n" });
  });

  test.each(["application/x-zip-compressed", "application/x-www-form-urlencoded", "text/plain", ""])(
    "goes by the bytes when the media type is %j",
    async (type) => {
      for (const body of [zipOf([baking]), baking.content])
        expect((await send("POST /skills/import", body, type)).body.name).toBe("baking");
    },
  );

  test("of a download keeps a free-text name, in a folder that an agent accepts", async () => {
    const made = await created("POST /skills", {
      name: "Weekly report",
      description: "Use on: Fridays",
      body: "Write.",
    });
    const { bytes } = await get(`/skills/${made.skill_id}/download`);
    expect((await download(made.skill_id))["weekly-report/SKILL.md"]?.content.toString()).toContain(
      "name: weekly-report",
    );
    const { body } = await send("POST /skills/import", bytes);
    expect(body).toMatchObject({ name: "Weekly report", summary: "Use on: Fridays", instructions: "Write." });
  });

  test("over a skill is a new revision of it", async () => {
    const { skill_id, version } = (await importZip([baking, { name: "baking/old.md", content: "old" }])).body;
    expect((await importZip([baking])).body.warnings).toEqual([
      expect.stringContaining("more than one skill named `baking`"),
    ]);
    const next = { "SKILL.md": skillFile("baking", "Rest.\n"), "new.md": "new" };
    const query = `?skill_id=${skill_id}&expected_version=${version}`;
    expect((await importZip(next, query)).body).toMatchObject({
      skill_id,
      version: version + 1,
      instructions: "Rest.\n",
    });
    expect(await filesOf(skill_id)).toEqual(["baking/SKILL.md", "baking/new.md"]);
    expect(await download(skill_id, `?version=${version}`)).toHaveProperty(["baking/old.md"]);
    expect((await importZip([baking], query)).body.error.code).toBe("CONFLICT");
    const several = { "a/SKILL.md": skillFile("a"), "b/SKILL.md": skillFile("b") };
    expect((await importZip(several, `?skill_id=${skill_id}`)).body.error.message).toContain("2 skills");
  });
});

describe("a refused import leaves nothing", () => {
  const file = (name: string, more: Partial<ZipItem> = {}) => ({ name: `baking/${name}`, content: "text", ...more });
  const claiming = (name: string, size: number) => file(name, { claims: { size } });
  const many = (count: number, make: (name: string) => ZipItem) =>
    Array.from({ length: count }, (_, n) => make(`f${n}`));

  test.each<[string, ZipItem[], number, string]>([
    ["a path that climbs out", [file("../../evil")], 400, "leads out"],
    ["the same with backslashes", [{ name: "..\\evil" }], 400, "leads out"],
    ["an absolute path", [{ name: "/etc/evil" }], 400, "leads out"],
    ["a link out of the zip", [link("baking/a", "../../baking/SKILL.md")], 400, "symbolic link to nothing"],
    ["an absolute link", [link("baking/a", "/SKILL.md")], 400, "symbolic link to nothing"],
    ["a link to its own folder", [link("baking/a", ".")], 400, "back to itself"],
    ["too many links", many(201, (name) => link(`baking/${name}`, "SKILL.md")), 413, "200 symbolic links"],
    [
      "links past the size",
      [claiming("a", 21 * megabyte), ...many(4, (name) => link(`baking/${name}`, "a"))],
      413,
      "100 MB",
    ],
    ["a password", [file("a", { flags: 1 })], 400, "encrypted"],
    ["another compression", [file("a", { claims: { method: 14 } })], 400, "Deflate"],
    ["a name given twice", [file("a"), file("a")], 400, "twice"],
    ["names that differ in case", [file("a.md"), file("A.md")], 400, "A.md"],
    ["folders that differ in case", [file("a/x"), file("A/y")], 400, "A"],
    ["a second SKILL.md in lower case", [file("skill.md")], 400, "skill.md"],
    ["a file that is also a folder", [file("a"), file("a/b")], 400, "folder"],
    ["a name that Windows keeps", [file("aux.md")], 400, "Windows"],
    ["a name that ends in a space", [file("a ")], 400, "space"],
    ["more bytes than declared", [file("a", { content: Buffer.alloc(megabyte), claims: { size: 9 } })], 400, "size"],
    ["fewer bytes than declared", [claiming("a", 9)], 400, "size"],
    ["a wrong checksum", [file("a", { claims: { checksum: 1 } })], 400, "checksum"],
    ["entries that overlap", [file("a", { claims: { offset: 0 } })], 400, "overlap"],
    [
      "a faulty second skill",
      [{ name: "rye/SKILL.md", content: "---\nname: rye\n---\n" }],
      400,
      `"rye/": SKILL.md, line 2`,
    ],
    // These hold four bytes each, so unpacking them would have given another error.
    ["a file past its limit", [claiming("a", 25 * megabyte + 1)], 413, "25 MB"],
    ["a skill past its size", many(5, (name) => claiming(name, 21 * megabyte)), 413, "100 MB"],
    ["too many files", many(5000, (name) => claiming(name, 9)), 413, "5001 files"],
  ])("%s", async (_, items, status, words) => {
    const before = await skillCount();
    const reply = await importZip([baking, ...items]);
    expect([reply.status, reply.body.error?.message]).toEqual([status, expect.stringContaining(words)]);
    expect(await skillCount()).toBe(before);
  });

  test.each<[string, string | Buffer, string, string]>([
    ["nothing", "", "application/zip", "empty"],
    ["half a zip", zipOf([baking]).subarray(0, 60), "application/zip", "can't be read"],
    ["a zip with no skill", zipOf({ "README.md": "Hello" }), "application/zip", "no SKILL.md"],
    ["a tarball", Buffer.from([0x1f, 0x8b, 8, 0]), "application/gzip", "neither a zip"],
    ["a form", "--a\r\n\r\ntext\r\n--a--", "multipart/form-data; boundary=a", "--data-binary"],
    ["Markdown that curl -d has joined", baking.content.replaceAll("\n", ""), "text/markdown", "--data-binary"],
  ])("%s", async (_, body, type, words) => {
    const reply = await send("POST /skills/import", body, type);
    expect([reply.status, reply.body.error.message]).toEqual([400, expect.stringContaining(words)]);
  });
});

test("one file goes up and comes down as its bytes, and never as a page", async () => {
  const { skill_id, version } = (await importZip([baking])).body;
  const raw = `/skills/${skill_id}/raw?path=`;
  const image = Buffer.from([0x89, 0x50, 0, 0xff]);
  const written = await send(`PUT ${raw}assets/a.png&expected_version=${version}`, image);
  expect(written.status, written.text).toBe(200);
  await send(`PUT ${raw}assets/a.png`, "later");
  expect((await send(`PUT ${raw}assets/a.png&expected_version=${version + 1}`, "stale")).status).toBe(409);

  const old = await get(`${raw}assets/a.png&version=${version + 1}`);
  expect([old.bytes, old.headers.get("content-type")]).toEqual([image, "image/png"]);
  expect((await get(`${raw}assets/a.png`)).bytes.toString()).toBe("later");
  expect((await get(`${raw}assets`)).status).toBeGreaterThanOrEqual(400);

  for (const [path, type] of [
    ["page.html", "text/plain; charset=utf-8"],
    ["run.js", "text/plain; charset=utf-8"],
    ["logo.svg", "image/svg+xml"],
  ]) {
    await send(`PUT ${raw}${path}`, "<script>alert(1)</script>");
    const { headers } = await get(`${raw}${path}`);
    expect(headers.get("content-type")).toBe(type);
    expect(headers.get("content-disposition")).toContain("attachment");
    expect(headers.get("content-security-policy")).toContain("sandbox");
  }
  expect((await send(`PUT ${raw}SKILL.md`, "No front matter")).status).toBe(400);
});

test("another member reaches none of a private skill's files", async () => {
  const { skill_id } = (await importZip([baking])).body;
  const other = fileClient(scene.url, (await scene.addAgent()).api_key);
  const replies = await Promise.all([
    other.get(`/skills/${skill_id}/download`),
    other.get(`/skills/${skill_id}/raw?path=SKILL.md`),
    other.get(`/skills/${skill_id}/grep?pattern=a`),
    other.get(`/skills/${skill_id}/hints`),
    other.send(`PUT /skills/${skill_id}/raw?path=a`, "a"),
    other.importZip([baking], `?skill_id=${skill_id}`),
  ]);
  expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 404));
});
