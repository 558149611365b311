import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { skillLimits } from "@/server/core/skills/limits";
import { commandLine } from "@/test/support/cli";
import { operator } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";
import { skillFile, zipOf } from "@/test/support/zips";

const { url, created } = await startScene();

/** A machine with these files in its home. */
async function machine(files = {}) {
  const cli = await commandLine({ url, apiKey: operator.apiKey });
  const at = (path) => join(cli.home, path);
  const write = (path, content, mode?) => {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), content, { mode });
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  const tree = (folder) =>
    Object.fromEntries(
      fs.readdirSync(at(folder), { recursive: true, encoding: "utf8" }).map((path) => {
        const stats = fs.lstatSync(at(join(folder, path)));
        return [path, stats.isFile() && [fs.readFileSync(at(join(folder, path))), Boolean(stats.mode & 0o100)]];
      }),
    );
  const read = (path) => fs.readFileSync(at(path), "utf8");
  return {
    at,
    write,
    read,
    tree,
    skills: (...words) => cli.json(["skills", ...words]),
    run: cli.run,
    start: cli.start,
  };
}

test("a folder comes back byte for byte, without its system files", async () => {
  const [author, reader] = [await machine({ "baking/SKILL.md": skillFile("baking") }), await machine()];
  author.write("baking/scripts/run.sh", "#!/bin/sh\r\n", 0o755);
  author.write("baking/é/パン.bin", Buffer.from([0xff, 0xfe, 0]));
  fs.mkdirSync(author.at("baking/empty"));
  const tree = author.tree("baking");
  author.write("baking/.git/config", "private");

  const pushed = await author.skills("push", "baking");
  expect(pushed).toMatchObject({ code: 0, body: { version: 1 }, stderr: "Left out, as system files: .git.\n" });
  expect((await author.skills("push", "baking/")).body).toMatchObject({ skill_id: pushed.body.skill_id, version: 1 });
  expect((await reader.skills("pull", "Baking", "--dir", "skills")).code).toBe(0);
  expect(reader.tree("skills/baking")).toEqual(tree);
});

test("neither side's edits are lost without --force", async () => {
  const files = { "rye/SKILL.md": skillFile("rye"), "rye/a.md": "a", "rye/b.md": "b", "rye/old/c.md": "c" };
  const [one, two] = [await machine(files), await machine()];
  await one.skills("push", "rye");
  await two.skills("pull", "rye");
  one.write("rye/a.md", "one's a");
  fs.rmSync(one.at("rye/old"), { recursive: true });
  await one.skills("push", "rye");

  two.write("rye/b.md", "two's b");
  expect(await two.skills("push", "rye")).toMatchObject({ code: 6, stderr: expect.stringContaining("skills pull") });
  const merged = await two.skills("pull", "--into", "rye");
  expect(merged.body).toMatchObject({ changed: ["a.md", "old", "old/c.md"], kept: ["b.md"] });
  expect((await two.skills("push", "rye")).body.version).toBe(3);

  one.write("rye/b.md", "one's b");
  one.write("rye/notes.txt", "mine");
  const before = one.tree("rye");
  expect(await one.skills("pull", "rye")).toMatchObject({ code: 6, body: { error: { details: { paths: ["b.md"] } } } });
  expect(one.tree("rye")).toEqual(before);
  await one.skills("pull", "rye", "--force");
  expect(["a.md", "b.md", "notes.txt"].map((name) => one.read(`rye/${name}`))).toEqual(["one's a", "two's b", "mine"]);

  fs.rmSync(two.at("rye"), { recursive: true });
  await two.skills("pull", "rye");
  expect(two.read("rye/a.md")).toBe("one's a");
});

test("a folder that was not pulled replaces no skill unasked, and --all goes on past a conflict", async () => {
  const { skill_id } = await created("POST /skills", { name: "Spelt loaf", description: "Bake.", body: "Theirs." });
  await created("POST /skills", { name: "Oat loaf", description: "Bake.", body: "Oats." });
  const here = await machine({ "spelt-loaf/SKILL.md": skillFile("spelt-loaf") });
  expect((await here.skills("push", "spelt-loaf")).code).toBe(6);
  expect((await here.skills("pull", "--all")).code).toBe(6);
  expect(here.read("oat-loaf/SKILL.md")).toContain("Oats.");
  expect((await here.skills("push", "spelt-loaf", "--force")).body).toMatchObject({ skill_id, version: 2 });

  here.write("spelt-loaf/SKILL.md", skillFile("another"));
  expect((await here.skills("push", "spelt-loaf")).code).toBe(6);
  expect((await here.skills("push", "spelt-loaf", "--new")).body.skill_id).not.toBe(skill_id);
});

