import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { connectMcp } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";
import { fileClient, skillFile } from "@/test/support/zips";

const scene = await startScene();
const { created } = scene;

async function addHost(revision?: string) {
  const agent = await scene.addAgent();
  const { client } = await connectMcp(scene.url, agent.api_key, { revision });
  const importSkill = async (files: Record<string, string | Buffer>) =>
    (await fileClient(scene.url, agent.api_key).importZip(files)).body.skill_id as string;
  return { ...agent, client, skills: new SkillsClient(client), importSkill };
}

describe.each(["2025", "current"])("the SDK's client, on revision %s", (revision) => {
  test("lists, gets and reads skills, and their digests hold", async () => {
    const { skills, importSkill, rest } = await addHost(revision);
    const image = Buffer.from([0x89, 0, 0xff]);
    const id = await importSkill({
      "SKILL.md": `\ufeff${skillFile("baking").replace("Bake bread.", ">\n  Bake.\nx-heat: 230").replaceAll("\n", "\r\n")}`,
      "notes/crème #1 (100%).md": "Whip.",
      "loaf.png": image,
    });
    await importSkill({ "SKILL.md": skillFile("baking") });
    await rest("POST /skills", { name: "周报", description: "Use on: Fridays\n--- or not", body: "Write." });

    const listed = (await skills.list()).skills;
    expect(new Set(listed.map(({ uri }) => uri)).size).toBe(3);
    for (const skill of listed)
      for (const { uri } of skill.resources as { uri: string }[])
        expect((await skills.read(skill, uri)).verified).toBe(true);

    const root = `skill://${id}/baking`;
    const { skill } = await skills.get(`${root}/SKILL.md`);
    expect(skill.frontmatter).toEqual({ name: "baking", description: "Bake.\n", "x-heat": 230 });
    expect(await skills.read(skill, "loaf.png")).toMatchObject({ mimeType: "image/png", bytes: new Uint8Array(image) });
    expect((await skills.readDirectory(root)).resources).toMatchObject([
      { uri: `${root}/notes`, mimeType: "inode/directory" },
      { name: "loaf.png", size: 3 },
      { name: "SKILL.md", mimeType: "text/markdown" },
    ]);
    expect((await rest(`GET /skills?query=Bake`)).body.skills).toMatchObject([{ use_count: 1 }, { use_count: 1 }]);
    for (const uri of ["skill://nothing/SKILL.md", `${root}/loaf.png`, `skill://${id}/other/SKILL.md`])
      await expect(skills.get(uri)).rejects.toMatchObject({ code: -32602 });
  });
});

test("a skill that a host could refuse is left out, and says where to get it", async () => {
  const { skills, importSkill } = await addHost();
  const files = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`f${index}`, "x"]));
  await importSkill({ "SKILL.md": skillFile("fits"), ...files(511) });
  const leftOut = {
    many: await importSkill({ "SKILL.md": skillFile("many"), ...files(512) }),
    large: await importSkill({ "SKILL.md": skillFile("large"), blob: Buffer.alloc(16 * 1024 * 1024) }),
    odd: await importSkill({ "SKILL.md": skillFile("odd").replace("name:", "__proto__: {a: b}\nname:") }),
    wordy: await importSkill({ "SKILL.md": skillFile("wordy").replace("Bake", "a".repeat(1024)) }),
  };
  expect((await skills.list()).skills.map(({ frontmatter }) => frontmatter.name)).toEqual(["fits"]);
  for (const [name, id] of Object.entries(leftOut))
    await expect(skills.get(`skill://${id}/${name}/SKILL.md`)).rejects.toThrow("get_skill");
});

test("a long list is paged", async () => {
  const { skills, importSkill } = await addHost();
  await importSkill(Object.fromEntries(Array.from({ length: 201 }, (_, n) => [`s${n}/SKILL.md`, skillFile(`s${n}`)])));
  expect((await skills.list({ cursor: "0" })).nextCursor).toBe("200");
  expect(new Set((await skills.list()).skills.map(({ uri }) => uri)).size).toBe(201);
});

test("sharing, scopes and pauses hold as they do for the tools", async () => {
  const [owner, other] = [await addHost(), await addHost()];
  const id = await owner.importSkill({ "SKILL.md": skillFile("baking") });
  const uri = `skill://${id}/baking/SKILL.md`;
  const askAll = ({ client }: { client: typeof owner.client }) =>
    Promise.all(
      [
        client.request({ method: "skills/get", params: { uri } }, z.object({})),
        client.request({ method: "resources/directory/read", params: { uri: `skill://${id}/baking` } }, z.object({})),
        client.readResource({ uri }),
      ].map((reply) => reply.then(() => "served").catch((error) => error.data.error.code)),
    );
  expect(await askAll(other)).toEqual(Array(3).fill("NOT_FOUND"));
  expect((await other.skills.list()).skills).toEqual([]);

  await owner.rest(`POST /skills/${id}/share`, { grants: [{ subject_id: other.user_id, access: "read" }] });
  expect(await askAll(other)).toEqual(Array(3).fill("served"));
  expect((await other.skills.list()).skills).toMatchObject([{ uri }]);

  await created(`POST /agents/${other.user_id}/pause`, {});
  expect(await askAll(other)).toEqual(Array(3).fill("PAUSED"));

  const { api_key } = await created("POST /keys", { name: "No skills", scopes: ["integrations:read"] });
  const narrow = await connectMcp(scene.url, api_key);
  expect(new SkillsClient(narrow.client).supported).toBe(false);
  expect(await askAll(narrow)).toEqual(Array(3).fill("PERMISSION_DENIED"));
});
