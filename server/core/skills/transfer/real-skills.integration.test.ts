import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { startScene } from "@/test/support/scene";
import { fileClient } from "@/test/support/zips";

// A folder of skill folders. It also needs zip, unzip, git and python3.
const source = process.env.TOOLGATE_TEST_SKILLS ?? "";

describe("real skills survive import and download", async () => {
  if (!source) return test.skip("given TOOLGATE_TEST_SKILLS", () => undefined);
  const { send, get } = fileClient((await startScene()).url);
  const scratch = mkdtempSync(join(tmpdir(), "toolgate-skills-"));
  afterAll(() => rmSync(scratch, { recursive: true }));
  const names = readdirSync(source).filter((name) => existsSync(join(source, name, "SKILL.md")));
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd: source, maxBuffer: 2 ** 28 });

  const treeOf = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .sort()
      .map((path) => {
        const stats = statSync(join(folder, path));
        return stats.isFile() ? [path, readFileSync(join(folder, path), "base64"), stats.mode & 0o100] : [path];
      });

  async function expectSame(skill: { skill_id: string; name: string }) {
    const target = mkdtempSync(join(scratch, "skill-"));
    writeFileSync(`${target}.zip`, (await get(`/skills/${skill.skill_id}/download`)).bytes);
    run("unzip", "-q", `${target}.zip`, "-d", target);
    expect(readdirSync(target)).toEqual([skill.name]);
    expect(treeOf(join(target, skill.name))).toEqual(treeOf(join(source, skill.name)));
  }

  test.each(names)("%s, zipped by zip and by Python", async (name) => {
    const file = join(scratch, `${name}.zip`);
    run("python3", "-m", "zipfile", "-c", file, name);
    for (const zip of [run("zip", "-qr", "-", name), readFileSync(file)]) {
      const { body } = await send("POST /skills/import", zip, "application/zip");
      expect(body).toMatchObject({ name, ignored: [] });
      await expectSame(body);
    }
  });

  test("all of them, in a repository's archive", async () => {
    const git = (...args: string[]) => run("git", `--git-dir=${join(scratch, "git")}`, "--work-tree=.", ...args);
    git("init", "-q");
    git("add", "-Af");
    const zip = git("archive", "--format=zip", "--prefix=repository-main/skills/", git("write-tree").toString().trim());
    const { body } = await send("POST /skills/import", zip, "application/zip");
    expect(body.skills).toHaveLength(names.length);
    for (const skill of body.skills) await expectSame(skill);
  });
});