test("a pull opens nothing that the skill never had, and takes no repository with a folder", async () => {
  const files = { "seeds/SKILL.md": skillFile("seeds"), "seeds/notes/a.md": "a" };
  const [one, two] = [await machine(files), await machine()];
  await one.skills("push", "seeds");
  await two.skills("pull", "seeds");
  two.write("seeds/node_modules/large.bin", "");
  fs.truncateSync(two.at("seeds/node_modules/large.bin"), skillLimits.fileBytes + 1);
  expect((await two.skills("pull", "seeds")).body).toMatchObject({ changed: [], kept: ["node_modules"] });

  two.write("seeds/notes/.git/HEAD", "mine");
  fs.rmSync(one.at("seeds/notes"), { recursive: true });
  one.write("seeds/notes", "A file now.");
  await one.skills("push", "seeds");
  expect((await two.skills("pull", "seeds", "--force")).body.error.details.paths).toEqual(["notes/.git"]);
  expect(two.read("seeds/notes/.git/HEAD")).toBe("mine");
});

test("a pull writes into a folder whose name has a separate accent", async () => {
  const here = await machine({ "accents/SKILL.md": skillFile("accents"), "accents/e\u0301/a.md": "a" });
  const { skill_id } = (await here.skills("push", "accents")).body;
  await created(`PUT /skills/${skill_id}/file`, { path: "\u00e9/b.md", content: "b" });
  await here.skills("pull", "accents");
  expect(fs.readdirSync(here.at("accents/e\u0301")).sort()).toEqual(["a.md", "b.md"]);
});

test("a closed pipe leaves no skill unsent, and skills of one name don't replace each other", async () => {
  const here = await machine({ "a/SKILL.md": skillFile("twin"), "b/SKILL.md": skillFile("twin") });
  const pushing = here.start(["skills", "push", "a", "b", "--new"]);
  pushing.child.stdout.destroy();
  expect((await pushing.ended).code).toBe(0);
  const ids = (await here.skills("pull", "twin")).body.error.details.skill_ids;
  expect(ids).toHaveLength(2);
  expect((await here.skills("pull", ...ids, "--force")).code).toBe(6);
});

test("a link out of the folder is neither sent unasked nor written through", async () => {
  const here = await machine({ "linked/SKILL.md": skillFile("linked"), "outside/kept.md": "outside" });
  fs.symlinkSync("SKILL.md", here.at("linked/README.md"));
  fs.symlinkSync("../outside", here.at("linked/docs"));
  const refused = await here.skills("push", "linked");
  expect([refused.code, refused.body.error.message]).toEqual([2, expect.stringContaining("--follow-links")]);
  const { skill_id, file_count } = (await here.skills("push", "linked", "--follow-links")).body;
  expect(file_count).toBe(3);

  await created(`PUT /skills/${skill_id}/file`, { path: "docs/new.md", content: "new" });
  expect((await here.skills("pull", skill_id)).code).toBe(6);
  expect((await here.skills("pull", skill_id, "--force")).code).toBe(0);
  expect([here.read("linked/docs/new.md"), fs.readdirSync(here.at("outside"))]).toEqual(["new", ["kept.md"]]);
});

test("a path that leads out of the skill is refused, whatever the gateway sends", async () => {
  const skill_id = crypto.randomUUID();
  const zip = zipOf({ "odd/SKILL.md": skillFile("odd"), "odd/../outside.md": "text" });
  const card = JSON.stringify({ skill_id, name: "odd", version: 1 });
  const standIn = await startLocalServer((seen, response) => response.end(seen.url.includes("download") ? zip : card));
  onTestFinished(() => standIn.stop());
  const here = await machine();
  expect((await here.skills("pull", skill_id, "--url", standIn.origin)).code).toBe(2);
  expect(here.tree(".")).toEqual({});
});

test("a .env file is sent only when asked for", async () => {
  const here = await machine({ "keyed/SKILL.md": skillFile("keyed"), "keyed/.env.example": "KEY=" });
  expect((await here.skills("push", "keyed")).body.file_count).toBe(2);
  here.write("keyed/scripts/.env", "KEY=value");
  const refused = await here.skills("push", "keyed");
  expect([refused.code, refused.body.error.message]).toEqual([2, expect.stringContaining("scripts/.env may hold")]);
  expect((await here.skills("push", "keyed", "--with-env")).body.file_count).toBe(3);
  expect((await here.skills("push", "keyed")).code).toBe(0);
});
